"""A connection to Spark's Thrift server, which speaks HiveServer2's protocol."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from pyhive import hive

from harness.clients.hive import Hive, QueryError
from harness.clients.transport import HiveAddress

EVENTS_WAIT_SECONDS = 10


class Spark(Hive):
    def __init__(self, address: HiveAddress, events: Path, spelling: Callable[[str], str]) -> None:
        self._events, self._read, self._spelling = events, 0, spelling
        self._query = ""
        super().__init__(address)

    def define(self, ddl: str) -> None:
        """A layout's table and view, from the statements that made them in Hive."""
        table, _, view = ddl.partition(";\n\n")
        self._do(table)
        if "\nPARTITIONED BY" in table:
            self._do(f"MSCK REPAIR TABLE {table.split()[3]}")
        head, _, query = view.partition(" AS\n")
        self._do(f"{head} AS {self._spelling(query)}")

    def _do(self, statement: str) -> None:
        with self.stream(statement, threading.Event()):
            pass  # Spark announces a result for every statement, and PyHive fails to fetch this one

    def changed(self, settings: Mapping[str, object]) -> NoReturn:
        raise QueryError("Hive's settings mean nothing to Spark.")

    def spelled(self, hiveql: str) -> str:
        self._query = self._spelling(hiveql)
        return self._query

    def _counters(self, cursor: hive.Cursor, sql: str) -> dict[str, int]:
        """From the event log, which is written a moment after the answer."""
        execution = None
        tasks: list[dict[str, Any]] = []
        for event in self._new_events() if sql == self._query else []:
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
                log.seek(self._read)
                if (line := log.readline()).endswith(b"\n"):
                    self._read += len(line)
                    yield json.loads(line)
                else:
                    time.sleep(0.02)
