"""Fitting the user's queries to the workload. Only names change; the rest stays as written."""

import difflib
import re
from collections import Counter

import sqlglot
from sqlglot import ErrorLevel, TokenType, exp

from harness.drafting import guesses, names
from harness.drafting.queries import Query, full_name
from harness.errors import HarnessError
from harness.workload.columns import Column
from harness.workload.sql import parameter_names

Edits = dict[tuple[int, int], str]


def own_table(queries: list[Query], columns: list[Column], hints: list[str]) -> str:
    """Which of the tables in the queries stands for the files."""
    used = [{full_name(table) for table in query.tables} for query in queries]
    everywhere = Counter(name for tables in used for name in tables)
    known = _known(columns)

    def likelihood(name: str) -> tuple[bool, int, bool, bool]:
        mine = [c for query in queries for c in _qualified(query, {name})]
        fits = all(column.name.lower() in known for column in mine)
        return "." not in name, everywhere[name], fits, name in hints

    if not (ranked := sorted(everywhere, key=likelihood, reverse=True)):
        raise HarnessError(f"{queries[0].origin} reads no table. Give it a FROM.")
    if len(ranked) > 1 and likelihood(ranked[0]) == likelihood(ranked[1]):
        raise HarnessError(
            f"The files may be {ranked[0]} or {ranked[1]} in the queries. Say which with --name."
        )
    return ranked[0]


def workload_name(wanted: str, own: set[str], queries: list[Query], columns: list[Column]) -> str:
    """Each word of this name in a query is later pointed at a layout, so it may mean only that."""
    taken = {column.name for column in columns} | (set() if queries else guesses.WORDS)
    for query in queries:
        places = _table_edits(query, own, "")
        taken |= {
            token.text.lower()
            for token in sqlglot.tokenize(query.text, "hive")
            if token.token_type != TokenType.STRING
            and not any(start <= token.start < end for start, end in places)
        }
    name = names.hive_name(wanted, "data", "t").rstrip("_")
    if name in taken or name in names.RESERVED:
        name += "_data"
    return names.unique(name, taken.__contains__)


def fit(query: Query, own: set[str], name: str, database: str, columns: list[Column]) -> str:
    others = [table for table in query.tables if full_name(table) not in own]
    if len(others) == len(query.tables):
        raise HarnessError(f"{query.origin} does not read {min(own)}. Correct it or leave it out.")
    edits = _table_edits(query, own, name) | _column_edits(query, own, columns)
    for table in others:
        if not table.db:
            start, _ = _place(table.this)
            edits[start, start] = f"`{database}`." if database in names.RESERVED else f"{database}."
    text = query.text
    for (start, end), new in sorted(edits.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def used_columns(query: Query, columns: list[Column]) -> set[str]:
    known = _known(columns)
    return {known.get(each.name.lower(), "") for each in query.tree.find_all(exp.Column)} - {""}


def compared_columns(query: Query, columns: list[Column]) -> dict[str, str]:
    """For each `${parameter}`, the column that can give its default."""
    found: dict[str, str] = {}
    known = _known(columns)
    for test in reversed(list(query.tree.find_all(exp.Predicate))):
        inside = {known.get(each.name.lower()) for each in test.find_all(exp.Column)} - {None}
        if isinstance(test.this, exp.Column) and len(inside) == 1:
            found |= dict.fromkeys(_parameters(test), str(inside.pop()))
    for name in sorted(_parameters(query.tree)):
        if name not in found or not re.fullmatch("[a-z][a-z0-9_]{,59}", name):
            raise HarnessError(
                f"{query.origin}: ${{{name}}} gets a default only if its name is in lower case and "
                "it is compared with a column. Write a value in its place."
            )
    return found


def _parameters(node: exp.Expr) -> set[str]:
    return parameter_names(node.sql("hive", comments=False, unsupported_level=ErrorLevel.IGNORE))


def _known(columns: list[Column]) -> dict[str, str]:
    by_header = {text.lower(): each.name for each in reversed(columns) for text in each.headers}
    return by_header | {each.name: each.name for each in columns}


def _place(first: exp.Expr, last: exp.Expr | None = None) -> tuple[int, int]:
    return first.meta["start"], (last or first).meta["end"] + 1


def _qualified(query: Query, tables: set[str]) -> list[exp.Column]:
    """The columns that name one of these tables, by an alias that means nothing else."""
    mine = [table for table in query.tables if full_name(table) in tables]
    sources = query.tree.find_all(exp.Table, exp.Subquery, exp.Lateral)
    others = {x.alias_or_name.lower() for x in sources if not any(x is table for table in mine)}
    aliases = {table.alias_or_name.lower() for table in mine} - others
    return [each for each in query.tree.find_all(exp.Column) if each.table.lower() in aliases]


def _table_edits(query: Query, own: set[str], name: str) -> Edits:
    tables = [table for table in query.tables if full_name(table) in own]
    edits = {_place(table.args.get("db") or table.this, table.this): name for table in tables}
    unaliased = {table.name.lower() for table in tables if not table.alias}
    for column in _qualified(query, own):
        if column.table.lower() in unaliased:
            qualifier = column.args["table"]
            edits[_place(column.args.get("db") or qualifier, qualifier)] = name
    return edits


def _column_edits(query: Query, own: set[str], columns: list[Column]) -> Edits:
    """Headers become the columns' names, and a column that the data lacks is named."""
    known, tree = _known(columns), query.tree
    others = {full_name(table) for table in query.tables} - own
    foreign, mine = ({id(c) for c in _qualified(query, each)} for each in (others, own))
    aliases = [each.args["alias"] for each in tree.find_all(exp.Alias)]
    aliases += [name for each in tree.find_all(exp.TableAlias) for name in each.columns]
    aliases += [name for each in tree.find_all(exp.Aliases) for name in each.aliases]
    defined = Counter(each.name.lower() for each in aliases)
    ours = [each for each in tree.find_all(exp.Column) if id(each) not in foreign]
    for column in ours:
        name = column.name.lower()
        around = column.find_ancestor(exp.Alias)  # which cannot define what it is computed from
        is_alias = defined[name] > bool(around and around.alias.lower() == name)
        is_ours = id(column) in mine or not (others or column.table or is_alias)
        if is_ours and name not in known and not column.is_star and "__" not in name:
            close = difflib.get_close_matches(name, known, 1)
            listing = ", ".join(each.name for each in columns)
            remedy = f"Did you mean {known[close[0]]}?" if close else f"It has: {listing}."
            raise HarnessError(f"{query.origin}: the data has no column {column.name}. {remedy}")
    words = [*aliases, *(column.this for column in ours)]
    return {
        _place(word): known[text]
        for word in words
        if known.get(text := word.name.lower(), text) != text and "start" in word.meta
    }
