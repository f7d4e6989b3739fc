"""`TableFormat` for external Hive tables."""

from collections.abc import Mapping
from typing import Any

from harness.cluster.workspace import HadoopWorkspace
from harness.formats.base import Usage
from harness.formats.hive import cold, ddl, file_checks, inheritance
from harness.formats.table import Place, TablePlan
from harness.maintain import journal
from harness.sql.spec import text

PARTITIONS_AT_ONCE = 100


class HiveFormat:
    def __init__(self, workspace: HadoopWorkspace) -> None:
        self._workspace = workspace

    def ddl(self, table: TablePlan) -> str:
        spec = inheritance.for_measuring(ddl.spec_of(table))
        return ddl.create_table(table.place.table, spec, table.place.location)

    def view_ddl(self, table: TablePlan) -> str:
        return table.create_view()

    def create(self, table: TablePlan) -> None:
        self._workspace.hive.run(self.ddl(table))

    def add_partitions(self, table: TablePlan, folders: Mapping[str, Mapping[str, str]]) -> None:
        """MSCK would refuse a value that has to be escaped."""
        clauses = [
            f"PARTITION ({', '.join(f'`{name}`={text(x)}' for name, x in keys.items())}) "
            f"LOCATION {text(folder)}"
            for folder, keys in sorted(folders.items())
        ]
        for at in range(0, len(clauses), PARTITIONS_AT_ONCE):
            some = " ".join(clauses[at : at + PARTITIONS_AT_ONCE])
            self._workspace.hive.run(f"ALTER TABLE {table.place.table} ADD {some}")

    def aggregate(self, table: TablePlan, expressions: list[str]) -> tuple[Any, ...]:
        rows = table.select_from(table.place.table)
        return self._workspace.hive.rows(f"SELECT {', '.join(expressions)} FROM ({rows}) built")[0]

    def check_files(self, table: TablePlan, rows: int) -> None:
        if table.storage != table.definition.start:  # Hive did not write those
            file_checks.check(table, rows, self._workspace.hive, self._workspace.files)

    def publish(self, table: TablePlan) -> None:
        self._workspace.hive.run(table.create_view())

    def exists(self, table: TablePlan) -> bool:
        return {table.place.table, table.place.view} <= self._names()

    def move_cold_partitions(self, table: TablePlan) -> None:
        if (newest := table.storage.keep_newest) is not None:
            self._workspace.disconnect()  # only then has YARN room for DistCp
            cold.move(self._full_name(table.place), newest, table.label)

    def usage(self, table: TablePlan) -> Usage:
        hot = self._workspace.files.usage(table.place.location)
        moved = cold.sizes(self._full_name(table.place)) if self._is_tiered(table.place) else []
        return Usage(hot.files + len(moved), hot.bytes + sum(moved), sum(moved), hot.objects)

    def drop(self, place: Place) -> None:
        hive, files, is_tiered = self._workspace.hive, self._workspace.files, self._is_tiered(place)
        if is_tiered and place.table in self._names():  # so that its cold files go too
            purge = "'external.table.purge'='true'"
            hive.run(f"ALTER TABLE `{place.table}` SET TBLPROPERTIES ({purge})")
        hive.run(f"DROP TABLE IF EXISTS `{place.table}`")
        if is_tiered:
            files.delete(journal.path(self._full_name(place)))
        files.delete(place.location)

    def drop_view(self, place: Place) -> None:
        self._workspace.hive.run(f"DROP VIEW IF EXISTS `{place.view}`")

    def _names(self) -> set[str]:
        return {name for (name,) in self._workspace.hive.rows("SHOW TABLES")}

    def _is_tiered(self, place: Place) -> bool:
        return self._workspace.files.exists(journal.path(self._full_name(place)))

    def _full_name(self, place: Place) -> str:
        return f"{self._workspace.database}.{place.table}"
