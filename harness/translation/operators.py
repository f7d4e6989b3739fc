"""Arithmetic, comparisons, logic and conditions."""

from functools import partial, reduce

from harness.translation import types
from harness.translation.casts import alike, as_number, cast, wrapped
from harness.translation.table import NULL, PROVED, Value, fill, proved, refusal, require
from harness.translation.types import BIGINT, BOOLEAN, DOUBLE, DURATION, MONTHS, TIMESTAMP, decimal

COMPARISONS = {"<=>": "IS NOT DISTINCT FROM"} | {x: x for x in ("=", "<>", "<", "<=", ">", ">=")}


def operands(left: Value, right: Value) -> tuple[Value, Value]:
    """Cast two operands. Next to a decimal, an integer constant has only its own digits."""
    pair = as_number(left), as_number(right)
    is_decimal = types.common(pair[0].type, pair[1].type).kind == "decimal"
    one, other = map(_as_decimal, pair) if is_decimal else alike(*pair)
    return one, other


def _as_decimal(value: Value) -> Value:
    if isinstance(value.literal, int):
        return cast(value, decimal(len(str(abs(value.literal))), 0))
    return cast(value, value.type.as_decimal)


def _wide(value: Value) -> str:
    return f"CAST({value} AS DECIMAL({types.MOST_DIGITS}, {value.type.scale}))"


def _arithmetic(sign: str, left: Value, right: Value) -> Value:
    if any(each.type.is_time or each.type in (DURATION, MONTHS) for each in (left, right)):
        return _with_times(sign, left, right)
    left, right = operands(left, right)
    one, other = left.type, right.type
    if one.is_whole:
        return wrapped(f"CAST({left} AS HUGEINT) {sign} {right}", one)
    if one.kind != "decimal":
        return Value(f"({left} {sign} {right})", one)
    if sign == "*":
        result = decimal(one.precision + other.precision + 1, one.scale + other.scale)
    else:
        scale = max(one.scale, other.scale)
        result = decimal(max(one.whole_digits, other.whole_digits) + scale + 1, scale)
    return Value(f"TRY_CAST({_wide(left)} {sign} {_wide(right)} AS {result.sql})", result)


def _with_times(sign: str, left: Value, right: Value) -> Value:
    if sign == "+" and right.type.is_time:
        left, right = right, left
    require(sign != "*", "a product of intervals")
    if left.type == right.type and not left.type.is_time:
        return Value(f"({left} {sign} {right})", left.type)
    if left.type.is_time and right.type == MONTHS:
        return Value(f"CAST({left} {sign} to_months({right}) AS {left.type.sql})", left.type)
    if left.type.is_time and right.type == DURATION:
        return Value(f"({cast(left, TIMESTAMP)} {sign} to_microseconds({right}))", TIMESTAMP)
    if left.type == types.DATE and right.type == types.INT:
        return Value(f"({left} {sign} {right})", types.DATE)
    are_times = left.type.is_time and right.type.is_time
    require(sign == "-" and are_times, f"{left.type.kind} {sign} {right.type.kind}")
    # Hive's result is one second off in this case.
    early = refusal("a difference of times before 1970 with a fraction of a second")
    checked = f"if(epoch_us({{0}}) % 1000000 < 0, {early}, epoch_us({{0}}))"
    return Value(f"({fill(checked, BIGINT, left)} - {fill(checked, BIGINT, right)})", DURATION)


PROVED.update({sign: partial(_arithmetic, sign) for sign in "+-*"})


@proved("/")
def _divide(left: Value, right: Value) -> Value:
    left, right = operands(left, right)
    one, other = left.type, right.type
    if one.kind != "decimal":
        return Value(f"({cast(left, DOUBLE)} / nullif({cast(right, DOUBLE)}, 0))", DOUBLE)
    scale = max(types.LEAST_SCALE, one.scale + other.precision + 1)
    return quotient(left, right, decimal(one.whole_digits + other.scale + scale, scale))


def quotient(left: Value, right: Value, result: types.Type) -> Value:
    """Divide decimals as integers, since DuckDB would divide them as doubles."""
    shift = result.scale + 1 + right.type.scale - left.type.scale  # one more digit, to round by
    top, bottom = (
        f"CAST(replace(CAST({x} AS VARCHAR), '.', '') AS HUGEINT)" for x in (left, right)
    )
    digits = f"{top} * {10 ** max(shift, 0)} // (nullif({bottom}, 0) * {10 ** max(-shift, 0)})"
    unit = f"CAST('.{'0' * result.scale}1' AS DECIMAL({types.MOST_DIGITS}, {result.scale + 1}))"
    return Value(f"TRY_CAST(CAST({digits} AS DECIMAL(38, 0)) * {unit} AS {result.sql})", result)


@proved("%", "mod")
def _remainder(left: Value, right: Value) -> Value:
    left, right = operands(left, right)
    one, other, result = left.type, right.type, left.type
    if one.kind == "decimal":
        scale = max(one.scale, other.scale)
        result = decimal(min(one.whole_digits, other.whole_digits) + scale, scale)
    return Value(f"CAST({left} % nullif({right}, 0) AS {result.sql})", result)


@proved("pmod")
def _positive_remainder(left: Value, right: Value) -> Value:
    return _remainder(_arithmetic("+", _remainder(left, right), right), right)


@proved("DIV")
def _whole_quotient(left: Value, right: Value) -> Value:
    require(left.type.is_whole and right.type.is_whole, "DIV of fractions")
    return Value(f"({cast(left, BIGINT)} // nullif({right}, 0))", BIGINT)


@proved("negative")
def _negative(value: Value) -> Value:
    value = value if value.type in (DURATION, MONTHS) else as_number(value)
    if value.literal is not None:
        return Value(f"(-{value})", value.type, -value.literal)
    if value.type.is_whole:
        return wrapped(f"-CAST({value} AS HUGEINT)", value.type)
    return Value(f"(-{value})", value.type)


def _bitwise(template: str, left: Value, right: Value) -> Value:
    left, right = alike(left, right)
    require(left.type.is_whole, f"bits of a {left.type.kind}")
    return fill(template, left.type, left, right)


PROVED.update({sign: partial(_bitwise, f"{{0}} {sign} {{1}}") for sign in "&|"})
PROVED["^"] = partial(_bitwise, "xor({0}, {1})")


def for_comparing(*values: Value) -> list[Value]:
    shared = reduce(types.comparable, (each.type for each in values))
    return [cast(each, shared) for each in values]


def _compare(sign: str, left: Value, right: Value) -> Value:
    kinds = {left.type.kind, right.type.kind} - {"void"}
    is_mixed = "string" in kinds and len(kinds) > 1
    require(not is_mixed or sign != COMPARISONS["<=>"], "<=> between text and another type")
    left, right = for_comparing(left, right)
    return Value(f"({left} {sign} {right})", BOOLEAN)


PROVED.update({name: partial(_compare, sign) for name, sign in COMPARISONS.items()})


@proved("IN")
def _among(value: Value, *options: Value) -> Value:
    value, *others = for_comparing(value, *options)
    return Value(f"({value} IN ({', '.join(map(format, others))}))", BOOLEAN)


@proved("BETWEEN")
def _between(value: Value, low: Value, high: Value) -> Value:
    return fill("{0} BETWEEN {1} AND {2}", BOOLEAN, *for_comparing(value, low, high))


def truth(value: Value) -> Value:
    require(value.type in (BOOLEAN, types.VOID), f"a {value.type.kind} as a condition")
    return cast(value, BOOLEAN)


def _connect(word: str, *conditions: Value) -> Value:
    return Value(f"({f' {word} '.join(truth(each).sql for each in conditions)})", BOOLEAN)


PROVED.update({word: partial(_connect, word) for word in ("AND", "OR")})


@proved("NOT")
def _not(value: Value) -> Value:
    return Value(f"(NOT {truth(value)})", BOOLEAN)


@proved("isnull")
def _is_null(value: Value) -> Value:
    return Value(f"({value} IS NULL)", BOOLEAN)


@proved("isnotnull")
def _is_not_null(value: Value) -> Value:
    return _not(_is_null(value))


@proved("CASE", "if")
def _case(*parts: Value) -> Value:
    """Translate CASE. The parts are each condition and its value, and then the ELSE value."""
    *values, otherwise = alike(*parts[1::2], parts[-1])
    pairs = zip(parts[:-1:2], values, strict=True)
    branches = " ".join(f"WHEN {truth(test)} THEN {value}" for test, value in pairs)
    return Value(f"(CASE {branches} ELSE {otherwise} END)", otherwise.type)


@proved("coalesce", "nvl")
def _coalesce(first: Value, *others: Value) -> Value:
    values = alike(first, *others)
    return Value(f"coalesce({', '.join(map(format, values))})", values[0].type)


@proved("nullif")
def _null_if(value: Value, other: Value) -> Value:
    if value.type == other.type:
        return Value(f"nullif({value}, {other})", value.type)
    return _case(_compare("=", value, other), NULL, value)


def _extreme(name: str, first: Value, *others: Value) -> Value:
    values = for_comparing(first, *others)
    slots = [f"{{{number}}}" for number in range(len(values))]
    all_there = " AND ".join(f"{each} IS NOT NULL" for each in slots)
    template = f"CASE WHEN {all_there} THEN {name}({', '.join(slots)}) END"
    return fill(template, values[0].type, *values)


PROVED.update({name: partial(_extreme, name) for name in ("greatest", "least")})
