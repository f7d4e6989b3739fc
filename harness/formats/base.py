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
    """A table as a user's script knows it."""

    database: str
    name: str  # which the names of its copies start with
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
        """What its view selects, for an engine that cannot read Hive's views."""
        own = self.plan.definition.table
        is_users = own and own.name == self.scanned
        return self.plan.select_from(own.rows if own and is_users else self.scanned)


class TableFormat(Protocol):
    def ddl(self, table: TablePlan) -> str:
        """The statement that creates it."""

    def view_ddl(self, table: TablePlan) -> str: ...

    def create(self, table: TablePlan) -> None:
        """It is empty, and no query sees it yet."""

    def add_partitions(self, table: TablePlan, folders: Mapping[str, Mapping[str, str]]) -> None:
        """Those whose files were written from outside: each folder, with its keys' values."""

    def gather_statistics(self, table: TablePlan) -> None:
        """Give it the table and column statistics that it would have after `apply`."""

    def aggregate(self, table: TablePlan, expressions: list[str]) -> tuple[Any, ...]:
        """Their values over the rows that its view would show."""

    def check_files(self, table: TablePlan, rows: int) -> None:
        """Raises CheckFailedError, if they were not written as the layout asks."""

    def publish(self, table: TablePlan) -> None:
        """Point its view at it, in one step."""

    def exists(self, table: TablePlan) -> bool:
        """The table and a view of that name, wherever the view points."""

    def move_cold_partitions(self, table: TablePlan) -> None:
        """As its `keep_newest` asks."""

    def usage(self, table: TablePlan) -> Usage: ...

    def drop(self, place: Place) -> None:
        """The table and its files, or what there is of them. The view stays."""

    def drop_view(self, place: Place) -> None: ...
