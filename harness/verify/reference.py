"""Reference answers: what DuckDB computes from source files, or Hive from the user's own table."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import sqlglot
from sqlglot import exp

from harness import progress
from harness.clients.hive import Hive, QueryError
from harness.errors import HarnessError
from harness.verify import translation
from harness.verify.answers import ROW_LIMIT, Expected, Row, group_ties, plain
from harness.verify.window import window
from harness.workload.catalog import QueryFile
from harness.workload.schema import Definition
from harness.workload.sql import bind, literal, retarget

UNANSWERABLE = (sqlglot.errors.SqlglotError, duckdb.Error, QueryError)


class Oracle(ABC):
    engine: str
    definition: Definition

    @abstractmethod
    def _parse(self, hiveql: str) -> exp.Expr: ...

    @abstractmethod
    def _fetch(self, query: exp.Expr) -> Iterator[Row]: ...

    def _tree(self, query: QueryFile, parameters: Mapping[str, str]) -> exp.Expr:
        return self._parse(bind(query.sql, parameters))

    def row(self, hiveql: str, purpose: str) -> Row | None:
        return next(iter(self.rows(hiveql, purpose, most=1)), None)

    def rows(self, hiveql: str, purpose: str, most: int = ROW_LIMIT) -> list[Row]:
        try:
            return list(map(plain, islice(self._fetch(self._parse(hiveql)), most)))
        except UNANSWERABLE as error:
            raise HarnessError(
                f"{self.engine} cannot compute {purpose}: {_first_line(error)}\n"
                "Correct workload.yaml."
            ) from None

    def default(self, parameter: str) -> str:
        query = self.definition.parameters[parameter].default
        row = self.row(query, f"the default of {parameter}")
        if not row or row[0] is None:
            raise HarnessError(f"The data gives no value for {parameter}. Set it with --param.")
        return str(row[0])

    def expected(self, query: QueryFile, parameters: Mapping[str, str]) -> Expected | None:
        """The right answer, or None where the engine cannot give it."""
        try:
            whole = window(self._tree(query, parameters))
            keyed = (
                (tuple(row[at] for at in whole.key_positions), row[: len(row) - whole.added])
                for row in map(plain, self._fetch(whole.query))
            )
            return group_ties(query.name, keyed, whole.offset, whole.limit)
        except UNANSWERABLE as error:
            remedy = f" To verify it, write {query.name}.duckdb.sql." * isinstance(self, Reference)
            progress.warn(
                f"{query.name} has no reference answer ({_first_line(error)}), so its layouts are "
                f"only compared with each other.{remedy}"
            )
            return None


class Reference(Oracle):
    engine = "DuckDB"

    def __init__(self, definition: Definition, parquet: Path) -> None:
        self.definition = definition
        settings: dict[str, Any] = {
            "memory_limit": "400MB",
            "threads": 2,  # each one needs memory of its own
            "temp_directory": str(parquet.with_name("duckdb")),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        self._database = duckdb.connect(config=settings)
        self._database.execute("SET enable_progress_bar = false")
        rows = f"read_parquet({literal(str(parquet), 'duckdb')})"
        self._database.execute(f"CREATE VIEW _source AS SELECT * FROM {rows}")
        derived = [f"CAST({c.expression} AS {c.type}) AS `{c.name}`" for c in definition.derived]
        view = (
            f"CREATE VIEW `{definition.name}` AS SELECT {', '.join(['*', *derived])} FROM _source"
        )
        self.row(view, "the derived columns")

    def close(self) -> None:
        self._database.close()

    def _parse(self, hiveql: str) -> exp.Expr:
        return translation.parse(hiveql)

    def _tree(self, query: QueryFile, parameters: Mapping[str, str]) -> exp.Expr:
        if query.duckdb_sql:
            return sqlglot.parse_one(bind(query.duckdb_sql, parameters, "duckdb"), "duckdb")
        return super()._tree(query, parameters)

    def _fetch(self, query: exp.Expr) -> Iterator[Row]:
        cursor = self._database.execute(translation.to_duckdb(query))
        while rows := cursor.fetchmany(10_000):
            yield from rows


class HiveReference(Oracle):
    """Hive checks itself here, so an answer that agrees is `consistent` and never `verified`."""

    engine = "Hive"

    def __init__(self, definition: Definition, hive: Hive, view: str) -> None:
        self.definition, self.hive, self._view = definition, hive, view

    def _parse(self, hiveql: str) -> exp.Expr:
        sql = retarget(hiveql, self.definition.name, self._view)
        return sqlglot.parse_one(sql, translation.Hive4)

    def _fetch(self, query: exp.Expr) -> Iterator[Row]:
        return self.hive.each_row(query.sql(translation.Hive4, identify=True, comments=False))


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:200]
