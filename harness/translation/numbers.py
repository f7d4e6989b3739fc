"""Functions of numbers."""

import re
from functools import partial
from numbers import Number

from harness.translation.casts import as_number, cast, wrapped
from harness.translation.table import (
    PROVED,
    Value,
    apply,
    constant,
    fill,
    proved,
    refusal,
    require,
    text,
    whole,
)
from harness.translation.types import BIGINT, DOUBLE, FLOAT, INT, STRING, decimal

# Outside its domain, a function gives NULL in Hive, and an error in DuckDB.
OF_DOUBLES = {
    "sqrt": "CASE WHEN {0} >= 0 THEN sqrt({0}) END",
    "ln": "CASE WHEN {0} > 0 THEN ln({0}) END",
    "log10": "CASE WHEN {0} > 0 THEN log10({0}) END",
    "log2": "CASE WHEN {0} > 0 THEN log2({0}) END",
    "asin": "CASE WHEN abs({0}) <= 1 THEN asin({0}) END",
    "acos": "CASE WHEN abs({0}) <= 1 THEN acos({0}) END",
} | {x: f"{x}({{0}})" for x in ("exp", "cbrt", "sin", "cos", "tan", "atan", "degrees", "radians")}
NO_PLACES = whole(0)
PLACEHOLDER = re.compile(r"(%[^A-Za-z%]*.?)")


def _of_double(template: str, value: Value) -> Value:
    return fill(template, DOUBLE, cast(value, DOUBLE))


PROVED.update({name: partial(_of_double, template) for name, template in OF_DOUBLES.items()})


@proved("log")
def _log(first: Value, second: Value | None = None) -> Value:
    if not second:
        return _of_double(OF_DOUBLES["ln"], first)
    template = "CASE WHEN {0} > 1 AND {1} > 0 THEN ln({1}) / ln({0}) END"
    return fill(template, DOUBLE, cast(first, DOUBLE), cast(second, DOUBLE))


@proved("pow", "power")
def _power(base: Value, exponent: Value) -> Value:
    return Value(f"pow({cast(base, DOUBLE)}, {cast(exponent, DOUBLE)})", DOUBLE)


@proved("pi")
def _pi() -> Value:
    return Value("pi()", DOUBLE)


@proved("rand")
def _random(_seed: Value | None = None) -> Value:
    return Value("random()", DOUBLE)


@proved("abs")
def _absolute(value: Value) -> Value:
    if value.type.is_whole:
        return wrapped(f"abs(CAST({value} AS HUGEINT))", BIGINT if value.type == BIGINT else INT)
    value = value if value.type.is_exact else cast(value, DOUBLE)
    return Value(f"abs({value})", value.type)


@proved("sign")
def _sign(value: Value) -> Value:
    result = INT if value.type.kind == "decimal" else DOUBLE
    return Value(f"CAST(sign({as_number(value)}) AS {result.sql})", result)


def _to_whole(name: str, value: Value) -> Value:
    if value.type.kind == "decimal":
        result = decimal(value.type.whole_digits + 1, 0)
        return Value(f"CAST({name}({value}) AS {result.sql})", result)
    return cast(Value(f"{name}({cast(value, DOUBLE)})", DOUBLE), BIGINT)


PROVED["floor"] = partial(_to_whole, "floor")
PROVED["ceil"] = PROVED["ceiling"] = partial(_to_whole, "ceil")


@proved("round")
def _round(value: Value, places: Value = NO_PLACES) -> Value:
    value, count = as_number(value), constant(places, int, "a number of places")
    kind = value.type
    if kind.kind == "decimal":
        scale = max(0, min(count, kind.scale))
        result = decimal(kind.whole_digits + (count < kind.scale) + max(count, 0), max(count, 0))
        wide = f"CAST({value} AS DECIMAL(38, {kind.scale}))"
        return Value(f"CAST(round({wide}, {min(count, scale)}) AS {result.sql})", result)
    if kind.is_whole:
        return Value(f"CAST(round({value}, {count}) AS {kind.sql})", kind)
    # Java rounds the printed digits: the double 1.005 is slightly less, but still rounds up.
    require(abs(count) <= 15, "round() to over 15 places")
    printed = "CAST(CAST({0} AS DOUBLE) AS VARCHAR)"  # also of a FLOAT
    digits = f"TRY_CAST({printed} AS DECIMAL(38, {count if count >= 0 else 9}))"
    rounded = f"CAST(CAST(round({digits}, {count}) AS VARCHAR) AS {kind.sql})"
    return fill(f"coalesce({rounded}, {{0}})", kind, value)


@proved("bround")
def _round_to_even(value: Value, places: Value = NO_PLACES) -> Value:
    value, count = as_number(value), constant(places, int, "a number of places")
    require(0 <= count <= 3 and value.type != FLOAT, "this form of bround()")
    up = _round(value, places)
    half = _round(apply("/", value, whole(2)), places)
    even = cast(apply("*", half, whole(2)), up.type)
    is_tie = rf"regexp_matches(CAST({value} AS VARCHAR), '\.\d{{{count}}}50*$')"
    return Value(f"if({is_tie}, {even}, {up})", up.type)


@proved("width_bucket")
def _bucket(value: Value, low: Value, high: Value, count: Value) -> Value:
    ends = [constant(each, Number, "an end of width_bucket()") for each in (low, high)]
    require(ends[0] < ends[1], "width_bucket() with descending bounds")
    last = constant(count, int, "a number of buckets")
    above = apply("*", cast(count, BIGINT), apply("-", value, low))
    place = apply("/", above, apply("-", high, low))
    template = (
        f"CASE WHEN {{0}} THEN 0 WHEN {{1}} THEN {last + 1} ELSE floor({{2}})::INTEGER + 1 END"
    )
    return fill(template, INT, apply("<", value, low), apply(">=", value, high), place)


@proved("printf")
def _printed(pattern: Value, *values: Value) -> Value:
    first, *rest = PLACEHOLDER.split(constant(pattern, str, "a format"))
    parts, waiting = [text(first)], list(values)
    for form, after in zip(rest[::2], rest[1::2], strict=True):
        require(form == "%%" or waiting, "printf() with too few values")
        parts += [text("%") if form == "%%" else _in_form(form, waiting.pop(0)), text(after)]
    return apply("concat", *parts)


def _in_form(form: str, value: Value) -> Value:
    given, kind = value, value.type
    if form == "%s" and (kind == STRING or kind.is_whole):
        return Value(f"coalesce({cast(value, STRING)}, 'null')", STRING)
    if re.fullmatch(r"%\.\df", form) and kind.kind in ("double", "decimal"):
        value = _round(cast(value, DOUBLE), whole(int(form[2])))
        is_plain = "abs({0}) < 1e6 AND ({0} <> 0 OR {1} >= 0)"  # Java keeps the sign of -0.001
    else:
        require(re.fullmatch(r"%\d*d", form) and kind.is_whole, f"{form} of a {kind.kind}")
        is_plain = "{0} IS NOT NULL"
    template = f"if({is_plain}, printf('{form}', {{0}}), {refusal('printf() of such a number')})"
    return fill(template, STRING, value, given)


@proved("format_number")
def _format_number(value: Value, places: Value) -> Value:
    if places.type == STRING:
        pattern = constant(places, str, "a number's pattern")
        require(re.fullmatch(r"#*,##0(\.0+)?", pattern), f"the number pattern {pattern}")
        places = whole(len(pattern.partition(".")[2]))
    count = constant(places, int, "a number of places")
    require(value.type.is_number and count >= 0, "this form of format_number()")
    if value.type.is_whole:
        zeros = f".{'0' * count}" if count else ""
        return Value(f"(format('{{:,}}', {value}) || '{zeros}')", STRING)
    return Value(f"format('{{:,.{count}f}}', {cast(value, DOUBLE)})", STRING)


@proved("hash")
def _hash(first: Value, *others: Value) -> Value:
    total = _hash_code(first)
    for each in others:
        total = wrapped(f"31 * CAST({total} AS BIGINT) + {_hash_code(each)}", INT)
    return total


def _hash_code(value: Value) -> Value:
    if value.type == STRING:  # over its UTF-8 bytes, which have a sign in Java
        pairs = f"regexp_extract_all(hex({value}), '..')"
        signed = "lambda pair: xor(CAST('0x' || pair AS BIGINT), 128) - 128"
        step = "lambda total, byte: (total * 31 + byte) & 4294967295"
        code = f"list_reduce(list_transform({pairs}, {signed}), {step}, 0::BIGINT)"
    elif value.type == BIGINT:
        code = fill("xor({0}, {0} >> 32)", BIGINT, value).sql
    elif value.type.kind == "date":
        code = f"({value} - DATE '1970-01-01')"
    else:
        require(value.type.is_whole or value.type.kind == "boolean", f"hash() of {value.type.kind}")
        code = f"CAST({value} AS INTEGER)"
    return wrapped(f"coalesce({code}, 0)", INT)
