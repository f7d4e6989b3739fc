"""`TableFormat` for Iceberg tables in Parquet, which Trino makes in Hive's metastore."""

from dataclasses import replace
from typing import Any

from harness.connect.trino import Trino
from harness.connect.trino_catalog import TrinoCatalog, fair_trino, full_name
from harness.errors import CheckFailedError, InputError
from harness.formats.hive import codecs
from harness.formats.hive.format import HiveFormat
from harness.formats.table import TablePlan
from harness.sql.statements import literal
from harness.translation import UnprovedError, types
from harness.translation.trino.table import type_name
from harness.translation.types import INT, Type, quoted
from harness.workload.layout import Storage


class IcebergFormat(HiveFormat):
    """Hive lists and drops these tables, though it cannot read them. So `clean` needs no Trino."""

    def ddl(self, table: TablePlan) -> str:
        location = f"{self._workspace.file_system}{table.place.location}"
        columns = ", ".join(f"{quoted(x)} {_stored_as(y)}" for x, y in table.file_columns.items())
        clauses = properties(table.storage, f"location = {literal(location, 'trino')}")
        return f"CREATE TABLE {self._name(table.place.table)} ({columns})\n{clauses}"

    def view_ddl(self, table: TablePlan) -> str:
        """Return the statement for a Trino view, which only people who query by hand use."""
        columns = {x: _stored_as(y) for x, y in table.file_columns.items()}
        with Trino(self._workspace.trino) as trino:
            catalog = TrinoCatalog(trino, {})
            catalog.pretend("stored", columns, self._name(table.place.table), "trino")
            query = catalog.translated(table.select_from("stored"))
        return f"CREATE OR REPLACE VIEW {self._name(table.place.view)} AS\n{query.named}"

    def create(self, table: TablePlan) -> None:
        self._run(self.ddl(table))
        if table.place.table not in self._names():
            self._run(f"DROP TABLE {self._name(table.place.table)}")
            raise InputError(
                "Trino's Iceberg catalog does not use Hive's metastore. Set another "
                "iceberg_catalog."
            )

    def gather_statistics(self, table: TablePlan) -> None:
        """Do nothing, because Trino gathers statistics as it writes."""

    def aggregate(self, table: TablePlan, expressions: list[str]) -> tuple[Any, ...]:
        name = self._full_name(table.place)
        with fair_trino(self._workspace.trino) as trino:
            catalog = TrinoCatalog(trino, {"built": table.select_from(name)}, [name])
            query = catalog.translated(f"SELECT {', '.join(expressions)} FROM built")
            return trino.rows(query.sql)[0]

    def check_files(self, table: TablePlan, rows: int) -> None:
        files, wanted = self._workspace.files, table.storage.compression
        sizes = next(filter(None, files.sizes_by_folder(f"{table.place.location}/data")))
        if (codec := codecs.of_largest(sizes, "parquet", files)) != wanted:
            raise CheckFailedError(
                f"The layout {table.label} was not published: its files have the codec {codec}, "
                f"not {wanted}. Change the layout, or the catalog's setting."
            )

    def publish(self, table: TablePlan) -> None:
        if table.place.view in self._names():  # it may be Hive's, from another format
            self.drop_view(table.place)
        self._run(self.view_ddl(table))

    def _name(self, table: str) -> str:
        workspace = self._workspace
        return full_name(workspace.trino, f"{workspace.database}.{table}", is_iceberg=True)

    def _run(self, statement: str) -> None:
        with Trino(self._workspace.trino) as trino:
            trino.run(statement)


def properties(storage: Storage, *more: str) -> str:
    keys = (key.spelled(quoted(key.column)) for key in storage.keys)
    order = (quoted(x) + (" DESC" if x in storage.descending else "") for x in storage.sort_by)
    lists = {"partitioning": list(keys), "sorted_by": list(order)}
    listed = [
        f"{name} = ARRAY[{', '.join(literal(each, 'trino') for each in items)}]"
        for name, items in lists.items()
        if items
    ]
    return f"""WITH ({", ".join(["format = 'PARQUET'", *listed, *more])})"""


def write_settings(storage: Storage, catalog: str) -> list[str]:
    chosen = {
        "compression_codec": storage.compression.upper(),
        "target_max_file_size": f"{storage.file_mb or 512}MB",
    }
    return [f"SET SESSION {quoted(catalog)}.{name} = '{x}'" for name, x in chosen.items()]


def _stored_as(hive_type: str) -> str:
    def widened(type: Type) -> Type:
        """Widen the integer types below 32 bits, which Iceberg lacks."""
        if type.is_char:
            raise UnprovedError(type.kind)
        is_short = type.kind in ("tinyint", "smallint")
        return INT if is_short else replace(type, parts=tuple(map(widened, type.parts)))

    try:
        return type_name(widened(types.of_column(hive_type)))
    except UnprovedError:
        message = f"Iceberg has no type that matches {hive_type}. Leave the Iceberg layouts out."
        raise CheckFailedError(message) from None
