"""Fills an Iceberg table with Trino's INSERT."""

from harness.connect.trino import Trino
from harness.connect.trino_catalog import TrinoCatalog, fair_trino, full_name
from harness.engines.trino import TrinoEngine
from harness.formats import iceberg
from harness.formats.base import BuiltTable
from harness.formats.table import TablePlan
from harness.layouts.base import Fill, FormatBuilder
from harness.sources.base import SourceTable
from harness.sql.spec import quoted
from harness.translation import Relation


class TrinoBuilder(FormatBuilder):
    name = "trino"

    def cannot_start_from(self, source: SourceTable) -> str | None:
        return TrinoEngine(self._workspace).cannot_read(source.definition.start, source)

    def fill(self, table: TablePlan, start: BuiltTable) -> Fill:
        target = self._name(f"{self._workspace.database}.{table.place.table}")
        rows = self._rows(table, start)
        statements = [*self._settings(table), f"INSERT INTO {target}\n{rows.sql}"]
        return Fill(lambda _: self._run(statements), statements)

    def script(self, table: TablePlan, start: BuiltTable) -> str:
        """Write a CREATE TABLE AS, which fails if the name is taken and so overwrites nothing."""
        origin = start.origin
        name = self._name(f"{origin.database}.{origin.name}_{table.place.layout}")
        exact = f"\"{self._workspace.trino.hive_catalog}\".timestamp_precision = 'MICROSECONDS'"
        create = f"CREATE TABLE {name}\n{iceberg.properties(table.storage)} AS"
        statements = [
            f"SET SESSION {exact}",
            *self._settings(table),
            f"{create}\n{self._rows(table, start).named}",
        ]
        return (
            f"-- For Trino, not Hive. Builds {name}, and leaves the original as it is.\n"
            "-- Over 100 partitions need a higher iceberg.max-partitions-per-writer.\n"
            "-- Hive and Pig cannot read the new table without Iceberg's own libraries.\n"
        ) + "".join(f"{statement};\n" for statement in statements)

    def _rows(self, table: TablePlan, start: BuiltTable) -> Relation:
        with Trino(self._workspace.trino) as trino:
            catalog = TrinoCatalog(trino, {"original": start.query})
            return catalog.translated(f"SELECT {quoted(table.file_columns)} FROM original")

    def _settings(self, table: TablePlan) -> list[str]:
        return iceberg.write_settings(table.storage, str(self._workspace.trino.iceberg_catalog))

    def _name(self, table: str) -> str:
        return full_name(self._workspace.trino, table, is_iceberg=True)

    def _run(self, statements: list[str]) -> None:
        with fair_trino(self._workspace.trino) as trino:
            for statement in statements:
                trino.run(statement)
