"""Reading the statements in a file: HiveServer2's log, or a CSV of statements."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

from harness import progress
from harness.errors import InputError
from harness.history.logs.entry import LogEntry
from harness.sources import limits, long_csv, streams
from harness.sources.delimited.dialect import Dialect
from harness.sources.file import read_line

STARTED = re.compile(r"\bExecuting command\(queryId=([^)]*)\): ")
ENDED = re.compile(r"Completed executing command\(queryId=([^)]*)\); Time taken: ([\d.]+) seconds")
NEXT_ENTRY = re.compile(
    r"\[?(\d{4}-\d\d-\d\d[T ]|\d\d/\d\d/\d\d )\d\d:\d\d:\d\d[,. ]\S* *"
    r"\[?(INFO|WARN|ERROR|DEBUG|TRACE|\S+\])"
    r"|(INFO|WARN|ERROR|DEBUG) +[:\[]|<\d+>1 |(OK|TRACE .*|Query ID = .*|Total jobs = .*)\s*$"
)
SESSION = re.compile(r"\[([0-9a-f]{8}-[0-9a-f-]{27}) |sessionId=\"?([0-9a-f-]{36})")
USE = re.compile(r"(?i)\s*USE\s+`?(\w+)`?\s*;?\s*")
# The accepted names of a CSV's columns, in order of preference.
STATEMENTS = ("statement", "query_text", "sql", "query")
COUNTS = ("count", "cnt", "runs", "executions", "calls", "n")


def read_entries(path: Path) -> Iterator[LogEntry]:
    has_any = False
    for file in streams.stored(path):
        with file.text("utf-8") as text:
            first = read_line(text, file.name)
            found = (x for x in ",;\t|" if _column(Dialect(x).cells(first), STATEMENTS) is not None)
            if separator := next(found, None):
                entries = _read_csv(text, first, separator, file.name)
            else:
                entries = _read_server_log(text, first, file.name)
            for entry in entries:
                has_any = True
                yield entry
    if not has_any:
        raise InputError(
            f"{path} has no statements. --query-log takes HiveServer2's log at the level INFO, "
            "with lines `Executing command(queryId=…)`, or a CSV with the columns statement and "
            "count."
        )


def _read_csv(text: TextIO, header: str, separator: str, file: str) -> Iterator[LogEntry]:
    names = Dialect(separator).cells(header)
    statement, count, seconds = (_column(names, x) for x in (STATEMENTS, COUNTS, ("seconds",)))
    named = _column(names, ("database", "db"))
    if count is None:
        progress.warn(f"{file} has no column `count`, so each line counts as one run.")
    rows, database = long_csv.reader(text, delimiter=separator), None
    try:
        for row in filter(any, rows):
            if len(row) != len(names):
                raise ValueError("the line and the header have different numbers of fields")
            "".join(row).encode()
            runs = 1 if count is None else int(row[count])
            each = None if seconds is None or not row[seconds] else float(row[seconds]) * runs
            if runs < 0 or not 0 <= (each or 0) < float("inf"):
                raise ValueError("the count and the seconds must be finite and not negative")
            database = database if named is None else row[named].strip().lower() or None
            if used := USE.fullmatch(sql := row[statement or 0]):
                database = used[1].lower()
            elif runs:
                yield LogEntry(sql, f"{file}, line {rows.line_num + 1}", database, runs, each)
    except (ValueError, long_csv.Error) as error:
        raise InputError(
            f"{file}, line {rows.line_num + 1}: {error}. Save the file as UTF-8, with each "
            "statement in quotes and each count in plain digits."
        ) from None


def _column(names: list[str], wanted: Iterable[str]) -> int | None:
    folded = [name.strip().lower().replace(" ", "_") for name in names]
    return next((folded.index(name) for name in wanted if name in folded), None)


def _read_server_log(text: TextIO, first: str, file: str) -> Iterator[LogEntry]:
    """Read HiveServer2's log. Without session ids, USE counts only while it names one database."""
    running: dict[str, LogEntry] = {}
    databases: dict[str | None, str | None] = {}
    lines = chain([first], iter(lambda: read_line(text, file), ""))
    for number, entry in _command_messages(lines, file):
        if started := STARTED.search(entry):
            named = SESSION.search(entry, 0, started.start())
            session, sql = named and (named[1] or named[2]), entry[started.end() :]
            if used := USE.fullmatch(sql):
                name = used[1].lower()
                databases[session] = name if session or databases.get(None, name) == name else None
            else:
                yield from filter(None, [running.pop(started[1], None)])
                running[started[1]] = LogEntry(
                    sql, f"{file}, line {number}", databases.get(session)
                )
        elif (ended := ENDED.search(entry)) and ended[1] in running:
            yield running.pop(ended[1])._replace(seconds=float(ended[2]))
        if len(running) > 10_000:  # this log does not record when commands end
            yield running.pop(next(iter(running)))
    yield from running.values()


def _command_messages(lines: Iterable[str], file: str) -> Iterator[tuple[int, str]]:
    """Yield each log message about a command, with its line number and continuation lines."""
    start, held, size = 0, list[str](), 0
    for number, line in enumerate(lines, 1):
        is_command = "xecuting command(queryId=" in line
        if held and (is_command or NEXT_ENTRY.match(line)):
            yield start, "".join(held)
            held, size = [], 0
        if is_command or held:
            start = start if held else number
            held.append(line)
            limits.check_line(size := size + len(line), file)
    if held:
        yield start, "".join(held)
