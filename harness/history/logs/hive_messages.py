"""Finds the messages about statements in HiveServer2's log, whatever the layout of its lines."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple, TextIO

from harness.history.logs.files import TIME
from harness.sources import limits

CHUNK_CHARACTERS = 2**20
UUID = r"[0-9a-f]{8}-[0-9a-f-]{27}"
ID = r"command\(queryId=(?P<id>[^)\s]*)\)"
TAKEN = r"; Time taken: (?P<seconds>\d+(?:\.\d+)?) seconds"
HANDLE = rf" operation: OperationHandle \[opType=EXECUTE_STATEMENT, \S+=(?P<handle>{UUID})"
# Each kind of message has a text to search for, which is many times faster than a pattern, and a
# pattern that its line must then match. The group `text` is where a statement starts.
KINDS = {
    "compiled": ("ing command", rf"Completed compiling {ID}{TAKEN}"),
    "executed": ("ing command", rf"Completed executing {ID}{TAKEN}"),
    "compiling": ("ing command", rf"Compiling {ID}: (?P<text>)"),
    "executing": (
        "ing command",
        rf"(?:(?:Executing|Starting) {ID}|Driver\b.*? Starting command): (?P<text>)",
    ),
    "cancelled": ("ing command", rf"(?:Executing|Compiling) {ID} has been interrupted"),
    "cancelling": (
        "Cancelling the",
        r"Cancelling the (?:query execution|execution now): (?P<id>\S+)",
    ),
    "task": ("Starting ", r"Starting task \[Stage-\d+:(?P<kind>\w+)"),
    "restart": ("Starting ", r"Starting HiveServer2\b"),
    "received": ("HiveSessionImpl", r"HiveSessionImpl\b.*? executing (?P<text>)"),
    "operation": (
        "[opType=EXECUTE_STATEMENT, ",
        rf"\[opType=\w+, queryId=(?P<id>[^,]+), \S+ sessionId=(?P<session>{UUID}), \S+ "
        r"userName=(?P<user>[^,]*)",
    ),
    "added": ("[opType=EXECUTE_STATEMENT, ", rf"Adding{HANDLE}"),
    "closing": ("[opType=EXECUTE_STATEMENT, ", rf"Closing{HANDLE}"),
    "removed": ("[opType=EXECUTE_STATEMENT, ", r"Removed queryId: (?P<id>\S+)"),
    "session_closed": ("Session closed", rf"Session closed, SessionHandle \[(?P<session>{UUID})"),
    "failed": ("FAILED: ", r"FAILED: (?:Execution Error|Hive Internal Error)"),
    "fetch_failed": ("Failed with exc", "Failed with exception"),
    "fetch_error": ("Error fetching", "Error fetching results"),
    "timed": ("</PERFLOG method=Driver.execute ", r"</PERFLOG .*? duration=(?P<ms>\d+)"),
    "cpu": ("  CPU_MILLISECONDS: ", r"  CPU_MILLISECONDS: (?P<count>\d+)"),
    "bytes": ("_BYTES_READ: ", r"  (?!FILE_)[A-Z0-9]+_BYTES_READ: (?P<count>\d+)"),
    "files": ("  CREATED_FILES: ", r"  CREATED_FILES: (?P<count>\d+)"),
    "stage": (
        "Cumulative CPU: ",
        r"Cumulative CPU: (?P<cpu>\d+(?:\.\d+)?) sec +HDFS Read: (?P<bytes>\d+)",
    ),
}
PATTERNS = {
    marker: [(kind, re.compile(pattern)) for kind, (x, pattern) in KINDS.items() if x == marker]
    for marker, _ in KINDS.values()
}
LEVEL = "(?:INFO|WARN|ERROR|DEBUG|TRACE|FATAL)"
HEAD = (
    r"\[?(?:\d{4}-\d\d-\d\d[T ]|\d\d/\d\d/\d\d )\d\d:\d\d:\d\d[,. ]\S*[ |]*"
    rf"(?:\[?{LEVEL}|\[?\S+\]|\[[^\]\n]+\]:? +{LEVEL})|{LEVEL} +[:\[]|<\d+>1 "
)
# A server that logs to its console has these lines, with no head, between its messages.
CONSOLE = (
    r"OK\r?$|TRACE |Query ID = |Total jobs = |Launching Job \d|FAILED: |Failed with exception "
    r"|Status: [A-Z]|Loading data to table |NoViableAltException"
)
HAS_HEAD = re.compile(HEAD)
NEXT_MESSAGE = re.compile(rf"(?m)\n(?:{HEAD}|{CONSOLE}|.*ing command\(queryId=)")
SESSION = re.compile(rf'(?:\[|\| |sessionId="?|SessionHandle=)({UUID})[ ")]')
THREAD = re.compile(r"hread-\d+")  # Thread-9 or thread-9; a fixed first letter is found faster
CALLER = re.compile(r" \| [\w.$<>]+\([\w.: ]*\)\s*$")


class HiveMessage(NamedTuple):
    kind: str
    found: re.Match[str]  # the kind's pattern, in the message's first line
    text: str  # the statement, if the message has one
    file: str
    line: int

    @property
    def head(self) -> str:
        return self.found.string[: self.found.end() if self.text else self.found.start()]

    @property
    def origin(self) -> str:
        return f"{self.file}, line {self.line}"

    @property
    def thread(self) -> str | None:
        if found := THREAD.search(head := self.head):
            return found[0]
        return f"{self.session} main" if "main]" in head or "main(" in head else None

    @property
    def session(self) -> str | None:
        found = SESSION.search(self.head)
        return found[1] if found else None


def logged_at(head: str) -> datetime | None:
    found = TIME.search(head)
    try:
        return found and datetime.fromisoformat("20{}-{}-{} {}".format(*found.groups()))
    except ValueError:
        return None


def messages(text: TextIO, file: str) -> Iterator[HiveMessage]:
    rest, line = "", 1
    while True:
        more = text.read(CHUNK_CHARACTERS) + text.readline(limits.LINE_CHARACTERS)
        chunk, rest, counted, done = rest + more, "", 0, 0
        for at, marker in _markers(chunk):
            if at < done:
                continue
            start, end = chunk.rfind("\n", 0, at) + 1, chunk.find("\n", at)
            end = len(chunk) if end < 0 else end
            if not (recognized := _recognize(chunk[start:end], at - start, marker)):
                continue
            (kind, found), statement, done = recognized, "", end
            line, counted = line + chunk.count("\n", counted, start), start
            if found.lastgroup == "text":
                following = NEXT_MESSAGE.search(chunk, end)
                if more and not following:  # the statement may go on in the next chunk
                    rest = chunk[start:]
                    limits.check_line(len(rest), file)
                    break
                done = following.start() if following else len(chunk)
                statement = chunk[start + found.end() : done].rstrip()
                if " | " in found.string[: found.end()]:
                    statement = CALLER.sub("", statement)
            yield HiveMessage(kind, found, statement, file, line)
        if not more:
            return
        line += 0 if rest else chunk.count("\n", counted)


def _markers(chunk: str) -> list[tuple[int, str]]:
    found = []
    for marker in PATTERNS:
        at = chunk.find(marker)
        while at >= 0:
            found.append((at, marker))
            end = chunk.find("\n", at)
            at = chunk.find(marker, end) if end >= 0 else -1
    return sorted(found)


def _recognize(line: str, at: int, marker: str) -> tuple[str, re.Match[str]] | None:
    """Match the marker's patterns near it, so that none is found inside a statement's text."""
    if marker != "ing command" and not HAS_HEAD.match(line):
        return None
    for kind, pattern in PATTERNS[marker]:
        if (found := pattern.search(line, 0, at + 400)) and found.start() <= at:
            return kind, found
    return None
