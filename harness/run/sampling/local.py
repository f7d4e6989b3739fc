"""Makes the samples of tables that come from files. DuckDB computes what their files lack."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from harness.errors import InputError
from harness.formats.hive import hivetext
from harness.predict.sample import Numbers, SampleNeeds, TableSample
from harness.run.sampling.expressions import Evaluator
from harness.sources import buffers, streams
from harness.sources.base import LocalRows
from harness.sources.listing import LeftOut
from harness.sources.locations import TableFiles
from harness.sources.sampling import excerpts, rows
from harness.sources.sampling.excerpts import Inventory
from harness.sources.sampling.probes import Budget
from harness.verify.answers import UNANSWERABLE, cause
from harness.verify.duckdb_reference import DuckDbReference, LocalTable


def read(
    sources: list[TableFiles], folder: Path, max_rejects: float, most: Budget
) -> list[LocalRows]:
    found = [
        Inventory(
            partial(x.each, LeftOut()), streams.is_stream(x.path), folder / x.table.name, most
        )
        for x in sources
    ]
    return [
        rows.read(source, inventory, taken, folder / f"{source.table.name}.parquet", max_rejects)
        for source, inventory, taken in zip(sources, found, excerpts.shared_out(found), strict=True)
    ]


def reference_of(tables: list[LocalRows]) -> DuckDbReference:
    return DuckDbReference([LocalTable(each.definition, each.parquet) for each in tables])


def sample(source: LocalRows, needs: SampleNeeds) -> TableSample:
    table, passed = source.definition, {}
    stored = _columns(source)
    computed = {each.name: f"`{each.name}`" for each in table.derived}
    computed |= {key.name: key.expression for key in needs.ordered if key.period}
    with Evaluator(source, pa.table(stored)) as evaluator:
        try:
            added = {name: evaluator.values(sql) for name, sql in computed.items()}
        except UNANSWERABLE as error:
            raise InputError(
                f"DuckDB cannot compute the derived columns of {table.name}: {cause(error)}\n"
                "Correct workload.yaml."
            ) from None
        for test in needs.tests:
            with suppress(*UNANSWERABLE):
                results = evaluator.values(f"CASE WHEN {test}\nTHEN true ELSE false END")
                passed[test] = buffers.is_true(results)
    stretches = np.repeat(np.arange(len(source.lengths)), source.lengths)
    file_sizes = np.array(source.file_sizes or _text_sizes(stored.values(), stretches), np.int64)
    pa.default_memory_pool().release_unused()
    return TableSample(
        definition=table,
        original=source.original,
        rows=pa.table(stored | added),
        stretches=stretches,
        passed=passed,
        total_rows=source.total_rows,
        total_bytes=source.total_bytes,
        total_files=source.total_files,
        distinct={},
        file_sizes=file_sizes,
    )


def _text_sizes(columns: Iterable[pa.ChunkedArray], stretches: Numbers) -> Numbers:
    """Return about the size of each stretch as text. A nested value counts as empty."""
    sizes = np.zeros(len(stretches), np.int64)
    for column in (each for each in columns if not pa.types.is_nested(each.type)):
        sizes += 1 + np.concatenate([_lengths(chunk) for chunk in column.chunks])
    return np.bincount(stretches, sizes).astype(np.int64)


def _lengths(values: pa.Array) -> Numbers:
    if pa.types.is_dictionary(values.type):
        lengths = pc.binary_length(values.dictionary).take(values.indices)
    else:
        lengths = pc.binary_length(values.cast(pa.string(), safe=False))
    return lengths.fill_null(len(hivetext.NULL)).to_numpy()


def _columns(source: LocalRows) -> dict[str, pa.ChunkedArray]:
    """Read the columns. Strings that repeat get one dictionary, which saves memory."""
    found = {}
    for column in source.definition.columns:
        pa.default_memory_pool().release_unused()
        start = next(_chunks(source.parquet, column.name, False))
        repeats = column.type == "string" and 2 * len(start.unique()) <= len(start)
        chunks = list(_chunks(source.parquet, column.name, repeats))
        found[column.name] = pa.chunked_array([pa.concat_arrays(chunks)] if repeats else chunks)
    return found


def _chunks(parquet: Path, name: str, is_encoded: bool) -> Iterator[pa.Array]:
    with pyarrow.parquet.ParquetFile(parquet, read_dictionary=[name] * is_encoded) as file:
        for group in range(file.num_row_groups):
            yield from file.read_row_group(group, [name], use_threads=False)[0].chunks
