"""The columns that a query filters and joins on, each with its table."""

from collections.abc import Collection, Iterator, Mapping
from itertools import product
from typing import Literal, NamedTuple

import sqlglot
from sqlglot import exp

from harness.sql import names

# A `hidden` column is inside an expression, so predicate pushdown cannot use it.
Kind = Literal["equal", "range", "hidden"]
EQUAL = (exp.EQ, exp.In, exp.Is, exp.NullSafeEQ)
RANGE = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
Schema = Mapping[str, Collection[str]]  # the names of each table's columns


class TableColumn(NamedTuple):
    table: str
    column: str


def columns_in(expression: str) -> set[str]:
    try:
        tree = sqlglot.parse_one(expression, "hive")
    except sqlglot.errors.SqlglotError:
        return {expression}
    return {column.name.lower() for column in tree.find_all(exp.Column)}


def filtered_columns(sql: str, schema: Schema, table: str) -> dict[str, Kind]:
    """Return the table's filtered columns, each with its most useful kind of filter."""
    query = names.parsed(sql)
    found = [
        (kind, column.name.lower())
        for where in (query.find_all(exp.Where) if query else [])
        for column, kind in dict.fromkeys(_conditions(where.this))
        if owners(column, schema) == [table]
    ]
    found.sort(key=lambda each: ["hidden", "range", "equal"].index(each[0]))
    return {name: kind for kind, name in found}


def joins(sql: str, schema: Schema) -> set[tuple[TableColumn, TableColumn]]:
    """Return the pairs of columns that the query joins on, in both orders."""
    if (query := names.parsed(sql)) is None:
        return set()
    pairs = []
    for test in query.find_all(exp.EQ):
        sides = [
            [TableColumn(table, side.name.lower()) for table in owners(side, schema)]
            for side in (test.left, test.right)
            if isinstance(side, exp.Column)
        ]
        if list(map(len, sides)) == [1, 1]:
            pairs += [(sides[0][0], sides[1][0]), (sides[1][0], sides[0][0])]
    for join in query.find_all(exp.Join):
        for key in join.args.get("using") or []:
            shared = [TableColumn(table, key.name.lower()) for table in owners(key, schema)]
            pairs += product(shared, shared)
    return {(one, other) for one, other in pairs if one.table != other.table}


def owners(column: exp.Expr, schema: Schema, name: str | None = None) -> list[str]:
    """Return the tables that may own a column: those of the nearest FROM that has the name.

    A name that comes through a subquery or a CTE may belong to any table of the query.
    With `name`, the answer is for that name in the column's place.
    """
    stored, qualifier = names.stored_tables(column.root()), column.text("table").lower()

    def with_column(tables: list[exp.Table]) -> list[str]:
        found = dict.fromkeys(map(names.full_name, tables))
        return [table for table in found if (name or column.name).lower() in schema.get(table, ())]

    select = column.parent_select
    while select:
        sources = [x for x in _sources(select) if qualifier in ("", x.alias_or_name.lower())]
        tables = [table for table in stored if any(table is source for source in sources)]
        if (found := with_column(tables)) or (qualifier and tables):
            return found
        if len(tables) < len(sources):
            break
        if any(names.full_name(table) not in schema for table in tables):  # an unknown owner
            return []
        select = select.parent_select
    return with_column(stored)


def _sources(select: exp.Expr) -> list[exp.Expr]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or [])]
    return [clause.this for clause in clauses if clause]


def _conditions(condition: exp.Expr) -> Iterator[tuple[exp.Column, Kind]]:
    condition = condition.unnest()
    # A subquery has filters of its own.
    parts = condition.walk(prune=lambda node: isinstance(node, exp.Query))
    columns = [each for each in parts if isinstance(each, exp.Column)]
    is_one_column = len({(each.table.lower(), each.name.lower()) for each in columns}) == 1
    if isinstance(condition, exp.And) or (isinstance(condition, exp.Or) and is_one_column):
        for operand in condition.flatten():  # a long chain must not become a deep recursion
            yield from _conditions(operand)
    elif isinstance(condition, EQUAL + RANGE) and is_one_column and columns[0].parent is condition:
        if not condition.find(exp.Query):
            yield columns[0], "equal" if isinstance(condition, EQUAL) else "range"
    else:
        wrapped = (each for each in columns if isinstance(each.parent, exp.Func | exp.DPipe))
        yield from ((x, "hidden") for x in wrapped if not isinstance(x.parent, exp.Connector))
