"""Reads a table's sample into one Parquet file, and estimates the size of the whole table."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from harness import progress
from harness.formats.hive import hivetext, kept_files
from harness.sources import diagnostics, readers, types
from harness.sources.base import LocalRows
from harness.sources.locations import TableFiles
from harness.sources.parts import Part
from harness.sources.sampling import excerpts
from harness.sources.sampling.excerpts import Inventory, SampledFile
from harness.sources.spool import ROW_GROUP_BYTES
from harness.sources.tally import Tally
from harness.workload.table import TableDefinition

ENCODED_EVERY = 101  # this is how far apart the rows are that show the size of Hive's text


def read(
    source: TableFiles,
    inventory: Inventory,
    taken: list[SampledFile],
    path: Path,
    max_rejects: float,
) -> LocalRows:
    table, tally, counts = source.table, Tally(), Counter[tuple[int, str]]()

    def batches(update: progress.Update) -> Iterator[pa.RecordBatch]:
        for part in readers.parts(table, excerpts.opened(taken), tally):
            if isinstance(part, Part):
                counts.update(dict(zip(part.files, part.counts, strict=True)))
                update(f"{tally.files:,} files, {tally.rows:,} rows")
                yield part.rows

    with progress.step(f"Reading a sample of {source}") as update:
        text_bytes = write(table, batches(update), path)
    diagnostics.require_usable(tally, source, max_rejects)
    pieces, skipped = {each.name: each.lengths for each in taken}, set(tally.skipped_files)
    split = [(x, name) for (_, name), n in sorted(counts.items()) for x in _split(n, pieces[name])]
    sizes = {each.name: each.whole_bytes or each.bytes for each in taken}
    scale = inventory.bytes / sum(each.bytes for each in taken)
    own_bytes = sum(each.bytes for each in taken if each.name not in skipped)
    is_kept, largest = table.files.are_kept, inventory.largest
    return LocalRows(
        table,
        kept_files.spec(table, largest.codec) if is_kept else None,
        path,
        [length for length, _ in split],
        total_rows=round(tally.rows * scale),
        total_bytes=round(scale * (own_bytes * largest.growth if is_kept else text_bytes)),
        total_files=round(inventory.files * len(counts) / len(taken)),
        file_sizes=[sizes[name] for _, name in split] if any(pieces.values()) else (),
    )


def write(table: TableDefinition, batches: Iterable[pa.RecordBatch], path: Path) -> float:
    """Write the rows, and estimate their size as Hive's text unless the files are kept."""
    size = 0.0
    with (
        pyarrow.parquet.ParquetWriter(
            path, types.schema(table), compression="none", write_statistics=False
        ) as writer,
        ThreadPoolExecutor(1) as thread,  # Arrow releases the GIL while it writes
    ):
        written = thread.submit(lambda: None)
        for rows in _row_groups(batches):
            written.result()
            written = thread.submit(writer.write_table, rows)
            size += 0 if table.files.are_kept else _text_bytes(table, rows)
        written.result()
    pa.default_memory_pool().release_unused()
    return size


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    pending, size = [], 0
    for batch in filter(len, batches):
        pending.append(batch)
        if (size := size + batch.nbytes) > ROW_GROUP_BYTES:
            yield pa.Table.from_batches(pending)
            pending, size = [], 0
    if pending:
        yield pa.Table.from_batches(pending)


def _text_bytes(table: TableDefinition, rows: pa.Table) -> float:
    stored = rows.drop_columns([each.name for each in table.start_keys])
    step = ENCODED_EVERY if len(rows) > ENCODED_EVERY**2 else 1
    few = stored.take(np.arange(0, len(rows), step)).combine_chunks().to_batches()[0]
    return len(hivetext.encode(few, [len(few)])[0]) * len(rows) / len(few)


def _split(rows: int, lengths: Sequence[int]) -> list[int]:
    """Share a file's rows out among its pieces, not all of whose lines are rows."""
    ends = np.cumsum([0, *(lengths or [1])])
    return [each for each in np.diff(ends * rows // ends[-1]).tolist() if each]
