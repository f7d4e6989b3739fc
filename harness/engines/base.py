"""The interface of an engine. Queries are always HiveQL, and each engine translates them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from harness.cluster.workspace import HadoopWorkspace, Types
from harness.connect.hive import Execution, QueryError, ResultColumn, Row
from harness.engines.pushdown import Pushdown
from harness.errors import InputError
from harness.formats.base import BuiltTable
from harness.needs import Lacks, Need
from harness.results.model import Dataset
from harness.sql.spec import Spec
from harness.workload.layout import Storage
from harness.workload.table import TableDefinition


class Session(Protocol):
    """A query that is refused, fails or runs past its limit raises `QueryError`."""

    lost_services: Callable[[], list[str]]  # those that have died since the session began

    def run(
        self, hiveql: str, limit_seconds: float | None = None, by_table: bool = False
    ) -> Execution:
        """Run the query and return its counters too. `by_table` adds bytes per table, at a cost."""

    def each_row(self, hiveql: str) -> tuple[list[ResultColumn], Iterator[Row]]:
        """Stream the answer, so that only the rows that are consumed leave the cluster."""

    def explain(self, hiveql: str) -> str: ...

    def partitions(self, hiveql: str) -> set[str] | None:
        """Return the partitions that the plan reads, or None if the engine does not say."""
        return None

    def changed(self, settings: Mapping[str, object]) -> AbstractContextManager[None]:
        """Apply Hive settings for the length of a context, or raise `QueryError`."""
        raise QueryError("Hive's settings do not apply to this engine.")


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


class Login(Protocol):
    """Everything that is needed to open a session, in a form that another process can receive."""

    def open(self) -> AbstractContextManager[Session]: ...


class Engine:
    name: str
    needs: set[Need] = set()
    lacks: Lacks = {}
    pushdown = Pushdown()
    runs_in_hive = False
    counts_bytes_outside_hdfs = True
    writes_format: str | None = None  # a table format that this engine writes and Hive cannot

    def __init__(self, workspace: HadoopWorkspace) -> None:
        self._workspace = workspace

    @property
    def versions(self) -> Mapping[str, str]:
        """The versions of software that the cluster does not report."""
        return {}

    def cannot_read(self, storage: Storage, table: Contents) -> str | None:
        """Return the reason, if any, why the engine would fail on or misread this table."""
        return None

    def cannot_run(self, hiveql: str, tables: Types) -> str | None:
        """Return the reason, if any, why the query would not mean what it means in Hive."""
        return None

    def open(self, tables: Sequence[BuiltTable]) -> AbstractContextManager[Session]:
        """Open a session in which the views of these tables can be queried."""
        raise NotImplementedError

    @property
    def can_share(self) -> bool:
        """Whether `shared` gives the session that has built and checked the layouts."""
        return False

    def shared(self, tables: Sequence[BuiltTable]) -> AbstractContextManager[Session]:
        """Open a session that may be the one that builds, and so may be warm already."""
        return self.open(tables)

    def login(self, tables: Sequence[BuiltTable], tasks_per_user: int | None) -> Login:
        raise InputError(f"A stress test cannot run on {self.name}. Choose another --engine.")
