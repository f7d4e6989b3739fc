"""The interface of an engine. Queries are always HiveQL, and each engine translates them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from harness.cluster.workspace import Types
from harness.connect.hive import Execution, ResultColumn, Row
from harness.formats.base import BuiltTable
from harness.needs import Lacks, Need
from harness.results.model import Dataset
from harness.sql.spec import Spec
from harness.workload.layout import Storage
from harness.workload.table import TableDefinition


class Session(Protocol):
    """A query that is refused, fails or runs past its limit raises `QueryError`."""

    def run(
        self, hiveql: str, limit_seconds: float | None = None, by_table: bool = False
    ) -> Execution:
        """With the counters. `by_table` asks for each table's bytes, and may slow the query."""

    def each_row(self, hiveql: str) -> tuple[list[ResultColumn], Iterator[Row]]:
        """Only the rows that are taken leave the cluster."""

    def explain(self, hiveql: str) -> str: ...

    def partitions(self, hiveql: str) -> set[str] | None:
        """Those that the plan does not prune. None, if the engine does not tell."""

    def changed(self, settings: Mapping[str, object]) -> AbstractContextManager[None]:
        """Hive's settings for a few queries. Raises `QueryError` if they cannot be had."""

    def lost_services(self) -> list[str]:
        """Those that died since the session began."""


class Contents(Protocol):
    """What is known of a table's source."""

    @property
    def definition(self) -> TableDefinition: ...

    @property
    def dataset(self) -> Dataset: ...

    @property
    def original(self) -> Spec | None: ...

    @property
    def has_line_ends(self) -> bool: ...


class Engine(Protocol):
    name: str
    needs: set[Need]
    lacks: Lacks

    @property
    def versions(self) -> Mapping[str, str]:
        """Of software that the cluster does not report."""

    def cannot_read(self, storage: Storage, table: Contents) -> str | None:
        """Why it would fail on the table stored that way, or misread it."""

    def cannot_run(self, hiveql: str, tables: Types) -> str | None:
        """Why the query would not mean there what it means in Hive."""

    def open(self, tables: Sequence[BuiltTable]) -> AbstractContextManager[Session]:
        """A session in which these tables' views can be queried."""
