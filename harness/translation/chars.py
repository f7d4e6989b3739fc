"""Calling an entry with CHAR(n) values. Hive ignores their padding, and adds it to the answer.

In DuckDB such a value is text without its padding. In Trino it is a CHAR(n), so that a test for
equality is still pushed down. Trino sorts with the padding, so all else reads the value as text.
"""

from typing import Any

from harness.translation import table
from harness.translation.casts import cast
from harness.translation.table import Value, require
from harness.translation.types import LONGEST_CHAR, STRING, VOID, char

EQUALITIES = {"=", "<>", "<=>", "IN"}
INEQUALITIES = {"<", "<=", ">", ">=", "BETWEEN"}
CHANGE_CASE = {"upper", "ucase", "lower", "lcase"}
# These give a CHAR if all their arguments are one.
GIVE_CHAR = {*CHANGE_CASE, "min", "max", "greatest", "least", "concat", "||"}
READ_TEXT = {
    *("length", "char_length", "character_length", "octet_length", "reverse", "md5", "sha1"),
    *("substr", "substring", "trim", "ltrim", "rtrim", "lpad", "rpad", "replace", "translate"),
    *("instr", "locate", "initcap", "repeat", "concat_ws", "split", "LIKE", "RLIKE"),
    *("regexp_extract", "regexp_replace", "+", "-", "*", "/", "%"),
    *("to_date", "year", "month", "day", "datediff", "date_add", "date_sub"),
}
KEEP_CHAR = {
    *("isnull", "isnotnull", "CASE", "if", "coalesce", "nvl", "count", "grouping"),
    *("lag", "lead", "first_value", "last_value", "collect_list", "collect_set"),
    *("array", "struct", "named_struct", "tie_break", "nudge"),
}


def apply(name: str, *arguments: Any) -> Any:
    """Apply an entry of the table. Refuse a CHAR wherever its meaning is not proved."""
    values = [each for each in arguments if isinstance(each, Value)]
    sizes = [each.type.precision for each in values if each.type.is_char]
    if not sizes:
        return table.apply(name, *arguments)
    if name in EQUALITIES | INEQUALITIES | {"nullif"}:
        # Whether Hive keeps that space depends on the construct and on its optimizer.
        is_padded = any(_is_text(each) and each.literal.endswith(" ") for each in values)
        require(not is_padded, "this comparison of a CHAR with a constant that ends in a space")
    if name == "nullif":  # Hive gives the second value the type of the first
        is_alike = values[0].type.is_char and all(x.type.is_char or _is_text(x) for x in values)
        require(is_alike, "nullif() of a CHAR and another type")
        return table.apply(name, *(cast(each, values[0].type) for each in values))
    if name in KEEP_CHAR:
        return table.apply(name, *arguments)
    if name in EQUALITIES and all(x.type.is_char or x.type == VOID or _is_text(x) for x in values):
        shared = char(max(*sizes, *(len(x.literal or "") for x in values)))
        return table.apply(name, *(cast(each, shared) for each in values))
    is_proved = name in EQUALITIES | INEQUALITIES | GIVE_CHAR | READ_TEXT
    require(is_proved, f"{name}{'()' if name.islower() else ''} of a CHAR")
    result = table.apply(name, *(as_text(x) if isinstance(x, Value) else x for x in arguments))
    size = sum(sizes) if name in ("concat", "||") else max(sizes)
    if name in CHANGE_CASE:
        return table.apply("FIT char", result, char(size))
    is_char = name in GIVE_CHAR and len(sizes) == len(values) and size <= LONGEST_CHAR
    return cast(result, char(size)) if is_char else result


def as_text(value: Value) -> Value:
    """Return a CHAR as text without its padding, and any other value as it is."""
    return cast(value, STRING) if value.type.is_char else value


def unpadded(value: Value) -> Value:
    """Return a constant as Hive reads it beside a CHAR column, and any other value as it is."""
    return table.text(value.literal.rstrip(" ")) if _is_text(value) else value


def _is_text(value: Value) -> bool:
    return isinstance(value.literal, str)
