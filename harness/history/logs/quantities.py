"""Durations, sizes and times as Trino and Athena write them. Other values raise ValueError."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime

SECONDS = {
    **{"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "d": 86_400},
    **dict.fromkeys(["", "s", "sec", "secs", "second", "seconds"], 1),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 3600),
}
BYTES = {"": 1, "b": 1, "bytes": 1} | {
    prefix + unit: 1024**power for power, prefix in enumerate("kmgtp", 1) for unit in ("b", "ib")
}
AMOUNT = re.compile(r"(\d++(?:\.\d++)?) *+([a-z]*+) *+")
AMOUNTS = re.compile(r"(?:\d++(?:\.\d++)? *+(?:[a-z]++ *+|$))++")
LOCAL_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?|$)")
MISSING = (None, "", "-", "NULL", "null", "N/A")


def seconds(value: object) -> float | None:
    """Read a number of seconds, `8.80s`, `1 min 3.2 sec` or `PT1M3.2S`."""
    return _amount(
        value.removeprefix("PT") if isinstance(value, str) else value, SECONDS, "duration"
    )


def milliseconds(value: object) -> float | None:
    """Read a whole number of milliseconds, and return it as seconds."""
    if "." in str(value).removesuffix(".0"):
        raise ValueError(f"{value!r:.40} is not a whole number of milliseconds")
    return _amount(value, {"": 1e-3}, "number of milliseconds")


def size(value: object) -> int | None:
    amount = _amount(value, BYTES, "size")
    return None if amount is None else round(amount)


def time(value: object) -> datetime | None:
    """Read an ISO time without its time zone, or the seconds since 1970 as a time in UTC."""
    if value in MISSING:
        return None
    if isinstance(value, int | float) and 0 <= value < 1e11:
        return datetime.fromtimestamp(value, UTC).replace(tzinfo=None)
    if found := LOCAL_TIME.match(str(value)):
        return datetime.fromisoformat(found[0])
    raise ValueError(f"{value!r:.40} is not a time such as 2024-03-05 10:00:07")


def _amount(value: object, units: Mapping[str, float], what: str) -> float | None:
    if value in MISSING:
        return None
    if isinstance(value, int | float) and 0 <= value < 1e30:
        return value * units[""]
    text = str(value).strip().lower()
    parts = AMOUNT.findall(text) if AMOUNTS.fullmatch(text) else []
    if parts and all(unit in units for _, unit in parts):
        total = sum(float(number) * units[unit] for number, unit in parts)
        if math.isfinite(total):
            return total
    raise ValueError(f"{value!r:.40} is not a {what}")
