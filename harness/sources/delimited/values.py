"""Converts a column's text to values. Invalid text is marked, and never silently becomes NULL."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError
from harness.sources import buffers, types
from harness.sources.delimited import numbers, times
from harness.workload.columns import DECIMAL, Column

TRUE, FALSE = ["true", "t", "yes", "y", "1"], ["false", "f", "no", "n", "0"]


class Converted(NamedTuple):
    values: pa.Array
    fits: np.ndarray


def absent(column: Column, rows: int) -> Converted:
    return Converted(pa.nulls(rows, types.arrow(column.type)), np.ones(rows, bool))


def convert(column: Column, text: pa.Array) -> Converted:
    """Convert the text, in which a null is a NULL that the file itself marks."""
    is_free_text = column.type == "string" and not (column.time_formats or column.pattern)
    values = _without_missing(text, column) if is_free_text else _plain(column, text)
    if values is not None:
        return Converted(values, np.ones(len(text), bool))
    text = _without_missing(pc.utf8_trim_whitespace(text), column)
    values = _parsed(column, text)
    fits = values.is_valid()
    if column.pattern:
        fits = pc.and_(fits, _matches(text, column.pattern))
    return Converted(values, buffers.is_true(pc.or_kleene(fits, text.is_null())))


def expectation(column: Column) -> str:
    """Describe a valid value, for the cause of a rejected row."""
    if column.pattern:
        return f"a value {column.expectation}"
    if formats := _formats(column):
        return f"a time like {datetime(2020, 2, 17, 7, 0, 4, tzinfo=UTC):{formats[0]}}"
    if DECIMAL.fullmatch(column.type):
        return f"a number that {column.type} holds"
    names = {"double": "a number", "float": "a number", "boolean": "true or false"}
    return names.get(column.type, f"a whole number ({column.type})")


def _formats(column: Column) -> list[str]:
    return column.time_formats or times.ISO_FORMATS.get(column.type, [])


def _without_missing(text: pa.Array, column: Column) -> pa.Array:
    tokens = column.missing
    if not tokens or not np.isin(buffers.lengths(text), [len(x.encode()) for x in tokens]).any():
        return text
    return numbers.keep(text, pc.invert(pc.is_in(text, pa.array(tokens))))


def _plain(column: Column, text: pa.Array) -> pa.Array | None:
    """Return the values if Arrow can cast all of them directly, and otherwise None."""
    if column.pattern or column.type in ("string", "boolean") or column.number_format == "1.234,5":
        return None
    text, arrow_type = _without_missing(text, column), types.arrow(column.type)
    if not (formats := _formats(column)):
        return numbers.cast_if_plain(text, arrow_type)
    found = times.cast_if_iso(text, formats)
    return found if found is None else found.cast(arrow_type)


def _parsed(column: Column, text: pa.Array) -> pa.Array:
    if formats := _formats(column):
        return _times(column, text, formats)
    if column.type == "string":
        return text
    if column.type == "boolean":
        at = pc.index_in(pc.ascii_lower(text), pa.array(TRUE + FALSE))
        return pc.less(at, len(TRUE))
    plain = text
    if column.number_format:
        plain = numbers.signed(plain)
    if column.currency:
        plain = numbers.without_currency(plain, re.escape(column.currency))
    if column.number_format:
        plain = numbers.respelled(plain, column.number_format)
    return numbers.parse(plain, types.arrow(column.type))


def _matches(text: pa.Array, pattern: str) -> pa.Array:
    try:
        return numbers.matches(text, pattern)
    except pa.ArrowInvalid as error:
        raise InputError(f"Correct the pattern {pattern} in workload.yaml: {error}") from None


def _times(column: Column, text: pa.Array, formats: list[str]) -> pa.Array:
    """Parse the times. A `string` column gets them back as text in the first format."""
    found = times.parse(text, formats)
    if column.type != "string":
        return found.cast(types.arrow(column.type))
    encoded = found.dictionary_encode()
    zone = UTC if "%z" in formats[0] else None
    spelled = [f"{x.replace(tzinfo=zone):{formats[0]}}" for x in encoded.dictionary.to_pylist()]
    return pa.array(spelled, pa.string()).take(encoded.indices)
