"""Which columns a query filters on, and whether a layout could use that."""

from collections.abc import Iterator
from typing import Literal

import sqlglot
from sqlglot import exp

from harness.workload.layout import Layout
from harness.workload.schema import Definition

# `hidden` is within an expression, which the statistics in a file cannot judge.
Kind = Literal["equal", "range", "hidden"]

EQUAL = (exp.EQ, exp.In, exp.Is, exp.NullSafeEQ)
RANGE = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)


def columns_in(expression: str) -> set[str]:
    try:
        tree = sqlglot.parse_one(expression, "hive")
    except sqlglot.errors.SqlglotError:
        return {expression}
    return {column.name.lower() for column in tree.find_all(exp.Column)}


def of(sql: str, definition: Definition) -> dict[str, Kind]:
    """Each column with its most useful filter. Nothing, for a query that sqlglot cannot parse."""
    try:
        tree = sqlglot.parse_one(sql, "hive")
    except sqlglot.errors.SqlglotError:
        return {}
    ctes = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    others = {
        table.alias_or_name.lower()
        for table in tree.find_all(exp.Table)
        if table.db or table.name.lower() not in {definition.name, *ctes}
    }
    names = {column.name for column in definition.all_columns}
    found = [
        (kind, column.name.lower())
        for where in tree.find_all(exp.Where)
        for column, kind in _conditions(where.this)
        if column.name.lower() in names and column.table.lower() not in others
    ]
    found.sort(key=lambda each: ["hidden", "range", "equal"].index(each[0]))
    return {name: kind for kind, name in found}


def rewrite(sql: str, definition: Definition, layout: Layout) -> str | None:
    """What the query must say to gain from the layout, if it nearly does."""
    used = of(sql, definition)
    sources = {column.name: columns_in(column.expression) for column in definition.derived}
    for each in layout.keys:
        made_of = sources.get(each.column, {each.column})
        related = [name for name in used if sources.get(name, {name}) & made_of]
        if related and each.name not in used:
            remedy = f"Add a condition on {each.name}."
            return f"It filters on {related[0]}, which prunes nothing. {remedy}"
    for key in [*layout.sort_by[:1], *layout.bucket_by, *layout.bloom_filters]:
        if used.get(key) == "hidden":
            return f"It filters on {key} through an expression. Compare the column itself."
    return None


def _conditions(condition: exp.Expr) -> Iterator[tuple[exp.Column, Kind]]:
    condition = condition.unnest()
    columns = list(condition.find_all(exp.Column))
    is_one_column = len({column.name.lower() for column in columns}) == 1
    if isinstance(condition, exp.And) or (isinstance(condition, exp.Or) and is_one_column):
        yield from _conditions(condition.left)
        yield from _conditions(condition.right)
    elif isinstance(condition, EQUAL + RANGE) and is_one_column and columns[0].parent is condition:
        yield columns[0], "equal" if isinstance(condition, EQUAL) else "range"
    else:
        wrapped = (each for each in columns if isinstance(each.parent, exp.Func | exp.DPipe))
        yield from (
            (each, "hidden") for each in wrapped if not isinstance(each.parent, exp.Connector)
        )
