"""A reference gives the answers that the layouts must match, and facts about the source's rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from itertools import islice
from typing import Self

from harness.connect.hive import ROW_LIMIT, Hive
from harness.engines.hive import HiveSession
from harness.errors import InputError
from harness.sql.names import replace_tables
from harness.verify.answers import UNANSWERABLE, Answer, ask, cause
from harness.verify.judge import Judge
from harness.verify.values import Row, plain


class Reference(ABC):
    engine: str
    local_tables: frozenset[str] = frozenset()  # the tables that are read without the cluster

    @abstractmethod
    def answer(self, hiveql: str) -> Answer: ...

    @abstractmethod
    def give_answer(self, judge: Judge, duckdb_sql: str | None) -> None:
        """Give the judge the reference answer, from the user's DuckDB query if there is one."""

    @abstractmethod
    def merged(self, other: Self) -> Self:
        """Return a reference that has the tables of both."""

    @abstractmethod
    def close(self) -> None:
        """Free the memory. The reference can still be queried afterwards."""

    def row(self, hiveql: str, purpose: str) -> Row | None:
        return next(iter(self.rows(hiveql, purpose, most=1)), None)

    def rows(self, hiveql: str, purpose: str, most: int = ROW_LIMIT) -> list[Row]:
        try:
            return list(map(plain, islice(self._any_answer(hiveql).rows, most)))
        except UNANSWERABLE as error:
            raise InputError(
                f"{self.engine} cannot compute {purpose}: {cause(error)}\nCorrect workload.yaml."
            ) from None

    def _any_answer(self, hiveql: str) -> Answer:
        return self.answer(hiveql)


class HiveReference(Reference):
    """Hive checks itself here, so an answer that agrees is `consistent` and never `verified`."""

    engine = "Hive"

    def __init__(self, connection: Callable[[], Hive], views: Mapping[str, str]) -> None:
        self._connection, self._views = connection, dict(views)

    def answer(self, hiveql: str) -> Answer:
        return ask(HiveSession(self._connection()), replace_tables(hiveql, self._views))

    def give_answer(self, judge: Judge, duckdb_sql: str | None) -> None:
        judge.start_from(self._views, self.answer(judge.sql))

    def merged(self, other: Self) -> Self:
        return type(self)(self._connection, self._views | other._views)

    def close(self) -> None:
        """Do nothing: no rows are held, and the caller owns the connection."""
