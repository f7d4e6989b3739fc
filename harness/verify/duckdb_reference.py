"""Reference answers that DuckDB computes from the source's rows, independently of Hive."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import duckdb
import pyarrow as pa
import sqlglot
from sqlglot import exp

from harness import translation
from harness.sql import dialect
from harness.sql.statements import literal
from harness.translation import Relation, UnprovedError
from harness.translation.types import named, of_column, quoted
from harness.verify.answers import Answer
from harness.verify.check import AnswerCheck
from harness.verify.judge import Judge
from harness.verify.reference import Reference
from harness.verify.values import from_duckdb
from harness.workload.table import TableDefinition


class LocalTable(NamedTuple):
    definition: TableDefinition
    parquet: Path


class DuckDbReference(Reference):
    """This connects on first use, so it can be closed, reused and sent to another process."""

    engine = "DuckDB"

    def __init__(self, tables: Sequence[LocalTable]) -> None:
        self._tables = list(tables)
        self.local_tables = frozenset(table.definition.name for table in tables)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._tables,)

    def close(self) -> None:
        if database := vars(self).pop("_database", None):
            database.close()

    def merged(self, other: Self) -> Self:
        return type(self)(self._tables + other._tables)

    def answer(self, hiveql: str) -> Answer:
        return self.fetch(dialect.parse(hiveql))

    def give_answer(self, judge: Judge, duckdb_sql: str | None) -> None:
        if duckdb_sql:
            tree, answer = sqlglot.parse_one(duckdb_sql, "duckdb"), self.run(duckdb_sql)
            judge.trust(AnswerCheck(tree, answer.columns, answer.whole()), self._fetch_untranslated)
        else:
            answer = self.answer(judge.sql)
            judge.trust(AnswerCheck(judge.query, answer.columns, answer.whole()), self.fetch)

    def fetch(self, query: exp.Expr) -> Answer:
        rows = translation.translate(query, self._relations)
        return replace(self.run(translation.as_fetched(rows)), columns=[x for x, _ in rows.columns])

    def run(self, sql: str) -> Answer:
        cursor = self._database.execute(sql)
        rows = chain.from_iterable(iter(lambda: cursor.fetchmany(10_000), []))
        return Answer([column[0] for column in cursor.description], map(from_duckdb, rows))

    def batches(self, hiveql: str) -> Iterator[pa.RecordBatch]:
        """Return many rows quickly, for an estimate. They keep the order of the table's rows."""
        try:
            sql = translation.translate(dialect.parse(hiveql), self._relations).sql
        except UnprovedError:
            sql = sqlglot.parse_one(hiveql, dialect.Hive4).sql("duckdb", identify=True)
        try:
            yield from self._database.sql(sql).to_arrow_reader(2**17)
        except (OSError, pa.ArrowException) as error:  # Arrow passes on a later row's error
            raise duckdb.Error(str(error)) from None

    def _fetch_untranslated(self, query: exp.Expr) -> Answer:
        return self.run(query.sql("duckdb", identify=True))

    def _any_answer(self, hiveql: str) -> Answer:
        """Fall back on sqlglot's translation, since no verdict depends on this answer."""
        try:
            return self.answer(hiveql)
        except UnprovedError:
            return self._fetch_untranslated(sqlglot.parse_one(hiveql, dialect.Hive4))

    @cached_property
    def _relations(self) -> dict[str, Relation]:
        return {table.definition.name: _relation(table) for table in self._tables}

    @cached_property
    def _database(self) -> duckdb.DuckDBPyConnection:
        settings: dict[str, Any] = {
            "memory_limit": "400MB",
            "threads": 2,  # each thread needs its own memory
            "temp_directory": str(self._tables[0].parquet.with_suffix(".duckdb")),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        database = duckdb.connect(config=settings)
        database.execute("SET enable_progress_bar = false; SET max_expression_depth = 10000")
        database.execute("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'")  # not this machine's
        for name, rows in self._relations.items():
            columns = ", ".join(quoted(column) for column, _ in rows.columns)
            database.execute(f"CREATE VIEW {quoted(name)} ({columns}) AS {rows.sql}")
        return database


def _relation(table: LocalTable) -> Relation:
    """Select the source's rows and derived columns. Each row check compares those with Hive's."""
    definition = table.definition
    stored = [(each.name, of_column(each.type)) for each in definition.columns]
    listing = ", ".join(f"{quoted(name)} AS c{at}" for at, (name, _) in enumerate(stored))
    file = f"read_parquet({literal(str(table.parquet), 'duckdb')})"
    source = Relation(f"SELECT {listing} FROM {file}", stored)
    values = [quoted(name) for name, _ in stored]
    derived = [(each.name, named(each.type)) for each in definition.derived]
    casts = [f"CAST({x.expression} AS {x.type})" for x in definition.derived]
    try:
        query = dialect.parse(f"SELECT {', '.join(['*', *casts])} FROM source")
        sql = translation.translate(query, {"source": source}).sql
    except UnprovedError:
        values += [sqlglot.transpile(x, dialect.Hive4, "duckdb")[0] for x in casts]
        sql = f"SELECT {', '.join(f'{x} AS c{at}' for at, x in enumerate(values))} FROM {file}"
    return Relation(sql, stored + derived)
