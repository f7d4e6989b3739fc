"""Encodes rows as delimited text that Hive reads back exactly."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

ROW_FORMAT = r"ROW FORMAT DELIMITED FIELDS TERMINATED BY '\001' ESCAPED BY '\\'"
PROPERTIES = {"serialization.escape.crlf": "true"}
# Where an escaped line ends in an empty field, Hive's vectorised parser misreads the field before
# it, unless the query reads both. This property changes no value, and makes Hive parse row by row.
FOR_AN_EMPTY_LAST_FIELD = {"serialization.last.column.takes.rest": "true"}

SEPARATOR = "\x01"
NULL = r"\N"
# The backslash comes first. Hadoop would drop a BOM at the start of a file.
ESCAPES = {"\\": r"\\", SEPARATOR: "\\\x01", "\n": r"\n", "\r": r"\r", "\ufeff": "\\\ufeff"}


def encode(rows: pa.RecordBatch, ends: Iterable[int]) -> list[bytes]:
    """Encode the rows in pieces, each of which stops at one of the positions in `ends`."""
    fields = [_escaped(x) if pa.types.is_string(x.type) else _text(x) for x in rows.columns]
    lines = pc.binary_join_element_wise(
        *fields, SEPARATOR, null_handling="replace", null_replacement=NULL
    )
    parts = pc.binary_join(pa.ListArray.from_arrays([0, *ends], lines), "\n")
    return [part + b"\n" for part in parts.view(pa.binary()).to_pylist()]


def _text(column: pa.Array) -> pa.Array:
    if pa.types.is_decimal(column.type) and column.type.scale > 6:  # Arrow would write 1E-7
        plain = [None if each is None else f"{each:f}" for each in column.to_pylist()]
        return pa.array(plain, pa.string())
    text = column.cast(pa.string())
    if pa.types.is_floating(column.type) and not pc.all(pc.is_finite(column), min_count=0).as_py():
        return pc.replace_substring(pc.replace_substring(text, "nan", "NaN"), "inf", "Infinity")
    return text


def _escaped(text: pa.Array) -> pa.Array:
    content = text.buffers()[2].to_pybytes()  # one search is far cheaper than one for each value
    for character, escape in ESCAPES.items():
        if character.encode()[:1] in content and character.encode() in content:
            text = pc.replace_substring(text, character, escape)
    return text
