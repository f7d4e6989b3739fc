"""Reads the fields of Parquet and ORC footers that pyarrow does not provide, or not safely."""

import io
from typing import IO

from thrift.protocol.TCompactProtocol import TCompactProtocol, readVarint
from thrift.protocol.TProtocol import TType
from thrift.Thrift import TException
from thrift.transport.TTransport import TMemoryBuffer

PARQUET_CODECS = ("uncompressed", "snappy", "gzip", "lzo", "brotli", "lz4", "zstd", "lz4")
# In parquet.thrift: FileMetaData.row_groups, RowGroup.columns, ColumnChunk.meta_data, codec.
PATH_TO_CODEC = (4, 1, 3, 4)
# In orc_proto.proto: a field of FileTail, three of Footer, and two values.
FOOTER, WRITER, ENCRYPTION, CALENDAR = 2, 9, 10, 11
JAVA_WRITER, PROLEPTIC = 0, 2


def of_parquet(content: IO[bytes]) -> bytes:
    content.seek(-8, io.SEEK_END)
    size = int.from_bytes(content.read(4), "little")
    content.seek(-8 - size, io.SEEK_END)
    return content.read(size)


def parquet_codec(footer: bytes) -> str:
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


class OrcFooter:
    def __init__(self, tail: bytes) -> None:
        footer = _fields(tail)[FOOTER]
        assert isinstance(footer, bytes)
        fields = _fields(footer)
        self.is_encrypted = bool(fields.get(ENCRYPTION))
        self.names_calendar = CALENDAR in fields
        # Of the writers that name no calendar, only the one in Java used the Julian.
        is_from_java = fields.get(WRITER, JAVA_WRITER) == JAVA_WRITER
        self.is_julian = fields[CALENDAR] != PROLEPTIC if self.names_calendar else is_from_java


def _fields(message: bytes) -> dict[int, int | bytes]:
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
