"""What the names in a query stand for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from sqlglot import exp

from harness.translation.table import Value, apply
from harness.translation.types import Type, UnprovedError, quoted


class SqlFeature(StrEnum):
    """The constructs that only some engines can run with Hive's meaning."""

    QUALIFY = "QUALIFY"
    RANGE_OF_TIMES = "a RANGE of days or times"
    UNUSED_GROUPING_KEY = "a key that is in none of the GROUPING SETS"


@dataclass(frozen=True)
class Relation:
    """A query in the engine's SQL. Its columns are c0, c1 and so on, whatever Hive calls them."""

    sql: str
    columns: list[tuple[str, Type]]

    @property
    def named(self) -> str:
        """Return the query with Hive's column names."""
        items = (f"c{at} AS {quoted(name)}" for at, (name, _) in enumerate(self.columns))
        return f"SELECT {', '.join(items)} FROM ({self.sql})"


@dataclass(frozen=True)
class ScopeColumn:
    table: str
    name: str
    value: Value


@dataclass
class Scope:
    subquery: Callable[[exp.Expr, "Scope"], Relation]
    features: frozenset[SqlFeature]
    tables: Mapping[str, Relation]
    outer: "Scope | None" = None
    columns: list[ScopeColumn] = field(default_factory=list)
    hidden: list[ScopeColumn] = field(default_factory=list)  # found only under their table's name
    conditions: list[str] = field(default_factory=list)  # conditions that joins add to WHERE
    aliases: dict[str, Value] = field(default_factory=dict)
    aliases_first: bool = False
    windows: dict[str, exp.Window] = field(default_factory=dict)

    def require(self, feature: SqlFeature) -> None:
        if feature not in self.features:
            raise UnprovedError(feature.value)

    def find(self, parts: list[str]) -> Value:
        """Resolve a name. `a.b` is a table's column, or else a field of a struct."""
        name, *fields = parts
        named = [x for x in self.hidden + self.columns if [x.table, x.name] == parts[:2]][:1]
        if named:
            found, fields = [named[0].value], fields[1:]
        else:
            found = [each.value for each in self.columns if each.name == name]
            if name in self.aliases and (self.aliases_first or len(found) != 1):
                found = [self.aliases[name]]
        if not found and self.outer:
            return self.outer.find(parts)
        if len(found) != 1:
            raise UnprovedError(f"the name {'.'.join(parts)}")
        value = found[0]
        for each in fields:
            value = apply(".", value, each)
        return value

    def star(self, table: str = "") -> list[ScopeColumn]:
        every = self.hidden + self.columns if table else self.columns
        return [each for each in every if table in ("", each.table)]
