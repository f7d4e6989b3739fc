"""Which conditions of a SELECT can be tested on each of its sources, before they are joined."""

from collections.abc import Iterator

from sqlglot import exp

from harness.sql.comparisons import SIGNS, bare, is_per_row, operands

Placed = list[tuple[exp.Expr, set[str]]]  # each conjunct, with the sources that it may filter
FILLING_NULL = ("coalesce", "nvl", "if", "isnull", "isnotnull", "concat_ws", "hash")


def conditions_by_source(query: exp.Select, where: list[exp.Expr]) -> dict[str, list[exp.Expr]]:
    """Return the conjuncts by the alias of their source. All columns must be qualified."""
    found: dict[str, list[exp.Expr]] = {}
    placed = _placed(query, [each for each in where if is_per_row(each)])
    for conjunct, allowed in placed:
        for alias in sorted(_sources(conjunct) & allowed):
            if implied := _implied(conjunct, alias):
                found.setdefault(alias, []).extend(operands(implied))
    equal = [pair for conjunct, allowed in placed for pair in _equal_columns(conjunct, allowed)]
    waiting = [each for own in found.values() for each in own]
    while waiting:  # a condition on one side of an equality holds for the other too
        conjunct = waiting.pop()
        columns = set(conjunct.find_all(exp.Column))
        for other in (other for one, other in equal if columns == {one}):
            carried = _on(other, conjunct)
            if _rejects_null(conjunct) and carried not in found.setdefault(other.table, []):
                found[other.table].append(carried)
                waiting.append(carried)
    return found


def _placed(query: exp.Select, where: list[exp.Expr]) -> Placed:
    """Go from the last join to the first, since a later condition can make an outer join inner."""
    if not (first := query.args.get("from_")):
        return []
    joins = query.args.get("joins") or []
    aliases = [each.this.alias_or_name for each in [first, *joins]]
    placed: Placed = [(each, set(aliases)) for each in where]
    for at, join in reversed(list(enumerate(joins, 1))):
        left, right = set(aliases[:at]), {aliases[at]}
        required = {
            alias for each, own in placed if _rejects_null(each) for alias in _sources(each) & own
        }
        is_outer = join.kind != "SEMI"
        keeps_left = is_outer and join.side in ("LEFT", "FULL") and not required & right
        keeps_right = is_outer and join.side in ("RIGHT", "FULL") and not required & left
        padded = (right if keeps_left else set()) | (left if keeps_right else set())
        kept = (left if keeps_left else set()) | (right if keeps_right else set())
        placed = [(each, own - padded) for each, own in placed]
        on = operands(join.args["on"]) if join.args.get("on") else []
        placed += [(each, (left | right) - kept) for each in on if is_per_row(each)]
    return placed


def _sources(node: exp.Expr) -> set[str]:
    return {column.table for column in node.find_all(exp.Column)}


def _implied(node: exp.Expr, alias: str) -> exp.Expr | None:
    """Return what the condition demands of one source alone, if anything."""
    if _sources(node) == {alias}:
        return node
    if not isinstance(node, exp.And | exp.Or):
        return None
    parts = [_implied(each, alias) for each in operands(node, type(node))]
    known = list(dict.fromkeys(filter(None, parts)))
    if isinstance(node, exp.Or):
        return exp.or_(*known) if all(parts) else None
    return exp.and_(*known) if known else None


def _equal_columns(node: exp.Expr, allowed: set[str]) -> Iterator[tuple[exp.Column, exp.Column]]:
    if isinstance(node, exp.EQ):
        left, right = bare(node.left), bare(node.right)
        if isinstance(left, exp.Column) and isinstance(right, exp.Column):
            pairs = ((left, right), (right, left))
            yield from (x for x in pairs if x[1].table in allowed and left.table != right.table)


def _on(column: exp.Column, condition: exp.Expr) -> exp.Expr:
    return condition.transform(lambda x: column.copy() if isinstance(x, exp.Column) else x)


def _rejects_null(node: exp.Expr) -> bool:
    """Tell whether the condition surely fails where the columns of one of its sources are NULL."""
    if isinstance(node, exp.And | exp.Or):
        return len(_sources(node)) == 1 and all(map(_rejects_null, operands(node, type(node))))
    is_negated = isinstance(node, exp.Not) or bool(node.args.get("negate"))
    test = bare(node.this) if isinstance(node, exp.Not) else node
    if isinstance(test, exp.Is):
        is_strict = is_negated and isinstance(test.expression, exp.Null)
    else:
        is_strict = isinstance(test, (*SIGNS, exp.In, exp.Between, exp.Like))
    fills_null = any(
        isinstance(each, exp.Case | exp.NullSafeEQ) or each.name.lower() in FILLING_NULL
        for each in test.find_all(exp.Case, exp.NullSafeEQ, exp.Anonymous)
    )
    return is_strict and not fills_null
