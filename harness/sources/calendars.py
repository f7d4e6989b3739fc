"""Turns the dates and times that a Parquet or ORC file stores into those that its writer meant.

Hive, Spark 2 and ORC's Java writer count the days before October 1582 in the Julian calendar,
and Arrow reads all days as Gregorian ones.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from itertools import repeat
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.sources import types

EPOCH, MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)
DAY = timedelta(days=1) // MICROSECOND
FIRST_DAY, FIRST_GREGORIAN_DAY, FIRST_DAY_OF_1900, LAST_DAY = (
    (each - EPOCH.date()).days
    for each in (date.min, date(1582, 10, 15), date(1900, 1, 1), date.max)
)
JULIAN_FIRST_DAY = FIRST_DAY - 2  # 1 January of the year 1
OFFSET_LASTS = DAY // 96  # zones change their offsets on a quarter of an hour


class OutOfRangeError(ValueError):
    """A year is outside 1 to 9999."""


class Clock(NamedTuple):
    """How one column, or one field of a nested column, counts time."""

    is_julian: bool = False
    is_stated: bool = True  # whether the file names its calendar; if not, a Hive setting does
    zone: str = "UTC"  # the writer's
    is_local: bool = False  # whether the writer meant the time in its zone, and stored it in UTC
    has_old_offsets: bool = False  # java.util.TimeZone has today's offset for times before 1900


def of_parquet(keys: Mapping[str, str], created_by: str, physical: str, is_instant: bool) -> Clock:
    """Follow the rules by which Spark and Hive read their own files."""
    spark = tuple(map(int, re.findall(r"\d+", keys.get("org.apache.spark.version", ""))))
    is_int96, is_date = physical == "INT96", physical == "INT32"
    flag = "org.apache.spark.legacy" + ("INT96" if is_int96 else "DateTime")
    if spark or flag in keys:
        is_legacy = flag in keys or spark < ((3, 1) if is_int96 else (3, 0))
        is_ntz = physical == "INT64" and not is_instant and spark >= (3, 4)
        zone = keys.get("org.apache.spark.timeZone", "UTC")
        is_julian = is_legacy and not is_ntz
        return Clock(is_julian, is_stated=not is_date, zone=zone, has_old_offsets=is_julian)
    if is_date and "writer.date.proleptic" in keys:
        return Clock(is_julian=keys["writer.date.proleptic"] != "true")
    is_from_java = bool(re.match(r"parquet-mr( |$)", created_by))
    is_from_hive = is_from_java and not {"parquet.avro.schema", "iceberg.schema"} & keys.keys()
    if is_int96 and (is_from_hive or "writer.time.zone" in keys or "writer.date.proleptic" in keys):
        is_legacy = keys.get("writer.zone.conversion.legacy") == "true"
        zone = keys.get("writer.time.zone", "UTC")
        return Clock(is_julian=True, zone=zone, is_local=True, has_old_offsets=is_legacy)
    return Clock(is_julian=is_from_hive and is_date, is_stated=not is_date)


class TimeCorrector:
    """Corrects dates and times, and records lost precision and unstated calendars."""

    def __init__(self) -> None:
        self.is_cut = False
        self.has_unstated_gregorian = False

    def corrected(self, values: pa.Array, clocks: Iterator[Clock]) -> pa.Array:
        """Return the values with times in microseconds. Each leaf takes the next clock."""
        type = values.type
        if pa.types.is_struct(type):
            fields = [self.corrected(each, clocks) for each in values.flatten()]
            return pa.StructArray.from_arrays(fields, type.names, mask=values.is_null())
        if pa.types.is_map(type):
            keys, items = (self.corrected(each, clocks) for each in (values.keys, values.items))
            return pa.MapArray.from_arrays(values.offsets, keys, items, mask=values.is_null())
        if type.num_fields:
            lists = values.cast(pa.list_(type.value_type))
            items = self.corrected(lists.values, clocks)
            return pa.ListArray.from_arrays(lists.offsets, items, mask=lists.is_null())
        clock = next(clocks)
        if pa.types.is_date(type):
            return self._dates(values.cast(pa.date32()), clock)
        return self._timestamps(values, clock) if pa.types.is_timestamp(type) else values

    def _dates(self, values: pa.Array, clock: Clock) -> pa.Array:
        days = values.view(pa.int32()).fill_null(0).to_numpy().astype(np.int64)
        if clock.is_julian:
            days = _gregorian(days)
        elif not clock.is_stated and (days < FIRST_GREGORIAN_DAY).any():
            self.has_unstated_gregorian = True
        _require_range(days)
        return _like(values, days.astype(np.int32), pa.date32())

    def _timestamps(self, values: pa.Array, clock: Clock) -> pa.Array:
        unit = values.type.unit
        stored = values.view(pa.int64()).fill_null(0).to_numpy()
        if unit == "ns":
            times, rest = np.divmod(stored, 1_000)
            self.is_cut |= bool(rest.any())
        else:
            factor = {"s": 10**6, "ms": 1_000, "us": 1}[unit]
            _require_range(stored // (DAY // factor), slack=3)  # before anything can overflow
            times = stored * factor
        is_old = times < FIRST_DAY_OF_1900 * DAY
        if clock.is_local or (clock.is_julian and is_old.any()):
            offsets = _offsets(times, clock.zone)
            if clock.has_old_offsets:
                offsets[is_old] = _standard_offset(clock.zone)
            days, rest = np.divmod(times + offsets, DAY)
            local = _gregorian(days) * DAY + rest
            if clock.is_local:
                times = local
            else:
                times = np.where(is_old, local - _offsets(local, clock.zone), times)
        _require_range(times // DAY)
        return _like(values, times, pa.timestamp("us"))


def are_in_range(values: pa.Array) -> bool:
    """Return whether every date and time, at any depth, has a year from 1 to 9999."""
    try:
        if any(map(pa.types.is_temporal, types.leaves(values.type))):
            TimeCorrector().corrected(values, repeat(Clock()))
    except OutOfRangeError:
        return False
    return True


def _like(values: pa.Array, numbers: np.ndarray, type: pa.DataType) -> pa.Array:
    return pc.if_else(values.is_valid(), pa.array(numbers).view(type), None)


def _require_range(days: np.ndarray, slack: int = 0) -> None:
    if ((days < FIRST_DAY - slack) | (days > LAST_DAY + slack)).any():
        raise OutOfRangeError


def _gregorian(days: np.ndarray) -> np.ndarray:
    """Return the Gregorian days that have the same year, month and day as these Julian ones."""
    # From 1 March of the year 0, a leap day is the last day of its year.
    years = (4 * (days - JULIAN_FIRST_DAY + 306) + 3) // 1461
    dropped_leap_days = years // 100 - years // 400
    return np.where(days < FIRST_GREGORIAN_DAY, days + 2 - dropped_leap_days, days)


def _offsets(times: np.ndarray, name: str) -> np.ndarray:
    if name == "UTC":
        return np.zeros_like(times)
    inside = times.clip((FIRST_DAY + 1) * DAY, (LAST_DAY - 1) * DAY)
    periods, positions = np.unique(inside // OFFSET_LASTS, return_inverse=True)
    zone, epoch = _zone(name), EPOCH.replace(tzinfo=UTC)
    starts = (epoch + each * OFFSET_LASTS * MICROSECOND for each in periods.tolist())
    offsets = (each.astimezone(zone).utcoffset() or timedelta() for each in starts)
    return np.array([each // MICROSECOND for each in offsets], np.int64)[positions]


def _standard_offset(name: str) -> int:
    late = datetime(2037, 1, 1, tzinfo=_zone(name))
    return ((late.utcoffset() or timedelta()) - (late.dst() or timedelta())) // MICROSECOND


def _zone(name: str) -> tzinfo:
    with suppress(ValueError):  # Java also writes `Z`, `+08:00` and `GMT+08:00`
        return datetime.strptime(re.sub("^(GMT|UTC)", "", name), "%z").tzinfo or UTC
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError):
        raise OSError(f"it was written in the time zone {name!r}, which is not known") from None
