"""Reads compressed files. A codec is recognized by a file's first bytes, or else by its name."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable
from functools import partial
from typing import IO, Any, NamedTuple

import pyarrow as pa

from harness.sources import limits


class Codec(NamedTuple):
    name: str
    suffixes: tuple[str, ...]  # Hadoop recognizes only the first suffix
    magic: bytes | None = None
    open: Callable[[IO[bytes]], Any] | None = None  # None, if it is not supported
    ratio: int = limits.HIGH_RATIO
    hadoop_reads: bool = False


_ZSTD = partial(pa.CompressedInputStream, compression="zstd")
_ZLIB = partial(pa.CompressedInputStream, compression="gzip")  # it also accepts zlib's header
CODECS = [
    Codec("gzip", (".gz", ".gzip"), rb"\x1f\x8b", gzip.open, limits.RATIO, hadoop_reads=True),
    Codec("zlib", (".deflate", ".zz"), rb"x\x9c", _ZLIB, limits.RATIO, hadoop_reads=True),
    Codec("bzip2", (".bz2",), rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open, hadoop_reads=True),
    Codec("xz", (".xz",), rb"\xfd7zXZ\x00", lzma.open),
    Codec("zstd", (".zst", ".zstd"), rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", _ZSTD),
    Codec("Snappy", (".snappy", ".sz"), rb"\xff\x06\x00\x00sNaPpY|\x82SNAPPY"),
    Codec("LZ4", (".lz4",), rb"\x04\x22\x4d\x18"),
    Codec("LZO", (".lzo", ".lzo_deflate"), rb"\x89LZO"),
    Codec("LZMA", (".lzma",), rb"\x5d\x00\x00"),
    Codec("lzip", (".lz",), rb"LZIP\x01"),
    Codec("Brotli", (".br",)),
    Codec("Unix compress", (".z",), rb"\x1f\x9d"),
]
SUFFIXES = {suffix: codec for codec in CODECS for suffix in codec.suffixes}
_MAGIC = re.compile(
    b"|".join(b"(?P<c%d>%b)" % (n, x.magic) for n, x in enumerate(CODECS) if x.magic)
)
# These may have no fixed first bytes. Any other suffix may remain on a file that was unpacked.
_TOLD_BY_NAME = ("zlib", "Snappy", "LZ4", "LZO", "Brotli")


def find_codec(start: bytes, suffix: str) -> Codec | None:
    if found := _MAGIC.match(start):
        return CODECS[int(str(found.lastgroup)[1:])]
    named = SUFFIXES.get(suffix)
    is_columnar = start.startswith((b"PAR1", b"ORC"))  # their suffix names the inner codec
    return named if start and named and named.name in _TOLD_BY_NAME and not is_columnar else None


class Unpacked(io.RawIOBase):
    """A decompressing stream. It checks the size as it reads, since the file does not state it."""

    def __init__(self, codec: Codec, packed: IO[bytes], name: str) -> None:
        assert codec.open
        self._stream, self._ratio = codec.open(packed), codec.ratio
        self._packed, self._name = packed, name
        self._ahead, self._bytes = io.BytesIO(), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._ahead.readinto(buffer):
            return size
        self._ahead = io.BytesIO(self._read(len(buffer)))
        if self._ratio * self._packed.tell() < self._bytes <= limits.ANY_RATIO_BYTES:
            # Unpack ahead: that finds a decompression bomb in a second, and parsing takes minutes.
            self._ahead = io.BytesIO(self._ahead.read() + self._read(limits.ANY_RATIO_BYTES))
        return self._ahead.readinto(buffer)

    def _read(self, size: int) -> bytes:
        piece = self._stream.read(size)
        self._bytes += len(piece)
        limits.check_unpacked(self._bytes, self._packed.tell(), self._name, self._ratio)
        return piece
