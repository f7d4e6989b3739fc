"""The statements that a warehouse ran, with how often each ran and how long it took."""

import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from harness import progress
from harness.errors import InputError
from harness.history import shapes
from harness.history.logs import read_entries
from harness.history.logs.entry import LogEntry, LoggedEngine
from harness.history.temporary import TemporaryTables

MOST_SHAPES, MOST_BYTES = 100_000, 120 * 10**6
MOST_EXAMPLES, MOST_USERS = 24, 10  # of each shape
EXAMPLES_BYTES = 60 * 10**6  # once all examples take this much, no shape gains another
EXAMPLE_BYTES = 600  # beside its text
TOUCHES_DATA = re.compile(
    r"[( ]*(select|with|from|insert|merge|update|delete|load|truncate|analyze|msck|export"
    r"|alter table|explain analyze|cache|(create|replace|alter view) .*\bas)\b"
)
# The tag that ends the harness's statements, and the checksums that releases without it sent.
OWN = re.compile(r"-- harness-[0-9a-f]{32}\b|INPUT__FILE__NAME AS file, hash\(")


@dataclass(slots=True)
class Example:
    """The runs of a shape that had the same literals."""

    text: str
    started: datetime | None  # of its latest run
    luck: float  # the examples with the most are kept
    runs: float = 0
    seconds: float = 0


@dataclass(eq=False, slots=True)
class Logged:
    """The successful statements of one engine that differ only in their literals."""

    shape: str
    engine: LoggedEngine
    database: str | None  # the session's current database, if the log shows it
    obstacle: str | None  # why the log does not give enough to measure it
    temporary: frozenset[str]  # the names in it that mean temporary tables
    text: str = ""  # of the latest run, as are `origin` and `settings`
    origin: str = ""
    settings: Mapping[str, str] | None = None
    runs: float = 0
    timed_runs: float = 0
    timed_seconds: float = 0
    cpu_seconds: float | None = None  # these three are totals, of the runs that give them
    bytes_read: int | None = None
    files_written: int | None = None
    users: tuple[str, ...] = ()
    examples: dict[int, Example] = field(default_factory=dict)  # by a hash of the literals
    luck_needed: float = 0  # the most that an example had which was not kept

    @property
    def seconds(self) -> float:
        """The total time. A run without a duration counts as the shape's mean, or as 1 s."""
        return self.runs * (self.timed_seconds / self.timed_runs if self.timed_runs else 1)

    def represented(self) -> list[tuple[Example, float]]:
        """Return each example with the number of runs that it stands for.

        Literals that ran rarely had little chance to be kept, so they stand for others too.
        """
        kept = [(x, x.runs / (1 - self.luck_needed**x.runs)) for x in self.examples.values()]
        total = sum(runs for _, runs in kept)
        return [(example, self.runs * runs / total) for example, runs in kept]

    def count(self, entry: LogEntry) -> None:
        self.text, self.origin, self.settings = entry.text, entry.origin, entry.settings
        self.runs += entry.runs
        if entry.seconds is not None:
            self.timed_runs += entry.runs
            self.timed_seconds += entry.seconds
        for total in ("cpu_seconds", "bytes_read", "files_written"):
            if (more := getattr(entry, total)) is not None:
                setattr(self, total, (getattr(self, total) or 0) + more)
        if entry.user and entry.user not in self.users and len(self.users) < MOST_USERS:
            self.users += (entry.user,)


Watcher = Callable[[Logged, LogEntry], None]  # sees each run, of which a `Log` keeps only totals


class Log:
    def __init__(self, entries: Iterable[LogEntry], watcher: Watcher | None = None) -> None:
        self._watcher = watcher
        self.passed_over = Counter[str]()  # the numbers of statements, by the reason
        self.first: datetime | None = None
        self.last: datetime | None = None
        self._statements: dict[object, Logged] = {}
        self._temporary = TemporaryTables()
        self._shape_bytes = self._example_bytes = 0
        for entry in entries:
            self._add(entry)
        self.statements = list(self._statements.values())

    @property
    def days(self) -> float | None:
        """The period from the first statement to the last, if the log has times."""
        if not (self.first and self.last):
            return None
        return (self.last - self.first).total_seconds() / 86_400

    def _add(self, entry: LogEntry) -> None:
        if entry.is_own or OWN.search(entry.text):
            self.passed_over["came from the harness itself"] += 1
            return
        if when := entry.started:
            self.first, self.last = min(self.first or when, when), max(self.last or when, when)
        shape, literals = shapes.shaped(entry.text, entry.engine)
        temporary = self._temporary.named_in(shape, entry.session, entry.database)
        if entry.has_failed or not TOUCHES_DATA.match(shape):
            reason = "failed or were cancelled" if entry.has_failed else "read and write no rows"
            self.passed_over[reason] += 1
            return
        key = (shape, entry.engine, entry.database, entry.obstacle, temporary)
        if not (logged := self._statements.get(key)):
            logged = self._statements[key] = Logged(*key)
        self._shape_bytes += sys.getsizeof(entry.text) - sys.getsizeof(logged.text)
        self._shape_bytes += 0 if logged.runs else sys.getsizeof(shape) + sys.getsizeof(entry.text)
        if len(self._statements) > MOST_SHAPES or self._shape_bytes > MOST_BYTES:
            raise InputError(
                f"The log has too many different statements. The limit is {MOST_SHAPES:,} of them, "
                f"with {MOST_BYTES // 3 // 10**6} MB of text. Use a log of a shorter period."
            )
        logged.count(entry)
        if self._watcher:
            self._watcher(logged, entry)
        self._keep_example(logged, entry, hash(literals))

    def _keep_example(self, logged: Logged, entry: LogEntry, literals: int) -> None:
        """Keep a random choice of the runs' literals, in which each run has the same chance."""
        # The draw depends on nothing but the shape's own runs, so a log always gives the same.
        luck = _draw(logged.runs) ** (1 / entry.runs)
        examples = logged.examples
        if not (example := examples.get(literals)):
            size = sys.getsizeof(entry.text) + EXAMPLE_BYTES
            is_full = len(examples) == MOST_EXAMPLES or self._example_bytes > EXAMPLES_BYTES
            if examples and is_full:
                worst = min(examples, key=lambda each: examples[each].luck)
                logged.luck_needed = max(logged.luck_needed, min(examples[worst].luck, luck))
                if examples[worst].luck > luck:
                    return
                size -= sys.getsizeof(examples.pop(worst).text) + EXAMPLE_BYTES
            self._example_bytes += size if examples or is_full else 0
            example = examples[literals] = Example(entry.text, entry.started, luck)
        example.luck, example.started = max(example.luck, luck), entry.started
        example.runs += entry.runs
        example.seconds += entry.seconds or 0


def _draw(seed: float) -> float:
    return random.Random(seed).random()


def read(paths: Iterable[Path], watcher: Watcher | None = None) -> Log:
    with progress.step("Reading the query log"):
        return Log(read_entries(paths), watcher)
