"""Functions of dates and times. All are in UTC, as is a cluster of `harness cluster up`."""

import re
from functools import partial
from string import ascii_letters

from harness.translation.casts import cast
from harness.translation.table import (
    PROVED,
    Value,
    constant,
    fill,
    inline,
    proved,
    refusal,
    require,
    text,
)
from harness.translation.types import BIGINT, DATE, DOUBLE, DURATION, INT, MONTHS, STRING, TIMESTAMP

DATE_PARTS = {x: f"{x}({{0}})" for x in ("year", "quarter", "month", "day", "dayofmonth")} | {
    "weekofyear": "week({0})",
    "dayofweek": "dayofweek({0}) + 1",
}
MICROSECONDS = {"second": 10**6, "minute": 60 * 10**6, "hour": 3600 * 10**6, "day": 86400 * 10**6}
INTERVALS = {unit: (DURATION, each) for unit, each in MICROSECONDS.items()} | {
    "month": (MONTHS, 1),
    "year": (MONTHS, 12),
}
TRUNCATIONS = {
    **dict.fromkeys(["MONTH", "MON", "MM"], "month"),
    **dict.fromkeys(["QUARTER", "Q"], "quarter"),
    **dict.fromkeys(["YEAR", "YYYY", "YY"], "year"),
}
WEEKDAYS = ["SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY"]
USUAL_FORMAT = text("yyyy-MM-dd HH:mm:ss")
TIME_OF_DAY = r"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?"
# Java reads only a whole date, and a time from its hour down. DuckDB fills in what is missing.
READABLE = {"".join(sorted(f"yMd{x}")) for x in ("", "H", "Hm", "Hms", "HmsS", "hma", "hmsa")}
LETTERS = re.compile(r"([A-Za-z])\1*|'[^']+'|[^A-Za-z'\[\]{}#]+|.")
STRFTIME = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%-m", "dd": "%d"},
    **{"d": "%-d", "HH": "%H", "H": "%-H", "hh": "%I", "h": "%-I", "mm": "%M", "m": "%-M"},
    **{"ss": "%S", "s": "%-S", "SSS": "%g", "a": "%p", "D": "%-j", "DDD": "%j", "EEEE": "%A"},
    **{"EEE": "%a", "EE": "%a", "E": "%a", "uuuu": "%Y", "u": "%Y", "y": "%Y"},
}
# An American week starts on Sunday, and belongs to the year in which it ends.
SATURDAY = "(CAST({0} AS DATE) + CAST(6 - dayofweek({0}) AS INTEGER))"
WEEK = f"((dayofyear({SATURDAY}) + 6) // 7)"
COMPUTED = {
    **{"w": WEEK, "ww": f"printf('%02d', {WEEK})", "YYYY": f"year({SATURDAY})"},
    **{"Q": "quarter({0})", "QQQ": "'Q' || quarter({0})"},
}
# Java's short names stand for places, with their summer time.
ZONES = {"PST": "America/Los_Angeles", "CST": "America/Chicago", "JST": "Asia/Tokyo"}


def _date_part(template: str, value: Value) -> Value:
    return fill(f"CAST({template} AS INTEGER)", INT, cast(value, DATE))


def _clock_part(name: str, value: Value) -> Value:
    """Extract the hour, minute or second, also from a time of day that has no date."""
    if value.type == STRING:
        clock = f"regexp_extract({{0}}, '^ *({TIME_OF_DAY})$', 1)"
        dated = f"CAST(DATE '1970-01-01' + CAST({clock} AS TIME) AS VARCHAR)"
        nearly = r"regexp_matches({0}, '^\s*\d\d:\d')"
        unusual = refusal("text that is nearly a time of day")
        template = (
            f"CASE WHEN {clock} <> '' THEN {dated} WHEN {nearly} THEN {unusual} ELSE {{0}} END"
        )
        value = fill(template, STRING, value)
    return fill(f"CAST({name}({{0}}) AS INTEGER)", INT, cast(value, TIMESTAMP))


PROVED.update({name: partial(_date_part, template) for name, template in DATE_PARTS.items()})
PROVED.update({name: partial(_clock_part, name) for name in ("hour", "minute", "second")})


@proved("INTERVAL")
def _interval(count: Value, unit: str) -> Value:
    require(unit in INTERVALS, f"an interval in {unit}")
    is_whole = count.type.is_whole or re.fullmatch(r"-?\d+", str(count.literal))
    require(is_whole, "an interval of a fraction")
    kind, each = INTERVALS[unit]
    return Value(f"CAST({cast(count, BIGINT)} * {each} AS {kind.sql})", kind)


@proved("current_date")
def _today() -> Value:
    return Value("CAST(now() AS DATE)", DATE)


@proved("current_timestamp")
def _now() -> Value:
    return Value("CAST(now() AS TIMESTAMP)", TIMESTAMP)


@proved("to_date", "date")
def _date(value: Value) -> Value:
    return cast(value, DATE)


def _shifted(sign: str, value: Value, days: Value) -> Value:
    return Value(f"({_date(value)} {sign} {cast(days, INT)})", DATE)


PROVED.update(date_add=partial(_shifted, "+"), date_sub=partial(_shifted, "-"))


@proved("datediff")
def _days_between(end: Value, start: Value) -> Value:
    return Value(f"CAST({_date(end)} - {_date(start)} AS INTEGER)", INT)


@proved("add_months")
def _add_months(value: Value, months: Value) -> Value:
    later = "CAST({0} + to_months({1}) AS DATE)"
    template = f"CAST(if({{0}} = last_day({{0}}), last_day({later}), {later}) AS VARCHAR)"
    return fill(template, STRING, _date(value), cast(months, INT))


@proved("months_between")
def _months_between(end: Value, start: Value) -> Value:
    into = "(epoch(date_trunc('second', {0})) - epoch(date_trunc('month', {0})))"
    same_day = (
        "day({0}) = day({1}) OR day({0}) = day(last_day({0})) AND day({1}) = day(last_day({1}))"
    )
    rest = f"if({same_day}, 0, ({into} - {into.replace('{0}', '{1}')}) / (31 * 86400))"
    template = f"round(date_diff('month', {{1}}, {{0}}) + {rest}, 8)"
    return fill(template, DOUBLE, cast(end, TIMESTAMP), cast(start, TIMESTAMP))


@proved("last_day")
def _last_day(value: Value) -> Value:
    return Value(f"CAST(last_day({_date(value)}) AS VARCHAR)", STRING)


@proved("next_day")
def _next_day(value: Value, weekday: Value) -> Value:
    name = constant(weekday, str, "a weekday").upper()
    numbers = [n for n, each in enumerate(WEEKDAYS) if name in (each, each[:2], each[:3])]
    require(numbers, f"the weekday {name}")
    days = f"CAST(({numbers[0] + 6} - dayofweek({{0}})) % 7 + 1 AS INTEGER)"
    return fill(f"CAST({{0}} + {days} AS VARCHAR)", STRING, _date(value))


@proved("trunc")
def _truncated(value: Value, unit: Value) -> Value:
    require(unit.literal in TRUNCATIONS, f"trunc() to {unit.literal}")
    start = f"date_trunc('{TRUNCATIONS[unit.literal]}', {_date(value)})"
    return Value(f"strftime({start}, '%Y-%m-%d')", STRING)


@proved("FLOOR TO")
def _floored(value: Value, unit: str) -> Value:
    require(value.type == TIMESTAMP, f"FLOOR of a {value.type.kind}")
    return Value(f"CAST(date_trunc({text(unit)}, {value}) AS TIMESTAMP)", TIMESTAMP)


def pieces_of(pattern: Value) -> list[str]:
    return [match[0] for match in LETTERS.finditer(constant(pattern, str, "a date's pattern"))]


def _strftime(piece: str) -> str:
    if piece in STRFTIME:
        return STRFTIME[piece]
    is_text = len(piece) > 2 if piece[0] == "'" else not re.match(r"[A-Za-z\[\]{}#]", piece)
    require(is_text, f"{piece} in a date's pattern")
    return piece.strip("'").replace("%", "%%")


@proved("date_format")
def _formatted(value: Value, pattern: Value) -> Value:
    parts = (
        COMPUTED.get(piece) or f"strftime({{0}}, {inline(text(_strftime(piece)))})"
        for piece in pieces_of(pattern)
    )
    return fill(" || ".join(["''", *parts]), STRING, cast(value, TIMESTAMP))


@proved("from_unixtime")
def _from_epoch(seconds: Value, pattern: Value = USUAL_FORMAT) -> Value:
    moment = f"make_timestamp({cast(seconds, BIGINT)} * 1000000)"
    far = refusal("from_unixtime() outside the years 1 to 9999")
    checked = f"if(year({{0}}) NOT BETWEEN 1 AND 9999, {far}, {{0}})"
    return _formatted(fill(checked, TIMESTAMP, Value(moment, TIMESTAMP)), pattern)


@proved("unix_timestamp", "to_unix_timestamp")
def _to_epoch(value: Value | None = None, pattern: Value = USUAL_FORMAT) -> Value:
    value = value or _now()
    if value.type.is_time:
        return _epoch(cast(value, TIMESTAMP))
    pieces = pieces_of(pattern)
    require("yyyy" in pieces, "reading a date without yyyy")
    fields = sorted(piece[0] for piece in pieces if piece[0] in ascii_letters)
    require("".join(fields) in READABLE, f"reading a date as {pattern.literal}")
    spelling = inline(text("".join(map(_strftime, pieces))))
    # DuckDB parses more leniently, so accept only text that DuckDB would print the same way.
    read, loose = f"try_strptime({{0}}, {spelling})", refusal("unix_timestamp() of loose text")
    template = f"if(strftime({read}, {spelling}) <> {{0}}, {loose}, {read})"
    if pattern is USUAL_FORMAT:  # then Hive tries other spellings too
        nearly = r"regexp_matches({0}, '^\s*\d+-\d+-\d+[ T]\d')"
        template = f"coalesce({template}, CASE WHEN {nearly} THEN {loose} END)"
    return _epoch(fill(template, TIMESTAMP, cast(value, STRING)))


def _epoch(moment: Value) -> Value:
    return Value(f"CAST(epoch(date_trunc('second', {moment})) AS BIGINT)", BIGINT)


def _rezoned(template: str, value: Value, zone: Value) -> Value:
    name = constant(zone, str, "a time zone")
    if offset := re.fullmatch(r"GMT([+-](?:0?\d|1[0-2]))(?::00)?", name):
        name = f"Etc/GMT{-int(offset[1]):+}"  # these zones have the opposite sign
    name = ZONES.get(name, name)
    require(re.fullmatch(r"UTC|GMT|[A-Z]\w+/[\w/+-]+", name), f"the time zone {name}")
    return fill(template, TIMESTAMP, cast(value, TIMESTAMP), text(name))


PROVED["from_utc_timestamp"] = partial(_rezoned, "timezone({1}, timezone('UTC', {0}))")
# Of a local time that occurs twice, Java takes the first and DuckDB the second.
_UTC = "timezone('UTC', timezone({1}, {0}))"
_EARLIER = f"({_UTC} - INTERVAL 1 HOUR)"
PROVED["to_utc_timestamp"] = partial(
    _rezoned, f"if(timezone({{1}}, timezone('UTC', {_EARLIER})) = {{0}}, {_EARLIER}, {_UTC})"
)
