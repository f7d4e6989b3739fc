"""The metastore's tables as Trino sees them, and HiveQL on them as Trino's SQL."""

from collections.abc import Collection, Mapping

from harness.connect.address import TrinoAddress
from harness.connect.hive import QueryError
from harness.connect.trino import Trino
from harness.sql.names import tables_in
from harness.translation import Relation, UnprovedError, trino
from harness.translation.types import quoted


def fair_trino(address: TrinoAddress) -> Trino:
    """Connect so that Trino neither reads small files whole nor cuts timestamps to milliseconds."""
    hive, iceberg = address.hive_catalog, address.iceberg_catalog
    whole_files = ("parquet_small_file_threshold", "orc_tiny_stripe_threshold")
    properties = {f"{x}.{name}": "0B" for x in (hive, iceberg) if x for name in whole_files}
    return Trino(address, properties | {f"{hive}.timestamp_precision": "MICROSECONDS"})


def full_name(address: TrinoAddress, table: str, is_iceberg: bool = False) -> str:
    catalog = str(address.iceberg_catalog) if is_iceberg else address.hive_catalog
    return ".".join(map(quoted, [catalog, *table.split(".")]))


class TrinoCatalog:
    """Takes the HiveQL of each view in `views`, since Trino's translation of views is inexact."""

    def __init__(
        self, connection: Trino, views: Mapping[str, str], iceberg: Collection[str] = ()
    ) -> None:
        self._trino, self._views, self._iceberg = connection, views, iceberg
        self._known: dict[str, Relation] = {}

    def pretend(
        self, name: str, columns: Mapping[str, str], stored_as: str = "", spelling: str = "hive"
    ) -> None:
        """Declare a table that may not be built yet."""
        self._known[name] = trino.relation(stored_as or quoted(name), columns, spelling)

    def translated(self, hiveql: str) -> Relation:
        tables = {name: self._relation(name) for name in tables_in(hiveql) or ()}
        try:
            return trino.translate(hiveql, tables)
        except UnprovedError as error:
            raise QueryError(f"There is no exact translation for Trino of {error}.") from None

    def _relation(self, name: str) -> Relation:
        if name not in self._known:
            view = self._views.get(name)
            self._known[name] = self._stored(name) if view is None else self.translated(view)
        return self._known[name]

    def _stored(self, table: str) -> Relation:
        table = table if "." in table else f"default.{table}"
        name = full_name(self._trino.address, table, table in self._iceberg)
        columns = {column: type for column, type, *_ in self._trino.rows(f"DESCRIBE {name}")}
        return trino.relation(name, columns, "trino")
