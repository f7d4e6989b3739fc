"""The metastore's tables as Trino sees them, and HiveQL on them as Trino's SQL."""

from collections.abc import Collection, Mapping

from harness.connect.address import TrinoAddress
from harness.connect.hive import QueryError
from harness.connect.trino import Trino
from harness.sql.names import tables_in
from harness.translation import Relation, UnprovedError, trino
from harness.translation.types import quoted


def fair_trino(address: TrinoAddress) -> Trino:
    """By default Trino reads a small file whole, and cuts a timestamp to milliseconds."""
    hive, iceberg = address.hive_catalog, address.iceberg_catalog
    whole_files = ("parquet_small_file_threshold", "orc_tiny_stripe_threshold")
    properties = {f"{x}.{name}": "0B" for x in (hive, iceberg) if x for name in whole_files}
    return Trino(address, properties | {f"{hive}.timestamp_precision": "MICROSECONDS"})


def full_name(address: TrinoAddress, table: str, is_iceberg: bool = False) -> str:
    catalog = str(address.iceberg_catalog) if is_iceberg else address.hive_catalog
    return ".".join(map(quoted, [catalog, *table.split(".")]))


class TrinoCatalog:
    """Trino's own reading of Hive's views is not exact, so `views` gives the HiveQL of each."""

    def __init__(
        self, connection: Trino, views: Mapping[str, str], iceberg: Collection[str] = ()
    ) -> None:
        self._trino, self._views, self._iceberg = connection, views, iceberg
        self._known: dict[str, Relation] = {}

    def pretend(
        self, name: str, columns: Mapping[str, str], stored_as: str = "", spelling: str = "hive"
    ) -> None:
        """That a table is there, which may not be built yet."""
        self._known[name] = trino.relation(stored_as or quoted(name), columns, spelling)

    def translated(self, hiveql: str) -> Relation:
        tables = {name: self._relation(name) for name in tables_in(hiveql) or ()}
        try:
            return trino.translate(hiveql, tables)
        except UnprovedError as error:
            raise QueryError(f"There is no exact translation for Trino of {error}.") from None

    def _relation(self, name: str) -> Relation:
        if name not in self._known:
            is_view = name in self._views
            self._known[name] = (
                self.translated(self._views[name]) if is_view else self._stored(name)
            )
        return self._known[name]

    def _stored(self, table: str) -> Relation:
        table = table if "." in table else f"default.{table}"
        name = full_name(self._trino.address, table, table in self._iceberg)
        columns = {column: type for column, type, *_ in self._trino.rows(f"DESCRIBE {name}")}
        return trino.relation(name, columns, "trino")
