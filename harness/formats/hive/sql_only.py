"""`TableFormat` for a cluster that is reached only through SQL. Hive chooses the locations."""

from contextlib import suppress
from dataclasses import replace

from harness.connect import describe
from harness.connect.hive import Hive, QueryError
from harness.formats.base import Usage
from harness.formats.hive import ddl, inheritance
from harness.formats.hive.format import HiveFormat
from harness.formats.table import Place, TablePlan


class SqlOnlyHiveFormat(HiveFormat):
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
