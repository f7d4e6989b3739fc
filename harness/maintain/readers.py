"""Waits for the statements that use a table, which HiveServer2's web interface lists."""

import re
import time
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from harness import progress
from harness.cluster import Cluster
from harness.connect import web
from harness.connect.hive import Hive, QueryError

POLL_SECONDS = 0.25
ENDED = ("ERROR", "CANCELED", "CLOSED", "TIMEDOUT")


class RunningStatement(NamedTuple):
    id: str
    text: str
    # A query with no tasks reads the table as its client fetches. The server does not tell whether
    # the client is still fetching, or has only left its cursor open.
    may_be_idle: bool
    age_seconds: float


class Readers:
    def __init__(self, cluster: Cluster, hive: Hive, table: str) -> None:
        self._cluster, self._hive, self._table = cluster, hive, table

    @cached_property
    def are_visible(self) -> bool:
        """Check for a list of running queries. Hive 3 has none, and a server may restrict it."""
        with suppress(OSError, LookupError, TypeError):
            self._running()
            return True
        return False

    def wait(self, seconds: float) -> list[RunningStatement]:
        """Wait for the statements that are running now, and return any that do not end in time."""

        def is_worth_waiting() -> bool:
            young = (not x.may_be_idle or x.age_seconds < seconds for x in waiting.values())
            return time.monotonic() < deadline and any(young)

        waiting, deadline = self._using() if self.are_visible else {}, time.monotonic() + seconds
        if is_worth_waiting():
            with progress.step(f"Waiting for the queries that use {self._table}"):
                while is_worth_waiting():
                    time.sleep(POLL_SECONDS)
                    with suppress(OSError):  # they count as running until the server answers
                        waiting = {x: y for x, y in self._running().items() if x in waiting}
        return sorted(waiting.values())

    def _using(self) -> dict[str, RunningStatement]:
        """Return the running statements that may use the table, since they name it or any view."""
        found = {}
        for operation, statement in self._running().items():
            words = set(re.findall(r"\w+", statement.text.lower()))
            if not words or self._table.partition(".")[2] in words or words & self._views:
                found[operation] = statement
        return found

    def _running(self) -> dict[str, RunningStatement]:
        with web.session() as session:
            answer = session.get(f"{self._page}/api/v1/queries/active", timeout=(2, 10))
        answer.raise_for_status()
        found = {}
        for each in answer.json():
            shown, is_finished = each["queryDisplay"] or {}, each["state"] == "FINISHED"
            if each["state"] not in ENDED and not (is_finished and shown.get("taskDisplays")):
                found[each["operationId"]] = RunningStatement(
                    shown.get("queryId") or each["operationId"],
                    shown.get("queryString") or "",
                    is_finished,
                    each["elapsedTime"] / 1000,
                )
        return found

    @cached_property
    def _page(self) -> str:
        if own := [x.web for x in self._cluster.services if x.name == "hiveserver2"]:
            return own[0]
        port = self._hive.setting("hive.server2.webui.port") or "0"
        if not port.isdecimal() or port == "0":
            raise LookupError("HiveServer2 has no web interface")
        has_tls = self._hive.setting("hive.server2.webui.use.ssl") == "true"
        return f"{'https' if has_tls else 'http'}://{self._hive.address.host}:{port}"

    @cached_property
    def _views(self) -> set[str]:
        views = set()
        for (database,) in self._hive.rows("SHOW DATABASES"):
            with suppress(QueryError):
                views |= {name for name, *_ in self._hive.rows(f"SHOW VIEWS IN `{database}`")}
        return views
