"""A layout is one stored copy of each table. Layouts that store a table alike share that copy."""

from collections.abc import Mapping
from dataclasses import dataclass

from harness.formats.base import BuiltTable
from harness.layouts.base import Builder, FormatBuilder
from harness.layouts.store import Store
from harness.results import model
from harness.workload.layout import Layout, Storage
from harness.workload.schema import Definition


@dataclass(frozen=True)
class BuiltLayout:
    name: str
    builder: str
    definition: Layout
    tables: dict[str, BuiltTable]  # by the names that the queries use

    @property
    def label(self) -> str:
        return model.label(self.name, self.builder)

    @property
    def views(self) -> dict[str, str]:
        return {name: table.view for name, table in self.tables.items()}

    @property
    def changed(self) -> dict[str, BuiltTable]:
        """The tables that this layout stores differently from the starting layout."""
        tables = self.tables.items()
        return {name: x for name, x in tables if x.plan.storage != x.plan.definition.start}

    def record(self) -> model.MeasuredLayout:
        tables = self.tables.values()
        paid_for = (self.changed or self.tables).values()
        objects = [table.usage.namenode_objects for table in tables]
        return model.MeasuredLayout(
            name=self.name,
            builder=self.builder,
            definition=model.LayoutDefinition.model_validate(self.definition.choices),
            own_format=self._own_format(),
            computed_columns=[
                column.name
                for table in tables
                for column in table.plan.definition.derived
                if column.name not in table.plan.storage.keyed_columns
            ],
            ddl="\n\n".join(table.ddl for table in tables),
            files=sum(table.usage.files for table in tables),
            bytes=sum(table.usage.bytes for table in tables),
            cold_bytes=sum(table.usage.cold_bytes for table in tables),
            namenode_objects=None if None in objects else sum(filter(None, objects)),
            rows=sum(table.rows for table in tables),
            build_seconds=sum(table.build_seconds for table in paid_for),
            reused=all(table.reused for table in paid_for),
            tables=list(map(self._record_of, self.tables)) if len(tables) > 1 else [],
        )

    def _own_format(self) -> model.LayoutDefinition | None:
        first, *others = self.tables.values()
        if others or first.plan.storage.format != "table" or not (own := first.plan.original):
            return None
        return model.LayoutDefinition(format=own.format, codec=own.codec)

    def _record_of(self, name: str) -> model.LayoutTable:
        table = self.tables[name]
        return model.LayoutTable(
            name=name,
            view=table.view,
            definition=model.LayoutDefinition.model_validate(table.plan.storage.choices),
            is_changed=name in self.changed,
            files=table.usage.files,
            bytes=table.usage.bytes,
            build_seconds=table.build_seconds,
        )


class Layouts:
    def __init__(
        self,
        workload: Definition,
        stores: Mapping[str, Store],
        by_format: Mapping[str, FormatBuilder],
    ) -> None:
        """Store the starting layout, from which all other layouts are built."""
        self.start = {name: store.start() for name, store in stores.items()}
        self._workload, self.stores, self.by_format = workload, stores, by_format
        self._known = dict(workload.layouts)
        self._copies: dict[tuple[str, str, str], BuiltTable] = {}

    def define(self, name: str, layout: Layout) -> None:
        """Add a layout that workload.yaml does not list."""
        self._known[name] = layout

    def build(self, name: str, builder: Builder) -> BuiltLayout:
        tables = {table: self._table(name, table, builder) for table in self.stores}
        own = (self.by_format.get(table.plan.storage.format) for table in tables.values())
        return BuiltLayout(name, next(filter(None, own), builder).name, self._known[name], tables)

    def drop(self, name: str) -> None:
        """Drop the tables that this layout, the last to be defined, shares with no other."""
        for table, store in self.stores.items():
            if self._named_after(name, table) == name:
                store.drop(name, self._storage(name, table))
        self._copies = {key: x for key, x in self._copies.items() if key[0] != name}
        del self._known[name]

    def _table(self, layout: str, table: str, builder: Builder) -> BuiltTable:
        start, storage = self.start[table], self._storage(layout, table)
        if storage == start.plan.storage:
            return start
        owner = self._named_after(layout, table)
        builder = self.by_format.get(storage.format, builder)
        if (key := (owner, table, builder.name)) not in self._copies:
            self._copies[key] = self.stores[table].copy(start, owner, storage, builder)
        return self._copies[key]

    def _named_after(self, layout: str, table: str) -> str:
        """Return the first layout that stores the table this way, which gives the copy its name.

        With one table nothing is shared, so that each layout has a view under its own name.
        """
        if not self._workload.has_several_tables:
            return layout
        wanted = self._storage(layout, table)
        return next(name for name in self._known if self._storage(name, table) == wanted)

    def _storage(self, layout: str, table: str) -> Storage:
        return self._workload.storage(self._known[layout], table)
