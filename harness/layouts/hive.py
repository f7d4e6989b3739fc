"""Fills a table with Hive's INSERT."""

from functools import partial

from harness.connect import fair
from harness.connect.hive import QueryError
from harness.engines.hive import execution_engine
from harness.formats import encoded_keys
from harness.formats.base import BuiltTable
from harness.formats.hive import ddl, file_formats
from harness.formats.table import TablePlan
from harness.layouts import partitions
from harness.layouts.base import Builder, Fill
from harness.layouts.writers import OPEN_FILES_PER_WRITER, tie_breakers, writers_for
from harness.sql.spec import quoted
from harness.sql.statements import literal
from harness.workload.layout import Storage

BETWEEN_BUILDS = {
    "tez.grouping.split-count": 0,
    "mapreduce.job.reduces": -1,
    "hive.exec.compress.output": "false",
    "tez.runtime.sorter.class": "PIPELINED",
}


class HiveBuilder(Builder):
    name = "hive"

    def fill(self, table: TablePlan, start: BuiltTable) -> Fill:
        return self.fill_from(table, start.view, start.usage.bytes)

    def fill_from(self, table: TablePlan, rows: str, source_bytes: int) -> Fill:
        engine, version = self._workspace.address.engine, self._workspace.hive_version
        chosen = settings(table, source_bytes, engine, version)
        statements = inserts(table, table.place.table, rows, version)
        needed = file_formats.needed_settings(table.original)
        run = partial(self._run, statements, chosen, needed)
        return Fill(lambda _: run(), statements, chosen | needed, self._start_session)

    def _start_session(self) -> None:
        """Start the engine, because a session's first query would otherwise wait for YARN."""
        if execution_engine(self._workspace.address.engine).keeps_session:
            self._workspace.hive.run(fair.EMPTY_SQL)

    def _run(
        self, statements: list[str], chosen: dict[str, object], needed: dict[str, object]
    ) -> None:
        hive = self._workspace.hive
        hive.prefer(chosen)
        try:
            with hive.changed(needed):
                for statement in statements:
                    hive.run(statement)
        except QueryError:  # the session goes on
            hive.prefer(BETWEEN_BUILDS)
            raise
        hive.prefer(BETWEEN_BUILDS)


def settings(
    table: TablePlan, source_bytes: int, engine: str, hive_version: str
) -> dict[str, object]:
    """Choose the number of writers from the data alone, so every cluster writes the same files."""
    storage = table.storage
    writers = writers_for(storage, source_bytes)
    chosen = {fair.ENGINE: engine} | fair.FOR_BUILDING | file_formats.settings(ddl.spec_of(table))
    if execution_engine(engine).groups_splits:
        chosen["tez.grouping.split-count"] = writers
    else:
        chosen["mapreduce.input.fileinputformat.split.maxsize"] = -(-source_bytes // writers) + 1
        chosen["hive.merge.mapfiles"] = "false"
    if storage.buckets and table.original:
        chosen |= fair.FOR_BUCKETS
    if _is_shuffled(storage):
        chosen["mapreduce.job.reduces"] = writers
    sort_first = len(table.partitions.values) * (storage.buckets or 1) > OPEN_FILES_PER_WRITER
    if sort_first or storage.sort_by or storage.buckets:
        chosen |= execution_engine(engine).sort_settings
    if storage.partition_by:
        chosen |= {
            "hive.exec.dynamic.partition.mode": "nonstrict",
            "hive.exec.max.dynamic.partitions": partitions.LIMITS["dynamic"],
            "hive.exec.max.dynamic.partitions.pernode": partitions.LIMITS["dynamic"],
            "hive.optimize.sort.dynamic.partition.threshold": 1 if sort_first else -1,
        }
        if sort_first and not hive_version.startswith("4."):
            chosen["hive.optimize.sort.dynamic.partition"] = "true"
    return chosen


def inserts(table: TablePlan, target: str, source: str, hive_version: str) -> list[str]:
    """Return the INSERT statements. They append, so the target must be empty."""
    storage, columns = table.storage, quoted(table.file_columns)
    is_static = storage.partitioning == "static"
    keys = [] if is_static else list(table.keys)
    order = ""
    if _is_shuffled(storage):
        spread = quoted(keys or storage.sort_by[:1])
        ties = quoted(tie_breakers(storage.sort_by, table.file_columns))
        sort = ", ".join(filter(None, [quoted(keys), ddl.spec_of(table).order, ties]))
        order = f"\nDISTRIBUTE BY {spread} SORT BY {sort}"
    if is_static:
        each_partition = (
            [f"`{k}` = {literal(str(v))}" for k, v in zip(table.keys, values, strict=True)]
            for values in table.partitions.values
        )
        return [
            f"INSERT INTO TABLE {target} PARTITION ({', '.join(named)})\n"
            f"SELECT {columns} FROM {source} WHERE {' AND '.join(named)}{order}"
            for named in each_partition
        ]
    for key, name in zip(storage.keys, keys, strict=True):
        encoded = f"{encoded_keys.encoding(key.name)} AS `{name}`"
        columns += f", {key.selected if name == key.name else encoded}"
    # Only Hive 2 needs the keys named, and a layout's fingerprint depends on this statement.
    target += f" PARTITION ({quoted(keys)})" if keys and hive_version.startswith("2.") else ""
    return [f"INSERT INTO TABLE {target}\nSELECT {columns} FROM {source}{order}"]


def _is_shuffled(storage: Storage) -> bool:
    """Tell whether the INSERT needs SORT BY. Hive sorts bucketed tables by itself."""
    return bool(storage.sort_by) and not storage.buckets
