"""Explicit and implicit casts. Hive gives NULL for a value that does not fit, never an error."""

from harness.translation import types
from harness.translation.table import Value, apply, fill, inline, proved, refusal, require
from harness.translation.types import BITS, BOOLEAN, DATE, DOUBLE, STRING, TIMESTAMP, VOID, Type

FAMILIES = dict.fromkeys(BITS, "integer")
SPACES = r"[\x00-\x20]*"
NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
DAY = r"\d{4}-\d\d?-\d\d?"
CLOCK = r"\d\d?:\d\d?:\d\d?(?:\.\d{1,6})?"
OUTGROWN = "a CHAR that a change of case makes too long"


def cast(value: Value, to: Type) -> Value:
    if to.kind == "string" and to.precision:
        return apply("CAST AS varchar", cast(value, STRING), to)
    if value.type == to:
        return value
    if value.type == VOID:
        return apply("CAST(NULL)", to)
    if value.type.is_char != to.is_char and STRING not in (value.type, to):
        require(to != BOOLEAN, "CAST(char AS boolean)")
        return cast(cast(value, STRING), to)
    source, target = (FAMILIES.get(each.kind, each.kind) for each in (value.type, to))
    return apply(f"CAST({source} AS {target})", value, to)


def alike(*values: Value) -> list[Value]:
    shared = types.common(*(each.type for each in values))
    return [cast(each, shared) for each in values]


def as_number(value: Value) -> Value:
    return value if value.type.is_number else cast(value, DOUBLE)


def wrapped(sql: str, to: Type) -> Value:
    """Make an integer wrap around on overflow, as in Java."""
    half = 2 ** (BITS[to.kind] - 1)
    in_range = f"((CAST({sql} AS HUGEINT) + {half}) & {2 * half - 1}) - {half}"
    return Value(f"CAST({in_range} AS {to.sql})", to)


@proved(
    *("CAST(integer AS double)", "CAST(integer AS float)", "CAST(integer AS string)"),
    *("CAST(integer AS decimal)", "CAST(integer AS boolean)", "CAST(boolean AS integer)"),
    *("CAST(decimal AS decimal)", "CAST(decimal AS string)", "CAST(double AS float)"),
    *("CAST(date AS string)", "CAST(date AS timestamp)", "CAST(timestamp AS date)"),
    *("CAST(timestamp AS string)", "CAST(float AS double)", "CAST(boolean AS double)"),
)
def _plain(value: Value, to: Type) -> Value:
    return Value(f"TRY_CAST({value} AS {to.sql})", to)


@proved(
    *("CAST(decimal AS double)", "CAST(decimal AS float)"),
    *("CAST(double AS decimal)", "CAST(float AS decimal)"),
)
def _by_its_digits(value: Value, to: Type) -> Value:
    return Value(f"TRY_CAST(CAST({value} AS VARCHAR) AS {to.sql})", to)


@proved("CAST(NULL)")
def _null(to: Type) -> Value:
    return Value(f"CAST(NULL AS {to.sql})", to)


@proved("CAST AS varchar")
def _shortened(value: Value, to: Type) -> Value:
    return Value(f"left({value}, {to.precision})", STRING)


@proved("CAST(string AS char)", "CAST(char AS char)")
def _without_padding(value: Value, to: Type) -> Value:
    return Value(f"rtrim(left({value}, {to.precision}), ' ')", to)


@proved("FIT char")
def _fitted(value: Value, to: Type) -> Value:
    """Refuse text that is too long, which Hive cuts only where the plan happens to store it."""
    return fill(f"if(length({{0}}) > {to.precision}, {refusal(OUTGROWN)}, {{0}})", to, value)


@proved("CAST(char AS string)")
def _as_held(value: Value, to: Type) -> Value:
    return Value(value.sql, to)


@proved("CAST(boolean AS string)")
def _truth(value: Value, to: Type) -> Value:
    return Value(f"upper(CAST({value} AS VARCHAR))", to)


@proved("CAST(integer AS integer)")
def _resized(value: Value, to: Type) -> Value:
    return _plain(value, to) if BITS[to.kind] > BITS[value.type.kind] else wrapped(value.sql, to)


@proved("CAST(decimal AS integer)")
def _truncated(value: Value, to: Type) -> Value:
    return Value(f"TRY_CAST(trunc({value}) AS {to.sql})", to)


@proved("CAST(double AS integer)", "CAST(float AS integer)")
def _truncated_float(value: Value, to: Type) -> Value:
    beyond = refusal(f"a cast of a number that is too large for {to.kind}")
    whole = f"TRY_CAST(trunc({{0}}) AS {to.sql})"
    return fill(f"CASE WHEN {{0}} IS NOT NULL THEN coalesce({whole}, {beyond}) END", to, value)


@proved("CAST(double AS string)")
def _as_java_prints(value: Value, to: Type) -> Value:
    digits = "trim(replace(split_part(CAST(abs({0}) AS VARCHAR), 'e', 1), '.', ''), '0')"
    exponent = "CAST(split_part(printf('%.15e', {0}), 'e', 2) AS INTEGER)"
    return fill(
        "CASE WHEN isnan({0}) THEN 'NaN' WHEN isinf({0}) THEN if({0} < 0, '-', '') || 'Infinity' "
        "WHEN {0} = 0 OR abs({0}) >= 1e-3 AND abs({0}) < 1e7 THEN CAST({0} AS VARCHAR) "
        f"ELSE if({{0}} < 0, '-', '') || left({digits}, 1) || '.' "
        f"|| coalesce(nullif(substr({digits}, 2), ''), '0') || 'E' || {exponent} END",
        to,
        value,
    )


@proved("CAST(string AS integer)")
def _read_integer(value: Value, to: Type) -> Value:
    with_zero = rf"regexp_replace({value}, '^({SPACES}[+-]?)\.', '\10.')"
    digits = rf"regexp_extract({with_zero}, '^{SPACES}([+-]?\d+)(\.\d*)?{SPACES}$', 1)"
    return Value(f"TRY_CAST({digits} AS {to.sql})", to)


@proved("CAST(string AS double)", "CAST(string AS float)")
def _read_float(value: Value, to: Type) -> Value:
    pattern = f"^{SPACES}(?:({NUMBER})[dDfF]?|([+-]?Infinity|NaN)){SPACES}$|(?s:.*)"
    return Value(rf"TRY_CAST(regexp_replace({value}, '{pattern}', '\1\2') AS {to.sql})", to)


@proved("CAST(string AS decimal)")
def _read_decimal(value: Value, to: Type) -> Value:
    return Value(f"TRY_CAST(regexp_extract({value}, '^ *({NUMBER}) *$', 1) AS {to.sql})", to)


@proved("CAST(string AS boolean)")
def _read_truth(value: Value, to: Type) -> Value:
    return Value(f"(lower({value}) NOT IN ('', 'false', 'no', 'off', '0'))", to)


@proved("CAST(string AS date)")
def _read_date(value: Value, to: Type) -> Value:
    return _read_time(value, DATE, f"({DAY})(?:[ T].*)?")


@proved("CAST(string AS timestamp)")
def _read_timestamp(value: Value, to: Type) -> Value:
    return _read_time(value, TIMESTAMP, f"({DAY}(?:[ T]{CLOCK})?)")


def _read_time(value: Value, to: Type, pattern: str) -> Value:
    """Parse a date or time. Refuse text that only starts like one: Hive's versions differ there."""
    read = f"TRY_CAST(regexp_extract({{0}}, '^ *{inline(pattern)} *$', 1) AS {to.sql})"
    unusual = refusal(f"text that is nearly a {to.kind}")
    starts_alike = r"regexp_matches({0}, '^\s*[+-]?\d+-\d+-\d')"
    is_odd = f"{starts_alike} AND NOT regexp_full_match({{0}}, '{inline(DAY)}')"
    return fill(f"coalesce({read}, CASE WHEN {is_odd} THEN {unusual} END)", to, value)


@proved("CAST(duration AS string)")
def _days_and_clock(value: Value, to: Type) -> Value:
    clock = "strftime(make_timestamp(abs({0})), ' %H:%M:%S.%f000')"
    return fill(f"if({{0}} < 0, '-', '') || abs({{0}}) // 86400000000 || {clock}", to, value)
