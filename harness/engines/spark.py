"""Spark SQL on YARN, with tables of its own over the layouts' files."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from harness.cluster import manifest
from harness.cluster.watch import Watch
from harness.cluster.workspace import HadoopWorkspace
from harness.connect.hive import Execution, Hive, ResultColumn, Row
from harness.engines import spark_server
from harness.engines.base import Engine, Session
from harness.engines.hive import STORE_NOT_COUNTED
from harness.formats.base import BuiltTable, abilities
from harness.formats.hive import ddl
from harness.formats.table import TablePlan
from harness.needs import Lacks, Need
from harness.sql.dialect import to_spark

EVENTS_WAIT_SECONDS = 10


class Spark(Engine):
    name = "spark"
    lacks: Lacks = {
        Need.EXTERNAL_CLUSTER: "Spark runs only on a cluster of `harness cluster up`.",
        Need.CLUSTER_TABLE: "Spark cannot see the metastore's tables, so it reads only files.",
        Need.JSON_SERDE: "Spark lacks the SerDe by which Hive reads JSON Lines. Leave it out.",
        Need.OBJECT_STORE: STORE_NOT_COUNTED,
    }

    def __init__(self, workspace: HadoopWorkspace) -> None:
        spark_server.home()  # fails, if the extra is not installed
        super().__init__(workspace)

    @property
    def versions(self) -> Mapping[str, str]:
        return {"spark": version("pyspark")}

    @contextmanager
    def open(self, tables: Sequence[BuiltTable]) -> Iterator["SparkSession"]:
        self._workspace.disconnect()
        cluster = manifest.require()
        with (
            spark_server.started(cluster) as (server, events),
            Watch(cluster.services, server) as watch,
        ):
            for table in tables:
                for statement in self._definition(table.plan):
                    # Spark announces a result for each statement, which PyHive cannot fetch.
                    with server.stream(statement, threading.Event()):
                        pass
            yield SparkSession(server, events, watch.lost)

    def _definition(self, table: TablePlan) -> Iterator[str]:
        place = table.place
        rows = to_spark(table.select_from(place.table))
        if abilities(table.storage).has_metadata_files:
            names = self._workspace.files.names(folder := f"{place.location}/metadata")
            path = f"{folder}/{max(x for x in names if x.endswith('.metadata.json'))}"
            yield f"CREATE TEMPORARY VIEW {place.table} USING iceberg OPTIONS (path '{path}')"
            yield f"CREATE TEMPORARY VIEW {place.view} AS {rows}"
            return
        yield ddl.create_layout(table)
        if table.keys:
            yield f"MSCK REPAIR TABLE {place.table}"
        yield f"CREATE OR REPLACE VIEW {place.view} AS {rows}"


class SparkSession(Session):
    def __init__(self, server: Hive, events: Path, lost: Callable[[], list[str]]) -> None:
        """Spark's Thrift server speaks HiveServer2's protocol."""
        self._server, self._events, self.lost_services = server, events, lost
        self._bytes_of_log_read = 0

    def run(
        self, hiveql: str, limit_seconds: float | None = None, by_table: bool = False
    ) -> Execution:
        execution = self._server.run(sql := to_spark(hiveql), limit_seconds)
        return replace(execution, counters=self._counters(sql))

    def each_row(self, hiveql: str) -> tuple[list[ResultColumn], Iterator[Row]]:
        return self._server.each_row(to_spark(hiveql))

    def explain(self, hiveql: str) -> str:
        return "\n".join(line for (line,) in self._server.rows(f"EXPLAIN {to_spark(hiveql)}"))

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
