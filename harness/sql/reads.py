"""Following a query's columns and conditions down to the tables that it reads.

sqlglot resolves the names and the scopes. Its own pushdown is not used, because it must know
every function, and it leaves out outer joins and a CTE that is read twice.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import OptimizeError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, build_scope

from harness.sql import dialect, names
from harness.sql.comparisons import bare, is_per_row, operands
from harness.sql.joins import conditions_by_source

Schema = Mapping[str, Collection[str]]  # the names of each table's columns
MOST_READS = 1000  # CTEs that each read the one before twice would double them without end
WRITTEN_AS = "written as"
# Hive's aggregate functions, and those that turn one row into several.
NOT_PER_ROW = re.compile(
    r"count|sum|avg|min|max|std(dev.*)?|var(iance|_pop|_samp)|covar_.*|corr|regr_.*|collect_.*"
    r"|percentile.*|histogram_numeric|(pos)?explode|inline|stack|json_tuple|parse_url_tuple"
)


class TableRead(NamedTuple):
    table: str
    columns: frozenset[str]
    conditions: list[exp.Expr]  # conjuncts, on unqualified columns


def of(query: exp.Expr, schema: Schema) -> list[TableRead]:
    """Return each read of the schema's tables, or raise `SqlglotError`."""
    return [each for each in _all_reads(query, schema) if each.table in schema]


def stranded(query: exp.Expr, schema: Schema) -> list[exp.Expr]:
    """Return the filters that reach no table, as they are written, or raise `SqlglotError`."""
    query = query.copy()
    found = query.find_all(exp.Where, exp.Having)
    clauses = [each.this for each in found if isinstance(each.parent, exp.Select)]
    clauses += [on for join in query.find_all(exp.Join) if (on := join.args.get("on"))]
    written = [each for clause in clauses for each in operands(clause) if _is_filter(each)]
    for number, conjunct in enumerate(written):
        for node in conjunct.walk(prune=lambda each: isinstance(each, exp.Query)):
            node.meta[WRITTEN_AS] = number  # a node's copies keep it
    arrived = (each for read in _all_reads(query, schema) for each in read.conditions)
    reached = {node.meta.get(WRITTEN_AS) for each in arrived for node in each.walk()}
    return [each for number, each in enumerate(written) if number not in reached]


def _is_filter(conjunct: exp.Expr) -> bool:
    """Tell a condition from a join's equality. A bare column cannot be followed."""
    is_join = isinstance(conjunct, exp.EQ) and all(
        isinstance(bare(each), exp.Column) for each in (conjunct.left, conjunct.right)
    )
    varies = conjunct.find(exp.Column) or has_aggregate(conjunct) or not is_per_row(conjunct)
    return bool(varies) and not is_join and not isinstance(conjunct, exp.Column)


def _all_reads(query: exp.Expr, schema: Schema) -> list[TableRead]:
    query = query.copy()
    for table in names.stored_tables(query):
        if table.db:  # another database's table may have the name of one of the schema
            table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this.copy()))
            table.set("this", exp.to_identifier(names.full_name(table), quoted=True))
            table.set("db", None)
    typed: dict[str, object] = {x: dict.fromkeys(own, "unknown") for x, own in schema.items()}
    query = qualify(query, dialect.Verbatim, schema=typed, validate_qualify_columns=False)
    if not (scope := build_scope(query)):
        raise OptimizeError("The statement is not a query.")
    found = list(islice(_reads(scope, None, [], schema), MOST_READS))
    if len(found) == MOST_READS:
        raise OptimizeError("The query reads too many tables.")
    return found


def _reads(
    scope: Scope, wanted: Collection[str] | None, given: list[exp.Expr], schema: Schema
) -> Iterator[TableRead]:
    """Follow the wanted columns of a scope's result, and the conditions on it. None wants all."""
    query = scope.expression
    if query.args.get("limit"):
        given = []
    if isinstance(query, exp.SetOperation):
        is_plain = isinstance(query, exp.Union) and not query.args.get("distinct")
        for branch in scope.set_operation_scopes:
            inner = dict(zip(query.named_selects, _outputs(branch), strict=False))
            own = [inner.get(x, x) for x in wanted] if is_plain and wanted is not None else None
            columns = {outer: exp.column(name) for outer, name in inner.items()}
            yield from _reads(branch, own, _restated(given, columns), schema)
    elif isinstance(query, exp.Select):
        yield from _select(scope, query, wanted, given, schema)
    else:
        for inner_scope in [*scope.derived_table_scopes, *scope.subquery_scopes]:
            yield from _reads(inner_scope, wanted, given, schema)


def _select(
    scope: Scope,
    query: exp.Select,
    wanted: Collection[str] | None,
    given: list[exp.Expr],
    schema: Schema,
) -> Iterator[TableRead]:
    conjuncts = _restated(given, {x.alias_or_name: x.unalias() for x in query.selects})
    if having := query.args.get("having"):
        conjuncts += operands(having.this)
    conjuncts = [each for each in conjuncts if _passes(each, query)]
    if where := query.args.get("where"):
        conjuncts += operands(where.this)
    conditions = conditions_by_source(query, conjuncts)
    used = _used_columns(scope, query, wanted)
    for alias in dict(scope.references):
        source = scope.sources.get(alias)
        columns = {each.name for each in used if each.table in (alias, "")}
        own = _restated(conditions.get(alias, []), None)
        if isinstance(source, Scope):
            yield from _reads(source, None if query.is_star else columns, own, schema)
        elif source:
            known = frozenset(schema.get(source.name, ()))
            yield TableRead(source.name, known if query.is_star else known & columns, own)
    for inner in scope.subquery_scopes:
        is_test = isinstance(inner.expression.parent, exp.Exists)
        yield from _reads(inner, [] if is_test else None, [], schema)


def _outputs(scope: Scope) -> list[str]:
    return scope.expression.named_selects if isinstance(scope.expression, exp.Query) else []


def _used_columns(
    scope: Scope, query: exp.Select, wanted: Collection[str] | None
) -> list[exp.Column]:
    if wanted is None or query.args.get("distinct"):
        return scope.columns
    kept = {*wanted, *(each.name for each in query.find_all(exp.Column) if not each.table)}
    unused = (each for each in query.selects if each.alias_or_name not in kept)
    dropped = {id(column) for each in unused for column in each.find_all(exp.Column)}
    return [each for each in scope.columns if id(each) not in dropped]


def _restated(conditions: list[exp.Expr], values: Mapping[str, exp.Expr] | None) -> list[exp.Expr]:
    """Put each column's value in its place, or with None, the column without its table."""

    def value(node: exp.Expr) -> exp.Expr:
        if not isinstance(node, exp.Column):
            return node
        new = exp.column(node.this.copy()) if values is None else values[node.name].copy()
        return exp.paren(new) if isinstance(new, exp.Binary | exp.Predicate | exp.Not) else new

    return [
        conjunct
        for each in conditions
        if values is None or all(x.name in values for x in each.find_all(exp.Column))
        for conjunct in operands(each.transform(value))
    ]


def has_aggregate(condition: exp.Expr) -> bool:
    return any(NOT_PER_ROW.fullmatch(dialect.called(each)) for each in condition.walk())


def _passes(condition: exp.Expr, query: exp.Select) -> bool:
    """Tell whether a condition on the result can be tested before its groups and windows form."""
    keys = [
        window.args.get("partition_by") or []
        for each in query.selects
        for window in each.find_all(exp.Window)
    ]
    if group := query.args.get("group"):
        has_totals = group.find(exp.Rollup, exp.Cube, exp.GroupingSets)
        keys.append([] if has_totals else group.expressions)
    elif has_aggregate(condition):
        return False
    return is_per_row(condition) and all(_is_made_of(condition, each) for each in keys)


def _is_made_of(condition: exp.Expr, keys: list[exp.Expr]) -> bool:
    known = set(map(bare, keys))
    for node in condition.walk(prune=lambda each: each in known):
        is_total = NOT_PER_ROW.fullmatch(dialect.called(node))
        if (is_total or isinstance(node, exp.Column)) and node not in known:
            return False
    return True
