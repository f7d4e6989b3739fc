"""Makes the samples of tables that come from files. DuckDB computes what their files lack."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from harness.errors import InputError
from harness.predict.sample import SampleNeeds, TableSample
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
    names = [each.name for each in table.columns]
    with pyarrow.parquet.ParquetFile(source.parquet, read_dictionary=_texts(source)) as file:
        stored = {x: pa.concat_arrays(file.read([x], use_threads=False)[0].chunks) for x in names}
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
    pa.default_memory_pool().release_unused()
    return TableSample(
        definition=table,
        original=source.original,
        rows=pa.table(stored | added),
        stretches=np.repeat(np.arange(len(source.lengths)), source.lengths),
        passed=passed,
        total_rows=source.total_rows,
        total_bytes=source.total_bytes,
        total_files=source.total_files,
        distinct={},
    )


def _texts(source: LocalRows) -> list[str]:
    """Return the string columns that repeat enough for a dictionary to save memory."""
    names = [each.name for each in source.definition.columns if each.type == "string"]
    with pyarrow.parquet.ParquetFile(source.parquet) as file:
        starts = (file.read_row_group(0, [name])[0] for name in names)
        return [x for x, y in zip(names, starts, strict=True) if 2 * len(y.unique()) <= len(y)]
