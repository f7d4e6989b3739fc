"""Reads and checks a whole source."""

import hashlib
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from harness import progress
from harness.formats.hive import hivetext
from harness.results.model import Dataset
from harness.sources import diagnostics, paths, readers
from harness.sources.locations import TableFiles
from harness.sources.parts import Part, Piece
from harness.sources.spool import Spool
from harness.sources.tally import Tally


class Reading:
    """One pass over the source, which holds a few megabytes of rows at a time."""

    def __init__(
        self,
        source: TableFiles,
        rejects_file: Path | None,
        spool: Spool | None = None,
        head: int = 0,
    ) -> None:
        self.source, self._table, self._spool, self._head_size = source, source.table, spool, head
        self.tally = tally = Tally(rejects_file)
        self.nulls: Counter[str] = Counter()
        self.head: list[list[Any]] = []
        self._digests: defaultdict[int, Any] = defaultdict(hashlib.sha256)
        # Arrow releases the GIL, so one batch is stored while the next is parsed.
        with ThreadPoolExecutor(1) as writer, progress.step(f"Reading {source}") as update:
            kept = writer.submit(lambda: None)
            for part in readers.parts(source.table, source.each(tally.left_out), tally):
                kept.result()
                kept = writer.submit(self._keep, part)
                update(f"{tally.files:,} files, {tally.rows:,} rows")
            kept.result()
        for warning in diagnostics.warnings(tally):
            progress.warn(warning)

    @property
    def dataset(self) -> Dataset:
        digests = sorted(digest.digest() for digest in self._digests.values())
        return Dataset(
            name=self._table.name,
            origin="files" if self.source.path else "generated",
            kept_format=self._table.files.format if self._table.files.are_kept else None,
            fingerprint=hashlib.sha256(b"".join(digests)).hexdigest(),
            files=self.tally.files,
            bytes=self.tally.bytes,
            rows=self.tally.rows,
            rejected_rows=self.tally.rejected_rows,
            files_without_header=self.tally.files_without_header,
            skipped_files=self.tally.skipped_files,
        )

    def require_usable(self, max_rejects: float) -> None:
        diagnostics.require_usable(self.tally, self.source, max_rejects)

    def _keep(self, part: Part | Piece) -> None:
        if isinstance(part, Piece):
            self._store(part)
            return
        rows = part.rows
        self.nulls.update(dict(zip(rows.schema.names, (x.null_count for x in rows), strict=True)))
        if len(self.head) < self._head_size:
            wanted = rows[: self._head_size - len(self.head)]
            self.head += [list(row.values()) for row in wanted.to_pylist()]
        if self._spool:
            self._spool.add_rows(part)
        if not self._table.files.are_kept:
            stored = rows.drop_columns([each.name for each in self._table.start_keys])
            texts = hivetext.encode(stored, np.cumsum(part.counts))
            for file, text in zip(part.files, texts, strict=True):
                self._store(Piece(file, text, "none"))

    def _store(self, piece: Piece) -> None:
        if piece.file.number not in self._digests and (keys := self._table.start_keys):
            partition = [paths.text(column, piece.file.name) for column in keys]
            self._digests[piece.file.number].update(ascii(partition).encode())
        self._digests[piece.file.number].update(piece.content)
        if self._spool:
            self._spool.add_piece(piece)
