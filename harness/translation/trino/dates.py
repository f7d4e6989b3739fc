"""Functions of dates and times, in UTC."""

from harness.translation.casts import cast
from harness.translation.dates import INTERVALS, STRFTIME, TRUNCATIONS, USUAL_FORMAT, pieces_of
from harness.translation.table import Value, require, text
from harness.translation.trino.table import spell_each, spells, template, typed, unless
from harness.translation.types import BIGINT, DATE, INT, STRING, TIMESTAMP

SAME_IN_JODA = STRFTIME.keys() - {"u", "uuuu"}
LATER = "date_add('month', {1}, {0})"

for _name in ("year", "quarter", "month", "day"):
    template(_name, f"{_name}({{0}})", DATE)
template("dayofmonth", "day({0})", DATE)
template("weekofyear", "week({0})", DATE)
template("dayofweek", "day_of_week({0}) % 7 + 1", DATE)
template("current_date", "current_date")
template("current_timestamp", "localtimestamp(6)")
template("to_date date", "{0}", DATE)
template("date_add", "date_add('day', {1}, {0})", DATE, INT)
template("date_sub", "date_add('day', -{1}, {0})", DATE, INT)
template("datediff", "date_diff('day', {1}, {0})", DATE, DATE)
template("last_day", "CAST(last_day_of_month({0}) AS VARCHAR)", DATE)
template(
    "add_months",
    f"CAST(if({{0}} = last_day_of_month({{0}}), last_day_of_month({LATER}), {LATER}) AS VARCHAR)",
    *(DATE, INT),
)


def _clock_part(name: str, result: Value, value: Value) -> str:
    """Extract the hour, minute or second, also from a time of day that has no date."""
    if value.type == STRING:
        dated = rf"regexp_replace({value}, '\A *(\d\d:\d\d)(:\d\d)?\z', '1970-01-01 $1$2')"
        with_seconds = rf"regexp_replace({dated}, '\A(1970-01-01 \d\d:\d\d)\z', '$1:00')"
        nearly = rf"regexp_like({with_seconds}, '\A\s*\d\d:\d')"
        value = Value(unless(nearly, with_seconds, "text that is nearly a time of day"), STRING)
    return typed(f"{name}({cast(value, TIMESTAMP)})", result)


spell_each(_clock_part, ["hour", "minute", "second"])


@spells("INTERVAL")
def _interval(result: Value, count: Value, unit: str) -> str:
    return typed(f"{cast(count, BIGINT)} * {INTERVALS[unit][1]}", result)


@spells("trunc")
def _truncated(result: Value, value: Value, unit: Value) -> str:
    return typed(f"date_trunc('{TRUNCATIONS[unit.literal]}', {cast(value, DATE)})", result)


@spells("FLOOR TO")
def _floored(result: Value, value: Value, unit: str) -> str:
    return f"date_trunc({text(unit)}, {value})"


@spells("date_format")
def _formatted(result: Value, value: Value, pattern: Value) -> str:
    for piece in pieces_of(pattern):
        is_letters = piece.isascii() and piece.isalpha()
        require(piece in SAME_IN_JODA or not is_letters, f"{piece} in a date's pattern")
    return f"format_datetime(date_trunc('millisecond', {cast(value, TIMESTAMP)}), {pattern})"


@spells("from_unixtime")
def _from_epoch(result: Value, seconds: Value, pattern: Value = USUAL_FORMAT) -> str:
    moment = f"CAST(from_unixtime({cast(seconds, BIGINT)}, 'UTC') AS TIMESTAMP(6))"
    return _formatted(result, Value(moment, TIMESTAMP), pattern)


@spells("unix_timestamp", "to_unix_timestamp")
def _to_epoch(result: Value, value: Value | None = None, pattern: Value = USUAL_FORMAT) -> str:
    require(not value or value.type.is_time, "unix_timestamp() of text")
    moment = cast(value, TIMESTAMP) if value else "localtimestamp"
    return typed(f"to_unixtime(date_trunc('second', {moment}))", result)
