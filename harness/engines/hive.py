"""Hive, on Tez or on MapReduce."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace

from harness.cluster.watch import Watch
from harness.connect import fair
from harness.connect.address import HiveAddress
from harness.connect.hive import Execution, Hive, QueryError, ResultColumn, Row
from harness.engines import counters
from harness.engines.base import Contents, Engine
from harness.engines.pushdown import HIVE_ON_MAPREDUCE, HIVE_ON_TEZ
from harness.formats.base import BuiltTable, abilities
from harness.needs import Lacks, Need
from harness.workload.layout import Storage

# Up to Hive 4.0, only this setting puts each vertex's bytes into the log. Outside LLAP it starts
# no cache.
VERTEX_SUMMARY = "hive.llap.io.enabled"
NO_ICEBERG = "Hive needs the Iceberg storage handler, which the harness does not install."
STORE_NOT_COUNTED = "Only Tez counts the bytes read from the object store. Leave --engine out."
# A connection that waits for a container gets one that another has left idle for this long.
IDLE_RELEASE_MS = 20_000
UNLIMITED = -1


class HiveOnTez(Engine):
    name = "tez"
    pushdown = HIVE_ON_TEZ
    runs_in_hive = True
    keeps_session = True  # the first query starts a YARN application, which later queries reuse
    groups_splits = True  # it can be told how many tasks to read the input with
    sort_settings: Mapping[str, object] = fair.FOR_SORTING

    def cannot_read(self, storage: Storage, table: Contents) -> str | None:
        return None if abilities(storage).hive_can_read else NO_ICEBERG

    def login(self, tables: Sequence[BuiltTable], tasks_per_user: int | None) -> "HiveLogin":
        return HiveLogin(self._workspace.address, tasks_per_user)

    @property
    def can_share(self) -> bool:
        return self.keeps_session and self._workspace.address.engine == self.name

    @contextmanager
    def shared(self, tables: Sequence[BuiltTable]) -> Iterator["HiveSession"]:
        workspace = self._workspace
        if not self.can_share:
            with self.open(tables) as session:
                yield session
            return
        workspace.hive.prefer(workspace.usual_settings)
        with Watch(workspace.cluster.services, workspace.hive) as watch:
            yield HiveSession(workspace.hive, watch.lost)

    @contextmanager
    def open(self, tables: Sequence[BuiltTable]) -> Iterator["HiveSession"]:
        self._workspace.disconnect()
        cluster = self._workspace.cluster
        with (
            fair.connect(self._workspace.address, {}, self.name) as hive,
            Watch(cluster.services, hive) as watch,
        ):
            yield HiveSession(hive, watch.lost)


class HiveOnMapReduce(HiveOnTez):
    name = "mr"
    pushdown = HIVE_ON_MAPREDUCE
    lacks: Lacks = {Need.OBJECT_STORE: STORE_NOT_COUNTED}
    keeps_session = groups_splits = counts_bytes_outside_hdfs = False
    sort_settings: Mapping[str, object] = {}


def execution_engine(setting: str) -> type[HiveOnTez]:
    """Return the engine that a value of `hive.execution.engine` stands for."""
    return HiveOnTez if setting == HiveOnTez.name else HiveOnMapReduce


@dataclass(frozen=True)
class HiveLogin:
    address: HiveAddress
    tasks_per_user: int | None

    @contextmanager
    def open(self) -> Iterator["HiveSession"]:
        settings = {"tez.am.vertex.max-task-concurrency": self.tasks_per_user or UNLIMITED}
        if self.address.holds_containers:
            settings |= dict.fromkeys(fair.RELEASE_TIMEOUTS, IDLE_RELEASE_MS)
        with fair.connect(self.address, settings) as hive:
            yield HiveSession(hive)


class HiveSession:
    def __init__(self, hive: Hive, lost: Callable[[], list[str]] = list) -> None:
        self._hive, self.lost_services = hive, lost

    def run(
        self, hiveql: str, limit_seconds: float | None = None, by_table: bool = False
    ) -> Execution:
        with ExitStack() as settings:
            if by_table:
                self._log_vertices(settings)
            execution = self._hive.run(hiveql, limit_seconds, with_log=True)
            by_vertex = counters.bytes_by_vertex(execution.log) if by_table else {}
            plan = self._json(f"EXPLAIN FORMATTED {hiveql}") if by_vertex else None
        return replace(
            execution,
            counters=counters.totals(execution.log),
            bytes_by_table=counters.bytes_by_table(by_vertex, plan) if plan else {},
        )

    def each_row(self, hiveql: str) -> tuple[list[ResultColumn], Iterator[Row]]:
        return self._hive.each_row(hiveql)

    def explain(self, hiveql: str) -> str:
        return "\n".join(line for (line,) in self._hive.rows(f"EXPLAIN {hiveql}"))

    def partitions(self, hiveql: str) -> set[str] | None:
        """Return the partitions in the plan, which does not show dynamic partition pruning."""
        plan = self._json(f"EXPLAIN DEPENDENCY {hiveql}")
        return {each["partitionName"] for each in plan["input_partitions"]} if plan else None

    def changed(self, settings: Mapping[str, object]) -> AbstractContextManager[None]:
        return self._hive.changed(settings)

    def _log_vertices(self, undo: ExitStack) -> None:
        """Make Tez log each vertex's bytes, except under LLAP, where this enables a cache."""
        if self._hive.setting("hive.execution.mode") == "container":
            with suppress(QueryError):
                before = self._hive.setting(VERTEX_SUMMARY) or "false"
                self._hive.run(f"SET {VERTEX_SUMMARY}=true")
                undo.callback(self._hive.restore, f"{VERTEX_SUMMARY}={before}")

    def _json(self, statement: str) -> counters.Plan | None:
        try:
            return json.loads("".join(line for (line,) in self._hive.rows(statement)))
        except (QueryError, ValueError):
            return None
