"""Finds Spark's event logs among other files, and reads them rolled, compressed or unfinished."""

import io
import re
import struct
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import PurePath
from typing import IO, Any, cast

import pyarrow as pa

from harness.errors import InputError
from harness.history.logs import spark
from harness.history.logs.entry import LogEntry
from harness.history.logs.files import LogFile
from harness.sources.file import BUFFER_BYTES, DAMAGE, SourceFile, read_errors

ROLLED = re.compile(r"events_(\d+)_([^.]+).*")
LZ4, SNAPPY = b"LZ4Block", b"\x82SNAPPY\x00"
LZ4_HEADER = struct.Struct("<8sBII4x")  # the magic, the method, and the packed and unpacked sizes
LARGEST_BLOCK = 2**25  # in bytes
LONGEST_EVENT = 2**25  # in characters; the plan of a large query is one event


def is_event_log(file: LogFile) -> bool:
    is_running = file.name.endswith(".inprogress")
    may_be_empty = is_running or bool(ROLLED.fullmatch(PurePath(file.name).name))
    with closing(_lines(file, may_be_empty, longest=1000)) as lines:
        first = next(lines, "")
    return spark.is_event_log(first) or (may_be_empty and not first)


def entries(logs: Iterable[LogFile], others: Iterable[LogFile]) -> Iterator[LogEntry]:
    """Read each application. Among the `others` are the empty files that mark running ones."""
    marks = {PurePath(file.name).name for file in others}
    rolled: dict[str, list[tuple[int, LogFile]]] = {}
    for file in logs:
        if part := ROLLED.fullmatch(PurePath(file.name).name):
            rolled.setdefault(part[2], []).append((int(part[1]), file))
        else:
            yield from spark.entries(_lines(file, file.name.endswith(".inprogress")), file.name)
    for application, parts in rolled.items():
        # The history server's compacted file sorts after the one with its number, which has more.
        files = dict(sorted(parts, reverse=True))
        is_running = f"appstatus_{application}.inprogress" in marks
        lines = (
            line
            for number, file in sorted(files.items())
            for line in _lines(file, is_running and number == max(files))
        )
        yield from spark.entries(lines, f"eventlog_v2_{application}")


def _lines(
    file: LogFile, may_end_early: bool, longest: int = LONGEST_EVENT
) -> Generator[str, None, None]:
    """Yield each line. Of an overlong line, yield only the start."""
    with read_errors(file.name), file.path.open("rb", BUFFER_BYTES) as packed:
        unpacked = _unpacked(cast(io.BufferedReader, packed), file.name)
        text = io.TextIOWrapper(unpacked, "utf-8-sig", "replace", newline="\n")
        try:
            while line := text.readline(longest):
                if len(line) < longest or line.endswith("\n"):
                    yield line
                    continue
                yield f"{line[:1000]}\n"
                while line and not line.endswith("\n"):
                    line = text.readline(BUFFER_BYTES)
        except DAMAGE:
            if not may_end_early:
                raise


def _unpacked(packed: io.BufferedReader, name: str) -> IO[bytes]:
    start = packed.peek(len(LZ4))
    if start.startswith((b"ZV\x00", b"ZV\x01")):
        raise InputError(
            f"{name} is compressed with LZF, which is not supported. Set "
            "spark.eventLog.compression.codec to zstd, lz4 or snappy, and give the new logs."
        )
    if start.startswith(LZ4):
        return io.BufferedReader(BlockStream(_lz4_blocks(packed)))
    if start.startswith(SNAPPY):
        return io.BufferedReader(BlockStream(_snappy_blocks(packed)))
    return SourceFile(name, 0, packed, True).unpacked()


class BlockStream(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._block = filter(None, blocks), io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._block.readinto(buffer):
            return size
        self._block = io.BytesIO(next(self._blocks, b""))
        return self._block.readinto(buffer)


def _lz4_blocks(packed: io.BufferedReader) -> Iterator[bytes]:
    """Read the framing of lz4-java, which is not that of the lz4 program."""
    while packed.peek(1):
        magic, method, size, unpacked_size = LZ4_HEADER.unpack(_take(packed, LZ4_HEADER.size))
        if magic != LZ4:
            raise OSError("a block has no header")
        block, is_stored = _take(packed, size), method >> 4 == 1
        yield block if is_stored else _inflate(block, unpacked_size, "lz4_raw")


def _snappy_blocks(packed: io.BufferedReader) -> Iterator[bytes]:
    """Read the framing of snappy-java: a header of 16 bytes, and blocks after their sizes."""
    while packed.peek(1):
        if (start := _take(packed, 4)) == SNAPPY[:4]:
            _take(packed, 12)
            continue
        block, size = _take(packed, int.from_bytes(start)), 0
        for place, byte in enumerate(block[:5]):  # the unpacked size, in groups of 7 bits
            size |= (byte & 127) << 7 * place
            if byte < 128:
                break
        yield _inflate(block, size, "snappy")


def _take(packed: IO[bytes], size: int) -> bytes:
    if size > LARGEST_BLOCK or len(content := packed.read(size)) < size:
        raise EOFError("it ends within a block")
    return content


def _inflate(block: bytes, size: int, codec: str) -> bytes:
    if size > LARGEST_BLOCK:
        raise OSError("a block is larger than any that Spark writes")
    return pa.decompress(block, size, codec, asbytes=True)
