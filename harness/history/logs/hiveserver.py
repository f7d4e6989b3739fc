"""HiveServer2's log."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

from harness.history.logs.entry import LogEntry
from harness.sources import limits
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


def entries(text: TextIO, first: str, file: str) -> Iterator[LogEntry]:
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
