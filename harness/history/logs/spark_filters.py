"""Turns the filters that a plan of Spark prints back into SQL.

A plan prints values without quotes. Whatever is not plainly a column and its values is refused.
"""

import re
from collections.abc import Mapping
from contextlib import suppress

from harness.history.dialects.terms import quote_name, quote_text

COMPARISONS = {
    "EqualTo": "=",
    "EqualNullSafe": "<=>",
    "GreaterThan": ">",
    "GreaterThanOrEqual": ">=",
    "LessThan": "<",
    "LessThanOrEqual": "<=",
}
NULL_TESTS = {"isnull": "IS NULL", "isnotnull": "IS NOT NULL"}
PATTERNS = {"startswith": "{}%", "endswith": "%{}", "contains": "%{}%"}
NUMERIC = ("tinyint", "smallint", "int", "bigint", "float", "double", "decimal")
# The functions of a column that are understood, with the type of their result.
FUNCTIONS = {
    **dict.fromkeys(("year", "quarter", "month", "dayofmonth", "length"), "int"),
    **dict.fromkeys(("substr", "substring", "lower", "upper"), "string"),
}
ATTRIBUTE = re.compile(r"([\w ]+)#\d+(L?)")  # such as id#12L, where L marks a bigint
CUT_SHORT = re.compile(r"\.\.\. \d+ more fields|\.\.\.\]?$")
LATE = re.compile(r"dynamicpruning|[Ss]ubquery#\d")


class UnreadableFilterError(ValueError):
    """A filter cannot be turned into SQL. The message continues the word "It"."""

    def __init__(self, cause: str = "has a filter that Spark's plan does not show exactly") -> None:
        super().__init__(cause)


def split(text: str, separator: str, brackets: str = "()[]") -> list[str]:
    """Split at each separator that is outside all brackets."""
    pieces, depth, start = [], 0, 0
    for found in re.finditer(f"[{re.escape(brackets)}]|{re.escape(separator)}", text):
        if found[0] != separator:
            depth += 1 if found[0] in brackets[::2] else -1
        elif not depth:
            pieces.append(text[start : found.start()])
            start = found.end()
    if depth:
        raise UnreadableFilterError
    return [*pieces, text[start:]]


def pushed_filters(printed: str, types: Mapping[str, str]) -> list[str]:
    """Read a list such as `[IsNotNull(id), In(city, [Oslo,Rio])]`."""
    return [_pushed(each.lstrip("*"), types) for each in split(_listed(printed), ", ") if each]


def partition_filters(printed: str) -> list[str]:
    """Read a list such as `[isnotnull(dt#5), (dt#5 >= 2024-01-01)]`."""
    pieces: list[list[str]] = []
    for piece in filter(None, split(_listed(printed), ", ")):
        if pieces and not re.search(r"#\d", piece):  # one more value after INSET
            pieces[-1].append(piece)
        else:
            pieces.append([piece])
    return [_condition(", ".join(each)) for each in pieces]


def row_filters(printed: str) -> list[str]:
    """Read the parts of a Filter's condition that are understood. It changes no scan's input."""
    with suppress(UnreadableFilterError):
        if printed.startswith("(") and len(parts := split(printed[1:-1], " AND ")) > 1:
            return [found for part in parts for found in row_filters(part)]
        return [_condition(_listed(f"[{printed}]"))]
    return []


def _listed(printed: str) -> str:
    if CUT_SHORT.search(printed) or not printed.endswith("]"):
        raise UnreadableFilterError("has filters that Spark's event log cuts short")
    if LATE.search(printed):
        raise UnreadableFilterError("has a filter whose values Spark found only while it ran")
    return printed[1:-1]


def _pushed(printed: str, types: Mapping[str, str]) -> str:
    name, _, inside = printed.removesuffix(")").partition("(")
    if name in ("And", "Or") and len(sides := split(inside, ",")) == 2:
        return f"({f' {name.upper()} '.join(_pushed(side, types) for side in sides)})"
    if name == "Not":
        return f"(NOT {_pushed(inside, types)})"
    path, _, value = inside.partition(",")
    if not (kind := types.get(path := path.replace("`", "").lower())):
        raise UnreadableFilterError
    column = ".".join(map(quote_name, path.split(".")))
    if name in COMPARISONS:
        return f"{column} {COMPARISONS[name]} {_value(value, kind)}"
    if name == "In":
        return _among(column, re.split(",(?! )", value.strip()[1:-1]), kind)
    return _test(name.lower().removeprefix("string"), column, value)


def _condition(printed: str) -> str:
    if printed.startswith("NOT "):
        return f"(NOT {_condition(printed[4:])})"
    if printed.startswith("(") and printed.endswith(")"):
        for word in (" OR ", " AND "):
            if len(sides := split(printed[1:-1], word)) == 2:
                return f"({word.join(map(_condition, sides))})"
        for sign in COMPARISONS.values():
            if len(sides := split(printed[1:-1], f" {sign} ")) == 2:
                operand, kind = _operand(sides[0])
                return f"{operand} {sign} {_value(sides[1], kind)}"
    elif len(sides := split(printed, " INSET ")) == 2:
        operand, kind = _operand(sides[0])
        if kind in ("", "date") and all(re.fullmatch(r"\d{5}", x) for x in sides[1].split(", ")):
            raise UnreadableFilterError  # a set prints a date as its number of days
        return _among(operand, sides[1].split(", "), kind)
    elif len(sides := split(printed, " IN ")) == 2:
        operand, kind = _operand(sides[0])
        return _among(operand, re.split(",(?! )", sides[1][1:-1]), kind)
    elif call := re.fullmatch(r"(\w+)\((.*)\)", printed):
        first, *others = split(call[2], ", ")
        return _test(call[1].lower(), _operand(first)[0], ", ".join(others))
    raise UnreadableFilterError


def _operand(printed: str) -> tuple[str, str]:
    """Return a column, or a function of one, and its type as far as the plan shows it."""
    if column := ATTRIBUTE.fullmatch(printed):
        return quote_name(column[1]), "bigint" if column[2] else ""
    if cast := re.fullmatch(r"cast\((.*) as (int|bigint|double|date|timestamp)\)", printed):
        return f"CAST({_operand(cast[1])[0]} AS {cast[2].upper()})", cast[2]
    call = re.fullmatch(r"(\w+)\(([^,]*)((?:, -?\d+)*)\)", printed)
    if call and call[1] in FUNCTIONS:
        return f"{call[1]}({_operand(call[2])[0]}{call[3]})", FUNCTIONS[call[1]]
    raise UnreadableFilterError


def _test(name: str, operand: str, value: str) -> str:
    if name in NULL_TESTS:
        return f"{operand} {NULL_TESTS[name]}"
    if name in PATTERNS and not re.search(r"#\d|\\", value):
        escaped = re.sub("([%_])", r"\\\1", value)
        return f"{operand} LIKE {quote_text(PATTERNS[name].format(escaped))}"
    raise UnreadableFilterError


def _among(operand: str, values: list[str], kind: str) -> str:
    written = ("NULL" if value == "null" else _value(value, kind) for value in values)
    return f"{operand} IN ({', '.join(written)})"


def _value(printed: str, kind: str) -> str:
    """Write a value. One of an unknown type becomes a string, which engines cast as needed."""
    if kind.startswith(NUMERIC) and re.fullmatch(r"-?\d+(\.\d+)?(E-?\d+)?", printed):
        return f"CAST({printed} AS FLOAT)" if kind == "float" else printed
    if kind == "boolean" and printed in ("true", "false"):
        return printed
    if kind == "date" or kind.startswith("timestamp"):
        return f"{kind.partition('_')[0].upper()} {quote_text(printed)}"
    if kind.startswith(("string", "varchar", "char")) or not kind:
        is_computed = re.search(r"\w#\d", printed)
        if not is_computed and "(redacted)" not in printed:
            return quote_text(printed)
    raise UnreadableFilterError
