"""`TableFormat` for external Hive tables."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol

from harness.cluster.workspace import HadoopWorkspace
from harness.connect import describe
from harness.connect.hive import Hive, QueryError
from harness.formats.base import Usage
from harness.formats.hive import ddl, file_checks, inheritance
from harness.formats.table import Place, TablePlan


class ColdPartitions(Protocol):
    """Moves a layout's old partitions to the object store. Tables go by their full names."""

    def journal(self, table: str) -> str:
        """Return the path of a file that exists once the table has been tiered."""

    def move(self, table: str, keep_newest: int, label: str) -> None: ...

    def sizes(self, table: str) -> list[int]:
        """Return the size of each of the table's files in the object store."""


class HiveFormat:
    def __init__(self, workspace: HadoopWorkspace, cold: ColdPartitions) -> None:
        self._workspace, self._cold = workspace, cold

    def ddl(self, table: TablePlan) -> str:
        return ddl.create_layout(table)

    def view_ddl(self, table: TablePlan) -> str:
        return table.create_view()

    def create(self, table: TablePlan) -> None:
        self._workspace.hive.run(self.ddl(table))

    def add_partitions(self, table: TablePlan, folders: Mapping[str, Mapping[str, str]]) -> None:
        """Add each partition by name, because MSCK refuses a value that has to be escaped."""
        for statement in ddl.add_partitions(table.place.table, sorted(folders.items())):
            self._workspace.hive.run(statement)

    def gather_statistics(self, table: TablePlan) -> None:
        with self._workspace.hive.changed(ddl.FOR_ANALYZING):
            self._workspace.hive.run(ddl.analyze(table.place.table, ddl.spec_of(table)))

    def aggregate(self, table: TablePlan, expressions: list[str]) -> tuple[Any, ...]:
        rows = table.select_from(table.place.table)
        return self._workspace.hive.rows(f"SELECT {', '.join(expressions)} FROM ({rows}) built")[0]

    def check_files(self, table: TablePlan, rows: int) -> None:
        if table.storage != table.definition.start:  # the starting layout's files were uploaded
            file_checks.check(table, rows, self._workspace.hive, self._workspace.files)

    def publish(self, table: TablePlan) -> None:
        self._workspace.hive.run(table.create_view())

    def exists(self, table: TablePlan) -> bool:
        return {table.place.table, table.place.view} <= self._names()

    def move_cold_partitions(self, table: TablePlan) -> None:
        if (newest := table.storage.keep_newest) is not None:
            self._workspace.disconnect()  # only then has YARN room for DistCp
            self._cold.move(self._full_name(table.place), newest, table.label)

    def usage(self, table: TablePlan) -> Usage:
        hot = self._workspace.files.usage(table.place.location)
        name = self._full_name(table.place)
        moved = self._cold.sizes(name) if self._is_tiered(table.place) else []
        return Usage(hot.files + len(moved), hot.bytes + sum(moved), sum(moved), hot.objects)

    def drop(self, place: Place) -> None:
        hive, files, is_tiered = self._workspace.hive, self._workspace.files, self._is_tiered(place)
        if is_tiered and place.table in self._names():  # so that its cold files go too
            purge = "'external.table.purge'='true'"
            hive.run(f"ALTER TABLE `{place.table}` SET TBLPROPERTIES ({purge})")
        hive.run(f"DROP TABLE IF EXISTS `{place.table}`")
        if is_tiered:
            files.delete(self._cold.journal(self._full_name(place)))
        files.delete(place.location)

    def drop_view(self, place: Place) -> None:
        self._workspace.hive.run(f"DROP VIEW IF EXISTS `{place.view}`")

    def _names(self) -> set[str]:
        return {name for (name,) in self._workspace.hive.rows("SHOW TABLES")}

    def _is_tiered(self, place: Place) -> bool:
        return self._workspace.files.exists(self._cold.journal(self._full_name(place)))

    def _full_name(self, place: Place) -> str:
        return f"{self._workspace.database}.{place.table}"


class SqlOnlyHiveFormat(HiveFormat):
    """The format on a cluster that is reached only through SQL. Hive chooses the locations."""

    def ddl(self, table: TablePlan) -> str:
        spec = inheritance.for_measuring(ddl.spec_of(table))
        purged = replace(spec, properties={**spec.properties, "external.table.purge": "true"})
        return ddl.create_table(table.place.table, purged)

    def check_files(self, table: TablePlan, rows: int) -> None:
        """Check nothing. The report says that the files were not checked."""

    def usage(self, table: TablePlan) -> Usage:
        hive, database = self._workspace.hive, self._workspace.database
        return Usage(*describe.files_and_bytes(hive, database, table.place.table))

    def drop(self, place: Place) -> None:
        purge(self._workspace.hive, place.table)


def purge(hive: Hive, table: str) -> None:
    """Drop a table with its files. Before version 4, Hive deletes only a managed table's files."""
    if not hive.version().startswith("4."):
        with suppress(QueryError):  # no such table, or a vendor's Hive that does purge
            hive.run(f"ALTER TABLE `{table}` SET TBLPROPERTIES ('EXTERNAL'='FALSE')")
    hive.run(f"DROP TABLE IF EXISTS `{table}`")
