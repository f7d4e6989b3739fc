"""Takes a sample of a table whose rows have all been read."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from harness.sources.base import LocalRows
from harness.sources.locations import is_taken
from harness.sources.sampling import rows
from harness.sources.sampling.excerpts import STRETCHES
from harness.sources.sampling.probes import Budget


def thinned(whole: LocalRows, path: Path, most: Budget) -> LocalRows:
    """Write evenly spread files, or pieces of large files, in the order of their names."""
    with pyarrow.parquet.ParquetFile(whole.parquet) as file:
        first = next(file.iter_batches(use_threads=False))
        limits = [most.rows, most.cells / first.num_columns, most.bytes * len(first) / first.nbytes]
        wanted = min(whole.total_rows, *limits)
        pieces = _pieces(whole, longest := math.ceil(wanted / STRETCHES))
        taken = [x for at, x in enumerate(pieces) if is_taken(at, wanted / whole.total_rows)]
        with pa.OSFile(str(unsorted := path.with_suffix(".arrow")), "wb") as sink:
            starts = _copy(file, sorted(taken), sink)
    with pa.OSFile(str(unsorted)) as source:
        copied = pa.ipc.open_file(source)
        spans = (np.searchsorted(starts, piece) for piece in taken)
        rows.write(whole.definition, (copied.get_batch(x) for y in spans for x in range(*y)), path)
    lengths = [end - start for start, end in taken]
    files = np.searchsorted(np.cumsum(whole.lengths), [start for start, _ in taken], "right")
    sizes = [whole.lengths[x] * whole.total_bytes / whole.total_rows for x in files]
    is_cut = max(whole.lengths) > longest
    return replace(whole, parquet=path, lengths=lengths, names=(), file_sizes=sizes * is_cut)


def _pieces(whole: LocalRows, longest: int) -> Iterator[tuple[int, int]]:
    """Yield the first row of each piece, and the row after its last."""
    ends = np.cumsum(whole.lengths).tolist()
    for _, end, length in sorted(zip(whole.names, ends, whole.lengths, strict=True)):
        bounds = np.linspace(end - length, end, 1 + math.ceil(length / longest), dtype=int).tolist()
        yield from pairwise(bounds)


def _copy(
    file: pyarrow.parquet.ParquetFile, pieces: list[tuple[int, int]], sink: pa.NativeFile
) -> list[int]:
    """Copy the pieces as batches, and return for each batch a row of its piece."""
    starts, first = [], 0
    with pa.ipc.new_file(sink, file.schema_arrow) as writer:
        for group in range(file.num_row_groups):
            last = first + file.metadata.row_group(group).num_rows
            inside = [(max(x, first), min(y, last)) for x, y in pieces if x < last and y > first]
            read = file.read_row_group(group, use_threads=False) if inside else pa.table({})
            for start, end in inside:
                for batch in read[start - first : end - first].to_batches():
                    writer.write_batch(batch)
                    starts.append(start)
            first = last
    return starts
