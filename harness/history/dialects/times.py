"""Translates arithmetic on dates and timestamps, and the patterns that format them."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

from harness.history.dialects.terms import Kind, Term, quote_text, untranslated

MONTHS = {"month": 1, "quarter": 3, "year": 12}
DAYS = {"day": 1, "week": 7}
MILLISECONDS = {"second": 1000, "minute": 60_000, "hour": 3_600_000, "day": 86_400_000}
UNITS = {"yyyy": "year", "yy": "year", "mm": "month", "mon": "month", "dd": "day"}  # Spark's
STARTS = {
    "year": "trunc({0}, 'YYYY')",
    "quarter": "trunc({0}, 'Q')",
    "month": "trunc({0}, 'MM')",
    "week": "date_sub({0}, CAST(pmod(datediff({0}, '1970-01-05'), 7) AS INT))",
    "day": "to_date({0})",
    "hour": "date_format({0}, 'yyyy-MM-dd HH:00:00')",
    "minute": "date_format({0}, 'yyyy-MM-dd HH:mm:00')",
    "second": "date_format({0}, 'yyyy-MM-dd HH:mm:ss')",
}
MYSQL_FIELDS = {
    "%Y": "yyyy", "%y": "yy", "%m": "MM", "%c": "M", "%d": "dd", "%e": "d", "%H": "HH", "%k": "H",
    "%i": "mm", "%s": "ss", "%S": "ss", "%T": "HH:mm:ss", "%j": "DDD", "%b": "MMM", "%M": "MMMM",
    "%a": "EEE", "%W": "EEEE", "T": "'T'",
}  # fmt: skip
# The fields that mean the same in Joda-Time and in both of Java's formatters.
JAVA_FIELDS = {*MYSQL_FIELDS.values(), "SSS", "E"}
SEPARATORS = set("-/:., _")


def literal(value: str, kind: Kind) -> Term:
    with suppress(ValueError):
        moment = datetime.fromisoformat(value.strip())
        if re.fullmatch(r"\d{4}-\d\d-\d\d([ T][\d:]+(\.\d{1,6})?)?", value.strip()):
            return Term(
                f"{str(kind).upper()} '{moment.date() if kind == 'date' else moment}'", kind
            )
    raise untranslated(f"a {kind} with a time zone or in another form than ISO 8601")


def unit_of(name: str) -> str:
    return UNITS.get(name.lower()) or name.lower().removesuffix("s")


def shifted(time: Term, amount: Term, unit: str, sign: str = "+") -> Term:
    """Add an interval. A date stays a date, which in Hive it would not after `+ INTERVAL 1 DAY`."""
    if unit not in MONTHS | DAYS | MILLISECONDS:
        raise untranslated(f"an interval in the unit {unit}")
    factor = (MONTHS | DAYS).get(unit, 1)
    if amount.literal is not None and re.fullmatch(r"[-+]?\d{1,9}", amount.literal):
        number = int(amount.literal) * factor * (1 if sign == "+" else -1)
        sign, count = "-" if number < 0 else "+", str(abs(number))
        length = f"'{count}'"
    elif amount.literal is None:
        count = f"CAST({amount}{f' * {factor}' if factor > 1 else ''} AS INT)"
        length = f"({count})"
    else:
        raise untranslated("an interval that is not a whole number of one unit")
    if time.kind == "date" and unit in DAYS:
        return Term(f"date_{'add' if sign == '+' else 'sub'}({time.text}, {count})", "date")
    is_whole_days = unit in MONTHS | DAYS
    kind: Kind = "timestamp"
    if is_whole_days and time.kind != "timestamp":
        kind = "date" if time.kind == "date" else "time"
    unit = "month" if unit in MONTHS else "day" if unit in DAYS else unit
    return Term(f"{time} {sign} INTERVAL {length} {unit.upper()}", kind, is_compound=True)


def truncated(unit: str, time: Term, kind: Kind) -> Term:
    if unit not in STARTS:
        raise untranslated(f"the start of a {unit}")
    if unit in ("hour", "minute", "second"):
        kind = "timestamp"
    start = STARTS[unit].format(time.text)
    if kind == "timestamp":
        return Term(f"CAST({start} AS TIMESTAMP)", kind)
    return Term(f"CAST({start} AS DATE)", "date" if kind == "date" else "time")


def difference(unit: str, start: Term, end: Term) -> Term:
    """Count the whole units between two times, where Hive's datediff would count midnights."""
    if unit == "day" and start.kind == end.kind == "date":
        return Term(f"datediff({end.text}, {start.text})", "integer")
    if unit not in MILLISECONDS:
        raise untranslated(f"date_diff in the unit {unit}")
    text = f"({milliseconds(end)} - {milliseconds(start)}) DIV {MILLISECONDS[unit]}"
    return Term(text, "integer", is_compound=True)


def milliseconds(time: Term) -> str:
    fraction = f"CAST(date_format({time.text}, 'SSS') AS INT)"
    return f"(unix_timestamp({time.text}) * 1000 + {fraction})"


def mysql_pattern(pattern: Term) -> str:
    pieces = re.findall("(?s)%.|.", pattern.constant("a date format"))
    return _joined([MYSQL_FIELDS.get(x, x if x in SEPARATORS else None) for x in pieces], pattern)


def java_pattern(pattern: Term) -> str:
    pieces = (x[0] for x in re.finditer(r"(?s)'T'|(\w)\1*|.", pattern.constant("a date format")))
    return _joined([x if x in JAVA_FIELDS | SEPARATORS else None for x in pieces], pattern)


def _joined(fields: list[str | None], pattern: Term) -> str:
    known = [field for field in fields if field]
    if len(known) < len(fields) or any(a[-1] == b[0] not in SEPARATORS for a, b in pairwise(known)):
        raise untranslated(f"the date format {pattern.text}")
    return quote_text("".join(known))


def parsed(text: Term, pattern: str, kind: Kind = "timestamp") -> Term:
    if "S" in pattern:
        raise untranslated("a date format with fractions of a second")
    moment = f"from_unixtime(unix_timestamp({text.text}, {pattern}))"
    return Term(f"CAST({moment} AS {str(kind).upper()})", kind)
