"""The checked source on local disk, so that nothing is loaded before all of it is read.

Each source file becomes one file of the starting layout, compressed with LZ4, and all rows go
into one Parquet file for DuckDB.
"""

from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from harness.sources import paths, types
from harness.sources.base import LocalFile
from harness.sources.parts import FileId, Part, Piece
from harness.workload.table import TableDefinition

ROW_GROUP_BYTES = 32 * 2**20


class Spool:
    def __init__(self, folder: Path, table: TableDefinition) -> None:
        self.parquet, self._folder, self._table = folder / "rows.parquet", folder, table
        self._writer = pyarrow.parquet.ParquetWriter(
            self.parquet, types.schema(table), write_statistics=False
        )
        self._pending: list[pa.RecordBatch] = []
        self._pending_bytes = 0
        self._files: dict[FileId, Piece] = {}
        self.counts = Counter[FileId]()  # of each file's rows, in the order of the Parquet file
        self.bytes = 0  # of the starting layout

    def add_piece(self, piece: Piece) -> None:
        self._files.setdefault(piece.file, piece._replace(content=b""))
        self.bytes += len(piece.content)
        with self._path(piece.file).open("ab") as file:
            file.write(pa.compress(piece.content, "lz4"))  # frames may follow one another

    def add_rows(self, part: Part) -> None:
        self.counts.update(dict(zip(part.files, part.counts, strict=True)))
        self._pending.append(part.rows)
        self._pending_bytes += part.rows.nbytes
        if self._pending_bytes > ROW_GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def files(self) -> list[LocalFile]:
        """Return the files sorted by their source names, whatever order an archive had."""
        ids = sorted(self._files, key=lambda each: (each.name, each.number))
        keys = [paths.of_files(column, ids).to_pylist() for column in self._table.start_keys]
        return [
            LocalFile(self._path(id), tuple(key[at] for key in keys), self._files[id].suffix)
            for at, id in enumerate(ids)
        ]

    @property
    def codec(self) -> str:
        """Return the codec of the largest file."""
        return self._files[max(self._files, key=lambda x: self._path(x).stat().st_size)].codec

    def _path(self, file: FileId) -> Path:
        return self._folder / f"{file.number}.lz4"

    def _flush(self) -> None:
        if self._pending:
            self._writer.write_table(pa.Table.from_batches(self._pending))
        self._pending, self._pending_bytes = [], 0
