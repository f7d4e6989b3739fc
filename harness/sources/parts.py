"""The interface of a reader of one file format."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, NamedTuple, Protocol

import pyarrow as pa

from harness.sources.file import SourceFile

PIECE_BYTES = 4 * 2**20


class FileId(NamedTuple):
    number: int
    name: str


class Part(NamedTuple):
    """Checked rows, of one file or of several small ones. Columns that a file lacks are NULL."""

    rows: pa.RecordBatch
    files: Sequence[FileId]
    counts: Sequence[int]  # of each file's rows

    @classmethod
    def from_file(cls, file: FileId, rows: pa.RecordBatch) -> "Part":
        return cls(rows, [file], [len(rows)])


class Piece(NamedTuple):
    """The next bytes of a file that the starting layout keeps as it is."""

    file: FileId
    content: bytes
    codec: str
    suffix: str = ""


class Reader(Protocol):
    def parts(self, files: Iterable[tuple[FileId, SourceFile]]) -> Iterator[Part | Piece]:
        """Yield the files' rows and count every line. Finish a file before taking the next."""


def pieces(file: FileId, content: IO[bytes], codec: str, suffix: str = "") -> Iterator[Piece]:
    content.seek(0)
    while piece := content.read(PIECE_BYTES):
        yield Piece(file, piece, codec, suffix)
