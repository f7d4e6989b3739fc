"""Makes the samples of tables of the cluster, whose rows are stand-ins for the real ones."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from uuid import uuid4

import numpy as np
import pyarrow as pa

from harness import progress
from harness.cluster.workspace import HadoopWorkspace
from harness.connect import fair
from harness.connect.hive import Hive
from harness.predict.sample import Numbers, SampleNeeds, TableSample
from harness.sources import table_files
from harness.sources.sampling.cluster import copies, sizes
from harness.sources.sampling.cluster.copies import TemporaryCopy
from harness.sources.sampling.cluster.digests import (
    LENGTH_MASK,
    NULL,
    Digester,
    Digests,
    Expression,
)
from harness.sources.sampling.cluster.stand_ins import StandIn, parquet_bytes
from harness.sources.sampling.cluster.strata import TablePartitions
from harness.sql.spec import Spec
from harness.workload.table import TableDefinition

MOST_TEXT_BYTES = 100e6
SETTINGS = fair.FOR_BUILDING | fair.FOR_SORTING
SETTINGS |= {"hive.merge.mapfiles": "false", "hive.fetch.task.conversion": "more"}


@contextmanager
def session(workspace: HadoopWorkspace) -> Iterator[Hive]:
    """Yield a connection whose settings and temporary tables end with it."""
    workspace.disconnect()  # its containers would keep this connection's tasks waiting
    with fair.connect(workspace.address, SETTINGS) as hive:
        yield hive


class RemoteSampler:
    def __init__(
        self, table: TableDefinition, spec: Spec, hive: Hive, workspace: HadoopWorkspace
    ) -> None:
        assert table.table
        self._table, self._own, self._hive, self._workspace = table, table.table, hive, workspace
        self.original, self._partitions = spec, TablePartitions(hive, table.table)
        self.name = f"sample___{uuid4().hex}"  # of the temporary table
        self._copy: TemporaryCopy | None = None
        copies.prepare(hive, self._partitions.strata())

    def copy(self, tests: Sequence[str] = ()) -> TemporaryCopy:
        """Copy some rows on the cluster, unless the last copy will do for these tests."""
        strata = self._copy.strata if self._copy and not tests else self._partitions.strata(tests)
        if not self._copy or not (self._copy.is_whole or self._copy.strata == strata):
            with progress.step(f"Taking a sample of {self._own.name} on the cluster"):
                self._copy = copies.make(self._hive, self.name, self._table, strata)
        return self._copy

    def sample(self, needs: SampleNeeds) -> TableSample:
        copy = self.copy(needs.tests)
        columns = {x: Expression(f"`{x}`", type) for x, type in self._table.types.items()}
        columns |= {x.name: Expression(x.expression, "string") for x in needs.ordered if x.period}
        with progress.step(f"Describing the sample of {self._own.name}"):
            digester = Digester(self._hive, self._own, copy, columns)
            digests = digester.rows(needs.tests)
            kept = _in_proportion(copy, digests)
            stretches = digests.stretches[kept]
            orders = digester.orders([key.name for key in needs.ordered])
            made = {x: StandIn(cells[kept], orders.get(x)) for x, cells in digests.cells.items()}
            spreads, (files, real) = digester.spreads(), self._real_sizes(copy, stretches)
            rows = pa.table(
                {
                    name: each.numbers(columns[name].type, spreads[name])
                    if name in spreads
                    else each.booleans()
                    if columns[name].type == "boolean"
                    else each.texts(files, real.get(name))
                    for name, each in made.items()
                }
            )
            total_bytes = sum(each.bytes * each.partitions for each in copy.strata)
            total_rows = total_bytes / self._bytes_per_row(copy, rows)
        return TableSample(
            definition=self._table,
            original=self.original,
            rows=rows,
            stretches=np.unique(stretches, return_inverse=True)[1],
            passed={test: mask[kept] for test, mask in digests.passed.items()},
            total_rows=max(len(rows), round(total_rows)),
            total_bytes=round(total_bytes),
            total_files=round(sum(each.files * each.partitions for each in copy.strata)),
            distinct=self._partitions.distinct,
        )

    def _real_sizes(
        self, copy: TemporaryCopy, stretches: Numbers
    ) -> tuple[list[Numbers], Mapping[str, float]]:
        """Return the rows of a few of the copy's files, and each column's real size in them."""
        owners = np.array([each.copy for each in copy.stretches])
        listed = self._listed(owners[np.unique(stretches)].tolist())
        files = [np.flatnonzero((owners == address)[stretches]) for address in listed]
        copied = sum(each.rows for each in copy.stretches if each.copy in listed)
        real = sizes.column_bytes(listed)
        return files, {x: size * sum(map(len, files)) / copied for x, size in real.items()}

    def _bytes_per_row(self, copy: TemporaryCopy, rows: pa.Table) -> float:
        files = self._listed([each.file for each in copy.stretches])
        self.original = spec = replace(self.original, codec=sizes.codec(self.original, copy, files))
        if found := sizes.bytes_per_row(self._hive, self._own, spec, copy, files):
            return found
        progress.warn(
            f"The number of rows in {self._own.name} is a rough guess. Run ANALYZE TABLE on it."
        )
        stored = (rows[name] for name in spec.columns if name in rows.column_names)
        return sum(parquet_bytes(each.chunk(0)) for each in stored) / len(rows)

    def _listed(self, addresses: list[str]) -> dict[str, table_files.ListedFile]:
        few = sizes.few(list(dict.fromkeys(addresses)))
        return table_files.listed(few, self._hive, self._workspace.cluster)


def with_copies(hive: Hive, tables: Iterable[RemoteSampler]) -> Hive:
    """Return the connection once each table's sample can be queried."""
    for table in tables:
        table.copy()
    return hive


def _in_proportion(copy: TemporaryCopy, digests: Digests) -> Numbers:
    """Return the rows to keep, in order: the start of each stretch, by its stratum's size."""
    counts = np.array([each.rows for each in copy.stretches])
    strata = np.array([each.stratum for each in copy.stretches])
    shares = np.ones(len(copy.strata))
    if not copy.is_whole:
        weights = np.array([max(1, each.bytes * each.partitions) for each in copy.strata])
        rates = np.bincount(strata, counts, len(weights)) / weights
        rate = max(
            rates[rates > 0].min(), rates.max(where=weights >= np.median(weights), initial=0) / 2
        )
        shares = rate / np.maximum(rate, rates)
    size = sum(int((x[x != NULL] & LENGTH_MASK).sum()) for x in digests.cells.values())
    wanted = np.ceil(counts * shares[strata] * min(1, MOST_TEXT_BYTES / max(1, size)))
    positions = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return digests.stretches.argsort(kind="stable")[positions < np.repeat(wanted, counts)]
