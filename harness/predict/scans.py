"""The scans of a query: the columns that each reads, and the conditions that reach it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

from harness.sql import comparisons, dialect, names, reads
from harness.sql.comparisons import ColumnTest, Types
from harness.sql.spec import text
from harness.workload.schema import Definition

STEPS = (exp.Group, exp.Distinct, exp.Order, exp.Cluster, exp.Distribute, exp.Join, exp.Window)
CALLS = (exp.Anonymous, exp.Cast, exp.Extract, exp.Trim, exp.Like, exp.RegexpLike, exp.DPipe)


@dataclass(frozen=True)
class Condition:
    sql: str  # HiveQL, on unqualified columns
    columns: frozenset[str]
    column: str | None = None  # the one column whose values it bounds, on any engine
    values: tuple[str, ...] = ()  # the constants of = or IN
    lowest: str | None = None  # the constant of a range's lower end


@dataclass(frozen=True)
class TableScan:
    table: str
    columns: frozenset[str]  # derived ones by their own names
    conditions: tuple[Condition, ...] = ()
    calls: int = 0  # of functions, in the conditions


@dataclass(frozen=True)
class QueryScans:
    scans: list[TableScan]
    shuffles: int


def of(sql: str, workload: Definition) -> QueryScans:
    """Analyse a query. One that cannot be analysed reads all columns of the tables it names."""
    query = names.parsed(sql)
    steps = query.find_all(*STEPS) if query else []
    shuffles = sum(not isinstance(each.parent, exp.Window) for each in steps)
    try:
        found = list(_scans(query, workload)) if query else None
    except (sqlglot.errors.SqlglotError, RecursionError):
        found = None
    if found is None:
        named = names.tables_in(sql) or re.findall(r"\w+", sql.lower())
        found = [TableScan(x.name, frozenset(x.types)) for x in workload.tables if x.name in named]
    return QueryScans(found, shuffles)


def stranded(sql: str, workload: Definition) -> list[exp.Expr]:
    """Return the conditions that reach no scan. A query that cannot be analysed has none."""
    try:
        return reads.stranded(query, workload.column_names) if (query := names.parsed(sql)) else []
    except (sqlglot.errors.SqlglotError, RecursionError):
        return []


def condition(node: exp.Expr, types: Types) -> Condition:
    sql, columns = dialect.write(node), comparisons.columns_of(node)
    leaves = list(comparisons.leaves(node, types))
    bounds = [each for each in leaves if each and _bounds(each)]
    if len(columns) > 1 or len(bounds) < len(leaves):
        return Condition(sql, columns)
    first = bounds[0]
    if any(each.wrapper for each in bounds):
        return Condition(sql, columns, first.column)
    if all(each.operator == "=" for each in bounds):
        values = (dialect.write(value) for each in bounds for value in each.constants)
        return Condition(sql, columns, first.column, tuple(dict.fromkeys(values)))
    return Condition(sql, columns, first.column, lowest=None if bounds[1:] else _lowest(first))


def _scans(query: exp.Expr, workload: Definition) -> Iterator[TableScan]:
    for read in reads.of(query, workload.column_names):
        types = workload.table(read.table).types
        nodes = list(dict.fromkeys(read.conditions))
        conditions = tuple(dict.fromkeys(condition(each, types) for each in nodes))
        calls = sum(bool(x.find(exp.Column)) for each in nodes for x in each.find_all(*CALLS))
        yield TableScan(read.table, read.columns, conditions, calls)


def _bounds(each: ColumnTest) -> bool:
    return each.operator != "pattern" and each.wrapper not in ("conversion", "function")


def _lowest(each: ColumnTest) -> str | None:
    if each.operator == "prefix":
        return text(each.prefix)
    return dialect.write(each.constants[0]) if each.sign in (">", ">=", "BETWEEN") else None
