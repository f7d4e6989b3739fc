"""Hive's types, and its rules for the common type of two values."""

from dataclasses import dataclass
from functools import reduce

from sqlglot import ParseError, exp

from harness.sql.dialect import Verbatim
from harness.sql.spec import type_sql

MOST_DIGITS = 38
LONGEST_CHAR = 255
LEAST_SCALE = 6  # what Hive keeps of a fraction when a decimal outgrows 38 digits
BITS = {"tinyint": 8, "smallint": 16, "int": 32, "bigint": 64}
DIGITS = {"tinyint": 3, "smallint": 5, "int": 10, "bigint": 19}
NUMBERS = (*BITS, "decimal", "float", "double")  # each widens to those after it
DUCKDB_NAMES = {
    **dict.fromkeys(["string", "char"], "VARCHAR"),
    **{"void": "INTEGER", "duration": "BIGINT", "months": "INTEGER"},
}


class UnprovedError(Exception):
    """The message names a construct whose translation is not proved."""


@dataclass(frozen=True)
class Type:
    kind: str  # `void` is NULL's; the intervals are `duration`, in microseconds, and `months`
    precision: int = 0
    scale: int = 0
    parts: tuple["Type", ...] = ()  # an array's item, a map's key and value, a struct's fields
    names: tuple[str, ...] = ()  # the names of a struct's fields

    @property
    def is_whole(self) -> bool:
        return self.kind in BITS

    @property
    def is_exact(self) -> bool:
        return self.is_whole or self.kind == "decimal"

    @property
    def is_number(self) -> bool:
        return self.kind in NUMBERS

    @property
    def is_time(self) -> bool:
        return self.kind in ("date", "timestamp")

    @property
    def is_char(self) -> bool:
        return self.kind == "char"

    @property
    def holds_char(self) -> bool:
        return any(part.is_char or part.holds_char for part in self.parts)

    @property
    def as_decimal(self) -> "Type":
        return decimal(DIGITS[self.kind], 0) if self.is_whole else self

    @property
    def whole_digits(self) -> int:
        return self.as_decimal.precision - self.scale

    @property
    def sql(self) -> str:
        parts = [part.sql for part in self.parts]
        match self.kind:
            case "decimal":
                return f"DECIMAL({self.precision}, {self.scale})"
            case "array":
                return f"{parts[0]}[]"
            case "map":
                return f"MAP({', '.join(parts)})"
            case "struct":
                fields = zip(map(quoted, self.names), parts, strict=True)
                return f"STRUCT({', '.join(map(' '.join, fields))})"
        return DUCKDB_NAMES.get(self.kind, self.kind.upper())


VOID, BOOLEAN, STRING = Type("void"), Type("boolean"), Type("string")
INT, BIGINT, FLOAT, DOUBLE = Type("int"), Type("bigint"), Type("float"), Type("double")
DATE, TIMESTAMP = Type("date"), Type("timestamp")
DURATION, MONTHS = Type("duration"), Type("months")


def quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("duckdb")


def array(item: Type) -> Type:
    return Type("array", parts=(item,))


def char(length: int) -> Type:
    return Type("char", length)


def decimal(precision: int, scale: int) -> Type:
    if precision > MOST_DIGITS:
        scale = max(MOST_DIGITS - (precision - scale), min(scale, LEAST_SCALE))
    return Type("decimal", min(precision, MOST_DIGITS), scale)


def named(written: exp.DataType | str) -> Type:
    """Parse the type of a CAST. VARCHAR(n) becomes a string whose `precision` is n."""
    node = exp.DataType.build(written, dialect=Verbatim) if isinstance(written, str) else written
    kind = node.this.value.lower()
    if kind == "char" and node.expressions:
        return char(int(node.expressions[0].name))
    if kind not in (*NUMBERS, "text", "varchar", "boolean", "date", "timestamp"):
        raise UnprovedError(f"the type {node.sql(Verbatim)}")
    sizes = [int(each.name) for each in node.expressions]
    if kind == "decimal":
        return decimal(*[*(sizes or [10]), 0][:2])
    return Type("string", sum(sizes)) if kind in ("text", "varchar") else Type(kind)


def of_column(written: str) -> Type:
    try:
        return stored(exp.DataType.build(type_sql(written), dialect=Verbatim))
    except (ParseError, KeyError):
        raise UnprovedError(f"the type {written}") from None


def stored(node: exp.Expr) -> Type:
    """Parse the type of a stored column, which may also be nested or binary."""
    assert isinstance(node, exp.DataType)
    if (kind := node.this.value.lower()) == "struct":
        names = tuple(each.name.lower() for each in node.expressions)
        parts = tuple(stored(each.args["kind"]) for each in node.expressions)
        return Type(kind, parts=parts, names=names)
    if kind in ("array", "map"):
        return Type(kind, parts=tuple(map(stored, node.expressions)))
    if kind == "varchar":  # the length only limits writes
        return STRING
    return Type("binary") if kind in ("binary", "varbinary") else named(node)


def common(*types: Type) -> Type:
    """Return the common type of CASE branches, array items or the sides of a UNION."""
    return reduce(_common, types, VOID)


def comparable(one: Type, other: Type) -> Type:
    """Return the type of a comparison. Text is converted to the other side's number or time."""
    for text, value in ((one, other), (other, one)):
        if (text == STRING or text.is_char) and (value.is_number or value.is_time):
            return DOUBLE if value.is_number else value
    if one.parts:
        raise UnprovedError(f"comparing two {one.kind} values")
    return _common(one, other)


def _common(one: Type, other: Type) -> Type:
    if one == other or VOID in (one, other):
        return other if one == VOID else one
    if one.is_char and other.is_char:
        return char(max(one.precision, other.precision))
    if one.is_exact and other.is_exact and "decimal" in (one.kind, other.kind):
        whole = max(one.whole_digits, other.whole_digits)
        scale = min(max(one.scale, other.scale), MOST_DIGITS - whole)
        return decimal(whole + scale, scale)
    if one.is_number and other.is_number:
        return max(one, other, key=lambda each: NUMBERS.index(each.kind))
    if one.is_time and other.is_time:
        return TIMESTAMP
    are_printable = all(x == STRING or x.is_char or x.is_number or x.is_time for x in (one, other))
    if STRING in (one, other) and are_printable:
        return STRING
    raise UnprovedError(f"mixing {one.kind} and {other.kind}")
