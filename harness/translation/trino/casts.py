"""Casts. Trino rounds where Hive truncates, and fails where Hive gives NULL."""

from harness.translation.casts import CLOCK, DAY, NUMBER, OUTGROWN, SPACES
from harness.translation.table import Value
from harness.translation.trino.table import spells, type_name, typed, unless
from harness.translation.types import BITS, Type


@spells("CAST(NULL)")
def _null(result: Value, to: Type) -> str:
    return typed("NULL", result)


@spells(
    *("CAST(integer AS double)", "CAST(integer AS float)", "CAST(integer AS string)"),
    *("CAST(integer AS boolean)", "CAST(boolean AS integer)", "CAST(boolean AS double)"),
    *("CAST(decimal AS string)", "CAST(decimal AS double)", "CAST(decimal AS float)"),
    *("CAST(double AS float)", "CAST(float AS double)", "CAST(date AS string)"),
    *("CAST(date AS timestamp)", "CAST(timestamp AS date)"),
    "CAST(string AS char)",
)
def _plain(result: Value, value: Value, to: Type) -> str:
    return typed(value.sql, result)


@spells(
    *("CAST(integer AS decimal)", "CAST(decimal AS decimal)", "CAST(double AS decimal)"),
    *("CAST(float AS decimal)", "CAST(string AS double)", "CAST(string AS float)"),
)
def _or_null(result: Value, value: Value, to: Type) -> str:
    """Use TRY_CAST only if a value may not fit, because TRY_CAST prevents predicate pushdown."""
    fits = value.type.is_exact and value.type.whole_digits <= to.whole_digits
    return f"{'' if fits and value.type.scale <= to.scale else 'TRY_'}{typed(value.sql, result)}"


@spells("CAST AS varchar")
def _shortened(result: Value, value: Value, to: Type) -> str:
    return f"substr({value}, 1, {to.precision})"


@spells("CAST(char AS string)")
def _without_padding(result: Value, value: Value, to: Type) -> str:
    return f"trim(TRAILING ' ' FROM CAST({value} AS VARCHAR))"


@spells("CAST(char AS char)")
def _resized_char(result: Value, value: Value, to: Type) -> str:
    """Shorten a CHAR as text, since Trino fails if the shorter one ends in a space."""
    is_shorter = to.precision < value.type.precision
    return typed(f"CAST({value} AS VARCHAR)" if is_shorter else value.sql, result)


@spells("FIT char")
def _fitted(result: Value, value: Value, to: Type) -> str:
    return typed(unless(f"length({value}) > {to.precision}", value.sql, OUTGROWN), result)


@spells("CAST(boolean AS string)")
def _truth(result: Value, value: Value, to: Type) -> str:
    return f"upper(CAST({value} AS VARCHAR))"


@spells("CAST(timestamp AS string)")
def _without_zeros(result: Value, value: Value, to: Type) -> str:
    return f"rtrim(rtrim(CAST(CAST({value} AS TIMESTAMP(6)) AS VARCHAR), '0'), '.')"


@spells("CAST(double AS string)")
def _as_java_prints(result: Value, value: Value, to: Type) -> str:
    return f"nullif(format('%s', {value}), 'null')"


@spells("CAST(integer AS integer)")
def _resized(result: Value, value: Value, to: Type) -> str:
    if BITS[to.kind] > BITS[value.type.kind]:
        return typed(value.sql, result)
    half = 2 ** (BITS[to.kind] - 1)
    return typed(f"bitwise_xor(bitwise_and({value}, {2 * half - 1}), {half}) - {half}", result)


@spells("CAST(decimal AS integer)")
def _truncated(result: Value, value: Value, to: Type) -> str:
    return f"TRY_CAST(truncate({value}) AS {type_name(to)})"


@spells("CAST(double AS integer)", "CAST(float AS integer)")
def _truncated_float(result: Value, value: Value, to: Type) -> str:
    return typed(f"truncate({value})", result)


@spells("CAST(string AS integer)")
def _read_integer(result: Value, value: Value, to: Type) -> str:
    with_zero = rf"regexp_replace({value}, '\A({SPACES}[+-]?)\.', '$1\0.')"
    return _read(with_zero, rf"{SPACES}([+-]?\d+)(?:\.\d*)?{SPACES}", to)


@spells("CAST(string AS decimal)")
def _read_decimal(result: Value, value: Value, to: Type) -> str:
    return _read(value.sql, f" *({NUMBER}) *", to)


@spells("CAST(string AS boolean)")
def _read_truth(result: Value, value: Value, to: Type) -> str:
    return f"(lower({value}) NOT IN ('', 'false', 'no', 'off', '0'))"


@spells("CAST(string AS date)")
def _read_date(result: Value, value: Value, to: Type) -> str:
    return _read(value.sql, f" *({DAY})(?:[ T].*)? *", to)


@spells("CAST(string AS timestamp)")
def _read_timestamp(result: Value, value: Value, to: Type) -> str:
    """Parse a timestamp. Refuse text that only starts like one: Hive's versions differ there."""
    read = _read(f"replace({value}, 'T', ' ')", f" *({DAY}(?: {CLOCK})?) *", to)
    nearly = rf"regexp_like({value}, '\A\s*[+-]?\d+-\d+-\d+[ T]\d')"
    return f"coalesce({read}, {unless(nearly, 'NULL', 'text that is nearly a timestamp')})"


def _read(text: str, pattern: str, to: Type) -> str:
    in_ascii = pattern.replace(r"\d", "[0-9]")
    return rf"TRY_CAST(regexp_extract({text}, '\A{in_ascii}\z', 1) AS {type_name(to)})"
