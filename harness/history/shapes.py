"""A statement's shape is its text without comments, literals, letter case and spacing.

Regular expressions find it, because a log has far too many statements to parse each.
"""

import re
from typing import NamedTuple

from harness.history.logs.entry import LoggedEngine

_REST = r"|(?<![\w.])\d++(?:\.\d+)?(?:[eE][-+]?\d+)?(?!\w))|(`[^`]*+`%s)|--[^\n]*|/\*.*?\*/"
_BACKSLASHED = r"""('(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
# Each has a group for a literal and a group for a quoted name. The rest is a comment.
LEXERS: dict[LoggedEngine, re.Pattern[str]] = {
    "hive": re.compile(_BACKSLASHED + _REST % "", re.DOTALL),
    "spark": re.compile(_BACKSLASHED + _REST % "", re.DOTALL),
    "trino": re.compile(r"('(?:[^']++|'')*+'" + _REST % '|"[^"]*+"', re.DOTALL),
}
LIST = re.compile(r"-?\?(?: ?, ?-?\?)*+")
ROWS = re.compile(r"\(\?\)(?: ?, ?\(\?\))++")
NAME = r"\w+(?:\.\w+)*"
TARGET = re.compile(
    r"\b(?:insert (?:into|overwrite)(?! (?:local )?directory\b)(?: table)?|into table|merge into"
    r"|^update|delete from|^truncate(?: table)?|^msck(?: repair)? table"
    r"|^(?:create|replace) (?:\w+ ){,3}?table(?: if not exists)?(?=.* as[ (])"
    rf"|^alter table(?= {NAME} (?:add (?:if not exists )?partition|exchange|recover))) ({NAME})"
)
VIEW = re.compile(
    rf"(?:create|alter) (?:\w+ ){{,4}}?(?<!materialized )view (?:if not exists )?({NAME})"
    r"(?: ?\(([^)]*)\))?"
)


class Shaped(NamedTuple):
    shape: str
    literals: tuple[str, ...]  # as they are written


def shaped(statement: str, engine: LoggedEngine) -> Shaped:
    parts = LEXERS[engine].split(statement)
    literals, names = parts[1::3], parts[2::3]
    parts[1::3] = ["?" if each else "" for each in literals]
    parts[2::3] = [f" {each[1:-1]} " if each else " " for each in names]
    text = " ".join("".join(parts).lower().split()).replace(" .", ".").replace(". ", ".")
    shape = ROWS.sub("(?)", LIST.sub("?", text.replace("? )", "?)"))).rstrip("; ")
    return Shaped(shape, tuple(filter(None, literals)))


def targets(shape: str) -> set[str]:
    """Return the tables that the statement writes."""
    return set(map(_without_catalog, TARGET.findall(shape)))


def created_view(shape: str) -> str | None:
    found = VIEW.match(shape)
    return found and _without_catalog(found[1])


def view_columns(shape: str) -> list[str]:
    """Return the names that a CREATE VIEW gives to its columns, if it lists any."""
    found = VIEW.match(shape)
    return [each.split()[0] for each in found[2].split(",")] if found and found[2] else []


def without_text(shape: str) -> str:
    """Cut the shape at a quote that is never closed, since a secret may follow."""
    return re.split("['\"]", shape)[0]


def possible_sources(shape: str) -> set[str]:
    """Return every name that stands where a table could, for a statement that cannot be parsed."""
    found = re.findall(
        rf"(?:\b(?:from|join|using|table)[ (]+|, ?)(?=({NAME}))", TARGET.sub("", shape)
    )
    return set(map(_without_catalog, found))


def _without_catalog(name: str) -> str:
    return ".".join(name.split(".")[-2:])
