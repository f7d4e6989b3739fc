"""Aggregates and window functions."""

import re
from dataclasses import replace

from harness.translation.aggregates import ONE, RANKS, SPREADS, Call
from harness.translation.casts import cast
from harness.translation.table import NULL, Value, require
from harness.translation.trino.table import listed, spell_each, spells, typed
from harness.translation.types import DOUBLE, MOST_DIGITS, decimal


@spells("count")
def _count(result: Value, call: Call, *values: Value) -> str:
    if len(values) < 2:
        return call("count", *values or ["*"])
    all_there = " AND ".join(f"{each} IS NOT NULL" for each in values)
    return call("count", f"CASE WHEN {all_there} THEN ROW({listed(*values)}) END")


@spells("sum")
def _sum(result: Value, call: Call, value: Value) -> str:
    require(value.type.is_number, f"sum() of a {value.type.kind}")
    return typed(call("sum", value if value.type.is_exact else cast(value, DOUBLE)), result)


@spells("avg")
def _mean(result: Value, call: Call, value: Value) -> str:
    """Widen decimals first, because Trino's mean keeps only the scale of its input."""
    kind = DOUBLE if result.type == DOUBLE else decimal(MOST_DIGITS, result.type.scale)
    return typed(call("avg", cast(value, kind)), result)


def _extreme(name: str, result: Value, call: Call, value: Value) -> str:
    require(not value.type.parts, f"{name}() of a {value.type.kind}")
    return call(name, value)


def _of_doubles(name: str, result: Value, call: Call, *values: Value) -> str:
    return call(name, *(cast(each, DOUBLE) for each in values))


@spells("collect_list")
def _collect(result: Value, call: Call, value: Value) -> str:
    return f"coalesce(filter({call('array_agg', value)}, item -> item IS NOT NULL), ARRAY[])"


@spells("collect_set")
def _collect_distinct(result: Value, call: Call, value: Value) -> str:
    return f"array_distinct({_collect(result, call, value)})"


@spells("grouping")
def _grouping(result: Value, _call: Call, *keys: Value) -> str:
    are_columns = all(re.fullmatch(r"\w+\.\w+", key.sql) for key in keys)
    require(are_columns, "ROLLUP, CUBE or GROUPING SETS of a computed value")
    return typed(f"grouping({listed(*keys)})", result)


def _rank(name: str, result: Value, call: Call, *values: Value) -> str:
    return typed(_without_frame(call)(name, *values), result)


def _neighbour(
    name: str, result: Value, call: Call, value: Value, step: Value = ONE, absent: Value = NULL
) -> str:
    require("ORDER BY" in call.suffix, f"{name}() with no order")
    return _skipping(_without_frame(call), name, value, step, cast(absent, value.type))


def _end(name: str, result: Value, call: Call, value: Value, skips: Value = NULL) -> str:
    return _skipping(replace(call, ignore_nulls=True) if skips.literal else call, name, value)


def _without_frame(call: Call) -> Call:
    """Remove the window frame, which these functions ignore in Hive and refuse in Trino."""
    return replace(call, suffix=re.sub(r"(?i)\b(ROWS|RANGE) BETWEEN [\w ]+\)$", ")", call.suffix))


def _skipping(call: Call, name: str, *values: Value) -> str:
    return f"{name}({listed(*values)}){' IGNORE NULLS' if call.ignore_nulls else ''}{call.suffix}"


spell_each(_extreme, ["min", "max"])
spell_each(_of_doubles, SPREADS)
spell_each(_of_doubles, ["corr", "covar_pop", "covar_samp"])
spell_each(_rank, [*RANKS, "ntile"])
spell_each(_neighbour, ["lag", "lead"])
spell_each(_end, ["first_value", "last_value"])
