"""Waits for running queries, as a query planned for the old table must not list the new folder."""

import time

from harness.errors import InputError
from harness.maintain.conversion.steps import TableBusyError
from harness.maintain.readers import Readers, RunningStatement
from harness.sql.spec import Spec

DRAIN_SECONDS = 10
# Spark's and Trino's queries cannot be seen, but they list the files just after planning.
PAUSE_SECONDS = 2


class RunningQueries:
    def __init__(self, readers: Readers, table: str, grace: float | None, wait: float) -> None:
        self._readers, self._table, self._grace, self._wait = readers, table, grace, wait
        self._fails_stale_readers = False

    def require_safe(self, before: Spec, after: Spec) -> None:
        """Require --grace if queries cannot be seen, as only the user knows how long they run."""
        self._fails_stale_readers = _fails_stale_readers(before, after)
        if not (self._readers.are_visible or self._grace or self._fails_stale_readers):
            raise InputError(
                f"{self._table} was not changed. HiveServer2 does not show its running queries, "
                "and a query that was planned for the old layout could read wrong rows. Set "
                "--grace to the duration of your longest query. The table is unavailable for that "
                "long."
            )

    def await_quiet(self) -> None:
        self._refuse(self._readers.wait(self._wait))

    def drain(self) -> None:
        time.sleep(PAUSE_SECONDS if self._readers.are_visible else self._grace or PAUSE_SECONDS)
        self._refuse(self._readers.wait(DRAIN_SECONDS))

    def _refuse(self, running: list[RunningStatement]) -> None:
        for statement in running:
            if not (statement.may_be_idle and self._fails_stale_readers):
                raise TableBusyError(
                    f"{self._table} was not changed, because the query {statement.id} may still be "
                    "using it. Repeat the command when that query has ended and its client has "
                    "closed it, or let the command wait longer with --grace."
                )


def _fails_stale_readers(before: Spec, after: Spec) -> bool:
    """Return whether a reader of the old layout gets the same rows or an error from the new one."""
    is_columnar = before.format in ("text", "orc", "parquet") and after.format in ("orc", "parquet")
    return is_columnar and list(before.keys) == list(after.keys) and not before.buckets
