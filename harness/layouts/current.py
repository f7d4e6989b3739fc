"""A table of the user's own as the source. It is only ever read, and read on the cluster."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from pydantic import ValidationError

from harness import progress
from harness.clients.hive import Hive, QueryError, Row
from harness.cluster import Cluster
from harness.errors import HarnessError
from harness.ingest.prepared import Prepared
from harness.layouts import session, workspace, writers
from harness.layouts.table import Table, quoted
from harness.results.model import Dataset
from harness.verify.reference import HiveReference
from harness.workload import filters
from harness.workload.columns import Column
from harness.workload.schema import Definition, OwnTable


def describe(cluster: Cluster, own: OwnTable) -> list[Column]:
    with Hive(cluster.hive) as hive:
        _ask(hive, own, f"EXPLAIN SELECT * FROM {own.rows}")
        return _columns(hive, own)[0]


@contextmanager
def prepare(definition: Definition, cluster: Cluster) -> Iterator[Prepared]:
    """The table becomes the layout `current`, which is a view and has no files of its own."""
    assert definition.table
    workspace.claim(cluster)
    with session.connect(cluster.hive, writers.SETTINGS) as hive:
        started = time.perf_counter()
        with progress.step(f"Reading {definition.table.name} on the cluster"):
            dataset = _dataset(definition, definition.table, cluster, hive)
        seconds = time.perf_counter() - started
        current = Table(definition, "current", definition.layouts["current"], "", cluster.folder)
        cluster.hdfs().make_folder(current.location)  # `clean` finds a view by its folder
        _ask(hive, definition.table, current.create_view(definition.table.rows))
        reference = HiveReference(definition, hive, current.view)
        yield Prepared(definition, dataset, None, reference, seconds)


def _dataset(definition: Definition, own: OwnTable, cluster: Cluster, hive: Hive) -> Dataset:
    columns, partition_keys = _columns(hive, own)
    types = {column.name: column.type for column in columns}
    if changed := [each.name for each in definition.columns if types.get(each.name) != each.type]:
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
    totals = list(map(sum, figures))
    return Dataset(
        name=definition.name,
        origin="table",
        fingerprint=hashlib.sha256(str([totals, own.name, own.where]).encode()).hexdigest(),
        files=len(files),
        bytes=_bytes(addresses, own, cluster),
        rows=totals[0],
        rejected_rows=0,
        table=own.name,
        filter=own.where,
        filter_takes_whole_files=filters.columns_in(own.where or "true") <= partition_keys,
    )


def _bytes(addresses: tuple[str, ...], own: OwnTable, cluster: Cluster) -> int:
    if elsewhere := [each for each in addresses if not each.startswith("hdfs://")]:
        raise HarnessError(
            f"{own.name} has files outside HDFS, such as {elsewhere[0]}, and their size cannot be "
            "measured. Leave those partitions out with a filter."
        )
    paths = {"/" + each.split("/", 3)[3] for each in addresses}
    sizes: dict[str, int] = {}
    for folder in {str(PurePosixPath(path).parent) for path in paths}:
        sizes |= next(cluster.hdfs().sizes_by_folder(folder))
    return sum(sizes[path] for path in paths)


def _columns(hive: Hive, own: OwnTable) -> tuple[list[Column], set[str]]:
    """And the partition keys, which DESCRIBE lists a second time."""
    listed = [
        (name.strip(), type.strip())
        for name, type, _ in _ask(hive, own, f"DESCRIBE {own.quoted}")
        if name.strip() and not name.startswith("#")
    ]
    try:
        columns = [Column(name=name, type=type) for name, type in dict(listed).items()]
    except ValidationError as error:
        raise HarnessError(
            f"{own.name} has a column name or type that a workload cannot hold: "
            f"{error.errors()[0]['input']}. Names start with a letter and have only a-z, 0-9 and _."
        ) from None
    return columns, {name for name, _ in listed[len(columns) :]}


def _ask(hive: Hive, own: OwnTable, sql: str) -> list[Row]:
    try:
        return hive.rows(sql)
    except QueryError as error:
        raise HarnessError(
            f"Hive cannot read {own.name}: {error}\nCheck its name and the filter. "
            "It must be a table, and not a view."
        ) from None
