"""A query without its LIMIT and with its sort keys in view, so that its ties can be seen."""

from dataclasses import dataclass

import sqlglot
from sqlglot import exp


@dataclass(frozen=True)
class Window:
    query: exp.Expr
    key_positions: list[int]  # negative for a key that was added behind the query's own columns
    offset: int
    limit: int | None

    @property
    def added(self) -> int:
        return sum(position < 0 for position in self.key_positions)


def window(query: exp.Expr) -> Window:
    offset, limit = (_pop_number(query, clause) for clause in ("offset", "limit"))
    order = query.args.get("order")
    keys = [ordered.this for ordered in order.expressions] if order else []
    positions = [_output_position(query, key) for key in keys]
    hidden = [key for key, position in zip(keys, positions, strict=True) if position is None]
    if hidden:
        if not isinstance(query, exp.Select):
            raise sqlglot.UnsupportedError("a union is sorted by something that it does not select")
        aliased = (
            exp.alias_(key.copy(), f"sort_key_{number}_") for number, key in enumerate(hidden)
        )
        query = query.select(*aliased)
    behind = iter(range(-len(hidden), 0))
    key_positions = [next(behind) if position is None else position for position in positions]
    return Window(query, key_positions, offset or 0, limit)


def _pop_number(query: exp.Expr, name: str) -> int | None:
    if not (clause := query.args.pop(name, None)):
        return None
    if not (clause.expression and clause.expression.is_int):
        raise sqlglot.UnsupportedError(f"its {name.upper()} is not a plain number")
    return int(clause.expression.to_py())


def _output_position(query: exp.Expr, key: exp.Expr) -> int | None:
    if key.is_int:
        return int(key.name) - 1
    selects = query.selects if isinstance(query, exp.Query) and not query.is_star else []
    is_bare_name = isinstance(key, exp.Column) and not key.table
    for position, select in enumerate(selects):
        if is_bare_name and select.alias_or_name.lower() == key.name.lower():
            return position
    return None
