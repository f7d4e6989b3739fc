"""Arithmetic, comparisons, logic and conditions."""

from harness.translation.casts import alike, as_number, cast
from harness.translation.operators import COMPARISONS, for_comparing, operands, truth
from harness.translation.table import NULL, Value, apply, require
from harness.translation.trino.table import listed, spell_each, spells, template, typed
from harness.translation.types import (
    BIGINT,
    BOOLEAN,
    DOUBLE,
    DURATION,
    MONTHS,
    MOST_DIGITS,
    TIMESTAMP,
)

DAY = 86_400 * 10**6  # in microseconds
MOST_PLACES_OF_A_PRODUCT = 24  # Trino keeps them all, and has 38 digits
BITWISE = {"&": "bitwise_and", "|": "bitwise_or", "^": "bitwise_xor"}


def _arithmetic(sign: str, result: Value, left: Value, right: Value) -> str:
    if result.type in (DURATION, MONTHS):
        require(not left.type.is_time, "a difference of times")
        return f"({left} {sign} {right})"
    if result.type.is_time:
        time, step = (left, right) if left.type.is_time else (right, left)
        if step.type == DURATION:
            # In two parts, since `date_add` counts in 32 bits.
            days = f"date_add('day', {sign}({step}) / {DAY}, {cast(time, TIMESTAMP)})"
            return f"date_add('second', {sign}({step}) % {DAY} / 1000000, {days})"
        return f"date_add('{'month' if step.type == MONTHS else 'day'}', {sign}({step}), {time})"
    left, right = operands(left, right)
    is_too_fine = sign == "*" and left.type.scale + right.type.scale > MOST_PLACES_OF_A_PRODUCT
    require(not is_too_fine, f"a product of decimals with over {MOST_PLACES_OF_A_PRODUCT} places")
    return _fitted(f"{left} {sign} {right}", result)


def _fitted(sql: str, result: Value) -> str:
    """Cast a decimal result to Hive's precision and scale, which differ from Trino's."""
    return f"TRY_{typed(sql, result)}" if result.type.kind == "decimal" else f"({sql})"


@spells("/")
def _divide(result: Value, left: Value, right: Value) -> str:
    left, right = operands(left, right)
    if result.type == DOUBLE:
        return f"({cast(left, DOUBLE)} / nullif({cast(right, DOUBLE)}, 0))"
    # Trino's quotient has only as many places as its operands.
    wide = f"CAST({left} AS DECIMAL({MOST_DIGITS}, {max(result.type.scale, left.type.scale)}))"
    return _fitted(f"{wide} / nullif({right}, 0)", result)


@spells("%", "mod")
def _remainder(result: Value, left: Value, right: Value) -> str:
    left, right = operands(left, right)
    return typed(f"{left} % nullif({right}, 0)", result)


@spells("pmod")
def _positive_remainder(result: Value, left: Value, right: Value) -> str:
    return apply("%", apply("+", apply("%", left, right), right), right).sql


@spells("negative")
def _negative(result: Value, value: Value) -> str:
    return f"(-{value if value.type in (DURATION, MONTHS) else as_number(value)})"


def _bitwise(name: str, result: Value, left: Value, right: Value) -> str:
    return typed(f"{name}({left}, {right})", result)


def _compare(sign: str, result: Value, left: Value, right: Value) -> str:
    left, right = for_comparing(left, right)
    return f"({left} {sign} {right})"


@spells("IN")
def _among(result: Value, *values: Value) -> str:
    value, *options = for_comparing(*values)
    return f"({value} IN ({listed(*options)}))"


@spells("BETWEEN")
def _between(result: Value, *values: Value) -> str:
    return "({} BETWEEN {} AND {})".format(*for_comparing(*values))


def _connect(word: str, result: Value, *conditions: Value) -> str:
    return f"({f' {word} '.join(truth(each).sql for each in conditions)})"


@spells("isnull")
def _is_null(result: Value, value: Value) -> str:
    return f"({value} IS NULL)"


@spells("isnotnull")
def _is_not_null(result: Value, value: Value) -> str:
    return f"({value} IS NOT NULL)"


@spells("CASE", "if")
def _case(result: Value, *parts: Value) -> str:
    *values, otherwise = alike(*parts[1::2], parts[-1])
    pairs = zip(parts[:-1:2], values, strict=True)
    return f"(CASE {' '.join(f'WHEN {truth(x)} THEN {y}' for x, y in pairs)} ELSE {otherwise} END)"


@spells("coalesce", "nvl")
def _coalesce(result: Value, *values: Value) -> str:
    return f"coalesce({listed(*alike(*values), NULL)})"  # Trino needs two arguments


@spells("nullif")
def _null_if(result: Value, value: Value, other: Value) -> str:
    return _case(result, apply("=", value, other), NULL, value)


def _extreme(name: str, result: Value, *values: Value) -> str:
    return f"{name}({listed(*for_comparing(*values))})"


template("DIV", "{0} / nullif({1}, 0)", BIGINT, BIGINT)
template("NOT", "NOT {0}", BOOLEAN)
spell_each(_arithmetic, "+-*")
spell_each(_bitwise, BITWISE)
spell_each(_compare, COMPARISONS)
spell_each(_connect, ["AND", "OR"])
spell_each(_extreme, ["greatest", "least"])
