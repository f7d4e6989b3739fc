"""A table of the user's own as the source. It is only ever read, and read on the cluster."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from pyarrow import ArrowException
from pydantic import ValidationError

from harness import progress
from harness.clients.hive import Hive, QueryError, Row
from harness.cluster import Cluster
from harness.errors import HarnessError
from harness.ingest.prepared import Prepared
from harness.layouts import codecs, original, session, steps, workspace, writers
from harness.layouts.spec import Spec, quoted
from harness.layouts.table import Table
from harness.results.model import Dataset
from harness.verify.reference import HiveReference
from harness.workload import filters
from harness.workload.columns import Column
from harness.workload.schema import Definition, OwnTable


@dataclass(frozen=True)
class PreparedTable(Prepared):
    original: Spec


def describe(hive: Hive, own: OwnTable) -> Spec:
    """Refuses a table that this connection cannot read."""
    spec = original.describe(hive, own)
    try:
        hive.run(f"EXPLAIN SELECT * FROM {own.quoted}")
    except QueryError as error:
        if spec.is_transactional:
            raise HarnessError(
                f"{own.name} is a transactional table, and this connection cannot read it: {error}"
                f"\nHive compacts such a table itself: ALTER TABLE {own.name} COMPACT 'major'. To "
                "compare layouts, copy its rows into an external table and name that one."
            ) from None
    _ask(hive, own, f"EXPLAIN SELECT * FROM {own.rows}")
    return spec


def columns(own: OwnTable, spec: Spec) -> list[Column]:
    try:
        return [Column(name=name, type=type) for name, type in spec.types.items()]
    except ValidationError as error:
        raise HarnessError(
            f"{own.name} has a column name or type that a workload cannot hold: "
            f"{error.errors()[0]['input']}. Names start with a letter and have only a-z, 0-9 and _."
        ) from None


def as_layout(definition: Definition, cluster: Cluster) -> Table:
    """The layout `current` is a view, and has no files of its own."""
    assert definition.table
    table = Table(definition, "current", definition.layouts["current"], cluster.folder)
    return replace(table, fingerprint=steps.digest(table.create_view(definition.table.rows)))


@contextmanager
def prepare(definition: Definition, cluster: Cluster) -> Iterator[Prepared]:
    own = definition.table
    assert own
    workspace.claim(cluster)
    with session.connect(cluster.hive, writers.SETTINGS) as hive:
        started, spec = time.perf_counter(), describe(hive, own)
        with progress.step(f"Reading {own.name} on the cluster"):
            dataset, sizes = _read(definition, own, spec, cluster, hive)
        seconds = time.perf_counter() - started
        with suppress(ArrowException, OSError):  # that file's partition has a format of its own
            spec = replace(spec, codec=codecs.of_largest(sizes, spec.format, cluster.hdfs()))
        current = as_layout(definition, cluster)
        cluster.hdfs().make_folder(current.location)  # `clean` finds a view by its folder
        _ask(hive, own, current.create_view(own.rows))
        reference = HiveReference(definition, hive, current.view)
        yield PreparedTable(definition, dataset, None, reference, seconds, spec)


def _read(
    definition: Definition, own: OwnTable, spec: Spec, cluster: Cluster, hive: Hive
) -> tuple[Dataset, dict[str, int]]:
    """And the size of each file."""
    if changed := [x.name for x in definition.columns if spec.types.get(x.name) != x.type]:
        raise HarnessError(
            f"{own.name} has no column {changed[0]} of the type that workload.yaml gives. "
            "Correct that file, or run `harness init` again."
        )
    names = quoted(column.name for column in definition.columns)
    by_file = f"SELECT INPUT__FILE__NAME AS file, hash({names}) AS digest FROM {own.rows}"
    sums = "count(*), sum(digest), sum(CAST(digest AS BIGINT) * digest % 1000003)"
    files = _ask(hive, own, f"SELECT file, {sums} FROM ({by_file}) rows_read GROUP BY file")
    if not files:
        raise HarnessError(f"{own.name} has no rows{' that pass the filter' * bool(own.where)}.")
    addresses, *figures = zip(*files, strict=True)
    totals, sizes = list(map(sum, figures)), _sizes(addresses, own, cluster)
    dataset = Dataset(
        name=definition.name,
        origin="table",
        fingerprint=hashlib.sha256(str([totals, own.name, own.where]).encode()).hexdigest(),
        files=len(files),
        bytes=sum(sizes.values()),
        rows=totals[0],
        rejected_rows=0,
        table=own.name,
        filter=own.where,
        filter_takes_whole_files=filters.columns_in(own.where or "true") <= spec.keys.keys(),
    )
    return dataset, sizes


def _sizes(addresses: tuple[str, ...], own: OwnTable, cluster: Cluster) -> dict[str, int]:
    if elsewhere := [each for each in addresses if not each.startswith("hdfs://")]:
        raise HarnessError(
            f"{own.name} has files outside HDFS, such as {elsewhere[0]}, and their size cannot be "
            "measured. Leave those partitions out with a filter."
        )
    paths = {"/" + each.split("/", 3)[3] for each in addresses}
    sizes: dict[str, int] = {}
    for folder in {str(PurePosixPath(path).parent) for path in paths}:
        sizes |= next(cluster.hdfs().sizes_by_folder(folder))
    return {path: sizes[path] for path in sorted(paths)}


def _ask(hive: Hive, own: OwnTable, sql: str) -> list[Row]:
    try:
        return hive.rows(sql)
    except QueryError as error:
        remedy = "Check the filter." if own.where else "Check that you may read it and its files."
        raise HarnessError(f"Hive cannot read {own.name}: {error}\n{remedy}") from None
