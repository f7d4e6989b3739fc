"""Parses dates and times. A time is kept as it is written, or in UTC if it states an offset."""

import re
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.compute as pc

from harness.sources import buffers
from harness.sql.statements import literal

ISO_FORMATS = {"date": ["%Y-%m-%d"], "timestamp": ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"]}
ISO_LENGTHS = {"%Y-%m-%d": [10]} | {
    each + fraction: lengths
    for each in ISO_FORMATS["timestamp"]
    for fraction, lengths in (("", [19]), (".%f", [21, 22, 23, 24, 25, 26]))
}
CUT_SHORT = r":\d(\D|$)"  # strptime would read 07:00:4 as 07:00:04
ODD_OFFSET = r":.*[+-](\d\d:?[6-9]\d|(2[4-9]|[3-9]\d).*|\d{0,3}|\d{5,}|.*[^\d:].*)$"
# Spellings that strptime lacks, and what they mean.
RESPELLINGS = {
    r"(:\d\d[.,]\d{6})0+(\D|$)": r"\1\2",
    r"(:\d\d(?:[.,]\d+)? ?)(?:Z|UTC|GMT)$": r"\1+00:00",
    r"(:\d\d(?:[.,]\d+)? ?[+-]\d\d)$": r"\1:00",
}
TIMESTAMP = pa.timestamp("us")
FEW = 200  # for more distinct values, it pays to start DuckDB


def cast_if_iso(text: pa.Array, formats: list[str]) -> pa.Array | None:
    lengths = [length for each in formats for length in ISO_LENGTHS.get(each, [])]
    found = pc.unique(pc.binary_length(text)).drop_null().to_pylist()
    if not set(found) <= set(lengths) or not buffers.has_only(text, b"0123456789-:. T"):
        return None
    try:
        times = text.cast(TIMESTAMP)
    except pa.ArrowInvalid:
        return None
    return None if pc.any(pc.less(times, pa.scalar(datetime.min))).as_py() else times


def parse(text: pa.Array, formats: list[str]) -> pa.Array:
    """Parse each distinct text once. Text that fits no format becomes null."""
    encoded = text.dictionary_encode()
    distinct = respelled(encoded.dictionary)
    times = _parse_with_duckdb(distinct, formats)
    rest = times.is_null()
    parsed = [_parse_one(each, formats) for each in distinct.filter(rest).to_pylist()]
    return pc.replace_with_mask(times, rest, pa.array(parsed, TIMESTAMP)).take(encoded.indices)


def respelled(text: pa.Array) -> pa.Array:
    if (buffers.lengths(text) > len("2024-01-01 10:00")).any() and b":" in buffers.content(text):
        for pattern, meaning in RESPELLINGS.items():
            text = pc.replace_substring_regex(text, pattern, meaning)
    return text


def _parse_one(text: str, formats: list[str]) -> datetime | None:
    if re.search(CUT_SHORT, text):
        return None
    for each in formats:
        try:
            time = datetime.strptime(text, each)
            return time.astimezone(UTC) if time.tzinfo else time
        except (ValueError, OverflowError):
            continue
    return None


def _parse_with_duckdb(text: pa.Array, formats: list[str]) -> pa.Array:
    """Parse many times quickly. What only DuckDB would accept, such as `epoch`, stays null."""
    if len(text) <= FEW or any(re.search("%[^YymdbBHIMSfpz]", each) for each in formats):
        return pa.nulls(len(text), TIMESTAMP)
    import duckdb

    tries = ", ".join(f"epoch_us(try_strptime(text, {literal(x, 'duckdb')}))" for x in formats)
    with duckdb.cursor() as database:
        database.register("texts", pa.table({"text": text}))
        found = database.sql(f"SELECT coalesce({tries}) FROM texts").to_arrow_table()
    times = found[0].combine_chunks().cast(TIMESTAMP)
    year = pc.year(times)
    is_usual = pc.and_(pc.greater(year, 1000), pc.less(year, 9999))
    is_odd = pc.match_substring_regex(text, rf"{CUT_SHORT}|^\D*$|[.,]\d{{7}}|{ODD_OFFSET}")
    return pc.if_else(pc.and_(is_usual, pc.invert(is_odd)), times, None)
