"""Questions about a parsed query's shape."""

from sqlglot import exp

from harness.sql.dialect import called, sort_keys
from harness.translation.aggregates import AGGREGATES


def calls(node: exp.Expr, *names: str) -> list[exp.Expr]:
    return [each for each in node.walk() if called(each) in names]


def is_within(node: exp.Expr, other: exp.Expr) -> bool:
    return any(each is node for each in other.walk())


def is_aggregate(node: exp.Expr) -> bool:
    holder = node.find_ancestor(exp.Window)
    is_windowed = holder and any(each is node for each in holder.this.walk(prune=called))
    return called(node) in AGGREGATES and not is_windowed


def is_row_by_row(query: exp.Expr) -> bool:
    """Tell whether each row of the answer comes from exactly one row of the FROM clause."""
    if not isinstance(query, exp.Select) or query.args.get("group"):
        return False
    own = query.walk(prune=lambda node: node is not query and isinstance(node, exp.Query))
    return not any(isinstance(x, exp.Window | exp.AggFunc) or is_aggregate(x) for x in own)


def items(query: exp.Expr, columns: list[str]) -> list[exp.Expr]:
    """Return the expression behind each column of the answer."""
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
    """Replace the aliases and positions in a sort key, so that the key can be selected."""
    if node.is_int:
        return select.expressions[int(node.name) - 1].unalias().copy()
    named = {x.alias.lower(): x.this for x in select.expressions if isinstance(x, exp.Alias)}

    def spelled_out(part: exp.Expr) -> exp.Expr:
        is_alias = isinstance(part, exp.Column) and not part.table and part.name.lower() in named
        inside = part.find_ancestor(exp.Anonymous)
        is_aggregated = inside and is_aggregate(inside)
        return named[part.name.lower()].copy() if is_alias and not is_aggregated else part

    return node.transform(spelled_out)


def source(select: exp.Expr) -> exp.Expr | None:
    """Return the subquery or CTE that a SELECT reads first."""
    return behind(select.args["from_"].this) if select.args.get("from_") else None


def behind(table: exp.Expr) -> exp.Expr | None:
    """Return the subquery or CTE that a FROM or a JOIN names."""
    if isinstance(table, exp.Table) and not table.db:
        ctes = table.root().find_all(exp.CTE)
        return next((x.this for x in ctes if x.alias.lower() == table.name.lower()), None)
    return table.unnest() if isinstance(table, exp.Subquery) else None


def conjuncts(condition: exp.Expr) -> list[exp.Expr]:
    bare = condition.unnest() if isinstance(condition, exp.Paren) else condition
    is_and = isinstance(bare, exp.And)
    return conjuncts(bare.this) + conjuncts(bare.expression) if is_and else [bare]


def drop_limit(query: exp.Expr) -> tuple[int, int | None]:
    """Remove and return the OFFSET and the LIMIT, and keep the order that they applied to."""
    keys = [each.copy() for each in sort_keys(query)]
    offset, limit = (query.args.get(name) for name in ("offset", "limit"))
    for name in ("offset", "limit", "sort", "cluster", "distribute"):
        query.set(name, None)
    query.set("order", exp.Order(expressions=keys) if keys else None)
    return int(offset.expression.name) if offset else 0, limit and int(limit.expression.name)
