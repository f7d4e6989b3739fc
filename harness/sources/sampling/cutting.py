"""Makes a small file of the same format from evenly spread pieces of a large file."""

import io
import math
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from harness.sources import containers, limits
from harness.sources.file import SourceFile, read_errors
from harness.sources.sampling.probes import unpacked_start

REACH = 8  # a stream that cannot seek is read for at most this many times the part that is taken
BLOCK_BYTES, BATCH_ROWS = 2**20, 4096
MOST_LINES = 1000  # of one record. A quote that stays open for longer is an ordinary character


class Cut(NamedTuple):
    share: float  # of the file
    lengths: list[int]  # of the pieces, in lines or rows
    reach: float = 1  # the share of the file over which the pieces are spread


def of_text(file: SourceFile, share: float, pieces: int, path: Path) -> Cut:
    """Copy whole records. The first piece is the file's start, with its header."""
    has_quotes, lengths, taken = file.kind == "delimited", [], 0
    start, size = unpacked_start(file)
    has_quotes &= _has_open_quote(start)
    may_seek = file.is_on_disk and not (file.codec or has_quotes)
    reach = 1 if may_seek else min(1, share * REACH)
    with read_errors(file.name), path.open("wb") as out:
        text = _Text(start, file.unpacked(), has_quotes, may_seek)
        for at in range(pieces):
            text.skip_to(int(at * size * reach / pieces))
            if piece := text.records(math.ceil(size * share / pieces)):
                taken += out.write(piece)
                lengths.append(piece.count(b"\n") or 1)
        if file.codec:  # more of it was read by now, so the estimate is better
            size = file.size * text.position // max(1, file.content.tell())
    return Cut(min(1, taken / max(1, size)), lengths, reach)


def _has_open_quote(text: bytes) -> bool:
    """Tell whether a line ends inside quotes, so that not every line starts a record."""
    characters = np.frombuffer(text, np.uint8)
    quotes, ends = (np.flatnonzero(characters == ord(each)) for each in '"\n')
    return bool((np.searchsorted(quotes, ends) % 2).any())


class _Text:
    def __init__(self, start: bytes, rest: IO[bytes], has_quotes: bool, may_seek: bool) -> None:
        self._start, self._rest = io.BytesIO(start), rest
        self._has_quotes, self._may_seek = has_quotes, may_seek
        # The bytes of a line feed, which has zeros beside it in UTF-16 and UTF-32.
        self._width = 4 if b"\n\0\0\0" in start else 2 if b"\n\0" in start else 1
        self.position = self._quotes = 0

    def skip_to(self, position: int) -> None:
        if position <= self.position:
            return
        if self._may_seek:
            self._start = io.BytesIO()
            self.position = self._rest.seek(position)
        while self._read(min(BLOCK_BYTES, position - self.position)):
            pass
        self._rest_of_record()

    def records(self, size: int) -> bytes:
        return self._read(size) + self._rest_of_record()

    def _rest_of_record(self) -> bytes:
        lines = []
        for _ in range(MOST_LINES):
            line = self._start.readline()
            if not line.endswith(b"\n"):
                line += self._rest.readline(limits.LINE_CHARACTERS)
            lines += [self._counted(line), self._read(-self.position % self._width)]
            if not (self._quotes % 2 or line.endswith(b"\\\n")):
                break
        self._quotes = 0
        return b"".join(lines)

    def _read(self, size: int) -> bytes:
        found = self._start.read(size)
        return self._counted(found + self._rest.read(size - len(found)))

    def _counted(self, read: bytes) -> bytes:
        self.position += len(read)
        self._quotes += read.count(b'"') if self._has_quotes else 0
        return read


def of_container(source: SourceFile, share: float, pieces: int, path: Path) -> Cut:
    """Copy rows of evenly spread row groups or stripes."""
    format, lengths = source.kind, []
    with source.seekable() as content:
        file = containers.opened(format, content, source.name)
        with file.writer(path) as writer:
            for _, batches in groupby(_pieces(file, share, pieces), itemgetter(0)):
                rows = pa.Table.from_batches(map(itemgetter(1), batches))
                writer.write(rows)
                lengths.append(len(rows))
    reach = 1 if file.groups > 1 else min(1, share * REACH)
    return Cut(sum(lengths) / file.rows if file.rows else share, lengths, reach)


def _pieces(
    file: containers.Container, share: float, pieces: int
) -> Iterator[tuple[tuple[int, int], pa.RecordBatch]]:
    """Yield batches, each with the number of its group and of its piece in that group."""
    count = min(file.groups, max(pieces, math.ceil(share * file.groups)))
    for group in (int((at + 0.5) * file.groups / count) for at in range(count)):
        rows, batches = file.group(group, BATCH_ROWS)
        each = math.ceil(pieces / count)
        length = max(1, math.ceil(rows * share * file.groups / count / each))
        period, position = max(length, min(rows // each, REACH * length)), 0
        for batch in batches:
            for piece in range(each):
                start = piece * period - position
                if start < len(batch) and start + length > 0:
                    yield (group, piece), batch[max(0, start) : start + length]
            if (position := position + len(batch)) >= (each - 1) * period + length:
                break
