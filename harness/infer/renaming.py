"""Fits the user's queries to the workload. Only names change; the rest stays as written."""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from sqlglot import ErrorLevel, exp

from harness.errors import InputError
from harness.infer.queries import UserQuery
from harness.sql import filters
from harness.sql.names import Edits, edited, full_name, replace_tables, span
from harness.sql.statements import parameter_names
from harness.workload.columns import Column
from harness.workload.names import RESERVED


@dataclass(frozen=True)
class DraftTable:
    """A table of the workload, with the names by which the user's queries know it."""

    name: str
    spellings: frozenset[str]  # such as `sales` and `shop.sales`
    columns: list[Column]
    keys: dict[str, Any]  # for workload.yaml, beside its name and columns
    distinct: dict[str, int] | None = None  # the number of distinct values in each column, if known


class Renaming:
    def __init__(self, query: UserQuery, tables: list[DraftTable]) -> None:
        self._query = query
        named = set(map(full_name, query.tables))
        self._tables = {x: table for table in tables for x in sorted(table.spellings & named)}
        self._known = {x: column_names(table.columns) for x, table in self._tables.items()}
        self._others = [each for each in query.tables if full_name(each) not in self._tables]
        if not self._tables:
            wanted = " or ".join(min(table.spellings) for table in tables)
            remedy = "" if query.is_learnt else " Correct or remove the query."
            raise InputError(f"{query.origin} does not read {wanted}.{remedy}")

    def text(self, database: str) -> str:
        """Return the query with the workload's names. Other tables default to `database`."""
        self._require_columns()
        prefix = f"`{database}`" if database in RESERVED else database
        others = {full_name(x): f"{prefix}.{x.this.sql('hive')}" for x in self._others if not x.db}
        own = {spelling: table.name for spelling, table in self._tables.items()}
        return replace_tables(edited(self._query.text, self._column_edits()), own | others)

    def used_columns(self) -> set[tuple[str, str]]:
        return {x for each in self._query.tree.find_all(exp.Column) for x in self._meanings(each)}

    def compared_columns(self, optional: Collection[str]) -> dict[str, tuple[str, str]]:
        """Return, for each `${parameter}`, the table and column that can give its default."""
        found: dict[str, tuple[str, str]] = {}
        for test in reversed(list(self._query.tree.find_all(exp.Predicate))):
            inside = {x for each in test.find_all(exp.Column) for x in self._meanings(each)[:1]}
            if isinstance(test.this, exp.Column) and len(inside) == 1:
                found |= dict.fromkeys(_parameters(test), inside.pop())
        for name in sorted(_parameters(self._query.tree).difference(optional)):
            if name not in found or not re.fullmatch("[a-z][a-z0-9_]{,59}", name):
                raise InputError(
                    f"{self._query.origin}: ${{{name}}} has no default. A parameter needs a "
                    "lower-case name and a comparison with a column. Write a value in its place, "
                    f"or add --hivevar {name}=VALUE."
                )
        return found

    def column_beside(self, parameter: str) -> tuple[str, str] | None:
        """Return the first column that shares a comparison with the parameter."""
        tests = (x for x in self._query.tree.find_all(exp.Predicate) if parameter in _parameters(x))
        columns = (column for test in tests for column in test.find_all(exp.Column))
        return next((each for column in columns for each in self._meanings(column)), None)

    def _meanings(self, word: exp.Expr) -> list[tuple[str, str]]:
        """Return the tables and columns that a name or a header may stand for."""
        owners = filters.owners(word, self._known)
        return [(self._tables[x].name, self._known[x][word.name.lower()]) for x in owners]

    def _column_edits(self) -> Edits:
        """Replace headers with column names, also in aliases, which other clauses may refer to."""
        tree, edits = self._query.tree, Edits()
        shared = [key for join in tree.find_all(exp.Join) for key in join.args.get("using") or []]
        for word in [*self._aliases(), *shared, *tree.find_all(exp.Column)]:
            names = {column for _, column in self._meanings(word)}
            if len(names) > 1:
                raise InputError(
                    f"{self._query.origin}: {word.name} may be the column "
                    f"{' or '.join(sorted(names))}. Write the one that you mean."
                )
            identifier = word.this if isinstance(word, exp.Column) else word
            if names and names != {word.name.lower()} and "start" in identifier.meta:
                edits[span(identifier)] = name = names.pop()
                self._require_same_table(word, name)
        return edits

    def _require_same_table(self, word: exp.Expr, name: str) -> None:
        """Refuse a new name that could be mistaken for a column of another table."""
        if not isinstance(word, exp.Column) or word.table:
            return
        owners = set(filters.owners(word, self._known))
        if rivals := set(filters.owners(word, self._known, name)) - owners:
            raise InputError(
                f"{self._query.origin}: {word.name} becomes {name}, which is also a column of "
                f"{min(rivals)}. Qualify the column with its table's name or alias."
            )

    def _require_columns(self) -> None:
        defined = Counter(each.name.lower() for each in self._aliases())
        for column in self._query.tree.find_all(exp.Column):
            name = column.name.lower()
            around = column.find_ancestor(exp.Alias)  # which cannot define what it is computed from
            is_alias = defined[name] > bool(around and around.alias.lower() == name)
            if column.table:
                tables = self._qualified_by(column)
            else:
                tables = [] if self._others or is_alias else list(self._known)
            known = {text: x for table in tables for text, x in self._known[table].items()}
            if known and name not in known and not column.is_star and "__" not in name:
                close = difflib.get_close_matches(name, known, 1)
                listing = ", ".join(x.name for table in tables for x in self._tables[table].columns)
                remedy = f"Did you mean {known[close[0]]}?" if close else f"It has: {listing}."
                raise InputError(
                    f"{self._query.origin}: the data has no column {column.name}. {remedy}"
                )

    def _qualified_by(self, column: exp.Column) -> list[str]:
        """Return the workload's tables that the column's qualifier names, if it names no others."""
        sources = self._query.tree.find_all(exp.Table, exp.Subquery, exp.Lateral)
        named = [each for each in sources if each.alias_or_name.lower() == column.table.lower()]
        stored = [full_name(x) for x in self._query.tables if any(x is each for each in named)]
        return stored if len(stored) == len(named) and set(stored) <= set(self._known) else []

    def _aliases(self) -> list[exp.Expr]:
        tree = self._query.tree
        return [
            *(each.args["alias"] for each in tree.find_all(exp.Alias)),
            *(name for each in tree.find_all(exp.TableAlias) for name in each.columns),
            *(name for each in tree.find_all(exp.Aliases) for name in each.aliases),
        ]


def column_names(columns: list[Column]) -> Mapping[str, str]:
    """Return the column names by each name and header, in lower case."""
    by_header = {text.lower(): each.name for each in reversed(columns) for text in each.headers}
    return by_header | {each.name: each.name for each in columns}


def _parameters(node: exp.Expr) -> set[str]:
    return parameter_names(node.sql("hive", comments=False, unsupported_level=ErrorLevel.IGNORE))
