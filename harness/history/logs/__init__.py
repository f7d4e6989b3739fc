"""Reading the statements in query logs, whose formats are told apart by their content."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.errors import InputError
from harness.history.logs import counts, hiveserver, spark_files, trino_csv, trino_json
from harness.history.logs.csv_rows import csv_log
from harness.history.logs.entry import LogEntry
from harness.history.logs.files import LogFile, log_files
from harness.history.logs.json_objects import is_json
from harness.history.logs.seen import SeenIds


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
    event_logs = dict.fromkeys(filter(spark_files.is_event_log, files))
    files = [file for file in files if file not in event_logs]
    yield from spark_files.entries(event_logs, files)
    server_logs, histories, trino_ids = [], [], SeenIds()
    for file in files:
        start = file.start()
        if is_json(start):
            yield from trino_json.entries(file, trino_ids)
        elif not (table := csv_log(file, start)):
            server_logs.append(file)
        elif trino_csv.is_history(table):
            histories.append(table)
        else:
            yield from counts.entries(table)
    for table in histories:  # after the JSON, which says more about the same query
        yield from trino_csv.entries(table, trino_ids)
    yield from hiveserver.entries(server_logs)
