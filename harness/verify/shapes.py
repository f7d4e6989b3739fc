"""Questions about a parsed query's shape."""

from collections.abc import Iterator

from sqlglot import exp

from harness.sql.dialect import called, sort_keys
from harness.translation.aggregates import AGGREGATES


def calls(node: exp.Expr, *names: str) -> list[exp.Expr]:
    return [each for each in node.walk() if called(each) in names]


def own_nodes(select: exp.Expr) -> Iterator[exp.Expr]:
    """Those that belong to no query inside it."""
    return select.walk(prune=lambda node: node is not select and isinstance(node, exp.Query))


def is_within(node: exp.Expr, other: exp.Expr) -> bool:
    return any(each is node for each in other.walk())


def is_aggregate(node: exp.Expr) -> bool:
    holder = node.find_ancestor(exp.Window)
    is_windowed = holder and any(each is node for each in holder.this.walk(prune=called))
    return called(node) in AGGREGATES and not is_windowed


def is_row_by_row(query: exp.Expr) -> bool:
    """Whether each row of the answer comes from one row of the FROM, and from nothing else."""
    if not isinstance(query, exp.Select) or query.args.get("group"):
        return False
    return not any(
        isinstance(node, exp.Window | exp.AggFunc) or is_aggregate(node)
        for node in own_nodes(query)
    )


def items(query: exp.Expr, columns: list[str]) -> list[exp.Expr]:
    """The expression behind each column of the answer."""
    selects = query.selects if isinstance(query, exp.Query) else []
    if not any(each.is_star for each in selects):
        return [each.unalias() for each in selects]
    stars = [each.text("table") for each in selects if each.is_star]
    table = stars[0] if len(stars) == 1 else ""
    named: dict[str, exp.Expr] = {x: exp.column(x, table=table or None) for x in columns}
    own = (each for each in selects if isinstance(each, exp.Alias | exp.Column))
    named |= {each.alias_or_name.lower(): each.unalias() for each in own}
    return [exp.null() if columns.count(x) > 1 or x.startswith("_") else named[x] for x in columns]


def unaliased(node: exp.Expr, select: exp.Expr) -> exp.Expr:
    """A sort key, as the select list must spell it."""
    if node.is_int:
        return select.expressions[int(node.name) - 1].unalias().copy()
    named = {x.alias.lower(): x.this for x in select.expressions if isinstance(x, exp.Alias)}

    def spelled_out(part: exp.Expr) -> exp.Expr:
        is_alias = isinstance(part, exp.Column) and not part.table and part.name.lower() in named
        inside = part.find_ancestor(exp.Anonymous)
        return (
            named[part.name.lower()].copy()
            if is_alias and not (inside and is_aggregate(inside))
            else part
        )

    return node.transform(spelled_out)


def source(select: exp.Expr) -> exp.Expr | None:
    """The query that a SELECT reads first, in its FROM or by a WITH."""
    return behind(select.args["from_"].this) if select.args.get("from_") else None


def behind(table: exp.Expr) -> exp.Expr | None:
    """The query that a FROM or a JOIN names."""
    if isinstance(table, exp.Table) and not table.db:
        ctes = table.root().find_all(exp.CTE)
        return next((x.this for x in ctes if x.alias.lower() == table.name.lower()), None)
    return table.unnest() if isinstance(table, exp.Subquery) else None


def conjuncts(condition: exp.Expr) -> list[exp.Expr]:
    bare = condition.unnest() if isinstance(condition, exp.Paren) else condition
    return (
        conjuncts(bare.this) + conjuncts(bare.expression) if isinstance(bare, exp.And) else [bare]
    )


def drop_limit(query: exp.Expr) -> tuple[int, int | None]:
    """Gives the OFFSET and the LIMIT, and keeps the order that the LIMIT had."""
    keys = [each.copy() for each in sort_keys(query)]
    offset, limit = (query.args.get(name) for name in ("offset", "limit"))
    for name in ("offset", "limit", "sort", "cluster", "distribute"):
        query.set(name, None)
    query.set("order", exp.Order(expressions=keys) if keys else None)
    return int(offset.expression.name) if offset else 0, limit and int(limit.expression.name)
