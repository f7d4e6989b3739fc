"""The logged statements that read or write each table, also through views."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from typing import NamedTuple

from harness.history import meaning, shapes
from harness.history.query_log import Log, Logged
from harness.history.warehouse import View, Warehouse
from harness.workload.names import words


class TableUse(NamedTuple):
    """A logged statement, with the full names of its tables."""

    logged: Logged
    databases: list[str | None]  # that its unqualified names could be in; several if ambiguous
    reads: frozenset[str]  # the tables, and not the views over them
    writes: frozenset[str]
    obstacle: str | None  # why its reading cannot be measured, as the end of the sentence "It …"

    @property
    def is_ambiguous(self) -> bool:
        return len(self.databases) > 1


class LogUsage:
    """Parses only the statements that mention a table that is asked about, or a view over it."""

    def __init__(self, log: Log, warehouse: Warehouse) -> None:
        self.log, self.warehouse = log, warehouse
        self._meaning = cache(meaning.of)
        self._statements = []
        for logged in log.statements:
            if name := shapes.created_view(logged.shape):
                self._add_view(name, logged)
            else:
                self._statements.append(logged)

    def touching(self, tables: Collection[str]) -> list[TableUse]:
        """Return the statements that read or write any of the tables, the costliest first."""
        names = {*tables, *(x for table in tables for x in self.warehouse.views_over(table))}
        uses = map(self._use, self._mentioning(each.rpartition(".")[2] for each in names))
        found = [x for x in uses if x and not (x.reads | x.writes).isdisjoint(tables)]
        return sorted(found, key=lambda use: -use.logged.seconds)

    def reads(self, tables: Collection[str]) -> list[TableUse]:
        """Return the statements that are sure to read any of the tables."""
        uses = self.touching(tables)
        return [x for x in uses if not (x.is_ambiguous or x.reads.isdisjoint(tables))]

    def writes(self, table: str) -> list[Logged]:
        """Return the statements that are sure to write the table."""
        return [
            x.logged for x in self.touching([table]) if table in x.writes and not x.is_ambiguous
        ]

    def spellings(self, bare_names: Collection[str]) -> set[str]:
        """Return the names that the log has for tables with these `words`, in full where known."""
        mentioned = [word for word in self._by_word if words(word) in bare_names]
        named = set[str]()
        for logged in self._mentioning(mentioned):
            reads = self.warehouse.resolved(self._meaning(logged).reads, logged.database)
            named |= set(reads.values())
        for view in self.warehouse.views:
            named |= self.warehouse.tables_under(view)
        tables = named - self.warehouse.views.keys()
        return {name for name in tables if words(name.rpartition(".")[2]) in bare_names}

    def _add_view(self, name: str, logged: Logged) -> None:
        """Add a view that the log creates, unless the metastore has something of that name."""
        warehouse = self.warehouse
        if not re.match(r"create (\w+ ){,3}temp(orary)? view", logged.shape):
            name = warehouse.resolved([name], logged.database)[name]
        is_replaced = name in warehouse.views and not warehouse.views[name].is_stored
        earlier = warehouse.views[name] if is_replaced else None
        if earlier and earlier.earlier:  # only its sources are still of use
            earlier = View(f"SELECT 1 FROM {', '.join(sorted(earlier.sources))}", earlier.database)
        view = View(logged.text, logged.database, logged.engine, False, earlier)
        is_taken = name in warehouse or any(warehouse.databases_of([name], None))
        if (is_replaced or not is_taken) and not (name in view.sources or self._is_own([name])):
            warehouse.add(name, view)

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for at, logged in enumerate(self._statements):
            for name in shapes.possible_sources(logged.shape) | shapes.targets(logged.shape):
                index[name.rpartition(".")[2]].append(at)
        return index

    def _mentioning(self, bare_names: Iterable[str]) -> list[Logged]:
        found = {at for name in bare_names for at in self._by_word.get(name, ())}
        return [self._statements[at] for at in sorted(found)]

    def _use(self, logged: Logged) -> TableUse | None:
        found, warehouse = self._meaning(logged), self.warehouse
        databases = warehouse.databases_of(found.reads | found.writes, logged.database)
        readings = [
            (warehouse.resolved(found.reads, x).values(), warehouse.resolved(found.writes, x))
            for x in databases
        ]
        named = {name for reads, _ in readings for name in reads}
        reads = frozenset(table for name in named for table in warehouse.tables_under(name))
        writes = frozenset(name for _, each in readings for name in each.values())
        if self._is_own(named | writes):
            return None
        return TableUse(logged, databases, reads, writes, found.obstacle)

    def _is_own(self, names: Iterable[str]) -> bool:
        """Tell whether any is one of the harness's copies. Earlier releases sent no tag."""
        return any(name.rpartition(".")[0] == self.warehouse.own_database for name in names)
