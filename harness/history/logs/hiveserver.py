"""HiveServer2's log: follows each statement from its compilation until its client closes it."""

import re
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from harness.history.logs.entry import LogEntry
from harness.history.logs.files import LogFile, oldest_first
from harness.history.logs.hive_messages import HiveMessage, logged_at, messages
from harness.history.logs.seen import SeenIds
from harness.history.logs.sessions import COMMENTS, used_database
from harness.history.secrecy import can_be_shown

# A client that closes a query later than this is taken to have been idle, and not fetching.
LONGEST_FETCH_SECONDS = 600
# Not every log says when a statement or a session ends, so the oldest are given up.
MOST_HELD, MOST_HELD_CHARACTERS, MOST_REMEMBERED = 10_000, 16_000_000, 20_000
COMMAND = re.compile(
    rf"(?is){COMMENTS}(?:SET\s+(?:hiveconf:)?(?P<name>[^\s=]+)\s*=(?P<value>.*)"
    r"|RESET\b(?P<reset>.*)|(?:SET|ADD|DFS|LIST|RELOAD)\b)"
)
# Variables, and the settings of file systems and of users' own code, may hold anything.
ENGINE_SETTING = re.compile(r"(hive|tez|mapred|mapreduce|spark|orc|parquet)\.[\w.-]+")
Key = TypeVar("Key")
Value = TypeVar("Value")


@dataclass(slots=True, eq=False)
class _LoggedSession:
    database: str | None = None
    settings: Mapping[str, str] = field(default_factory=dict)  # replaced, as statements share it

    def apply(self, command: re.Match[str]) -> None:
        if name := command["name"]:
            value = command["value"].strip().removesuffix(";")
            self.settings = {x: y for x, y in self.settings.items() if x != name}
            if ENGINE_SETTING.fullmatch(name) and can_be_shown(name, value):
                self.settings[name] = value
        elif command["reset"] is not None:
            names = re.findall(r"\w[\w.-]+", command["reset"])
            self.settings = {x: y for x, y in self.settings.items() if names and x not in names}


@dataclass(slots=True, eq=False)
class _LoggedStatement:
    id: str
    text: str
    origin: str
    head: str  # of its first message
    session: _LoggedSession
    database: str | None
    settings: Mapping[str, str]
    user: str | None
    compile_seconds: float = 0
    has_tasks: bool = False
    has_failed: bool = False
    ended: str | None = None  # the head of the message that ended its execution
    fetch_seconds: float = 0
    # By name and message, so that a message in two files counts once. Hive may execute it twice.
    amounts: dict[tuple[str, str], float] = field(default_factory=dict)

    @property
    def is_of_hive_1(self) -> bool:
        """Return whether no message with the statement's id tells of its end."""
        return "Starting command" in self.head

    def entry(self) -> LogEntry:
        totals: dict[str, float] = {}
        for (name, _), amount in self.amounts.items():
            totals[name] = totals.get(name, 0) + amount
        if "seconds" in totals and not self.has_tasks:
            totals["seconds"] += self.compile_seconds + self.fetch_seconds
        text = self.text.encode(errors="surrogateescape").decode(errors="replace")
        return LogEntry(
            text,
            self.origin,
            self.database,
            seconds=totals.get("seconds"),
            started=logged_at(self.head),
            has_failed=self.has_failed or "executions" not in totals,
            user=self.user,
            cpu_seconds=totals["cpu"] / 1000 if "cpu" in totals else None,
            bytes_read=int(totals["bytes"]) if "bytes" in totals else None,
            files_written=int(totals["files"]) if "files" in totals else None,
            settings=self.settings,
            session=self.session,
            obstacle=None if text == self.text else "has characters that are not UTF-8",
        )


class _Latest(OrderedDict[Key, Value]):
    """A dictionary that forgets the key that was set longest ago."""

    def __setitem__(self, key: Key, value: Value) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > MOST_REMEMBERED:
            self.popitem(last=False)


class _HeldStatements:
    """Statements by their id, oldest first."""

    def __init__(self) -> None:
        self.by_id, self._characters = OrderedDict[str, _LoggedStatement](), 0

    def add(self, statement: _LoggedStatement) -> None:
        self.by_id[statement.id] = statement
        self._characters += len(statement.text)

    def discard(self, statement: _LoggedStatement) -> None:
        if self.by_id.pop(statement.id, None):
            self._characters -= len(statement.text)

    def surplus(self) -> _LoggedStatement | None:
        is_full = len(self.by_id) > MOST_HELD or self._characters > MOST_HELD_CHARACTERS
        return next(iter(self.by_id.values())) if is_full else None


class _LoggedServer:
    """The server's state. Each kind of message has a method, named `on_` and the kind.

    A message without a query id is about the latest statement of its thread. If the layout has no
    threads, the thread is None.
    """

    def __init__(self) -> None:
        self.finished: list[LogEntry] = []
        self._seen = SeenIds()
        self._running, self._waiting = _HeldStatements(), _HeldStatements()
        self._sessions = _Latest[str, _LoggedSession]()
        self._operations = _Latest[str, tuple[str, str]]()  # the session and the user, by query id
        # By thread: the query ids that it executed and compiled last, and what it just received.
        self._threads, self._compiled = _Latest[str | None, str](), _Latest[str | None, str]()
        self._commands = _Latest[str | None, re.Match[str] | None]()
        self._added = _Latest[str | None, str]()
        self._handles = _Latest[str, str]()  # query ids, by the handle of their operation
        self._with_jobs: set[str] = set()  # the running statements that have started a job
        self._has_unclaimed_failure = False

    def on_received(self, message: HiveMessage) -> None:
        if not (command := COMMAND.match(message.text)):
            return
        if session := message.session:
            self._session(session).apply(command)
        else:  # the next operation names the session, unless two commands came at once
            self._commands[message.thread] = None if message.thread in self._commands else command

    def on_operation(self, message: HiveMessage) -> None:
        found = message.found
        if "CommandOperation" not in message.head:
            self._operations[found["id"]] = found["session"], found["user"]
        elif command := self._commands.pop(message.thread, None):
            self._session(found["session"]).apply(command)

    def on_added(self, message: HiveMessage) -> None:
        if thread := message.thread:
            self._added[thread] = message.found["handle"]

    def on_compiling(self, message: HiveMessage) -> None:
        self._statement(message)
        thread = message.thread
        self._compiled[thread] = message.found["id"]
        if handle := self._added.pop(thread, None):
            self._handles[handle] = message.found["id"]

    def on_compiled(self, message: HiveMessage) -> None:
        if statement := self._held(message.found["id"]):
            statement.compile_seconds = float(message.found["seconds"])

    def on_executing(self, message: HiveMessage) -> None:
        thread, statement = message.thread, self._statement(message)
        previous = self._running.by_id.get(self._threads.get(thread, ""))
        self._threads[thread] = statement.id if statement else ""
        if not statement or ("executions", message.head) in statement.amounts:
            return  # an earlier file has this message too
        if thread and previous:
            self._end(previous, None)
        self._waiting.discard(statement)
        self._running.discard(statement)
        if not message.text.startswith(statement.text):  # console output may follow either copy
            statement.text = message.text
        statement.amounts["executions", message.head] = 1
        statement.has_failed, statement.ended = False, None
        self._hold(self._running, statement)

    def on_task(self, message: HiveMessage) -> None:
        if statement := self._running.by_id.get(self._threads.get(message.thread, "")):
            statement.has_tasks = True
            if message.found["kind"] == "MAPRED":
                self._with_jobs.add(statement.id)

    def on_failed(self, message: HiveMessage) -> None:
        statement = self._of_thread(message)
        if statement and (message.thread or statement.is_of_hive_1):
            statement.has_failed = True
        elif not message.thread and message.head.endswith(("Driver: ", " : ")):
            self._has_unclaimed_failure = True  # the failed statement is the next to end

    def on_executed(self, message: HiveMessage) -> None:
        statement = self._held(message.found["id"])
        if self._has_unclaimed_failure and (not statement or statement.has_tasks):
            self._has_unclaimed_failure = False
            if statement:
                statement.has_failed = True
        if statement:
            statement.amounts["seconds", message.head] = float(message.found["seconds"])
            self._end(statement, message.head)

    def on_timed(self, message: HiveMessage) -> None:
        statement = self._of_thread(message)
        if statement and statement.is_of_hive_1 and not statement.ended:
            statement.amounts["seconds", message.head] = int(message.found["ms"]) / 1000
            self._end(statement, message.head)

    def on_cancelled(self, message: HiveMessage) -> None:
        self._has_unclaimed_failure = False
        if statement := self._held(message.found["id"]):
            statement.has_failed = True
            self._end(statement, None)

    def on_cancelling(self, message: HiveMessage) -> None:
        """Ignore a client that cancels a statement whose work is done."""
        statement = self._held(message.found["id"])
        if statement and not (statement.ended and statement.has_tasks):
            statement.has_failed = True

    def on_fetch_failed(self, message: HiveMessage) -> None:
        statement = self._of_thread(message)
        if statement and not statement.has_tasks:
            statement.has_failed = True

    def on_fetch_error(self, message: HiveMessage) -> None:
        """Fail the statement that the thread compiled last, as one thread serves a connection."""
        if statement := self._held(self._compiled.get(message.thread, "")):
            statement.has_failed |= bool(statement.ended)

    def on_cpu(self, message: HiveMessage) -> None:
        self._count(message, **{message.kind: int(message.found["count"])})

    on_bytes = on_files = on_cpu

    def on_stage(self, message: HiveMessage) -> None:
        found = message.found
        self._count(message, cpu=float(found["cpu"]) * 1000, bytes=int(found["bytes"]))

    def on_closing(self, message: HiveMessage) -> None:
        self._close(self._handles.pop(message.found["handle"], ""), message)

    def on_removed(self, message: HiveMessage) -> None:
        self._close(message.found["id"], message)

    def on_session_closed(self, message: HiveMessage) -> None:
        self._sessions.pop(message.found["session"], None)

    def on_restart(self, _: HiveMessage) -> None:
        for statement in list(self._running.by_id.values()):
            self._end(statement, None)
        self._threads.clear()

    def finish_all(self) -> None:
        for statement in [*self._waiting.by_id.values(), *self._running.by_id.values()]:
            self._finish(statement)

    def _held(self, query_id: str) -> _LoggedStatement | None:
        return self._running.by_id.get(query_id) or self._waiting.by_id.get(query_id)

    def _of_thread(self, message: HiveMessage) -> _LoggedStatement | None:
        """Return the thread's latest statement, unless an overlapping file went back before it."""
        statement = self._held(self._threads.get(message.thread, ""))
        began, now = logged_at(statement.head if statement else ""), logged_at(message.head)
        return None if began and now and now < began else statement

    def _session(self, session_id: str | None) -> _LoggedSession:
        """Return the session. A statement whose session is unknown has one to itself."""
        if not session_id:
            return _LoggedSession()
        session = self._sessions[session_id] = self._sessions.get(session_id) or _LoggedSession()
        return session

    def _statement(self, message: HiveMessage) -> _LoggedStatement | None:
        """Return the message's statement, or None if it is finished. Hive 1.1 has no query ids."""
        query_id = message.found["id"] or str(hash((message.head, message.text)))
        session_id, user = self._operations.pop(query_id, (None, None))
        if (statement := self._held(query_id)) or not self._seen.add(query_id):
            return statement
        session = self._session(session_id or message.session)
        where = message.origin, message.head
        statement = _LoggedStatement(
            query_id, message.text, *where, session, session.database, session.settings, user
        )
        self._hold(self._waiting, statement)
        return statement

    def _count(self, message: HiveMessage, **amounts: float) -> None:
        if not message.thread and len(self._with_jobs) > 1:
            return  # the counters may be those of any running job
        only = None if message.thread else self._held(next(iter(self._with_jobs), ""))
        if statement := only or self._of_thread(message):
            for name, amount in amounts.items():
                statement.amounts[name, message.found.string.rstrip()] = amount

    def _hold(self, held: _HeldStatements, statement: _LoggedStatement) -> None:
        held.add(statement)
        while oldest := held.surplus():
            self._finish(oldest)

    def _end(self, statement: _LoggedStatement, head: str | None) -> None:
        statement.ended = head
        if statement.id in self._running.by_id:
            self._running.discard(statement)
            self._with_jobs.discard(statement.id)
            if not (database := used_database(statement.text)):
                self._hold(self._waiting, statement)
            elif not statement.has_failed:
                statement.session.database = database

    def _close(self, query_id: str, message: HiveMessage) -> None:
        if not (statement := self._held(query_id)):
            return
        if not statement.ended:
            statement.has_failed = True
        elif not statement.has_tasks:
            ended, closed = logged_at(statement.ended), logged_at(message.head)
            seconds = (closed - ended).total_seconds() if ended and closed else 0
            statement.fetch_seconds = seconds if 0 < seconds <= LONGEST_FETCH_SECONDS else 0
        self._finish(statement)

    def _finish(self, statement: _LoggedStatement) -> None:
        self._running.discard(statement)
        self._waiting.discard(statement)
        self._with_jobs.discard(statement.id)
        if statement.text and not used_database(statement.text):
            self.finished.append(statement.entry())


def entries(files: Iterable[LogFile]) -> Iterator[LogEntry]:
    server = _LoggedServer()
    for file in oldest_first(files):
        with file.text() as text:
            for message in messages(text, file.name):
                getattr(server, f"on_{message.kind}")(message)
                if server.finished:
                    yield from server.finished
                    server.finished.clear()
    server.finish_all()
    yield from server.finished
