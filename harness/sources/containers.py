"""Opens Parquet and ORC files through one interface."""

import io
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from thrift.protocol.TCompactProtocol import TCompactProtocol, readVarint
from thrift.protocol.TProtocol import TType
from thrift.Thrift import TException
from thrift.transport.TTransport import TMemoryBuffer

from harness.errors import InputError
from harness.formats.hive.file_formats import plain_codec
from harness.sources import calendars, kinds, limits
from harness.sources.calendars import Clock

UNREAD_CODECS = ("brotli", "lzo")
SIGNATURE_BYTES = 28  # they follow the readable footer of a Parquet file with encrypted columns
PARQUET_CODECS = ("uncompressed", "snappy", "gzip", "lzo", "brotli", "lz4", "zstd", "lz4")
# In parquet.thrift: FileMetaData.row_groups, RowGroup.columns, ColumnChunk.meta_data, codec.
PATH_TO_CODEC = (4, 1, 3, 4)
# In orc_proto.proto: a field of FileTail, three of Footer, and two values.
FOOTER, WRITER, ENCRYPTION, CALENDAR = 2, 9, 10, 11
JAVA_WRITER, PROLEPTIC = 0, 2


class Parquet:
    is_positional = False

    def __init__(self, content: IO[bytes]) -> None:
        import pyarrow.parquet

        self._file = pyarrow.parquet.ParquetFile(
            content,
            coerce_int96_timestamp_unit="us",  # nanoseconds would wrap around at 9999-12-31
            page_checksum_verification=True,
            buffer_size=2**16,
            pre_buffer=False,
        )
        self.schema, about = self._file.schema_arrow, self._file.metadata
        # Some writers leave the file's own count at 0.
        self.rows = sum(about.row_group(at).num_rows for at in range(about.num_row_groups))
        self.groups = about.num_row_groups
        footer = _parquet_footer(content)
        self.is_encrypted = len(footer) == about.serialized_size + SIGNATURE_BYTES
        has_data = about.num_row_groups and about.num_columns and not self.is_encrypted
        self.codec = plain_codec(_parquet_codec(footer)) if has_data else "none"
        self._writer = about.created_by or ""
        self._keys = {
            key.decode(errors="replace"): value.decode(errors="replace")
            for key, value in (about.metadata or {}).items()
        }
        self._leaves: dict[str, list[int]] = {}
        for at, path in enumerate(self._file.reader.column_paths):
            self._leaves.setdefault(path[0], []).append(at)

    def batches(self, columns: list[str], rows: int) -> Iterator[pa.RecordBatch]:
        return self._file.iter_batches(rows, columns=columns, use_threads=False)

    def group(self, number: int, rows: int) -> tuple[int, Iterator[pa.RecordBatch]]:
        """Return the number of rows in a row group, and its batches."""
        batches = self._file.iter_batches(rows, [number], use_threads=False)
        return self._file.metadata.row_group(number).num_rows, batches

    def writer(self, path: Path) -> Any:
        """Open a new file with the same columns."""
        import pyarrow.parquet

        return pyarrow.parquet.ParquetWriter(path, self.schema)

    def clocks(self, column: str) -> Iterator[Clock]:
        for leaf in map(self._file.schema.column, self._leaves[column]):
            is_instant = "isAdjustedToUTC=true" in str(leaf.logical_type)
            yield calendars.of_parquet(self._keys, self._writer, leaf.physical_type, is_instant)


class Orc:
    def __init__(self, content: IO[bytes]) -> None:
        import pyarrow.orc

        self._file = pyarrow.orc.ORCFile(content)
        self.schema, self.rows = self._file.schema, self._file.nrows
        self.groups = self._file.nstripes
        self.codec = plain_codec(self._file.compression)
        footer = _protobuf_fields(self._file.reader.serialized_file_tail())[FOOTER]
        assert isinstance(footer, bytes)
        fields = _protobuf_fields(footer)  # pyarrow does not provide them
        self.is_encrypted = bool(fields.get(ENCRYPTION))  # pyarrow would give the masked values
        # Of the writers that name no calendar, only the one in Java used the Julian.
        is_from_java = fields.get(WRITER, JAVA_WRITER) == JAVA_WRITER
        is_julian = fields[CALENDAR] != PROLEPTIC if CALENDAR in fields else is_from_java
        self._clock = Clock(is_julian, is_stated=CALENDAR in fields)
        # Hive 1 wrote no names, and Hive matches the columns of such a file by position.
        names = self.schema.names
        self.is_positional = bool(names) and names == [f"_col{at}" for at in range(len(names))]

    def batches(self, columns: list[str], rows: int) -> Iterator[pa.RecordBatch]:
        return self._file.iter_batches(rows, columns=columns)

    def group(self, number: int, rows: int) -> tuple[int, Iterator[pa.RecordBatch]]:
        stripe = self._file.read_stripe(number)
        return len(stripe), iter([stripe])

    def writer(self, path: Path) -> Any:
        import pyarrow.orc

        return pyarrow.orc.ORCWriter(str(path))

    def clocks(self, column: str) -> Iterator[Clock]:
        return repeat(self._clock)


Container = Parquet | Orc
FORMATS: dict[str, type[Container]] = {"parquet": Parquet, "orc": Orc}


def opened(format: str, content: IO[bytes], name: str) -> Container:
    try:
        file = FORMATS[format](content)
    except (pa.ArrowException, UnicodeError, OSError, EOFError) as error:
        raise InputError(
            f"Cannot read {name}: {str(error).rstrip('.')}. If the file is truncated or damaged, "
            "copy it again. Otherwise rewrite it with Hive or Spark, compressed with Snappy."
        ) from None
    limits.check_columns(len(file.schema), name)
    if file.is_encrypted:
        raise InputError(f"{name} has encrypted columns. {kinds.REMEDIES[kinds.ENCRYPTED]}")
    if file.codec in UNREAD_CODECS:
        raise InputError(
            f"{name} is compressed with {file.codec}, which this installation of Hive cannot read. "
            "Write the file again with Snappy or zstd."
        )
    return file


def _parquet_footer(content: IO[bytes]) -> bytes:
    content.seek(-8, io.SEEK_END)
    size = int.from_bytes(content.read(4), "little")
    content.seek(-8 - size, io.SEEK_END)
    return content.read(size)


def _parquet_codec(footer: bytes) -> str:
    """Return the first column's codec. pyarrow aborts the process if that entry is damaged."""
    thrift = TCompactProtocol(TMemoryBuffer(footer))
    try:
        for wanted in PATH_TO_CODEC:
            thrift.readStructBegin()
            while (field := thrift.readFieldBegin())[2] != wanted:
                thrift.skip(field[1])
                thrift.readFieldEnd()
            if field[1] == TType.LIST:
                thrift.readListBegin()
        return PARQUET_CODECS[thrift.readI32()]
    except (TException, LookupError, AssertionError):
        raise OSError("its footer names no known codec") from None


def _protobuf_fields(message: bytes) -> dict[int, int | bytes]:
    """Return a protobuf message's fields by their numbers. ORC's have only these two kinds."""
    fields: dict[int, int | bytes] = {}
    stream = TMemoryBuffer(message)
    while stream.cstringio_buf.tell() < len(message):
        number, kind = divmod(readVarint(stream), 8)
        if kind not in (0, 2):
            raise OSError("its footer has a field of an unknown kind")
        value = readVarint(stream)
        fields[number] = stream.read(value) if kind else value
    return fields
