"""A CSV of statements, with how often each ran."""

from collections.abc import Iterator

from harness import progress
from harness.history.logs.csv_rows import STATEMENTS, CsvLog
from harness.history.logs.entry import LogEntry
from harness.history.logs.sessions import used_database

COUNTS = ("count", "cnt", "runs", "executions", "calls", "n")


def entries(log: CsvLog) -> Iterator[LogEntry]:
    statement, count = log.column(*STATEMENTS) or "", log.column(*COUNTS)
    named, database = log.column("database", "db"), None
    if not count:
        progress.warn(f"{log.file.name} has no column `count`, so each line counts as one run.")

    def read(row: dict[str, str], origin: str) -> LogEntry | None:
        nonlocal database
        runs = int(row[count].removesuffix(".0")) if count else 1
        seconds = float(row["seconds"]) * runs if row.get("seconds") else None
        if runs < 0 or not 0 <= (seconds or 0) < float("inf"):
            raise ValueError("the count and the seconds must be finite and not negative")
        if named:
            database = row[named].strip().lower() or None
        if used := used_database(row[statement]):
            database = used
        return (
            None if used or not runs else LogEntry(row[statement], origin, database, runs, seconds)
        )

    return log.entries(read)
