"""Building a layout aside, switching it in and reusing it.

In HDFS, `<fingerprint>/` holds a layout's files, and `<fingerprint>.json` says that they were
checked and that the view points at them. Without that receipt, or with other files than it
counts, the layout is built again.
"""

import time
from collections.abc import Container, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from harness import progress
from harness.clients.hive import Hive, QueryError
from harness.clients.yarn import HIVE_TAGGING
from harness.cluster import Cluster, External, lifecycle
from harness.cluster.watch import Watch
from harness.errors import HarnessError
from harness.ingest import prepared as files
from harness.ingest.dataset import Source
from harness.ingest.prepared import Prepared
from harness.layouts import (
    cold,
    current,
    partitions,
    pig,
    receipt,
    session,
    steps,
    workspace,
    writers,
    written,
)
from harness.layouts.audit import Audit
from harness.layouts.receipt import Receipt
from harness.layouts.recipe import Recipe
from harness.layouts.table import Table
from harness.results import model
from harness.verify.reference import HiveReference
from harness.workload.layout import Layout

TEXTS = ("string", "varchar", "char")


def cluster_for(layouts: Iterable[Layout], external: External | None) -> Cluster:
    needs_store = any(layout.keep_newest is not None for layout in layouts)
    if external and needs_store:
        raise HarnessError("A layout with `keep_newest` needs a cluster of `harness cluster up`.")
    return external or lifecycle.ensure_up(needs_store)


def prepare(
    source: Source, out: Path, max_rejects: float, external: External | None
) -> AbstractContextManager[Prepared]:
    """Files are read and accepted before any cluster is started."""
    if source.workload.definition.table:
        return current.prepare(source.workload.definition, external or lifecycle.ensure_up())
    return files.prepare(source, out, max_rejects)


@contextmanager
def opened(cluster: Cluster, prepared: Prepared) -> Iterator["Store"]:
    workspace.claim(cluster)
    reference = prepared.reference
    with (
        # A second connection would wait for the containers that the first one holds.
        nullcontext(reference.hive)
        if isinstance(reference, HiveReference)
        else session.connect(cluster.hive, writers.SETTINGS) as hive,
        Watch(cluster, hive),
    ):
        yield (store := Store(cluster, prepared, hive))
    for table, loaded in store.partitioned:  # only now has YARN room for DistCp
        cold.settle(table, loaded, cluster)


class Store:
    def __init__(self, cluster: Cluster, prepared: Prepared, hive: Hive) -> None:
        self._prepared, self._hive, self._hdfs = prepared, hive, cluster.hdfs()
        self._cluster, self._definition = cluster, prepared.definition
        self.partitioned: list[tuple[Table, model.Layout]] = []
        self.original = prepared.original if isinstance(prepared, current.PreparedTable) else None
        self._hive_version = hive.version()
        # What a build depends on, beside its statements.
        self._inputs = [
            prepared.dataset.fingerprint,
            self._hive_version,
            # The tag is new for each command.
            {name: x for name, x in hive.address.settings.items() if name not in HIVE_TAGGING},
        ]
        if self.original:
            self._base = current.as_layout(self._definition, cluster)
            self._loaded_base = self._current()
        else:
            text = self._table("text", self._definition.layouts["text"])
            self._base = steps.fingerprinted(text, text, 0, self._inputs)
            self._loaded_base = self._load(self._base, source_bytes=0)

    def load(self, names: Iterable[str], by_pig: Container[str] = ()) -> list[model.Layout]:
        """A layout that Pig builds stands beside Hive's, and does not replace it."""
        return [
            self.ensure(name, self._definition.layouts[name], builder)
            for name in names
            for builder in (["hive", "pig"] if name in by_pig else ["hive"])
        ]

    def ensure(self, name: str, layout: Layout, builder: str = "hive") -> model.Layout:
        if name == self._definition.base:
            return self._loaded_base
        size = self._loaded_base.bytes
        table = self._table(name, layout, builder)
        table = steps.fingerprinted(table, self._base, size, self._inputs)
        loaded = self._load(table, size)
        if layout.partition_by:
            self.partitioned.append((table, loaded))
        if builder == "hive":
            recipe = Recipe(table, self._base, self._hive.address.database, self._hive_version)
            loaded.script = recipe.script(size)
            loaded.changes = recipe.changes(self._loaded_base, loaded)
        return loaded

    def _table(self, name: str, layout: Layout, builder: str = "hive") -> Table:
        existing = self.original.keys if self.original else {}
        keys = partitions.of(name, layout, self._prepared, existing)
        table = Table(self._definition, name, layout, self._cluster.folder, builder, keys)
        return replace(table, ends_empty=self._ends_empty(table), original=self.original)

    def _ends_empty(self, table: Table) -> bool:
        last, type = list(table.stored.items())[-1]
        if table.layout.format not in ("text", "sequencefile") or not type.startswith(TEXTS):
            return False
        query = f"SELECT 1 FROM `{self._definition.name}` WHERE length(`{last}`) = 0 LIMIT 1"
        return bool(self._prepared.reference.row(query, "the empty values"))

    def _current(self) -> model.Layout:
        assert self._definition.table
        return model.Layout(
            name=self._base.layout_name,
            builder="hive",
            ddl=f"{self._base.create_view(self._definition.table.rows)};",
            definition=self._base.layout.choices,
            build_seconds=0,
            **self._prepared.dataset.model_dump(include={"files", "bytes", "rows"}),
        )

    def _load(self, table: Table, source_bytes: int) -> model.Layout:
        if reused := self._receipt(table):
            progress.say(f"Reusing {table.label}: its rows and definition are unchanged")
        try:
            built = reused or self._build(table, steps.of(table, self._base, source_bytes))
        except QueryError as error:
            raise QueryError(f"Hive could not build the layout {table.label}: {error}") from None
        usage = self._hdfs.usage(table.location)
        return model.Layout(
            name=table.layout_name,
            builder=table.builder,
            definition=table.layout.choices,
            ddl=f"{table.create_table()};\n\n{table.create_view()};",
            files=usage.files,
            bytes=usage.bytes,
            namenode_objects=usage.objects,
            rows=built.rows,
            build_seconds=built.build_seconds,
            reused=bool(reused),
        )

    def _receipt(self, table: Table) -> Receipt | None:
        in_hive = {name for (name,) in self._hive.rows("SHOW TABLES")}
        in_hdfs = set(self._hdfs.names(table.folder))
        if {table.name, table.view} - in_hive:
            return None
        if {table.fingerprint, f"{table.fingerprint}.json"} - in_hdfs:
            return None
        found = receipt.parse(self._hdfs.read(f"{table.location}.json"))
        if found and (found.files, found.bytes) != self._files_and_bytes(table):
            progress.say(f"The files of {table.label} are not those that were checked")
            return None
        return found

    def _files_and_bytes(self, table: Table) -> tuple[int, int]:
        hot, moved = self._hdfs.usage(table.location), cold.sizes(table, self._cluster)
        return hot.files + len(moved), hot.bytes + sum(moved)

    def _build(self, table: Table, plan: steps.Steps) -> Receipt:
        audit = self._audit
        self._drop(table, table.fingerprint)
        self._hdfs.make_folder(table.location)  # `clean` finds a table by its folder
        with progress.step(f"Building {table.label}") as update:
            if table.builder == "hive" and plan.fill:
                writers.start_tez(self._hive)
            started = time.perf_counter()
            self._hive.run(plan.create_table)
            if table.layout.is_staged:
                assert self._prepared.spool
                writers.upload(table, self._prepared.spool.texts(), self._hdfs, update)
            elif table.builder == "pig":
                pig.run(plan.fill[0], table, self._cluster)
            else:
                self._insert(plan)
            seconds = time.perf_counter() - started
        with progress.step(f"Checking the rows of {table.label}"):
            rows = audit.counted_rows(table, self._hive)
            written.check(table, rows, self._hive, self._hdfs)
        count, size = self._files_and_bytes(table)
        built = Receipt(rows=rows, build_seconds=seconds, files=count, bytes=size)
        self._switch_in(table, plan, built)
        return built

    def _insert(self, plan: steps.Steps) -> None:
        self._hive.set(plan.settings)
        try:
            for statement in plan.fill:
                self._hive.run(statement)
        except QueryError:  # the session goes on
            self._hive.set(writers.BETWEEN_BUILDS)
            raise
        self._hive.set(writers.BETWEEN_BUILDS)

    def _switch_in(self, table: Table, plan: steps.Steps, built: Receipt) -> None:
        earlier = workspace.fingerprints(self._hdfs, table.folder) - {table.fingerprint}
        for fingerprint in earlier:
            self._hdfs.delete(f"{table.folder}/{fingerprint}.json")
        self._hive.run(plan.create_view)
        self._hdfs.write(f"{table.location}.json", built.model_dump_json().encode())
        for fingerprint in earlier:
            self._drop(table, fingerprint)

    def _drop(self, table: Table, fingerprint: str) -> None:
        workspace.drop_table(self._hive, self._hdfs, table.view, table.folder, fingerprint)

    @cached_property
    def _audit(self) -> Audit:
        return Audit(self._prepared.definition, self._prepared.reference)
