"""The interface of a table format, and a table that is ready to be queried."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from harness.formats.table import Place, TablePlan
from harness.workload.layout import Storage


@dataclass(frozen=True)
class FormatAbilities:
    hive_can_read: bool = True
    hides_partitions: bool = False  # a filter on the source column prunes, and any value is allowed
    has_metadata_files: bool = False  # they list the data files, in place of the metastore


ABILITIES = {
    "iceberg": FormatAbilities(hive_can_read=False, hides_partitions=True, has_metadata_files=True)
}


def abilities(storage: Storage) -> FormatAbilities:
    return ABILITIES.get(storage.format, FormatAbilities())


@dataclass(frozen=True)
class Usage:
    files: int
    bytes: int
    cold_bytes: int = 0  # the part of `bytes` in the object store
    namenode_objects: int | None = None


@dataclass(frozen=True)
class Origin:
    """How a script for the user refers to the original table."""

    database: str
    name: str  # the names of its copies start with this
    rows: str  # what follows FROM
    filter: str | None = None
    reader: str | None = None  # the account that was found to see it with no filter or mask


@dataclass(frozen=True)
class BuiltTable:
    plan: TablePlan
    scanned: str  # DATABASE.TABLE behind the view, as plans name it
    origin: Origin
    is_partitioned: bool
    ddl: str
    usage: Usage
    rows: int
    build_seconds: float = 0
    reused: bool = False

    @property
    def view(self) -> str:
        return self.plan.place.view

    @property
    def query(self) -> str:
        """The query of the table's view, for an engine that cannot read Hive's views."""
        own = self.plan.definition.table
        is_users = own and own.name == self.scanned
        return self.plan.select_from(own.rows if own and is_users else self.scanned)


class TableFormat(Protocol):
    def ddl(self, table: TablePlan) -> str: ...

    def view_ddl(self, table: TablePlan) -> str: ...

    def create(self, table: TablePlan) -> None:
        """Create the empty table, which no view points at yet."""

    def add_partitions(self, table: TablePlan, folders: Mapping[str, Mapping[str, str]]) -> None:
        """Register uploaded partitions, given as folders with the values of their keys."""

    def gather_statistics(self, table: TablePlan) -> None:
        """Gather the table and column statistics that the table would have after `apply`."""

    def aggregate(self, table: TablePlan, expressions: list[str]) -> tuple[Any, ...]:
        """Evaluate the expressions over the rows that the table's view would show."""

    def check_files(self, table: TablePlan, rows: int) -> None:
        """Raise `CheckFailedError` if the files were not written as the layout specifies."""

    def publish(self, table: TablePlan) -> None:
        """Point the layout's view at the table, in one step."""

    def exists(self, table: TablePlan) -> bool:
        """Tell whether the table and its view exist, wherever the view points."""

    def move_cold_partitions(self, table: TablePlan) -> None:
        """Move all but the `keep_newest` partitions to the object store."""

    def usage(self, table: TablePlan) -> Usage: ...

    def drop(self, place: Place) -> None:
        """Drop whatever exists of the table and its files, and keep the view."""

    def drop_view(self, place: Place) -> None: ...
