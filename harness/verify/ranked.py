"""Rewriting a query that numbers its rows, so that it gives each row that it could keep."""

import math

from sqlglot import exp

from harness.sql import dialect
from harness.verify import choices, shapes

# The added columns: a row's set of tied rows, that set's first number, and its size.
ADDED = TIE, FIRST, PEERS = "tie_", "tie_first_", "tie_peers_"


class UntrackedError(Exception):
    """The query does more with the numbered rows than to filter and sort them."""


class RankingRewrite:
    def __init__(self, query: exp.Expr) -> None:
        self.query, self.name = query, ""  # the row number's name in the current SELECT
        self.low, self.high = 1, math.inf
        places = choices.tie_breaks(query)
        if len(places) != 1 or query.args.get("offset"):
            raise UntrackedError
        owner = places[0] if isinstance(places[0], exp.Select) else places[0].parent_select
        chain: list[exp.Expr] = [query]
        while chain[-1] is not owner:
            chain.append(self._source(chain[-1]))
        self._number(chain.pop(), places[0])
        for select in reversed(chain):
            self._pass_on(select)
        keys = dialect.sort_keys(query)
        numbered = [
            at
            for at, key in enumerate(keys)
            if self._uses(shapes.unaliased(key.this, query)) or self._uses(key)
        ]
        _, self.limit = shapes.drop_limit(query)
        self.usable_keys = min(numbered, default=None)
        if numbered and self.limit is not None:
            raise UntrackedError

    def _source(self, select: exp.Expr) -> exp.Expr:
        is_plain = not any(map(select.args.get, ("joins", "laterals", "distinct")))
        if not (is_plain and shapes.is_row_by_row(select) and (inner := shapes.source(select))):
            raise UntrackedError
        return inner

    def _number(self, select: exp.Expr, place: exp.Expr) -> None:
        if select.args.get("distinct") or not isinstance(select, exp.Select):
            raise UntrackedError
        groups: list[exp.Expr] = []
        if place is select:
            offset, limit = shapes.drop_limit(select)
            keys = [x.copy() for x in dialect.sort_keys(select)]
            for key in keys:
                key.set("this", shapes.unaliased(key.this, select))
            select.set("order", None)
            self.low, self.high = offset + 1, offset + (limit or 0)
        elif dialect.called(place.this) == "row_number":
            choices.spell_out(place)
            groups = place.args.get("partition_by") or []
            keys = place.args["order"].expressions if place.args.get("order") else []
        else:
            raise UntrackedError
        tied = [dialect.write(x) for x in [*groups, *(key.this for key in keys)]]
        partition = f"PARTITION BY {', '.join(tied[: len(groups)])} " if groups else ""
        order = ", ".join(map(dialect.write, keys))
        first = dialect.parse(f"rank() OVER ({partition}ORDER BY {order})" if keys else "1")
        peers = dialect.parse(f"count(*) OVER ({'PARTITION BY ' if tied else ''}{', '.join(tied)})")
        tie = dialect.parse(f"dense_rank() OVER (ORDER BY {', '.join(tied)})" if tied else "1")
        if place is not select:
            self._replace(place, select, first)
        if qualify := select.args.get("qualify"):
            self._relax(qualify.this)
        if qualify or place is select:
            tests = [qualify.this] if qualify else []
            condition = exp.and_(*tests, self._could_be_kept(first, peers))
            select.set("qualify", exp.Qualify(this=condition))
        select.select(*map(exp.alias_, (tie, first, peers), ADDED), copy=False)

    def _replace(self, window: exp.Expr, select: exp.Expr, first: exp.Expr) -> None:
        item = window.parent if isinstance(window.parent, exp.Alias) else window
        if window.find_ancestor(exp.Qualify):
            self.name = "tie_number_"
            window.replace(exp.column(self.name))
        elif item.parent is select:
            self.name = item.alias.lower() if item is not window else "tie_number_"
            item.replace(exp.alias_(first.copy(), self.name))
        else:
            raise UntrackedError

    def _pass_on(self, select: exp.Expr) -> None:
        assert isinstance(select, exp.Select)
        if where := select.args.get("where"):
            self._relax(where.this)
            select.where(self._could_be_kept(exp.column(FIRST), exp.column(PEERS)), copy=False)
        using = [item for item in select.expressions if self._uses(item)]
        has_star = any(item.is_star for item in select.expressions)
        if len(using) + has_star > 1 or any(not isinstance(x.unalias(), exp.Column) for x in using):
            raise UntrackedError
        self.name = using[0].alias_or_name.lower() if using else self.name
        if not has_star:
            select.select(*ADDED, copy=False)

    def _relax(self, condition: exp.Expr) -> None:
        """Remove the conditions on the row number, and record which numbers they keep."""
        for test in filter(self._uses, shapes.conjuncts(condition)):
            bounds = [test.args.get(name) for name in ("expression", "low", "high")]
            numbers = [int(x.name) for x in bounds if x and isinstance(x, exp.Literal) and x.is_int]
            are_integers = numbers and len(numbers) == len(list(filter(None, bounds)))
            if not (isinstance(test.this, exp.Column) and are_integers):
                raise UntrackedError
            low, high = numbers[0], numbers[-1]
            ranges: dict[type, tuple[float, float]] = {
                **{exp.EQ: (low, high), exp.Between: (low, high), exp.LT: (1, high - 1)},
                **{exp.LTE: (1, high), exp.GT: (low + 1, math.inf), exp.GTE: (low, math.inf)},
            }
            if not (kept := ranges.get(type(test))):
                raise UntrackedError
            self.low, self.high = max(self.low, int(kept[0])), min(self.high, kept[1])
            test.replace(exp.true())

    def _could_be_kept(self, first: exp.Expr, peers: exp.Expr) -> exp.Expr:
        reaches = first + peers > self.low
        return reaches if self.high == math.inf else exp.and_(reaches, first <= self.high)

    def _uses(self, node: exp.Expr) -> bool:
        return any(each.name.lower() == self.name for each in node.find_all(exp.Column))
