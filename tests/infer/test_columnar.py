"""Parquet and ORC as other programs write them."""

import io
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest
from pyarrow.parquet.encryption import create_encryption_properties

from harness.errors import HarnessError
from harness.sources.base import ReadOptions
from harness.sources.files import FileSource
from infer.drafted import init, save
from infer.test_formats import orc, parquet, schema

SPARK, INT96 = "org.apache.spark.", {"use_deprecated_int96_timestamps": True}
MEANT, JULIAN = datetime(1000, 1, 1, 7), datetime(1000, 1, 6, 7)


def with_keys(keys, values, **options):
    table = pa.table({"at": values}).replace_schema_metadata(keys)
    pyarrow.parquet.write_table(table, content := io.BytesIO(), **options)
    return {"f.parquet": content.getvalue()}


def with_footer_fields(content, fields):
    """Appends protobuf fields to the footer of an ORC file that is not compressed."""
    file = pyarrow.orc.ORCFile(io.BytesIO(content))
    end, size = len(content) - 1 - file.file_postscript_length, file.file_footer_length
    assert content[end : end + 2] == bytes([8, size]) and size + len(fields) < 128
    return content[:end] + fields + bytes([8, size + len(fields)]) + content[end + 2 :]


def settings(drafted):
    options = ReadOptions(save({}), Path("rejects.csv"), 0)
    return FileSource(drafted.reading.source).read(options).settings


def test_rows_are_counted_in_the_row_groups():
    content = parquet(id=[1, 2, 3])
    count = b"\x16\x06\x19\x1c"  # the file's 3 rows, and the start of its list of row groups
    assert content.count(count) == 1
    assert init({"f": content.replace(count, b"\x16\x00\x19\x1c")}).rows == [[1], [2], [3]]


@pytest.mark.parametrize(
    ("keys", "options", "day", "time"),
    [
        ({SPARK + "version": "2.4.8"}, {}, MEANT, MEANT),
        ({SPARK + "version": "3.3.0", SPARK + "legacyDateTime": ""}, {}, MEANT, MEANT),
        ({SPARK + "version": "3.5.0", SPARK + "legacyDateTime": ""}, {}, MEANT, JULIAN),  # NTZ
        ({SPARK + "version": "3.3.0", SPARK + "legacyINT96": ""}, INT96, JULIAN, MEANT),
        ({SPARK + "version": "3.0.1"}, INT96, JULIAN, MEANT),
        ({SPARK + "version": "3.3.0"}, INT96, JULIAN, JULIAN),
        ({"writer.date.proleptic": "false"}, INT96, MEANT, MEANT),
        ({"writer.date.proleptic": "true"}, INT96, JULIAN, MEANT),
        ({}, INT96, JULIAN, JULIAN),
    ],
)
def test_parquet_is_read_in_its_writers_calendar(keys, options, day, time):
    def row(day, time):
        return {"day": day.date(), "times": [time, None], "seen": [("a", day.date())], "n": 1}

    fields = {"day": pa.date32(), "times": pa.list_(pa.timestamp("us"))}
    type = pa.struct(fields | {"seen": pa.map_(pa.string(), pa.date32()), "n": pa.int8()})
    values = pa.array([row(JULIAN, JULIAN), None], type)
    assert init(with_keys(keys, values, **options)).rows == [[row(day, time)], [None]]


def test_every_julian_day_keeps_its_name():
    lengths = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
    number, days = -719_164, {}
    for year in range(1, 1582):
        for month, length in enumerate(lengths, 1):
            if month in (1, 3):
                days |= {number: date(year, month, 1), number + 27: date(year, month, 28)}
            number += length + (month == 2 and year % 4 == 0)
    days |= {-141_428: date(1582, 10, 4), -141_427: date(1582, 10, 15), 0: date(1970, 1, 1)}
    files = with_keys({SPARK + "version": "2.4.8"}, pa.array(list(days), pa.date32()))
    assert init(files).rows == [[each] for each in days.values()]


def test_times_are_read_in_their_writers_zone():
    stored = [datetime(2024, 1, 1, 9), datetime(2090, 7, 1, 9)]
    hives = with_keys({"writer.time.zone": "Europe/Berlin"}, stored, **INT96)
    assert init(hives).rows == [[datetime(2024, 1, 1, 10)], [datetime(2090, 7, 1, 11)]]
    keys = {SPARK + "version": "3.3.0", SPARK + "legacyINT96": "", SPARK + "timeZone": "Asia/Tokyo"}
    local_mean_time = timedelta(minutes=18, seconds=59)
    sparks = with_keys(keys, [JULIAN, stored[0]], **INT96)
    assert init(sparks).rows == [[MEANT - local_mean_time], [stored[0]]]


@pytest.mark.parametrize(
    ("fields", "day"),
    [(b"", JULIAN), (b"\x48\x00", MEANT), (b"\x58\x01", MEANT), (b"\x48\x00\x58\x02", JULIAN)],
    ids=["from C++", "from Java", "Julian", "Gregorian from Java"],
)
def test_orc_is_read_in_its_writers_calendar(fields, day):
    assert init({"f": with_footer_fields(orc(d=[JULIAN.date()]), fields)}).rows == [[day.date()]]


def test_hive_is_told_of_gregorian_dates_that_it_would_take_for_julian():
    assert settings(init({"f": parquet(d=[date(2024, 1, 1)])})) == {}
    found = settings(init({"f": parquet(d=[date.min])}))
    assert found["hive.parquet.date.proleptic.gregorian.default"] == "true"


def test_nested_values_are_kept_and_hive_reads_them_without_vectorisation():
    lists, structs = [[], [7, None], None], [{"a": None}, None, {"a": 1}]
    maps = [[], [("k", None)], None]
    content = parquet(x=lists, s=structs, m=pa.array(maps, pa.map_(pa.string(), pa.int32())))
    drafted = init({"f": content})
    assert drafted.rows == list(map(list, zip(lists, structs, maps, strict=True)))
    assert settings(drafted) == {"hive.vectorized.execution.enabled": "false"}


FAR = pa.array([2**62], pa.timestamp("us"))


@pytest.mark.parametrize(
    "values",
    [
        pa.StructArray.from_arrays([FAR], ["t"]),
        pa.ListArray.from_arrays([0, 1], pa.array([-800_000], pa.date32())),
        pa.MapArray.from_arrays([0, 1], FAR, [1]),
        FAR.view(pa.timestamp("ms")),
    ],
    ids=["struct", "array", "map", "milliseconds"],
)
def test_a_far_time_is_refused_at_any_depth(values):
    with pytest.raises(
        HarnessError, match=r"f: the column at has .* outside 1 to 9999.*--leave-out"
    ):
        init({"f": parquet(at=values)})


@pytest.mark.parametrize("is_footer_plain", [True, False])
def test_encrypted_parquet_is_refused(is_footer_plain):
    secrets = create_encryption_properties(b"k" * 16, plaintext_footer=is_footer_plain)
    with pytest.raises(HarnessError, match=r"f\.parquet .*encrypted.*without encryption"):
        init({"f.parquet": parquet({"encryption_properties": secrets}, n=[1])})


def test_encrypted_orc_is_refused():
    with pytest.raises(HarnessError, match="f has encrypted columns"):
        init({"f": with_footer_fields(orc(n=[1]), b"\x52\x02\x20\x01")})


def test_damaged_values_are_refused():
    options = {"write_page_checksum": True, "compression": "none", "write_statistics": False}
    with pytest.raises(HarnessError, match=r"Cannot read f: .*checksum.*copy it again"):
        init({"f": parquet(options, item=["bolt"]).replace(b"bolt", b"boot")})
    with pytest.raises(
        HarnessError, match="f: the column item has a value that is not a valid string"
    ):
        init({"f": orc(item=pa.array([b"\xff"]).view(pa.string()))})


def test_a_decimal_is_not_rounded_to_a_double():
    with pytest.raises(HarnessError, match=r"the type double, and decimal\(1,1\) in a"):
        init({"a": parquet(n=[Decimal("0.1")]), "b": parquet(n=[0.5])})


def test_regular_values_are_no_bomb(monkeypatch):
    monkeypatch.setattr("harness.sources.limits.ANY_RATIO_BYTES", 0)
    files = {"f": orc(n=np.zeros(200_000, np.int64))}
    assert init(files).reading.tally.rows == 200_000
    monkeypatch.setattr("harness.sources.limits.UNPACKED_BYTES", 10**6)
    with pytest.raises(HarnessError, match=r"f holds over .* of values"):
        init(files)


def test_orc_without_names_is_matched_by_position():
    files = {"a": orc(_col0=[1]), "b": orc(item=["nut"], id=[2]), "c": orc(_col0=[3], _col1=["x"])}
    statement = schema("CREATE TABLE t (id BIGINT, item STRING)")
    assert init(files, *statement).rows == [[1, None], [2, "nut"], [3, "x"]]
    with pytest.raises(HarnessError, match=r"a has no column names, but b does.*--schema"):
        init(files)
    with pytest.raises(HarnessError, match="--leave-out can remove only the last"):
        init({"c": files["c"]}, "--leave-out", "_col0")
