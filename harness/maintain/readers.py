"""Waiting for the statements that are using a table, as HiveServer2's web interface lists them."""

import re
import time
from contextlib import suppress
from functools import cached_property

from harness import progress
from harness.cluster import Cluster
from harness.connect import web
from harness.connect.hive import Hive, QueryError

POLL_SECONDS = 0.25


class Readers:
    def __init__(self, cluster: Cluster, hive: Hive, table: str) -> None:
        self._cluster, self._hive, self._table = cluster, hive, table

    @cached_property
    def are_visible(self) -> bool:
        """Hive 3 has no such list, and a server may hide it or ask for a login."""
        with suppress(OSError, LookupError, TypeError):
            self._running()
            return True
        return False

    def wait(self, seconds: float) -> list[str]:
        """Wait for those that are running now, and return the ids of any that outlast the time."""
        waiting = self._using() if self.are_visible else {}
        if waiting and seconds:
            deadline = time.monotonic() + seconds
            with progress.step(f"Waiting for the queries that use {self._table}"):
                while waiting and time.monotonic() < deadline:
                    time.sleep(POLL_SECONDS)
                    with suppress(OSError):  # they count as running until the list answers again
                        running = self._running()
                        waiting = {x: waiting[x] for x in waiting if x in running}
        return sorted(waiting.values())

    def _using(self) -> dict[str, str]:
        """A statement may use the table if it names the table or any view."""
        found = {}
        for operation, (query, text) in self._running().items():
            words = set(re.findall(r"\w+", text.lower()))
            if not text or self._table.partition(".")[2] in words or words & self._views:
                found[operation] = query
        return found

    def _running(self) -> dict[str, tuple[str, str]]:
        with web.session() as session:
            answer = session.get(f"{self._page}/api/v1/queries/active", timeout=(2, 10))
        answer.raise_for_status()
        return {
            each["operationId"]: (shown.get("queryId") or "?", shown.get("queryString") or "")
            for each in answer.json()
            for shown in [each["queryDisplay"] or {}]
        }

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
