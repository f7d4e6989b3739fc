"""A CSV of Trino's system.runtime.queries, or of the recent queries in Athena's console."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from harness.connect.trino import SOURCE
from harness.history.logs import prepared, quantities
from harness.history.logs.csv_rows import CsvLog
from harness.history.logs.entry import LogEntry
from harness.history.logs.seen import SeenIds
from harness.history.logs.trino_json import HAS_FAILED

NOT_ENDED = {
    *("QUEUED", "WAITING_FOR_RESOURCES", "DISPATCHING", "PLANNING", "STARTING", "RUNNING"),
    "FINISHING",
}


def is_history(log: CsvLog) -> bool:
    is_trino = log.column("state") and log.column("query_id", "created")
    is_athena = log.column("status", "state") and log.column("execution_id", "data_scanned")
    return bool(log.column("query") and (is_trino or is_athena))


def entries(log: CsvLog, seen: SeenIds) -> Iterator[LogEntry]:
    state_column, id_column = log.column("state", "status"), log.column("query_id", "execution_id")

    def read(row: dict[str, str], origin: str) -> LogEntry | None:
        state = row[state_column or ""].strip().upper()
        if state not in HAS_FAILED and state not in NOT_ENDED:
            raise ValueError(f"{state!r:.40} is not the state of a query")
        if state in NOT_ENDED or (id_column and row[id_column] and not seen.add(row[id_column])):
            return None
        return LogEntry(
            prepared.executed(row["query"], None),
            origin,
            (row.get("database") or row.get("schema") or "").strip().lower() or None,
            seconds=_seconds(row),
            engine="trino",
            started=_started(row),
            has_failed=HAS_FAILED[state],
            is_own=row.get("source") == SOURCE,
            user=row.get("user") or None,
            bytes_read=quantities.size(row.get("data_scanned")),
        )

    return log.entries(read)


def _seconds(row: dict[str, str]) -> float | None:
    if not (row.get("created") and row.get("end")):
        return quantities.seconds(row.get("run_time", row.get("run_time_s")))
    created, ended = quantities.time(row["created"]), quantities.time(row["end"])
    queued = quantities.milliseconds(row.get("queued_time_ms")) or 0
    return max((ended - created).total_seconds() - queued, 0) if created and ended else None


def _started(row: dict[str, str]) -> datetime | None:
    """Return None for a date in a spreadsheet's own form, whose order of fields is unknown."""
    with suppress(ValueError):
        return quantities.time(row.get("created") or row.get("start_time"))
    return None
