"""Builds a table under a new name, publishes it behind a view, and reuses it in later runs.

In HDFS, `<fingerprint>/` holds the table's files. The receipt `<fingerprint>.json` says that they
were checked and that the view points at them. If the receipt is missing, or counts other files
than the folder holds, the table is built again.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ValidationError

from harness import progress
from harness.cluster.workspace import Workspace
from harness.connect.hive import QueryError
from harness.formats.base import BuiltTable, Origin, TableFormat
from harness.formats.table import Place, TablePlan, layout_key
from harness.layouts import clean, partitions
from harness.layouts.base import Builder, Fill
from harness.layouts.row_check import RowCheck
from harness.layouts.upload import upload
from harness.results.model import DEFAULT_BUILDER, TimedWrite, label
from harness.sources.base import SourceTable
from harness.workload.layout import Storage
from harness.workload.schema import Definition

TEXT_TYPES = ("string", "varchar", "char")
TIMED_WRITE = "timed_write"  # stands for the layout in the name of a table that is only timed
Formats = Mapping[str, TableFormat]  # by a layout's `format`


class Receipt(BaseModel):
    format: Literal[1] = 1
    rows: int
    build_seconds: float
    # An older receipt lacks these, so its table is built again.
    files: int | None = None
    bytes: int | None = None


def parse_receipt(content: bytes) -> Receipt | None:
    try:
        return Receipt.model_validate_json(content)
    except ValidationError:  # cut short by a kill
        return None


class Store:
    """The stored copies of one of the workload's tables."""

    def __init__(
        self, workload: Definition, source: SourceTable, workspace: Workspace, formats: Formats
    ) -> None:
        self.source, self.workspace = source, workspace
        self._workload, self._formats = workload, formats

    def planned(self, layout: str, storage: Storage, builder: str = DEFAULT_BUILDER) -> TablePlan:
        source, name = self.source, label(layout, builder)
        if self._workload.has_several_tables:
            name += f" ({source.definition.name})"
        place = self._place(layout_key(layout, builder))
        keys = partitions.plan_partitions(source, storage, name)
        table = TablePlan(source.definition, storage, place, name, keys, original=source.original)
        return replace(table, ends_empty=self._ends_empty(table))

    def start(self) -> BuiltTable:
        """Return the table in the starting layout. The source's files are uploaded first."""
        if self.source.describe_existing:
            return self.source.describe_existing()
        definition = self.source.definition
        table = self.planned(self._workload.base, definition.start)
        if definition.files.are_kept:
            stored = (x for x in definition.columns if x.name not in table.storage.partition_by)
            table = replace(table, written_as={x.stored_name: x.type for x in stored})
        format = self._formats[table.storage.format]
        files = self.workspace.files
        return self.load(table, lambda x: upload(self.source.files, x, files, format))

    def copy(
        self, start: BuiltTable, layout: str, storage: Storage, builder: Builder
    ) -> BuiltTable:
        """Build or reuse a copy of the starting layout's table that is stored in another way."""
        table = builder.adapted(self.planned(layout, storage, builder.name))
        return self.load(table, lambda x: builder.fill(x, start), start.plan.place.fingerprint)

    def load(
        self, table: TablePlan, fill: Callable[[TablePlan], Fill], made_from: str = ""
    ) -> BuiltTable:
        format = self._formats[table.storage.format]
        table = self._fingerprinted(table, format, fill(table), made_from)
        if reused := self._receipt(table, format):
            progress.say(f"Reusing {table.label}: its rows and definition are unchanged")
        try:
            built = reused or self._build(table, format, fill(table))
        except QueryError as error:
            raise QueryError(f"The layout {table.label} could not be built: {error}") from None
        for place in self._earlier_builds(table):  # also after reuse, as a crash may have left one
            clean.drop(place, format, self.workspace.index)
        format.move_cold_partitions(table)
        database, place = self.workspace.database, table.place
        return BuiltTable(
            plan=table,
            scanned=f"{database}.{place.table}",
            origin=Origin(database, place.prefix, f"`{database}`.`{place.view}`"),
            is_partitioned=bool(table.storage.partition_by),
            ddl=f"{format.ddl(table)};\n\n{format.view_ddl(table)};",
            usage=format.usage(table),
            rows=built.rows,
            build_seconds=built.build_seconds,
            reused=bool(reused),
        )

    def time_write(self, table: TablePlan, fill: Callable[[TablePlan], Fill]) -> TimedWrite:
        """Fill a new table in the workspace, and drop it. `clean` finds one that a kill leaves."""
        table = replace(table, place=self._place(TIMED_WRITE)).with_fingerprint(TIMED_WRITE)
        format, builds = self._formats[table.storage.format], self.workspace.index
        clean.drop(table.place, format, builds)
        builds.register(table.place.location)
        try:
            format.create(table)
            filling, started = fill(table), time.perf_counter()
            filling.run(lambda _: None)
            seconds = time.perf_counter() - started
            return TimedWrite(seconds=seconds, files=format.usage(table).files)
        finally:
            clean.drop(table.place, format, builds)
            if not builds.names(table.place.folder):
                builds.forget(table.place.folder)

    def drop(self, layout: str, storage: Storage) -> None:
        clean.drop_all(self._place(layout), self._formats[storage.format], self.workspace.index)

    def _place(self, layout: str) -> Place:
        prefix = self._workload.prefix(self.source.definition.name)
        return Place(self.workspace.folder, prefix, layout)

    def _ends_empty(self, table: TablePlan) -> bool:
        last, type = list(table.file_columns.items())[-1]
        if table.storage.format not in ("text", "sequencefile") or not type.startswith(TEXT_TYPES):
            return False
        query = f"SELECT 1 FROM `{table.definition.name}` WHERE length(`{last}`) = 0 LIMIT 1"
        return bool(self.source.reference.row(query, "the empty values"))

    def _fingerprinted(
        self, table: TablePlan, format: TableFormat, fill: Fill, made_from: str
    ) -> TablePlan:
        """Fingerprint the table, so that any other statement or input gives it another name."""
        steps = {
            "create_table": format.ddl(table),
            "settings": fill.settings,
            "fill": fill.statements,
            "create_view": table.create_view(),
        } | ({"statistics": True} if self._has_statistics else {})
        workspace = self.workspace
        inputs = [self.source.dataset.fingerprint, workspace.hive_version, workspace.settings]
        return table.with_fingerprint([steps, made_from, inputs])

    def _receipt(self, table: TablePlan, format: TableFormat) -> Receipt | None:
        builds, place = self.workspace.index, table.place
        if not (format.exists(table) and (kept := builds.receipt(place.location, place.receipt))):
            return None
        found, usage = parse_receipt(kept), format.usage(table)
        if found and (found.files, found.bytes) != (usage.files, usage.bytes):
            progress.say(f"The files of {table.label} have changed since they were checked")
            return None
        return found

    def _build(self, table: TablePlan, format: TableFormat, fill: Fill) -> Receipt:
        row_check, builds = self._row_check, self.workspace.index
        clean.drop(table.place, format, builds)
        builds.register(table.place.location)
        with progress.step(f"Building {table.label}") as update:
            fill.warm_up()
            started = time.perf_counter()
            format.create(table)
            fill.run(update)
            if self._has_statistics:
                update("gathering statistics")
                format.gather_statistics(table)
            seconds = time.perf_counter() - started
        with progress.step(f"Checking the rows of {table.label}"):
            rows = row_check.counted_rows(table, format)
            format.check_files(table, rows)
        usage = format.usage(table)
        built = Receipt(rows=rows, build_seconds=seconds, files=usage.files, bytes=usage.bytes)
        self._publish(table, format, built)
        return built

    def _publish(self, table: TablePlan, format: TableFormat, built: Receipt) -> None:
        """Publish the table in an order that never leaves a receipt for an unpublished table."""
        builds = self.workspace.index
        for place in self._earlier_builds(table):
            builds.forget(place.receipt)
        format.publish(table)
        builds.keep_receipt(table.place.receipt, built.model_dump_json().encode())

    def _earlier_builds(self, table: TablePlan) -> list[Place]:
        return [x for x in clean.builds(table.place, self.workspace.index) if x != table.place]

    @property
    def _has_statistics(self) -> bool:
        """Statistics cost a scan. They are gathered for joins, and where `apply` would do so."""
        return bool(self.source.definition.table) or self._workload.has_several_tables

    @cached_property
    def _row_check(self) -> RowCheck:
        return RowCheck(self.source)
