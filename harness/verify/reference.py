"""Reference answers: what DuckDB computes from source files, or Hive from the user's own table."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import sqlglot
from sqlglot import exp

from harness.clients.hive import ROW_LIMIT, Hive, QueryError
from harness.errors import HarnessError
from harness.verify import dialect, translation
from harness.verify.answers import Answer, TooLargeError
from harness.verify.translation import Relation, UnprovedError
from harness.verify.translation.types import named, quoted
from harness.verify.values import Row, from_duckdb, from_hive, plain
from harness.workload.schema import Definition
from harness.workload.sql import literal, retarget

UNANSWERABLE = (
    *(sqlglot.errors.SqlglotError, duckdb.Error, QueryError),
    *(UnprovedError, TooLargeError, RecursionError),
)
# What a query for Hive says in the place of the two functions that only the translation has.
HIVE_SPELLINGS = {
    "tie_break": lambda seed, *parts: f"md5(concat({seed}, ' ', hash({', '.join(parts) or 0})))",
    "nudge": lambda value, sign: f"({value} * (1e0 + {sign} * 1e-12))",
}


class Oracle(ABC):
    engine: str
    definition: Definition

    @abstractmethod
    def answer(self, hiveql: str) -> Answer: ...

    def row(self, hiveql: str, purpose: str) -> Row | None:
        return next(iter(self.rows(hiveql, purpose, most=1)), None)

    def rows(self, hiveql: str, purpose: str, most: int = ROW_LIMIT) -> list[Row]:
        try:
            return list(map(plain, islice(self._any_answer(hiveql).rows, most)))
        except UNANSWERABLE as error:
            raise HarnessError(
                f"{self.engine} cannot compute {purpose}: {cause(error)}\nCorrect workload.yaml."
            ) from None

    def _any_answer(self, hiveql: str) -> Answer:
        return self.answer(hiveql)

    def default(self, parameter: str) -> str:
        query = self.definition.parameters[parameter].default
        row = self.row(query, f"the default of {parameter}")
        if not row or row[0] is None:
            raise HarnessError(f"The data gives no value for {parameter}. Set it with --param.")
        return str(row[0])


class Reference(Oracle):
    """It connects when it is first asked, so it can be closed, kept and sent to another process."""

    engine = "DuckDB"

    def __init__(self, definition: Definition, parquet: Path) -> None:
        self.definition, self._parquet = definition, parquet
        if definition.derived:
            self.rows(f"SELECT * FROM `{definition.name}` LIMIT 0", "the derived columns")

    def __getstate__(self) -> dict[str, Any]:
        return {"definition": self.definition, "_parquet": self._parquet}

    def close(self) -> None:
        if database := vars(self).pop("_database", None):
            database.close()

    def answer(self, hiveql: str) -> Answer:
        return self.fetch(dialect.parse(hiveql))

    def fetch(self, query: exp.Expr) -> Answer:
        rows = translation.translate(query, {self.definition.name: self._table})
        return replace(self.run(translation.as_fetched(rows)), columns=[x for x, _ in rows.columns])

    def fetch_own(self, query: exp.Expr) -> Answer:
        """A query that is in DuckDB's SQL already."""
        return self.run(query.sql("duckdb", identify=True))

    def run(self, sql: str) -> Answer:
        cursor = self._database.execute(sql)

        def rows() -> Iterator[Row]:
            while batch := cursor.fetchmany(10_000):
                yield from map(from_duckdb, batch)

        return Answer([column[0] for column in cursor.description], rows())

    def _any_answer(self, hiveql: str) -> Answer:
        """A parameter's default is no verdict, so sqlglot's own translation will do for it."""
        try:
            return self.answer(hiveql)
        except UnprovedError:
            return self.fetch_own(sqlglot.parse_one(hiveql, dialect.Hive4))

    @cached_property
    def _table(self) -> Relation:
        """The source's rows with the derived columns. Each row check proves those against Hive."""
        stored = [(each.name, named(each.type)) for each in self.definition.columns]
        listing = ", ".join(f"{quoted(name)} AS c{at}" for at, (name, _) in enumerate(stored))
        file = f"read_parquet({literal(str(self._parquet), 'duckdb')})"
        source = Relation(f"SELECT {listing} FROM {file}", stored)
        values = [quoted(name) for name, _ in stored]
        derived = [(each.name, named(each.type)) for each in self.definition.derived]
        casts = [f"CAST({x.expression} AS {x.type})" for x in self.definition.derived]
        try:
            query = dialect.parse(f"SELECT {', '.join(['*', *casts])} FROM source")
            sql = translation.translate(query, {"source": source}).sql
        except UnprovedError:
            values += [sqlglot.transpile(x, dialect.Hive4, "duckdb")[0] for x in casts]
            sql = f"SELECT {', '.join(f'{x} AS c{at}' for at, x in enumerate(values))} FROM {file}"
        return Relation(sql, stored + derived)

    @cached_property
    def _database(self) -> duckdb.DuckDBPyConnection:
        settings: dict[str, Any] = {
            "memory_limit": "400MB",
            "threads": 2,  # each one needs memory of its own
            "temp_directory": str(self._parquet.with_suffix(".duckdb")),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        database = duckdb.connect(config=settings)
        database.execute("SET enable_progress_bar = false; SET max_expression_depth = 10000")
        database.execute("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'")  # not this machine's
        names = ", ".join(quoted(name) for name, _ in self._table.columns)
        database.execute(
            f"CREATE VIEW {quoted(self.definition.name)} ({names}) AS {self._table.sql}"
        )
        return database


class HiveReference(Oracle):
    """Hive checks itself here, so an answer that agrees is `consistent` and never `verified`."""

    engine = "Hive"

    def __init__(self, definition: Definition, hive: Hive, view: str) -> None:
        self.definition, self.hive, self.view = definition, hive, view

    def answer(self, hiveql: str) -> Answer:
        return ask_hive(self.hive, retarget(hiveql, self.definition.name, self.view))


def ask_hive(hive: Hive, hiveql: str) -> Answer:
    columns, rows = hive.each_row(hive.spelled(hiveql))
    types = [column.type for column in columns]
    return Answer([column.name for column in columns], (from_hive(row, types) for row in rows))


def as_hiveql(query: exp.Expr) -> str:
    query = query.copy()
    for node in reversed(list(query.walk())):
        if spelling := HIVE_SPELLINGS.get(dialect.called(node)):
            node.replace(dialect.parse(spelling(*map(dialect.write, node.expressions))))
    return dialect.write(query)


def cause(error: BaseException) -> str:
    """In a few words."""
    if isinstance(error, sqlglot.ParseError) and error.errors:
        return f"the syntax near {error.errors[0].get('highlight', '')!r}"
    if isinstance(error, RecursionError):
        return "an expression that is nested too deeply"
    return re.sub("^Invalid Input Error: ", "", str(error).partition("\n")[0])[:200]
