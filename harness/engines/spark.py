"""Spark SQL on YARN, with tables of its own over the files of the layouts and of the user."""

import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from harness.cluster import manifest
from harness.cluster.watch import Watch
from harness.cluster.workspace import HadoopWorkspace, Types
from harness.connect import catalog
from harness.connect.hive import Execution, Hive, QueryError, ResultColumn, Row
from harness.engines import spark_server
from harness.engines.base import Contents, Engine, Session
from harness.engines.hive import STORE_NOT_COUNTED
from harness.engines.pushdown import SPARK
from harness.engines.spark_catalog import SparkCatalog, misread_format, missing_type
from harness.formats.base import BuiltTable, abilities
from harness.formats.hive import ddl, inheritance
from harness.needs import Lacks, Need
from harness.sql.dialect import to_spark
from harness.sql.names import tables_in
from harness.workload.layout import Storage

EVENTS_WAIT_SECONDS = 10


class Spark(Engine):
    name = "spark"
    pushdown = SPARK
    lacks: Lacks = {
        Need.EXTERNAL_CLUSTER: "Spark runs only on a cluster of `harness cluster up`.",
        Need.JSON_SERDE: "Spark lacks the SerDe by which Hive reads JSON Lines. Leave it out.",
        Need.OBJECT_STORE: STORE_NOT_COUNTED,
    }

    def __init__(self, workspace: HadoopWorkspace) -> None:
        spark_server.home()  # fails, if the extra is not installed
        super().__init__(workspace)

    @property
    def versions(self) -> Mapping[str, str]:
        return {"spark": version("pyspark")}

    def cannot_read(self, storage: Storage, table: Contents) -> str | None:
        definition = table.definition
        if not (own := definition.table):
            return None
        if storage == definition.start:
            return self._error(lambda tables: tables.for_table(own.name, own.where))
        kept = table.original if storage.format == "table" else None
        problem = missing_type(definition.types) or (kept and misread_format(kept))
        return f"{own.name} {problem}." if problem else None

    def cannot_run(self, hiveql: str, tables: Types) -> str | None:
        if not (tables_in(hiveql) or set()) - tables.keys():
            return None
        return self._error(lambda others: others.for_query(hiveql))

    @contextmanager
    def open(self, tables: Sequence[BuiltTable]) -> Iterator["SparkSession"]:
        self._workspace.disconnect()
        cluster = manifest.require()
        with (
            spark_server.started(cluster) as (server, events),
            Watch(cluster.services, server) as watch,
            self._catalog(events.with_name("empty")) as declared,
        ):
            for table in tables:
                _execute(server, self._definition(table, declared))
            yield SparkSession(server, declared, events, watch.lost)

    @contextmanager
    def _catalog(self, empty: Path) -> Iterator[SparkCatalog]:
        with catalog.connect(self._workspace.address) as hive:
            yield SparkCatalog(hive, self._workspace.cluster.hdfs(), empty)

    def _error(self, statements: Callable[[SparkCatalog], Iterable[str]]) -> str | None:
        with self._catalog(Path("unused")) as tables:
            try:
                list(statements(tables))
            except QueryError as error:
                return str(error)
        return None

    def _definition(self, built: BuiltTable, declared: SparkCatalog) -> Iterator[str]:
        table, place = built.plan, built.plan.place
        if (own := table.definition.table) and own.name == built.scanned:
            yield from declared.for_table(own.name, own.where)
            yield f"CREATE VIEW {place.view} AS {to_spark(built.query)}"
            return
        rows = to_spark(table.select_from(place.table))
        if abilities(table.storage).has_metadata_files:
            names = self._workspace.files.names(folder := f"{place.location}/metadata")
            path = f"{folder}/{max(x for x in names if x.endswith('.metadata.json'))}"
            yield f"CREATE TEMPORARY VIEW {place.table} USING iceberg OPTIONS (path '{path}')"
            yield f"CREATE TEMPORARY VIEW {place.view} AS {rows}"
            return
        # Spark ignores Hive's buckets when it reads, and refuses those in descending order.
        spec = replace(inheritance.for_measuring(ddl.spec_of(table)), buckets=None)
        yield ddl.create_table(place.table, spec, place.location)
        if table.keys:
            yield f"MSCK REPAIR TABLE {place.table}"
        yield f"CREATE OR REPLACE VIEW {place.view} AS {rows}"


class SparkSession(Session):
    def __init__(
        self, server: Hive, tables: SparkCatalog, events: Path, lost: Callable[[], list[str]]
    ) -> None:
        """Spark's Thrift server speaks HiveServer2's protocol."""
        self._server, self._events, self.lost_services = server, events, lost
        self._tables, self._bytes_of_log_read = tables, 0

    def run(
        self, hiveql: str, limit_seconds: float | None = None, by_table: bool = False
    ) -> Execution:
        execution = self._server.run(sql := self._prepared(hiveql), limit_seconds)
        return replace(execution, counters=self._counters(sql))

    def each_row(self, hiveql: str) -> tuple[list[ResultColumn], Iterator[Row]]:
        return self._server.each_row(self._prepared(hiveql))

    def explain(self, hiveql: str) -> str:
        plan = self._server.rows(f"EXPLAIN {self._prepared(hiveql)}")
        return "\n".join(line for (line,) in plan)

    def _prepared(self, hiveql: str) -> str:
        """Declare the other tables that the query reads, and translate it."""
        _execute(self._server, self._tables.for_query(hiveql))
        return to_spark(hiveql)

    def _counters(self, sql: str) -> dict[str, int]:
        """Read the counters from the event log, which Spark writes a moment after the answer."""
        execution = None
        tasks: list[dict[str, Any]] = []
        for event in self._new_events():
            kind = event["Event"]
            if kind.endswith("SQLExecutionStart") and event["description"] == sql:
                execution, tasks = event["executionId"], []
            elif kind.endswith("TaskEnd"):
                tasks.append(event)
            elif kind.endswith("SQLExecutionEnd") and event["executionId"] == execution:
                metrics = [task["Task Metrics"] for task in tasks if "Task Metrics" in task]
                return {
                    "bytes_read": sum(each["Input Metrics"]["Bytes Read"] for each in metrics),
                    "cpu_ms": sum(each["Executor CPU Time"] for each in metrics) // 10**6,
                    "tasks": len(tasks),
                    "failed_tasks": sum(task["Task Info"]["Failed"] for task in tasks),
                }
        return {}

    def _new_events(self) -> Iterator[dict[str, Any]]:
        deadline = time.monotonic() + EVENTS_WAIT_SECONDS
        with next(self._events.glob("application_*")).open("rb") as log:
            while time.monotonic() < deadline:
                log.seek(self._bytes_of_log_read)
                if (line := log.readline()).endswith(b"\n"):
                    self._bytes_of_log_read += len(line)
                    yield json.loads(line)
                else:
                    time.sleep(0.02)


def _execute(server: Hive, statements: Iterable[str]) -> None:
    for statement in statements:
        # Spark announces a result for each statement, which PyHive cannot fetch.
        with server.stream(statement, threading.Event()):
            pass
