"""Computes HiveQL expressions for each row of a local sample, with DuckDB."""

import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from harness.predict.sample import Numbers
from harness.sources import types
from harness.sources.base import LocalRows
from harness.sql import filters
from harness.verify.duckdb_reference import DuckDbReference, LocalTable


class Evaluator(ExitStack):
    """An expression of one dictionary-encoded column is computed once for each distinct value."""

    def __init__(self, source: LocalRows, rows: pa.Table) -> None:
        super().__init__()
        self._table, self._rows = source.definition, rows
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._whole = self._opened(source.parquet)
        self._distinct: dict[str, tuple[DuckDbReference, Numbers]] = {}

    def values(self, expression: str) -> pa.Array:
        """Return the values, with strings in a dictionary. Raise an error of `UNANSWERABLE`."""
        derived = {x.name: filters.columns_in(x.expression) for x in self._table.derived}
        used = {y for x in filters.columns_in(expression) for y in derived.get(x, [x])}
        encoded = {x.name for x in self._rows.schema if pa.types.is_dictionary(x.type)}
        if len(used) != 1 or not used <= encoded:
            return self._computed(expression, self._whole)
        if (name := used.pop()) not in self._distinct:
            self._distinct[name] = self._one_row_for_each_value(name)
        reference, positions = self._distinct[name]
        return self._computed(expression, reference).take(positions)

    def _computed(self, expression: str, reference: DuckDbReference) -> pa.Array:
        batches = reference.batches(f"SELECT {expression}\nFROM `{self._table.name}`")
        chunks = (batch[0] for batch in batches)
        return pa.concat_arrays(
            [x.dictionary_encode() if pa.types.is_string(x.type) else x for x in chunks]
        )

    def _one_row_for_each_value(self, name: str) -> tuple[DuckDbReference, Numbers]:
        column = self._rows[name].chunk(0)
        values = pa.concat_arrays([column.dictionary, pa.nulls(1, pa.string())])
        schema = types.schema(self._table)
        few = [values if x.name == name else pa.nulls(len(values), x.type) for x in schema]
        pyarrow.parquet.write_table(pa.table(few, schema=schema), path := self._folder / name)
        positions = column.indices.fill_null(len(values) - 1).to_numpy().astype(np.int64)
        return self._opened(path), positions

    def _opened(self, parquet: Path) -> DuckDbReference:
        return self.enter_context(closing(DuckDbReference([LocalTable(self._table, parquet)])))
