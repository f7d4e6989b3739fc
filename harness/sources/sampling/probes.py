"""Estimates from a file's start or footer how much of a sample's budget the file would take."""

from typing import NamedTuple

import pyarrow as pa

from harness.sources import containers
from harness.sources.file import SourceFile, read_errors

PROBED_BYTES, PROBED_ROWS = 2**19, 256
LINE_FORMATS = ("delimited", "jsonl")
SEPARATORS = b",;\t|\x01"
WORKBOOK_RATIO = 30  # a workbook's byte takes about as long to read as this many bytes of text


class Budget(NamedTuple):
    """The limits of one table's sample, which bound its time and its memory."""

    bytes: float = 256e6  # unpacked
    novel_bytes: float = 140e6  # after light compression, which a dictionary cannot save
    rows: float = 2.5e6
    cells: float = 16e6
    files: float = 5000


BUDGET = Budget()


class Probe(NamedTuple):
    size: int
    use: Budget  # of the whole file
    codec: str = "none"  # as the starting layout would keep the file
    growth: float = 1  # of the file's size, if the starting layout must unpack it


def probe(file: SourceFile) -> Probe:
    """Look at the file, which cannot be read afterwards."""
    if (kind := file.kind) in containers.FORMATS:
        return _of_container(file, kind)
    if kind == "excel":
        return Probe(file.size, Budget(file.size * WORKBOOK_RATIO, 0, 0, 0, 1))
    start, size = unpacked_start(file)
    scale = size / max(1, len(start))
    lines = max(start.count(b"\n"), start.count(b"\r"))
    cells = lines + max(map(start.count, SEPARATORS))
    use = Budget(size, len(pa.compress(start, "lz4")) * scale, lines * scale, cells * scale, 1)
    if file.codec and file.codec.hadoop_reads:
        return Probe(file.size, use, file.codec.name)
    return Probe(file.size, use, growth=size / max(1, file.size))


def unpacked_start(file: SourceFile) -> tuple[bytes, int]:
    """Read the file's start, and estimate its unpacked size."""
    with read_errors(file.name):
        stream = file.unpacked()
        start = bytearray(stream.read(PROBED_BYTES))
        # A codec reads ahead, so its position means little until it has read a good deal.
        while file.codec and file.content.tell() < 4 * PROBED_BYTES and len(start) < 2**25:
            if not (more := stream.read(PROBED_BYTES)):
                break
            start += more
        size = file.size * len(start) // max(1, file.content.tell()) if file.codec else file.size
    return bytes(start), size


def _of_container(source: SourceFile, format: str) -> Probe:
    with source.seekable() as content:
        file = containers.opened(format, content, source.name)
        first = next(file.batches(file.schema.names, PROBED_ROWS), None) if file.rows else None
        size = first.nbytes * file.rows / len(first) if first else 0
        use = Budget(size, source.size, file.rows, file.rows * len(file.schema), 1)
        return Probe(source.size, use, file.codec)
