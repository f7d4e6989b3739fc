"""A cluster in memory. Every table is Hive's text, and DuckDB answers the queries."""

import tempfile
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from types import MappingProxyType

import pyarrow as pa
import pyarrow.parquet

from doubles.files import MemoryFiles
from doubles.fuse import Fuse
from doubles.read_once import ReadOnce
from harness.cluster.build_index import FolderIndex
from harness.cluster.workspace import HadoopWorkspace
from harness.connect.hive import Execution, QueryError, ResultColumn
from harness.engines.base import Engine, Session
from harness.formats.base import TableFormat, Usage
from harness.layouts.base import Builder, Fill
from harness.measure import control
from harness.results import storage
from harness.results.model import Environment
from harness.run import benchmark as bench
from harness.run import wiring
from harness.sources import locations, types
from harness.sql.names import tables_in
from harness.verify.answers import UNANSWERABLE
from harness.verify.duckdb_reference import DuckDbReference, LocalTable
from harness.workload import catalog
from harness.workload.table import TableDefinition

START = {"text": 4, "parquet": 2, "orc": 2}


def usual_seconds(table, sql):
    return START[table.storage.format]


class MemoryWorkspace:
    """`Workspace`, and the state that the other doubles share."""

    folder, database, hive_version, settings = "/harness", "harness", "4.0.1", {}
    environment = Environment(provider="native", profile="tuned", versions={}, settings={})

    def __init__(self, seconds=usual_seconds):
        """`seconds` gives what one table adds to a query's time."""
        self.fuse, self.seconds, self.now = Fuse(), seconds, 0.0
        self.files = MemoryFiles(self.fuse)
        self.index = FolderIndex(self.files)
        self.tables, self.views = {}, {}
        self.queries, self.builds, self.lost = [], [], []

    def starting(self):
        return nullcontext()

    def in_use(self):
        return nullcontext()

    def noting_other_work(self, found):
        return nullcontext()

    def refusals(self, queries, tables):
        empty = {}
        for name, columns in tables.items():
            listed = [{"name": x, "type": y} for x, y in columns.items()]
            empty[name] = TableDefinition(name=name, columns=listed), b""
        errors = {}
        for name, sql in queries.items():
            try:
                answer(sql, empty)
            except QueryError as error:
                errors[name] = str(error)
        return errors

    def contents(self, table):
        return table.definition, b"".join(self.files.below(table.place.location).values())

    needed_settings = MappingProxyType({})

    def use(self, settings):
        assert not settings

    def job(self, dataset, **options):
        """As the commands wire it, with the doubles in the place of the cluster."""
        workload = catalog.find(str(dataset))
        request = wiring.JobRequest(workload, queries=workload.queries(None), **options)
        job = wiring.wire(request, _Nowhere())
        formats = dict.fromkeys(wiring.FORMATS, MemoryFormat(self))
        sources = [ReadOnce(files) for files in locations.source_files(workload, request.source)]
        builders = [MemoryBuilder(self)]
        return replace(job, sources=sources, workspace=self, formats=formats, builders=builders)

    def bench(self, dataset, out, rounds=4, budget=None, **options):
        """It resumes, if `out` holds a result."""
        earlier = storage.read(out) if (out / storage.FILE_NAME).exists() else None
        settings = bench.RunSettings([MemoryEngine(self)], rounds, 60, budget)
        return bench.run(self.job(dataset, **options), settings, out, earlier)


class _Nowhere:
    needs, lacks, workspace_type, foreign = frozenset(), {}, HadoopWorkspace, None


class MemoryFormat(TableFormat):
    """Stores plain text whatever the layout says, with no partition list and no statistics."""

    def __init__(self, workspace):
        self._space = workspace

    def ddl(self, table):
        return f"CREATE {table.place.table} {table.file_columns} {table.storage.choices}"

    def view_ddl(self, table):
        return table.create_view()

    def create(self, table):
        self._space.fuse.step()
        if table.place.table in self._space.tables:
            raise QueryError(f"{table.place.table} already exists")
        self._space.tables[table.place.table] = table

    def aggregate(self, table, expressions):
        rows = {"built": self._space.contents(self._space.tables[table.place.table])}
        return answer(f"SELECT {', '.join(expressions)} FROM built", rows)[1][0]

    def publish(self, table):
        self._space.fuse.step()
        self._space.views[table.place.view] = table.place.table

    def exists(self, table):
        return table.place.table in self._space.tables and table.place.view in self._space.views

    def move_cold_partitions(self, table):
        assert table.storage.keep_newest is None

    def usage(self, table):
        files = self._space.files.below(table.place.location)
        return Usage(len(files), sum(map(len, files.values())))

    def drop(self, place):
        self._space.fuse.step()
        self._space.tables.pop(place.table, None)
        self._space.files.delete(place.location)

    def drop_view(self, place):
        self._space.fuse.step()
        self._space.views.pop(place.view, None)


class MemoryBuilder(Builder):
    name, lacks, builds = "hive", {}, "every layout"
    SECONDS = 10

    def __init__(self, workspace):
        self._space = workspace

    def can_build(self, storage):
        return True

    def fill(self, table, start):
        return Fill(partial(self._copy, table, start), [f"COPY {start.view}"])

    def _copy(self, table, start, update):
        space = self._space
        space.builds.append(table.place.view)
        space.now += self.SECONDS
        _, rows = space.contents(space.tables[space.views[start.view]])
        space.files.write(f"{table.place.location}/000000_0", rows)


class MemoryEngine(Engine, Session):
    name = "tez"

    def __init__(self, workspace):
        self._space = workspace

    @contextmanager
    def open(self, tables):
        yield self

    def run(self, hiveql, limit_seconds=None, by_table=False):
        space = self._space
        space.fuse.step()
        space.queries.append(hiveql)
        if hiveql == control.SQL:
            return Execution([(control.answer(),)], ["sum"], 1, ["bigint"])
        columns, rows = self.each_row(hiveql)
        read = self._read(hiveql).values()
        # No two timed runs are the same, as on a real cluster.
        jitter = len(space.queries) % 7 / 1000
        seconds = sum(space.seconds(table, hiveql) for table in read) + jitter
        space.now += seconds
        sizes = {f"{space.database}.{x.place.table}": len(space.contents(x)[1]) for x in read}
        return Execution(
            list(rows),
            [column.name for column in columns],
            seconds,
            [column.type for column in columns],
            counters={"bytes_read": sum(sizes.values())},
            bytes_by_table=sizes if by_table else {},
        )

    def each_row(self, hiveql):
        tables = {view: self._space.contents(table) for view, table in self._read(hiveql).items()}
        names, rows = answer(hiveql, tables)
        return [ResultColumn(name, "string") for name in names], iter(rows)

    def explain(self, hiveql):
        self.each_row(hiveql)
        return "\n".join(f"scan {table.place.table}" for table in self._read(hiveql).values())

    def changed(self, settings):
        return nullcontext()

    def lost_services(self):
        return self._space.lost

    def _read(self, hiveql):
        space = self._space
        views = sorted((tables_in(hiveql) or set()) & space.views.keys())
        return {view: space.tables[space.views[view]] for view in views}


def answer(hiveql, tables):
    """The columns and rows, from each table's definition and text."""
    frozen = tuple(
        (definition.model_copy(update={"name": name}).model_dump_json(), text)
        for name, (definition, text) in tables.items()
    )
    return _answer(hiveql, frozen)


@cache
def _answer(hiveql, tables):
    if not tables:
        raise QueryError("Table not found")
    with tempfile.TemporaryDirectory() as folder:
        local = []
        for dumped, text in tables:
            definition = TableDefinition.model_validate_json(dumped)
            local.append(LocalTable(definition, Path(folder, f"{definition.name}.parquet")))
            pyarrow.parquet.write_table(_parsed(text, types.schema(definition)), local[-1].parquet)
        try:
            with closing(DuckDbReference(local)) as reference:
                found = reference.answer(hiveql)
                return found.columns, found.whole()
        except UNANSWERABLE as error:
            raise QueryError(str(error)) from None


def _parsed(text, schema):
    rows = [line.split("\x01") for line in text.decode().split("\n")[:-1]]
    columns = ([None if x[at] == r"\N" else x[at] for x in rows] for at in range(len(schema)))
    return pa.table([pa.array(x, pa.string()) for x in columns], names=schema.names).cast(schema)
