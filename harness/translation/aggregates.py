"""Aggregates and window functions. Each entry first takes the `Call`, which holds the OVER."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from harness.translation import types
from harness.translation.casts import cast, wrapped
from harness.translation.operators import quotient
from harness.translation.table import (
    NULL,
    Value,
    constant,
    fill,
    inline,
    proved,
    refusal,
    require,
    whole,
)
from harness.translation.types import BIGINT, DOUBLE, INT, STRING, VOID, Type, array, decimal

AGGREGATES: set[str] = set()
SPREADS = {
    **dict.fromkeys(["stddev", "std", "stddev_pop"], "stddev_pop"),
    **dict.fromkeys(["variance", "var_pop"], "var_pop"),
    **{name: name for name in ("stddev_samp", "var_samp")},
}
RANKS = dict.fromkeys(["row_number", "rank", "dense_rank"], INT) | {
    "percent_rank": DOUBLE,
    "cume_dist": DOUBLE,
}
ONE = whole(1)


@dataclass(frozen=True)
class Call:
    distinct: bool = False
    ignore_nulls: bool = False
    suffix: str = ""  # the OVER clause

    def __call__(self, name: str, *arguments: Value | str) -> str:
        listing = ", ".join(map(format, arguments))
        start = "DISTINCT " if self.distinct else ""
        end = " IGNORE NULLS" if self.ignore_nulls else ""
        return f"{name}({start}{listing}{end}){self.suffix}"


def aggregate(*names: str) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
    AGGREGATES.update(names)
    return proved(*names)


@aggregate("count")
def _count(call: Call, *values: Value) -> Value:
    if len(values) < 2:
        return Value(call("count", *values), BIGINT)
    all_there = " AND ".join(f"{each} IS NOT NULL" for each in values)
    row = f"CASE WHEN {all_there} THEN row({', '.join(map(format, values))}) END"
    return Value(call("count", row), BIGINT)


@aggregate("sum")
def _sum(call: Call, value: Value) -> Value:
    if value.type.is_whole:
        return wrapped(call("sum", value), BIGINT)
    if value.type.kind == "decimal":
        result = decimal(min(value.type.precision + 10, types.MOST_DIGITS), value.type.scale)
        return Value(f"TRY_CAST({call('sum', value)} AS {result.sql})", result)
    number = cast(value, DOUBLE)
    if value.type == STRING:  # only in sum(), text that is not a number counts as 0
        number = fill("if({0} IS NULL, NULL, coalesce({1}, 0))", DOUBLE, value, number)
    return Value(call("sum", number), DOUBLE)


@aggregate("avg")
def _mean(call: Call, value: Value) -> Value:
    if value.type.kind != "decimal":
        return Value(call("avg", cast(value, DOUBLE)), DOUBLE)
    scale = min(value.type.scale + 4, types.MOST_DIGITS - value.type.whole_digits)
    result = decimal(value.type.whole_digits + scale, scale)
    return quotient(_sum(call, value), _count(call, value), result)


def _extreme(name: str, call: Call, value: Value) -> Value:
    is_flat = value.type.kind == "struct" and not any(each.parts for each in value.type.parts)
    require(is_flat or not value.type.parts, f"{name}() of a nested {value.type.kind}")
    if is_flat:  # Hive's min() and max() sort a NULL field differently
        nulls = " OR ".join(f"({{0}}).{inline(types.quoted(x))} IS NULL" for x in value.type.names)
        stop = refusal(f"{name}() of a struct that holds NULL")
        value = fill(f"if({nulls}, {stop}, {{0}})", value.type, value)
    return Value(call(name, value), value.type)


def _of_doubles(name: str, call: Call, *values: Value) -> Value:
    found = Value(call(name, *(cast(each, DOUBLE) for each in values)), DOUBLE)
    return fill("if(isnan({0}), NULL, {0})", DOUBLE, found)


for _name in ("min", "max"):
    aggregate(_name)(partial(_extreme, _name))
for _name, _duckdb in (SPREADS | {x: x for x in ("corr", "covar_pop", "covar_samp")}).items():
    aggregate(_name)(partial(_of_doubles, _duckdb))


@aggregate("collect_list")
def _collect(call: Call, value: Value) -> Value:
    items = f"list_filter({call('list', value)}, lambda item: item IS NOT NULL)"
    return Value(f"coalesce({items}, [])", array(value.type))


@aggregate("collect_set")
def _collect_distinct(call: Call, value: Value) -> Value:
    return _collect(Call(True, suffix=call.suffix), value)


@aggregate("percentile")
def _percentile(call: Call, value: Value, share: Value) -> Value:
    require(value.type.is_whole, "percentile() of fractions")
    return _continuous(call, share, value)


@aggregate("percentile_cont")
def _continuous(call: Call, share: Value, value: Value) -> Value:
    number = cast(value, DOUBLE)
    if share.type.kind != "array":
        return Value(call("quantile_cont", number, cast(share, DOUBLE)), DOUBLE)
    return Value(call("quantile_cont", number, f"CAST({share} AS DOUBLE[])"), array(DOUBLE))


@aggregate("percentile_approx")
def _approximate(call: Call, value: Value, share: Value, _bins: Value | None = None) -> Value:
    """Match Hive when each value has its own bin. `verify.choices` allows for more values."""
    numbers = Value(call("list", cast(value, DOUBLE)), array(DOUBLE))
    ordered = Value(f"list_sort(list_filter({numbers}, lambda x: x IS NOT NULL))", numbers.type)
    top = "{0}[greatest(1, CAST(ceil(len({0}) * @ - 1e-9) AS BIGINT))]"
    below = f"(list_position({{0}}, {top}) - 1)"
    peers = f"(len({{0}}) + 1 - list_position(list_reverse({{0}}), {top}) - {below})"
    part = f"(len({{0}}) * @ - {below}) / {peers}"
    found = f"if({below} = 0, {top}, {{0}}[{below}] + {part} * ({top} - {{0}}[{below}]))"
    if share.type.kind == "array":
        template = f"list_transform(CAST({{1}} AS DOUBLE[]), lambda q: {found.replace('@', 'q')})"
        template = f"if(len({{0}}) > 0, {template}, NULL)"
        return fill(template, array(DOUBLE), ordered, share, once=True)
    return fill(found.replace("@", "{1}"), DOUBLE, ordered, cast(share, DOUBLE), once=True)


@aggregate("grouping")
def _grouping(_call: Call, first: Value, *others: Value) -> Value:
    return Value(f"grouping({', '.join(map(format, (first, *others)))})", BIGINT)


def _rank(name: str, result: Type, call: Call) -> Value:
    return Value(f"CAST({call(name)} AS {result.sql})", result)


for _name, _result in RANKS.items():
    aggregate(_name)(partial(_rank, _name, _result))


@aggregate("ntile")
def _tile(call: Call, count: Value) -> Value:
    return Value(f"CAST({call('ntile', count)} AS INTEGER)", INT)


def _neighbour(
    name: str, call: Call, value: Value, step: Value = ONE, absent: Value = NULL
) -> Value:
    is_number = absent.type.is_whole or (absent.type.is_exact and not value.type.is_whole)
    fits = absent.literal is not None and (
        (is_number and value.type.is_number) or (absent.type == STRING and value.type.is_time)
    )
    require(fits or absent.type in (value.type, VOID), f"{name}() with a default of another type")
    return Value(call(name, value, step, cast(absent, value.type)), value.type)


def _end(name: str, call: Call, value: Value, skips_nulls: Value | None = None) -> Value:
    if skips_nulls and constant(skips_nulls, bool, "a switch"):
        call = Call(ignore_nulls=True, suffix=call.suffix)
    return Value(call(name, value), value.type)


for _name in ("lag", "lead"):
    aggregate(_name)(partial(_neighbour, _name))
for _name in ("first_value", "last_value"):
    aggregate(_name)(partial(_end, _name))


@proved("tie_break")
def _tie_break(*values: Value) -> Value:
    """Hash a row. Hive has no such function: `verify.choices` orders tied rows by it."""
    return Value(f"hash(CAST(row({', '.join(map(format, values))}) AS VARCHAR))", BIGINT)


@proved("nudge")
def _nudge(value: Value, sign: Value) -> Value:
    """Shift a sum of doubles as another row order could. Hive has no such function."""
    return fill("{0} * (1 + {1} * 1e-12)", DOUBLE, value, sign) if value.type == DOUBLE else value
