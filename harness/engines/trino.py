"""Trino, reading the same files and metastore as Hive."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

from harness.cluster.base import Service
from harness.cluster.watch import Watch
from harness.cluster.workspace import HadoopWorkspace, Types
from harness.connect.address import TrinoAddress
from harness.connect.hive import Execution, QueryError, ResultColumn, Row
from harness.connect.trino import Trino, require_client
from harness.connect.trino_catalog import TrinoCatalog, fair_trino, full_name
from harness.engines.base import Contents, Engine, Session
from harness.engines.hive import STORE_NOT_COUNTED
from harness.engines.pushdown import TRINO
from harness.errors import UnavailableError
from harness.formats.base import BuiltTable, abilities
from harness.needs import Lacks, Need
from harness.workload.layout import Storage

ESCAPED_FORMATS = ("text", "sequencefile")


@cache
def version(address: TrinoAddress) -> str:
    """Return Trino's version, which also tests the login, catalogs and session properties."""
    with fair_trino(address) as trino:
        try:
            trino.run("SELECT 1")
            return trino.rows("SELECT version()")[0][0]
        except QueryError as error:
            raise UnavailableError(f"Trino refused a session: {error}\n{address.remedy}") from None


class TrinoEngine(Engine):
    name = "trino"
    pushdown = TRINO
    needs = {Need.TRINO}
    lacks: Lacks = {Need.OBJECT_STORE: STORE_NOT_COUNTED}
    writes_format = "iceberg"

    def __init__(self, workspace: HadoopWorkspace) -> None:
        require_client()
        super().__init__(workspace)

    @property
    def versions(self) -> Mapping[str, str]:
        return {"trino": version(self._workspace.trino)}

    def cannot_read(self, storage: Storage, table: Contents) -> str | None:
        definition, original = table.definition, table.original
        format, codec = str(storage.format), str(storage.compression)
        if storage.format == "table" and original:
            format, codec = original.format, original.codec
        if format in ESCAPED_FORMATS and table.has_line_ends:
            return "A value has a line end. Hive's text escapes it, and Trino misreads that."
        if (format, codec) == ("parquet", "lz4"):
            return "Trino cannot read Parquet in LZ4."
        if storage == definition.start and (own := definition.table):
            if original and original.is_transactional:
                return "Trino does not read Hive 4's transactional tables reliably."
            if table.dataset.is_outside_hdfs and not self._workspace.environment.address:
                return "The table has files outside HDFS, and this Trino has no S3 credentials."
            name = full_name(self._workspace.trino, own.name)
            if problem := self._error(lambda x: x.run(f"SELECT 1 FROM {name} LIMIT 1")):
                return f"Trino cannot read {own.name}: {problem}"
        derived = (f"CAST({x.expression} AS {x.type})" for x in definition.derived)
        query = f"SELECT {', '.join(['1', *derived])} FROM `{definition.name}`"
        return self.cannot_run(query, {definition.name: definition.types})

    def cannot_run(self, hiveql: str, tables: Types) -> str | None:
        def translate(trino: Trino) -> None:
            catalog = TrinoCatalog(trino, {})
            for name, columns in tables.items():
                catalog.pretend(name, columns)
            catalog.translated(hiveql)

        return self._error(translate)

    @contextmanager
    def open(self, tables: Sequence[BuiltTable]) -> Iterator["TrinoSession"]:
        self._workspace.disconnect()
        with self.login(tables, None).open(self._workspace.cluster.services) as session:
            yield session

    def login(self, tables: Sequence[BuiltTable], tasks_per_user: int | None) -> "TrinoLogin":
        iceberg = (x.scanned for x in tables if abilities(x.plan.storage).has_metadata_files)
        views = {table.view: table.query for table in tables}
        return TrinoLogin(self._workspace.trino, views, frozenset(iceberg))

    def _error(self, attempt: Callable[[Trino], object]) -> str | None:
        version(self._workspace.trino)  # a wrong address or catalog shows before anything is built
        with Trino(self._workspace.trino) as trino:
            try:
                attempt(trino)
            except QueryError as error:
                return str(error)
        return None


@dataclass(frozen=True)
class TrinoLogin:
    address: TrinoAddress
    views: Mapping[str, str]
    iceberg: frozenset[str]

    @contextmanager
    def open(self, watched: Sequence[Service] = ()) -> Iterator["TrinoSession"]:
        with fair_trino(self.address) as trino, Watch(watched, trino) as watch:
            yield TrinoSession(trino, TrinoCatalog(trino, self.views, self.iceberg), watch.lost)


class TrinoSession(Session):
    def __init__(self, trino: Trino, catalog: TrinoCatalog, lost: Callable[[], list[str]]) -> None:
        self._trino, self._catalog, self.lost_services = trino, catalog, lost

    def run(
        self, hiveql: str, limit_seconds: float | None = None, by_table: bool = False
    ) -> Execution:
        query = self._catalog.translated(hiveql)
        execution = self._trino.run(query.sql, limit_seconds)
        return replace(execution, columns=[name for name, _ in query.columns])

    def each_row(self, hiveql: str) -> tuple[list[ResultColumn], Iterator[Row]]:
        query = self._catalog.translated(hiveql)
        columns, rows = self._trino.each_row(query.sql)
        pairs = zip(query.columns, columns, strict=True)
        return [replace(column, name=name) for (name, _), column in pairs], rows

    def explain(self, hiveql: str) -> str:
        sql = self._catalog.translated(hiveql).sql
        return f"{sql}\n\n{self._trino.rows(f'EXPLAIN {sql}')[0][0]}"
