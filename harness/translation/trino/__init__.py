"""Translating HiveQL into Trino's SQL, only where the meaning stays the same.

The query is walked as for DuckDB, which gives each expression Hive's type. `SPELLINGS` holds what
Trino gets in its place, and the same test compares each with the real Hive. Where Hive would let a
whole number overflow, Trino stops with an error.
"""

from collections.abc import Mapping

import sqlglot
from sqlglot import exp

from harness.sql import dialect
from harness.translation import types
from harness.translation.nested import Rows
from harness.translation.queries import Translator
from harness.translation.scope import Relation, Scope
from harness.translation.table import require, spelled
from harness.translation.trino import aggregates, casts, dates, functions, operators  # noqa: F401  # importing them fills the table
from harness.translation.trino.table import SPELLINGS
from harness.translation.types import DURATION, MONTHS, Type, UnprovedError, quoted


def translate(hiveql: str, tables: Mapping[str, Relation]) -> Relation:
    try:
        with spelled(SPELLINGS):
            rows = _ForTrino().translate(dialect.parse(hiveql), tables)
    except (sqlglot.errors.SqlglotError, RecursionError):
        raise UnprovedError("its syntax") from None
    require(not {DURATION, MONTHS} & {x for _, x in rows.columns}, "an interval in the answer")
    return rows


def relation(name: str, columns: Mapping[str, str], spelling: str = "hive") -> Relation:
    """Describe a stored table, from its column types in Hive's or Trino's spelling."""
    listing = ", ".join(f"{quoted(column)} AS c{at}" for at, column in enumerate(columns))
    typed = [(column, _type(written, spelling)) for column, written in columns.items()]
    return Relation(f"SELECT {listing} FROM {name}", typed)


def _type(written: str, spelling: str) -> Type:
    """Parse a type. A column of an unknown type can be selected, but not computed with."""
    try:
        if spelling == "hive":
            return types.of_column(written)
        return types.stored(exp.DataType.build(written, dialect=spelling))
    except (UnprovedError, sqlglot.ParseError):
        return Type(written)


class _ForTrino(Translator):
    features = frozenset()

    def lateral(self, rows: Rows, name: str, is_outer: bool) -> tuple[str, str]:
        joined = f"{rows.sql} {name}({', '.join(f'c{x}' for x in range(len(rows.columns)))})"
        return f" LEFT JOIN {joined} ON true" if is_outer else f" CROSS JOIN {joined}", name

    def exploded(self, rows: Rows, name: str, sources: str, where: str) -> tuple[str, str]:
        return sources + self.lateral(rows, name, False)[0] + where, name

    def semi_join(self, node: exp.Join, source: str, condition: str, scope: Scope) -> str:
        assert node.parent
        sides = {each.side for each in node.parent.args["joins"]}
        require(not sides & {"RIGHT", "FULL"}, f"a {node.kind} JOIN beside a RIGHT or FULL one")
        test = "EXISTS" if node.kind == "SEMI" else "NOT EXISTS"
        scope.conditions.append(f"{test} (SELECT 1 FROM {source} WHERE {condition})")
        return ""
