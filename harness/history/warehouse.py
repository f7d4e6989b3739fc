"""The names of a warehouse's tables and views, and what each view reads."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from harness.connect import views as stored_views
from harness.connect.hive import Hive
from harness.history import shapes
from harness.history.logs.entry import LoggedEngine
from harness.history.meaning import UnmeasurableError, query_of
from harness.sql import dialect
from harness.sql.names import replace_tables, tables_in

LONGEST_QUERY = 10**6  # views that each read the next one twice grow exponentially
TRINO_VIEW = re.compile(r"/\* Presto View: (\S+) \*/")


@dataclass(frozen=True)
class View:
    statement: str  # its query, or its CREATE VIEW
    database: str | None  # of the names that it does not qualify
    engine: LoggedEngine = "hive"
    is_stored: bool = True  # in the metastore, and not only created in a log or a script
    earlier: "View | None" = None  # another definition that a log has, for an unknown period

    @cached_property
    def sources(self) -> set[str]:
        try:
            own = tables_in(query_of(self.statement, self.engine)) or set()
        except UnmeasurableError:
            own = shapes.possible_sources(self._shape)
        return own | (self.earlier.sources if self.earlier else set())

    @property
    def query(self) -> str:
        """The view's HiveQL, with the names that the view gives to its columns."""
        if self.earlier:
            raise UnmeasurableError("has several definitions in the log")
        query = query_of(self.statement, self.engine)
        if not (names := shapes.view_columns(self._shape)):
            return query
        tree = dialect.parse(query)
        assert isinstance(tree, exp.Query)
        if tree.is_star or len(tree.selects) != len(names):
            raise UnmeasurableError("renames columns that its query does not list")
        renamed = []
        for at, (item, name) in enumerate(zip(list(tree.selects), names, strict=True)):
            is_named = isinstance(item, exp.Column | exp.Alias)
            if not is_named or tree.named_selects.count(item.alias_or_name) > 1:
                item = item.replace(exp.alias_(item.unalias().copy(), f"column_{at}"))
            renamed.append(f"`{item.alias_or_name}` AS `{name}`")
        return f"SELECT {', '.join(renamed)} FROM ({dialect.write(tree)}) renamed"

    @property
    def _shape(self) -> str:
        return shapes.shaped(self.statement, self.engine).shape


class Warehouse:
    """A name is DATABASE.TABLE in lower case, or a bare name where no database is known."""

    def __init__(self, names: Iterable[str] = (), own_database: str | None = None) -> None:
        self.own_database = own_database  # the harness's
        self.views: dict[str, View] = {}
        self._databases = defaultdict[str, set[str]](set)  # by the bare name
        self._under: dict[str, set[str]] = {}
        for name in names:
            self.add(name)

    @classmethod
    def on(cls, hive: Hive) -> "Warehouse":
        """Read the metastore. Each database takes two statements, and each view two more."""
        warehouse = cls(own_database=hive.address.database)
        for name, query in stored_views.tables_and_views(hive):
            warehouse.add(name, _view(name, query) if query else None)
        return warehouse

    def __contains__(self, name: str) -> bool:
        database, _, bare = name.rpartition(".")
        return name in self.views or database in self._databases.get(bare, ())

    def add(self, name: str, view: View | None = None) -> None:
        database, _, bare = name.rpartition(".")
        self._databases[bare] |= {database} - {""}
        self.views |= {name: view} if view else {}
        self._under.clear()

    def with_views(self, views: Mapping[str, View]) -> "Warehouse":
        """Return a copy in which these views replace any of the same names."""
        changed = copy(self)
        changed.views, changed._under = self.views | dict(views), {}
        return changed

    def databases_of(self, spellings: Collection[str], current: str | None) -> list[str | None]:
        """Return each database that the unqualified names among a statement's could be in.

        Without a `current` one, those are the databases that have all of the known names.
        """
        known = [found for name in spellings if (found := self._databases.get(name))]
        if current or not known:
            return [current]
        return [*sorted(set.intersection(*known) or set.union(*known))]

    def resolved(self, spellings: Collection[str], database: str | None) -> dict[str, str]:
        """Return the full name for each spelling. A temporary view is in no database."""
        return {
            x: f"{database}.{x}" if database and "." not in x and x not in self.views else x
            for x in spellings
        }

    def tables_under(self, name: str) -> set[str]:
        """Return the tables that a view reads, through any other views, or else the name itself."""
        if name not in self.views:
            return {name}
        if name not in self._under:
            self._under[name] = set()  # this ends a cycle
            view = self.views[name]
            sources = self.resolved(view.sources, self._database_of(view)).values()
            self._under[name] = set[str]().union(*map(self.tables_under, sources))
        return self._under[name]

    def views_over(self, table: str) -> list[str]:
        return sorted(view for view in self.views if table in self.tables_under(view))

    def dependents(self, table: str) -> list[str]:
        """Return the views over the table. Where the metastore was read, it says which exist."""
        over = self.views_over(table)
        return [name for name in over if self.views[name].is_stored or not self.own_database]

    def expanded(self, query: str, database: str | None, within: tuple[str, ...] = ()) -> str:
        """Return the query with each table in full, and each view replaced by its definition."""
        replacements = {}
        for spelling, name in self.resolved(tables_in(query) or (), database).items():
            if name in self.views:
                definition = self._definition(name, within)
                if hidden := _ctes(query) & (tables_in(definition) or set()):
                    raise UnmeasurableError(
                        f"has a WITH clause that hides {min(hidden)}, which the view {name} reads"
                    )
                replacements[spelling] = f"({definition}\n)"
            elif name != spelling:
                replacements[spelling] = f"`{database}`.`{spelling}`"
        if len(query := replace_tables(query, replacements)) > LONGEST_QUERY:
            raise UnmeasurableError(f"has over {LONGEST_QUERY:,} characters with its views")
        return query

    def _definition(self, name: str, within: tuple[str, ...]) -> str:
        if name in within:
            raise UnmeasurableError(f"reads the view {name}, which reads itself")
        view = self.views[name]
        try:
            query = view.query
        except UnmeasurableError as error:
            raise UnmeasurableError(f"reads the view {name}, which {error}") from None
        return self.expanded(query, self._database_of(view), (*within, name))

    def _database_of(self, view: View) -> str | None:
        first, *others = self.databases_of(view.sources, view.database)
        return None if others else first


def _ctes(query: str) -> set[str]:
    return {each.alias.lower() for each in dialect.parse(query).find_all(exp.CTE)}


def _view(name: str, view: stored_views.StoredView) -> View:
    if encoded := TRINO_VIEW.search(view.query):
        with suppress(ValueError, KeyError):
            definition = json.loads(base64.b64decode(encoded[1]))
            return View(definition["originalSql"], definition.get("schema"), "trino")
    database = view.spark_database or name.partition(".")[0]
    return View(view.query, database, "spark" if view.spark_database else "hive")
