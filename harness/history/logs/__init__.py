"""Reading the statements in query logs, whose formats are told apart by their content."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.errors import InputError
from harness.history.logs import counts, hiveserver
from harness.history.logs.entry import LogEntry
from harness.history.logs.files import LogFile, log_files, oldest_first
from harness.sources.file import read_line


def read_entries(paths: Iterable[Path]) -> Iterator[LogEntry]:
    """Yield each statement of the files, folders and archives once, in no particular order."""
    paths, has_any = list(paths), False
    with log_files(paths) as files:
        for entry in _entries(files):
            has_any = True
            yield entry
    if paths and not has_any:
        raise InputError(
            f"{', '.join(map(str, paths))} {'has' if len(paths) == 1 else 'have'} no statements. "
            "--query-log takes HiveServer2's log at the level INFO, Trino's or Athena's history as "
            "JSON or CSV, Spark's event logs, or a CSV with the columns statement and count."
        )


def _entries(files: list[LogFile]) -> Iterator[LogEntry]:
    server_logs = []
    for file in files:
        first_line = file.start().partition("\n")[0]
        if separator := counts.separator(first_line):
            with file.text() as text:
                yield from counts.entries(text, read_line(text, file.name), separator, file.name)
        else:
            server_logs.append(file)
    for file in oldest_first(server_logs):
        with file.text() as text:
            yield from hiveserver.entries(text, read_line(text, file.name), file.name)
