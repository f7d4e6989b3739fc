"""Reading a condition as comparisons of one column with constants."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from sqlglot import exp

from harness.sql import dialect

Operator = Literal["=", "<>", "range", "null", "not null", "prefix", "pattern"]
# What stands between the column and the comparison. `widening` is a cast to a larger type of
# number, `midnight` that of a date to a timestamp, and `conversion` any other cast. `start` is
# another function that keeps the column's order.
Wrapper = Literal["widening", "midnight", "conversion", "year", "date", "start", "function"]
Types = Mapping[str, str]

TEXTS = ("string", "varchar", "char")
TIMES = ("date", "timestamp")
INTEGERS = ("tinyint", "smallint", "int", "bigint")
NUMBERS = (*INTEGERS, "decimal", "float", "double")
SIGNS: dict[type[exp.Expr], str] = {
    exp.EQ: "=",
    exp.NullSafeEQ: "<=>",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
NEGATED: dict[Operator, Operator] = {
    "=": "<>",
    "<>": "=",
    "range": "range",
    "null": "not null",
    "not null": "null",
}
RANDOM = ("rand", "random", "uuid", "shuffle", "reflect", "java_method", "surrogate_key")
PREFIX = re.compile(r"[^%_\\]+%*")  # Hive takes not even a pattern without `%` for an equality


@dataclass(frozen=True)
class ColumnTest:
    column: str
    operator: Operator
    sign: str  # as if the column were on the left: `<=`, `IN`, `BETWEEN`; or `NOT`, if negated
    subject: exp.Expr  # the column, with whatever is around it
    constants: tuple[exp.Expr, ...]
    wrapper: Wrapper | None

    @property
    def prefix(self) -> str:
        return self.constants[0].name.rstrip("%")


def kind(type: str) -> str:
    """Return a type without its length or its parts."""
    return re.split(r"[(<]", type.lower())[0].replace("integer", "int")


def operands(node: exp.Expr, connector: type[exp.Connector] = exp.And) -> Iterator[exp.Expr]:
    """Yield the operands of a chain of AND or OR. A long chain must not become a deep recursion."""
    waiting = [node]
    while waiting:
        each = bare(waiting.pop())
        if isinstance(each, connector):
            waiting += [each.right, each.left]
        else:
            yield each


def bare(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Paren):
        node = node.this
    return node


def columns_of(node: exp.Expr) -> frozenset[str]:
    return frozenset(each.name.lower() for each in node.find_all(exp.Column))


def is_per_row(node: exp.Expr) -> bool:
    """Tell whether the value follows from one row alone, and is the same each time."""
    return not any(
        isinstance(each, exp.Query | exp.Window) or dialect.called(each) in RANDOM
        for each in node.walk()
    )


def leaves(node: exp.Expr, types: Types, negated: bool = False) -> Iterator[ColumnTest | None]:
    """Yield each comparison under AND, OR and NOT, and None for anything else."""
    node = bare(node)
    if isinstance(node, exp.Not):
        yield from leaves(node.this, types, not negated)
    elif isinstance(node, exp.And | exp.Or):
        for each in operands(node, type(node)):
            yield from leaves(each, types, negated)
    elif (found := comparison(node, types)) and negated != bool(node.args.get("negate")):
        yield replace(found, operator=NEGATED.get(found.operator, "pattern"), sign="NOT")
    else:
        yield found


def comparison(node: exp.Expr, types: Types) -> ColumnTest | None:
    operator: Operator
    subject, constants = node.this, [node.args.get("expression")]
    if sign := SIGNS.get(type(node), ""):
        operator = "range" if sign in MIRRORED else "<>" if sign == "<>" else "="
        if not subject.find(exp.Column):
            subject, constants, sign = node.expression, [subject], MIRRORED.get(sign, sign)
    elif isinstance(node, exp.In) and node.expressions:
        operator, sign, constants = "=", "IN", list(node.expressions)
    elif isinstance(node, exp.Between):
        operator, sign, constants = "range", "BETWEEN", [node.args["low"], node.args["high"]]
    elif isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
        operator, sign, constants = "null", "IS", []
    elif isinstance(node, exp.Like):
        is_text, pattern = node.expression.is_string, node.expression.name
        operator, sign = "prefix" if is_text and PREFIX.fullmatch(pattern) else "pattern", "LIKE"
    elif isinstance(node, exp.Column):
        operator, sign, subject, constants = "=", "=", node, [exp.true()]
    else:
        return None
    values = tuple(bare(each) for each in constants if each)
    if len(names := columns_of(subject)) != 1 or any(x.find(exp.Column) for x in values):
        return None
    (name,) = names
    own = kind(types.get(name, ""))
    wrapper = _wrapper(subject := bare(subject), own)
    if wrapper == "year" and sign not in ("=", *MIRRORED):
        wrapper = "start"  # no engine unwraps it there
    wrapper = wrapper or _implicit_cast(own, sign, values)
    return ColumnTest(name, operator, sign, subject, values, wrapper)


def constant_kind(node: exp.Expr) -> str:
    """Return a constant's type, where its form shows it."""
    if isinstance(node, exp.Cast):
        return kind(dialect.write(node.to))
    if node.is_number:
        return "int" if node.is_int else "decimal"
    if dialect.called(node) in ("to_date", "date_add", "date_sub", "current_date"):
        return "date"
    return "string" if node.is_string else ""


def _implicit_cast(own: str, sign: str, constants: tuple[exp.Expr, ...]) -> Wrapper | None:
    """Tell how Hive converts the column, where it does not convert the constants instead."""
    given = set(map(constant_kind, constants))
    if given & {*NUMBERS, *TIMES} if own in TEXTS else sign == "LIKE":
        return "conversion"
    has_fraction = own in INTEGERS and given & {"decimal", "float", "double"}
    if own == "date" and "timestamp" in given:
        return "midnight"
    return "widening" if has_fraction else None


def _wrapper(subject: exp.Expr, own: str) -> Wrapper | None:
    if isinstance(subject, exp.Column):
        return None
    if isinstance(subject, exp.Cast):
        inner, to = _wrapper(bare(subject.this), own), constant_kind(subject)
        if inner:
            keeps = {"year": ("int", "bigint"), "date": ("date",), "start": ("string",)}
            return inner if to in keeps.get(inner, ()) else "function"
        if to == own and not subject.to.expressions:
            return None
        if own in INTEGERS and to in NUMBERS[NUMBERS.index(own) :]:
            return "widening"
        return "date" if (own, to) == ("timestamp", "date") else "conversion"
    name, arguments = dialect.called(subject), subject.expressions
    if isinstance(subject, exp.Extract):
        name, arguments = subject.name.lower(), [subject.expression]
    if not (arguments and isinstance(bare(arguments[0]), exp.Column)):
        return "function"
    if own in TIMES and name in ("year", "to_date", "date"):
        return "year" if name == "year" else "date"
    is_start = len(arguments) == 3 and arguments[1].name in ("0", "1") and arguments[2].is_int
    return "start" if own in TEXTS and name in ("substr", "substring") and is_start else "function"
