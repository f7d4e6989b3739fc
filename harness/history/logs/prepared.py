"""Puts the values of a prepared statement of Trino in the places of its question marks."""

import re
from collections.abc import Sequence

from harness.history.logs.sessions import COMMENTS

STRING = r"'(?:[^']++|'')*+'"
EXECUTE = re.compile(
    rf"(?is){COMMENTS}EXECUTE\s+(?:IMMEDIATE\s*(?P<inline>{STRING})|\w+|\"[^\"]*\")"
    r"(?:\s*USING\b(?P<values>.*))?"
)
TOKEN = re.compile(rf"""(?s){STRING}|"[^"]*+"|--[^\n]*+|/\*.*?(?:\*/|\Z)|[?,()\[\]]""")
LITERAL = re.compile(rf"[\w.]+|\w* *{STRING}")


def executed(statement: str, prepared: str | None) -> str:
    """Return the statement that an EXECUTE runs. Return any other statement as it is."""
    if not (found := EXECUTE.match(statement)):
        return statement
    text = found["inline"][1:-1].replace("''", "'") if found["inline"] else prepared
    return with_values(text, _split(found["values"] or "")) if text else statement


def with_values(text: str, values: Sequence[str]) -> str:
    if not values or len(values) != TOKEN.findall(text).count("?"):
        return text
    left = (x if LITERAL.fullmatch(x) else f"({x})" for x in map(str.strip, values))
    return TOKEN.sub(lambda token: next(left) if token[0] == "?" else token[0], text)


def _split(values: str) -> list[str]:
    values = TOKEN.sub(lambda token: " " if token[0][0] in "-/" else token[0], values)
    found, start, depth = [], 0, 0
    for token in TOKEN.finditer(values):
        depth += (token[0] in "([") - (token[0] in ")]")
        if token[0] == "," and not depth:
            found.append(values[start : token.start()])
            start = token.end()
    return [*found, values[start:]] if values.strip() else []
