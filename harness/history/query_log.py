"""The queries that a warehouse runs, with how often each ran and how long it took."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import sqlglot

from harness import progress
from harness.errors import InputError
from harness.history import selects
from harness.history.log_formats import LogEntry, read_entries
from harness.sql import dialect
from harness.sql.names import full_name, stored_tables
from harness.sql.statements import one_statement

MOST_SHAPES = 100_000


@dataclass
class Logged:
    """A group of logged queries that differ only in their literals."""

    sql: str  # the latest query of the group
    origin: str
    database: str | None  # the session's current database, if the log shows it
    tables: frozenset[str]  # as the query spells them
    runs: float = 0
    timed_runs: float = 0
    timed_seconds: float = 0

    def reads(self, table: str) -> bool:
        database, _, name = table.rpartition(".")
        return table in self.tables or (name in self.tables and self.database in (None, database))


@dataclass
class Log:
    queries: list[Logged] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)  # by the reason

    def seconds(self, query: Logged) -> float:
        """Return the total time. An untimed execution counts as the query's mean, or as 1 s."""
        return query.runs * (query.timed_seconds / query.timed_runs if query.timed_runs else 1)


def read(paths: Iterable[Path]) -> Log:
    log, shapes = Log(), dict[object, Logged | None]()
    with progress.step("Reading the query log"):
        for ran in chain.from_iterable(map(read_entries, paths)):
            if not (found := selects.extract(ran.text, log.passed_over)):
                continue
            if (key := (found[1], ran.database)) not in shapes:
                if len(shapes) == MOST_SHAPES:
                    raise InputError(
                        f"The log has over {MOST_SHAPES:,} different queries, which is the limit. "
                        "Use a log of a shorter period."
                    )
                shapes[key] = _parsed(found[0], ran)
            if query := shapes[key]:
                query.sql, query.origin, query.runs = found[0], ran.origin, query.runs + ran.runs
                query.timed_runs += ran.runs if ran.seconds is not None else 0
                query.timed_seconds += ran.seconds or 0
            else:
                log.passed_over[selects.UNREADABLE] += 1
    log.queries = sorted(filter(None, shapes.values()), key=log.seconds, reverse=True)
    return log


def _parsed(sql: str, ran: LogEntry) -> Logged | None:
    try:
        tree = dialect.parse(one_statement(sql, Path(ran.origin)))
    except (InputError, sqlglot.errors.SqlglotError):
        return None
    return Logged(sql, ran.origin, ran.database, frozenset(map(full_name, stored_tables(tree))))
