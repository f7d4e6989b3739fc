"""Reads a user's table. The table is never changed, and its rows stay on the cluster."""

import hashlib
import re
import time
from dataclasses import replace
from functools import partial

from harness import progress
from harness.cluster.workspace import HadoopWorkspace
from harness.connect import describe, masks
from harness.connect.hive import Hive, QueryError, Row
from harness.errors import InputError, TableRefusedError
from harness.formats.base import BuiltTable, Origin, Usage
from harness.formats.hive import file_formats, spark_tables
from harness.formats.table import Place, TablePlan
from harness.needs import Need
from harness.results.model import Dataset
from harness.sources import table_files
from harness.sources.base import ReadOptions, SourceTable
from harness.sql import filters
from harness.sql.spec import Spec, quoted
from harness.verify.reference import HiveReference
from harness.workload.table import ClusterTable, TableDefinition

TRANSACTIONS: dict[str, object] = {
    "hive.support.concurrency": "true",
    "hive.txn.manager": "org.apache.hadoop.hive.ql.lockmgr.DbTxnManager",
}


class TableSource:
    def __init__(
        self, table: TableDefinition, own: ClusterTable, prefix: str, workspace: HadoopWorkspace
    ) -> None:
        self.needs = {Need.CLUSTER_TABLE}
        self._table, self._own, self._prefix, self._workspace = table, own, prefix, workspace

    def read(self, options: ReadOptions) -> SourceTable:
        own, workspace = self._own, self._workspace
        spec, settings = prepare(self._table, own, workspace)
        started = time.perf_counter()
        with progress.step(f"Reading {own.name} on the cluster"):
            addresses, totals = self._count()
            found = table_files.measure(addresses, own, spec, workspace)
            deltas = table_files.deltas(addresses, workspace) if spec.is_transactional else {}
        dataset = Dataset(
            name=self._table.name,
            origin="table",
            fingerprint=hashlib.sha256(str([totals, own.name, own.where]).encode()).hexdigest(),
            files=len(addresses),
            bytes=found.bytes,
            rows=totals[0],
            rejected_rows=0,
            table=own.name,
            filter=own.where,
            definition=spec.digest,
            deltas=sum(deltas.values()),
            unseen=[found.unseen] if found.unseen else [],
            is_outside_hdfs=not all(each.startswith(("hdfs:", "viewfs:")) for each in addresses),
        )
        seconds, spec = time.perf_counter() - started, replace(spec, codec=found.codec)
        current = self._current()
        workspace.index.register(current.place.location)
        ask(workspace.hive, own, current.create_view(own.rows))
        for statement in workspace.index.view_statements(current.place.view):
            ask(workspace.hive, own, statement)
        reference = HiveReference(lambda: workspace.hive, {self._table.name: current.place.view})
        compactions = list(table_files.compactions(own, spec, deltas))
        keys = frozenset(spec.keys)
        table = SourceTable(
            self._table, dataset, reference, seconds, spec, keys, settings, compactions
        )
        existing = partial(self._describe, current, dataset, spec)
        return replace(table, describe_existing=existing, workspace=workspace)

    def _describe(self, current: TablePlan, dataset: Dataset, spec: Spec) -> BuiltTable:
        own = self._own
        is_whole = not (own.where or self._table.derived)
        rows = own.quoted if is_whole else f"({current.select_from(own.rows)}) original"
        hive = self._workspace.hive
        reader = hive.rows("SELECT current_user()")[0][0] if masks.has_authorizer(hive) else None
        return BuiltTable(
            plan=current,
            scanned=own.name,
            origin=Origin(own.database, own.short_name, rows, own.where, reader),
            is_partitioned=bool(spec.keys),
            ddl=f"{current.create_view(self._own.rows)};",
            usage=Usage(dataset.files, dataset.bytes),
            rows=dataset.rows,
        )

    def _current(self) -> TablePlan:
        """Plan the starting layout, which is a view of the user's table and has no files."""
        table = self._table
        place = Place(self._workspace.folder, self._prefix, table.base)
        view = TablePlan(table, table.start, place, table.base)
        return view.with_fingerprint(view.create_view(self._own.rows))

    def _count(self) -> tuple[list[str], list[int]]:
        """Return the table's files, and the row count and checksums that identify its rows."""
        own, columns = self._own, self._table.columns
        names = quoted(column.name for column in columns)
        by_file = f"SELECT INPUT__FILE__NAME AS file, hash({names}) AS digest FROM {own.rows}"
        sums = "count(*), sum(digest), sum(CAST(digest AS BIGINT) * digest % 1000003)"
        query = f"SELECT file, {sums} FROM ({by_file}) rows_read GROUP BY file"
        if not (files := ask(self._workspace.hive, own, query)):
            raise no_rows(own)
        addresses, *figures = zip(*files, strict=True)
        return list(addresses), list(map(sum, figures))


def prepare(
    table: TableDefinition, own: ClusterTable, workspace: HadoopWorkspace
) -> tuple[Spec, dict[str, object]]:
    """Check the table against the workload, and let the workspace use the settings it needs."""
    spec, settings = readable_spec(workspace.hive, own)
    if changed := [x.name for x in table.columns if spec.types.get(x.name) != x.type]:
        raise InputError(
            f"{own.name} has no column {changed[0]} of the type that workload.yaml gives. "
            "Correct that file, or run `harness init` again."
        )
    # The reference must not invent values either.
    settings |= file_formats.needed_settings(spec)
    workspace.use(settings)
    return spec, settings


def no_rows(own: ClusterTable) -> TableRefusedError:
    which = " that pass the filter" if own.where else ""
    return TableRefusedError(f"{own.name} has no rows{which}.")


def readable_spec(hive: Hive, own: ClusterTable) -> tuple[Spec, dict[str, object]]:
    """Return the table's definition and the settings needed to read it, which are applied."""
    spec = describe.describe(hive, own)
    if spark_tables.is_hidden_from_hive(spec):
        raise TableRefusedError(
            f"{own.name} is a Spark table of the kind {spark_tables.provider(spec)} whose columns "
            "Hive cannot see, so it can be neither copied nor checked. Download its files, and "
            "name them in place of the table."
        )
    needed = dict(TRANSACTIONS) if spec.is_transactional else {}
    if hive.prefer(needed):
        raise TableRefusedError(
            f"{own.name} is a transactional table, but this server has no transaction manager and "
            "does not let a session set one. Use a HiveServer2 that can read the table."
        )
    ask(hive, own, f"EXPLAIN SELECT * FROM {own.rows}")
    _require_comparable(hive, own, spec)
    return spec, needed


def _require_comparable(hive: Hive, own: ClusterTable, spec: Spec) -> None:
    """Refuse a table whose copies would not hold the rows and values that its files hold."""
    if re.search(r"(?i)\b(rand|uuid)\s*\(", own.where or ""):
        raise InputError(
            f"The filter of {own.name} selects different rows each time. Use `bench --sample` "
            "instead."
        )
    if others := filters.columns_in(own.where or "true") - spec.keys.keys():
        keys = f"Filter on {', '.join(spec.keys)}" if spec.keys else "It has no partitions"
        raise InputError(
            f"The filter of {own.name} names {min(others)}, which is not a partition key. The "
            "table would read rows that its copies do not hold, and every copy would seem faster "
            f"than it is. {keys}, {'or' if spec.keys else 'so'} leave the filter out."
        )
    try:
        is_guarded = masks.has_authorizer(hive)
        if not (is_guarded and masks.is_filtered_or_masked(hive, own.quoted, spec.types)):
            return
    except QueryError as error:
        raise TableRefusedError(
            f"Hive does not tell whether {own.name} has a row filter or a column mask: {error}\n"
            "Ask the cluster's administrator to allow that statement."
        ) from None
    raise TableRefusedError(
        f"Hive shows you {own.name} through a row filter or a column mask. A copy would hold "
        "different data, so it could neither be compared with the table nor replace it. Use an "
        "account that sees the table as it is stored."
    )


def ask(hive: Hive, own: ClusterTable, sql: str) -> list[Row]:
    try:
        return hive.rows(sql)
    except QueryError as error:
        remedy = "Check the filter." if own.where else "Check that you may read the table's files."
        raise TableRefusedError(f"Hive cannot read {own.name}: {error}\n{remedy}") from None
