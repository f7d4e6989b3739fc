"""Reads the SQL executions in the event log of one application of Spark."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from harness import progress
from harness.history.dialects import tables_named
from harness.history.logs import spark_plans as plans
from harness.history.logs.entry import LogEntry
from harness.history.secrecy import can_be_shown

EVENT = re.compile(r'\s*\{\s*"Event"\s*:\s*"(?:(?:[\w$]+\.)*SparkListener(\w+)|org\.apache\.spark)')
STATEMENT = re.compile(r"(?i)\s*(--|/\*|\(|(SELECT|WITH|FROM|INSERT|CREATE|MERGE|UPDATE|DELETE)\b)")
MOST_OPEN = 10_000  # Spark drops events when it is busy, so some executions never end
Event = dict[str, Any]


def is_event_log(first_line: str) -> bool:
    return bool(EVENT.match(first_line))


def entries(lines: Iterable[str], file: str) -> Iterator[LogEntry]:
    """Yield each root execution as its SQL, or else as its scans and its write."""
    application, unread = Application(file), 0
    for line in lines:
        named = EVENT.match(line)
        if handle := named and HANDLERS.get(named[1]):
            try:
                handle(application, json.loads(line))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                unread += line.endswith("\n")  # a running application's last line may be partial
            yield from application.finished
            application.finished.clear()
    for execution in application.roots.values():
        yield from execution.entries()
    if unread:
        progress.warn(
            f"{file} has {unread:,} damaged or overlong {'event' if unread == 1 else 'events'}, so "
            "some of its queries may be missing. If the file is damaged, copy it again."
        )


@dataclass
class SqlExecution:
    """A root execution, with what the executions inside it read and wrote."""

    facts: LogEntry  # its text is the execution's description
    start: int  # in milliseconds
    created: str | None  # the table that it creates
    scans: dict[plans.PlannedScan, None] = field(default_factory=dict)
    write: plans.PlannedWrite | None = None
    file_counters: dict[int, int | None] = field(default_factory=dict)  # by accumulator
    has_failed_job: bool = False

    def entries(self) -> Iterator[LogEntry]:
        written = [count for count in self.file_counters.values() if count is not None]
        facts = self.facts._replace(files_written=sum(written) if written else None)
        if statement := self._as_statement(facts):
            yield statement
            return
        for scan in self.scans:
            if scan.table:
                share = _share(facts, 1 / len(self.scans))
                yield share._replace(text=scan.query, obstacle=scan.obstacle, files_written=None)
        if self.write:
            own = sum(scan.table == self.write.table for scan in self.scans)
            yield _share(facts, 1 - own / (len(self.scans) or 1))._replace(
                text=self.write.statement,
                obstacle="is a write whose SQL is not in Spark's event log",
            )

    def _as_statement(self, facts: LogEntry) -> LogEntry | None:
        """Take the description for SQL if the plan bears it out, and shows the database."""
        named = STATEMENT.match(facts.text) and tables_named(facts.text, "spark")
        if not named or not (names := named[0] | named[1]):
            return None
        planned = {x.table for x in (*self.scans, self.write) if x and x.table}
        if not planned:  # a failed statement has no plan; a cached table reads nothing
            return facts if facts.has_failed or named[1] else None
        bare = {name for name in names if "." not in name}
        databases = {table.partition(".")[0] for table in planned}
        fitting = [x for x in databases if all(f"{x}.{name}" in planned for name in bare)]
        if not bare:
            return facts
        return facts._replace(database=fitting[0]) if len(fitting) == 1 else None


def _share(facts: LogEntry, share: float) -> LogEntry:
    return facts._replace(
        seconds=facts.seconds and facts.seconds * share,
        cpu_seconds=facts.cpu_seconds and facts.cpu_seconds * share,
        bytes_read=facts.bytes_read and round(facts.bytes_read * share),
    )


class Recent(dict[Any, Any]):
    """A mapping that forgets its oldest keys."""

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value)
        if len(self) > 2 * MOST_OPEN:
            for old in list(self)[:MOST_OPEN]:
                del self[old]


class Application:
    def __init__(self, file: str) -> None:
        self.finished: list[LogEntry] = []
        self.roots: dict[int, SqlExecution] = {}
        self._facts = LogEntry("", file, None, engine="spark")
        self._root_ids, self._stages, self._jobs = Recent(), Recent(), Recent()  # to a root's id
        self._users, self._cached = Recent(), Recent()
        self._longest_description: int | None = None

    def start(self, event: Event) -> None:
        self._facts = self._facts._replace(
            user=event.get("User"), is_own=event["App Name"] == "harness"
        )

    def end(self, _: Event) -> None:
        for execution in self.roots.values():
            execution.facts = execution.facts._replace(has_failed=True)

    def configure(self, event: Event) -> None:
        properties = dict(event["Spark Properties"])
        self._facts = self._facts._replace(settings=_settings(properties))
        if longest := properties.get("spark.sql.event.truncate.length"):
            self._longest_description = int(longest)

    def start_operation(self, event: Event) -> None:
        self._users[event["groupId"]] = event.get("userName")

    def start_execution(self, event: Event) -> None:
        own: int = event["executionId"]
        description = event["physicalPlanDescription"]
        root: int = self._root_ids.get(event.get("rootExecutionId", own), own)
        self._root_ids[own] = root
        if root not in self.roots:
            # A client that fetches a command's result starts an execution with the same SQL.
            is_fetch = event["sparkPlanInfo"]["nodeName"] == "CommandResult"
            is_cut = len(event["description"]) == self._longest_description
            facts = self._facts._replace(
                text="" if is_fetch or is_cut else event["description"],
                origin=f"{self._facts.origin}, execution {root}",
                started=datetime.fromtimestamp(event["time"] / 1000, UTC).replace(tzinfo=None),
                user=self._users.get(event.get("jobGroupId")) or self._facts.user,
                settings={**self._facts.settings, **_settings(event.get("modifiedConfigs") or {})},
            )
            self.roots[root] = SqlExecution(facts, event["time"], None)
        execution = self.roots[root]
        if created := plans.CREATED.search(description):
            execution.created = created[1]
        for node, parent, is_cached in plans.walk(event["sparkPlanInfo"]):
            execution.write = plans.write_of(node, execution.created) or execution.write
            if not (scan := plans.scan_of(node, parent, description)):
                continue
            if is_cached:  # only its first use reads the table
                key = tuple(metric["accumulatorId"] for metric in node["metrics"])
                if self._cached.get(key, root) != root:
                    continue
                self._cached[key] = root
            execution.scans[scan] = None
        self.update_plan(event)
        if len(self.roots) > MOST_OPEN:
            self.finished += self.roots.pop(next(iter(self.roots))).entries()

    def update_plan(self, event: Event) -> None:
        if execution := self.roots.get(self._root_ids.get(event["executionId"], -1)):
            for node, _, _ in plans.walk(event["sparkPlanInfo"]):
                for metric in node["metrics"]:
                    if metric["name"] == "number of written files":
                        execution.file_counters.setdefault(metric["accumulatorId"])

    def count_files(self, event: Event) -> None:
        if execution := self.roots.get(self._root_ids.get(event["executionId"], -1)):
            for counter, value in event["accumUpdates"]:
                if counter in execution.file_counters:
                    execution.file_counters[counter] = int(value)

    def start_job(self, event: Event) -> None:
        properties = event.get("Properties") or {}
        root = self._root_ids.get(int(properties.get("spark.sql.execution.id", -1)), -1)
        if execution := self.roots.get(root):
            self._jobs[event["Job ID"]] = root
            for stage in event["Stage IDs"]:
                self._stages[stage] = root
            if user := self._users.get(properties.get("spark.jobGroup.id")):
                execution.facts = execution.facts._replace(user=user)

    def end_job(self, event: Event) -> None:
        if execution := self.roots.get(self._jobs.pop(event["Job ID"], -1)):
            execution.has_failed_job |= event["Job Result"]["Result"] != "JobSucceeded"

    def end_stage(self, event: Event) -> None:
        stage = event["Stage Info"]
        if execution := self.roots.get(self._stages.get(stage["Stage ID"], -1)):
            facts, totals = execution.facts, {x.get("Name"): x for x in stage["Accumulables"]}
            cpu, read = (
                int(totals.get(f"internal.metrics.{name}", {}).get("Value", 0))
                for name in ("executorCpuTime", "input.bytesRead")
            )
            execution.facts = facts._replace(
                cpu_seconds=(facts.cpu_seconds or 0) + cpu / 1e9,
                bytes_read=(facts.bytes_read or 0) + read,
            )

    def end_execution(self, event: Event) -> None:
        if execution := self.roots.pop(event["executionId"], None):
            execution.facts = execution.facts._replace(
                seconds=max(0, event["time"] - execution.start) / 1000,
                # Before Spark 3.4, only the jobs tell.
                has_failed=bool(event.get("errorMessage", execution.has_failed_job)),
            )
            self.finished += execution.entries()


def _settings(properties: Mapping[str, str]) -> dict[str, str]:
    return {
        key: value
        for key, value in properties.items()
        if key.startswith("spark.sql.") and can_be_shown(key, value)
    }


HANDLERS = {
    "ApplicationStart": Application.start,
    "ApplicationEnd": Application.end,
    "EnvironmentUpdate": Application.configure,
    "ThriftServerOperationStart": Application.start_operation,
    "SQLExecutionStart": Application.start_execution,
    "SQLAdaptiveExecutionUpdate": Application.update_plan,
    "DriverAccumUpdates": Application.count_files,
    "JobStart": Application.start_job,
    "JobEnd": Application.end_job,
    "StageCompleted": Application.end_stage,
    "SQLExecutionEnd": Application.end_execution,
}
