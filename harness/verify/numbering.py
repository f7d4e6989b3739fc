"""The right answers to a query that numbers tied rows, and keeps some by their number.

With rank() in the place of row_number(), the query gives every row that could be kept. An answer
is right if it takes from each set of tied rows as many as that set has numbers that are kept.
"""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from sqlglot import exp

from harness.sql import dialect
from harness.verify import choices, shapes
from harness.verify.answers import ROWS_SHOWN, Fetch, RowDifference
from harness.verify.order import Keyed
from harness.verify.values import Between, Row, is_loose, is_number, same

NEAR = 1e-6  # wider than any tolerance, for finding candidates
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


@dataclass(frozen=True)
class NumberedRow:
    tie: int
    rank: int  # in the query's ORDER BY
    row: Row


class Numbering:
    def __init__(self, query: exp.Expr, fetch: Fetch) -> None:
        rewrite = RankingRewrite(query.copy())
        keyed = Keyed(rewrite.query, rewrite.usable_keys)
        fetched = fetch(keyed.query)
        names = [name.lower() for name in fetched.columns]
        added = [names.index(name) for name in ADDED]
        self._limit, self._options = rewrite.limit, Counter[NumberedRow]()
        self._places: dict[int, range] = {}  # the numbers that are kept, for each tie
        self._peers: dict[int, int] = {}
        shown = [name for name in names if name not in ADDED]
        self._shown = shown.index(rewrite.name) if rewrite.name in shown else None
        rank, last_key = 0, None
        for key, whole in keyed.rows(replace(fetched, rows=fetched.whole())):
            rank, last_key = rank + (not same(key, last_key)), key
            tie, first, peers = (whole[at] for at in added)
            self._peers[tie], end = peers, int(min(first + peers - 1, rewrite.high))
            self._places[tie] = places = range(max(first, rewrite.low), end + 1)
            row = [value for at, value in enumerate(whole) if at not in added]
            if self._shown is not None:
                row[self._shown] = Between(places.start, end)
            self._options[NumberedRow(tie, rank, tuple(row))] += 1

    def difference(self, answer: Sequence[Row], one_right: Sequence[Row]) -> RowDifference | None:
        index, counts = _Index(list(self._options)), Counter(answer)
        matches = {row: [x for x in index.near(row) if same(row, x.row)] for row in counts}
        if strays := [row for row in counts if not matches[row]]:
            difference = RowDifference.between(strays, [], len(strays))
            return replace(difference, expected=list(one_right[:ROWS_SHOWN]))
        reached: float = 0
        for row in answer:
            ranks = (each.rank for each in matches[row] if each.rank >= reached)
            reached = min(ranks, default=math.inf)
        is_cut = len(answer) == self._limit
        if (
            reached < math.inf
            and len(answer) <= (math.inf if self._limit is None else self._limit)
            and self._numbers_fit(answer)
            and self._counts_fit(counts, matches, reached if is_cut else math.inf)
        ):
            return None
        return RowDifference.between(answer, one_right, len(one_right))

    def _numbers_fit(self, answer: Sequence[Row]) -> bool:
        if self._shown is None:
            return True
        offered = Counter(number for places in self._places.values() for number in places)
        return Counter(row[self._shown] for row in answer) <= offered

    def _counts_fit(
        self, counts: Counter[Row], matches: dict[Row, list[NumberedRow]], cut: float
    ) -> bool:
        """Check the count from each tie, allowing for rows that a later filter or LIMIT drops."""
        kept = Counter[int]()
        for option, count in self._options.items():
            kept[option.tie] += count if option.rank < cut else 0
        most = {tie: len(places) for tie, places in self._places.items()}
        least = {tie: max(0, most[tie] - (self._peers[tie] - kept[tie])) for tie in most}
        # If all rows can be placed, and all demands can be met, then both can be done at once.
        before = {row: [x for x in options if x.rank < cut] for row, options in matches.items()}
        all_placed = self._flow(counts, matches, most) == counts.total()
        return all_placed and self._flow(counts, before, least) == sum(least.values())

    def _flow(
        self, counts: Counter[Row], matches: dict[Row, list[NumberedRow]], room: dict[int, int]
    ) -> int:
        from scipy.sparse import csr_array  # slow to import
        from scipy.sparse.csgraph import maximum_flow

        edges: list[tuple[object, object, int]] = [("start", row, n) for row, n in counts.items()]
        edges += [(row, each, counts[row]) for row in counts for each in matches[row]]
        edges += [(each, each.tie, count) for each, count in self._options.items()]
        edges += [(tie, "end", count) for tie, count in room.items()]
        nodes: dict[object, int] = {"start": 0, "end": 1}
        tails, heads = ([nodes.setdefault(x[side], len(nodes)) for x in edges] for side in (0, 1))
        sizes = [edge[2] for edge in edges]
        graph = csr_array((sizes, (tails, heads)), shape=(len(nodes), len(nodes)), dtype="int32")
        return int(maximum_flow(graph, 0, 1).flow_value)


class _Index:
    """An index that finds the options that a row can match, without trying each option."""

    def __init__(self, options: list[NumberedRow]) -> None:
        self._loose = sorted({at for x in options for at, v in enumerate(x.row) if is_loose(v)})
        self._buckets = defaultdict(list)
        for option in sorted(options, key=lambda each: self._range(each.row)):
            self._buckets[self._exact(option.row)].append(option)
        self._reach = {
            key: list(accumulate((self._range(x.row)[1] for x in bucket), max))
            for key, bucket in self._buckets.items()
        }

    def near(self, row: Row) -> Iterator[NumberedRow]:
        key, (low, high) = self._exact(row), self._range(row)
        bucket = self._buckets.get(key, [])
        at = bisect_right(bucket, high, key=lambda each: self._range(each.row)[0])
        while at and self._reach[key][at - 1] >= low:
            at -= 1
            yield bucket[at]

    def _exact(self, row: Row) -> Row:
        return tuple(value for at, value in enumerate(row) if at not in self._loose)

    def _range(self, row: Row) -> tuple[float, float]:
        value = row[self._loose[0]] if self._loose else 0
        if isinstance(value, Between):
            return value.low, value.high
        number = float(value) if is_number(value) else 0
        return number - NEAR * (1 + abs(number)), number + NEAR * (1 + abs(number))
