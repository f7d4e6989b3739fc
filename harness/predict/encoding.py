"""Writes rows with Arrow's Parquet and ORC writers, in memory, and gives each column's size.

The options make these writers choose the encodings that Hive's own would.
"""

import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet

PAGE_ROWS, ORC_BUFFER_BYTES = 20_000, 256 * 2**10
ORC_DICTIONARY_SHARE = 0.8  # of the values. A column with more distinct ones has no dictionary
# The kinds of ORC's streams.
LENGTH, DICTIONARY_DATA, ROW_INDEX = 2, 3, 6
SNAPPY_WINDOW = 2**16
CHUNK_HEADER_BYTES, ORC_ZLIB_LEVEL, ZSTD_LEVEL = 3, 2, 3  # as in Hive's writers


class Encoded(NamedTuple):
    data: int
    dictionary: int
    row_index: int = 0


def parquet(rows: pa.Table, codec: str, with_dictionary: Collection[str]) -> dict[str, Encoded]:
    pyarrow.parquet.write_table(
        rows,
        file := pa.BufferOutputStream(),
        row_group_size=len(rows),
        compression=codec,
        compression_level={"gzip": 6, "zstd": ZSTD_LEVEL}.get(codec),
        use_dictionary=list(with_dictionary),
        dictionary_pagesize_limit=2**30,
        data_page_version="1.0",
        max_rows_per_page=PAGE_ROWS,
        write_statistics=False,
        use_deprecated_int96_timestamps=True,
    )
    group = pyarrow.parquet.read_metadata(pa.BufferReader(file.getvalue())).row_group(0)
    whole, dictionaries = Counter[str](), Counter[str]()
    for chunk in map(group.column, range(group.num_columns)):
        name = chunk.path_in_schema.partition(".")[0]
        whole[name] += chunk.total_compressed_size
        if chunk.has_dictionary_page:
            dictionaries[name] += chunk.data_page_offset - chunk.dictionary_page_offset
    return {name: Encoded(whole[name] - dictionaries[name], dictionaries[name]) for name in whole}


def orc(rows: pa.Table, codec: str, buffer_bytes: int = ORC_BUFFER_BYTES) -> dict[str, Encoded]:
    """Compress each stream here, because Arrow's writer cannot be given Hive's levels."""
    pyarrow.orc.write_table(
        rows,
        file := pa.BufferOutputStream(),
        stripe_size=2**30,
        dictionary_key_size_threshold=ORC_DICTIONARY_SHARE,
    )
    owners = [field.name for field in rows.schema for _ in range(_orc_columns(field.type))]
    sizes = Counter[tuple[str, int]]()
    for column, kind, stream in _orc_streams(file.getvalue().to_pybytes()):
        if column:  # 0 is the row itself
            sizes[owners[column - 1], kind] += _compressed_size(stream, codec, buffer_bytes)
    found = {}
    for name in rows.column_names:
        words, index = sizes[name, DICTIONARY_DATA], sizes[name, ROW_INDEX]
        dictionary = words and words + sizes[name, LENGTH]
        whole = sum(size for (owner, _), size in sizes.items() if owner == name)
        found[name] = Encoded(whole - dictionary - index, dictionary, index)
    return found


def _orc_columns(type: pa.DataType) -> int:
    if pa.types.is_map(type):
        return 1 + _orc_columns(type.key_type) + _orc_columns(type.item_type)
    return 1 + sum(_orc_columns(type.field(at).type) for at in range(type.num_fields))


def _orc_streams(file: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Yield the column, kind and content of each stream. Arrow does not tell them."""
    script = len(file) - 1 - file[-1]
    footer_size = next(x for number, x in _fields(file[script:-1]) if number == 1)
    footer = file[script - footer_size : script]
    for stripe in (dict(_fields(x)) for number, x in _fields(footer) if number == 3):
        at, end = stripe[1], stripe[1] + stripe[2] + stripe[3]
        listed = _fields(file[end : end + stripe[4]])
        for stream in (dict(_fields(x)) for number, x in listed if number == 1):
            start, at = at, at + stream.get(3, 0)
            yield stream.get(2, 0), stream.get(1, 0), file[start:at]


def _compressed_size(stream: bytes, codec: str, buffer_bytes: int) -> int:
    def size(chunk: bytes) -> int:
        if codec == "zlib":
            return len(zlib.compress(chunk, ORC_ZLIB_LEVEL, -zlib.MAX_WBITS))
        if codec == "snappy":  # Java's gives up on a search later than Arrow's, as LZ4 does
            parts = (chunk[at : at + SNAPPY_WINDOW] for at in range(0, len(chunk), SNAPPY_WINDOW))
            return sum(min(len(pa.compress(x, y)) for y in ("snappy", "lz4_raw")) for x in parts)
        return len(pa.Codec(codec, ZSTD_LEVEL if codec == "zstd" else None).compress(chunk))

    if codec == "none":
        return len(stream)
    chunks = (stream[at : at + buffer_bytes] for at in range(0, len(stream), buffer_bytes))
    return sum(CHUNK_HEADER_BYTES + min(len(each), size(each)) for each in chunks)


def _fields(message: bytes) -> Iterator[tuple[int, Any]]:
    """Yield the fields of a protocol buffer that has only numbers and strings."""
    at = 0
    while at < len(message):
        tag, at = _number(message, at)
        value, at = _number(message, at)
        is_string = tag & 7 == 2
        yield tag >> 3, message[at : at + value] if is_string else value
        at += value * is_string


def _number(message: bytes, start: int) -> tuple[int, int]:
    end = next(at for at in range(start, len(message)) if message[at] < 128) + 1
    return sum((byte & 127) << 7 * at for at, byte in enumerate(message[start:end])), end
