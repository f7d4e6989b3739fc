"""Splits a script into statements, and records the line on which each statement starts."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from harness.errors import InputError

STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
QUOTED = rf"{STRING}|`[^`]*`"

_GAP = re.compile(r"(?:[\s;\ufeff]|--[^\n]*|/\*.*?\*/)*", re.DOTALL)
_SQL = re.compile(
    rf"(?P<kept>{QUOTED}|/\*\+.*?\*/)|(?P<comment>--[^\n]*|/\*.*?\*/)"
    r"""|(?P<escaped>\\;)|(?P<end>;)|(?P<unclosed>['"`]|/\*)""",
    re.DOTALL,
)
# In these commands, `/data/*`, `--all` and `it's` do not start a comment or a string.
_COMMAND_START = re.compile(r"!|(?:set|dfs|source|add|delete\s+(?:jar|file|archive)s?)\b", re.I)
_COMMAND = re.compile(
    r"""(?P<kept>(?<!\w)(?:'[^'\n]*'|"[^"\n]*")(?!\w))"""
    r"|(?P<comment>(?<=\s)(?:--(?!\S)[^\n]*|/\*\s[^\n]*?\*/)|^[ \t]*--[^\n]*)"
    r"|(?P<escaped>\\;)|(?P<end>;)",
    re.MULTILINE,
)


class UnclosedError(InputError):
    """A quote or a comment runs to the end of the text."""


@dataclass(frozen=True)
class Statement:
    text: str  # comments are blanked, so that line and column numbers stay correct
    origin: str
    line: int
    ended: bool  # by a semicolon
    written: str = field(default="", compare=False)  # with its comments, and those above it


def read(file: Path) -> list[Statement]:
    try:
        return decode(file.read_bytes(), str(file))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from None


def decode(content: bytes, origin: str) -> list[Statement]:
    try:
        text = content.decode(json.detect_encoding(content))  # UTF-8, or as its BOM says
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{origin}, line {line}: this is not UTF-8. Save it as UTF-8.") from None
    return split(text, origin)


def split(text: str, origin: str) -> list[Statement]:
    text = re.sub(r"\r\n?", "\n", text)
    statements, counted, line, end = [], 0, 1, 0
    start = _after_gap(text, 0)
    while start < len(text):
        line, counted = line + text.count("\n", counted, start), start
        previous, (body, end) = end, _statement_at(text, start, origin)
        written = text[previous:start].lstrip("; \t\n\ufeff") + text[start:end].rstrip()
        statements.append(Statement(body.rstrip(), origin, line, end < len(text), written))
        start = _after_gap(text, end)
    return statements


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _statement_at(text: str, position: int, origin: str) -> tuple[str, int]:
    """Return the statement's text and the position of its semicolon."""
    parts = []
    tokens = _COMMAND if _COMMAND_START.match(text, position) else _SQL
    for token in tokens.finditer(text, position):
        parts.append(text[position : token.start()])
        position = token.end()
        match token.lastgroup:
            case "end":
                return "".join(parts), token.start()
            case "kept":
                parts.append(token[0])
            case "escaped":
                parts.append(";")
            case "comment":
                parts.append(re.sub(r"[^\n]", " ", token[0]))
            case "unclosed":
                line = text.count("\n", 0, position) + 1
                raise UnclosedError(
                    f"{origin}, line {line}: the {token[0]} here is never closed. "
                    "Close it, or look for a stray one above."
                )
    return "".join(parts) + text[position:], len(text)
