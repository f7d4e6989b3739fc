"""The right answers to a query whose ORDER BY or LIMIT leaves a choice among tied rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import sqlglot
from sqlglot import exp

from harness.sql import dialect
from harness.verify import shapes
from harness.verify.answers import Answer, Expected, Fetch, Tie
from harness.verify.lists import Lists
from harness.verify.values import Row, is_loose, same

MOST_VALUES_LOOKED_UP = 1000
MOST_COLUMNS_LOOKED_UP = 3


class Keyed:
    """A query that also selects its sort keys, so that its tied rows can be found."""

    def __init__(self, query: exp.Expr, most_keys: int | None = None) -> None:
        self.query = query.copy()
        keys = [each.this for each in dialect.sort_keys(self.query)][:most_keys]
        random = [at for at, key in enumerate(keys) if shapes.calls(key, "rand")]
        keys = keys[: min(random, default=None)]
        self._keys = [self._in_view(key, f"sort_key_{at}_") for at, key in enumerate(keys)]
        self._added = len(self.query.expressions) - len(query.expressions)

    def rows(self, answer: Answer) -> Iterator[tuple[Row, Row]]:
        """Yield each row's sort key, and the row as the original query returns it."""
        names = [name.lower() for name in answer.columns]
        places = [names.index(key) if isinstance(key, str) else key for key in self._keys]
        for row in answer.rows:
            yield tuple(row[at] for at in places), row[: len(row) - self._added]

    def expected(self, fetch: Fetch) -> Expected:
        answer = fetch(self.query)
        return Expected.sorted(self.rows(replace(answer, rows=answer.whole())))

    def _in_view(self, key: exp.Expr, spare_name: str) -> int | str:
        if key.is_int:
            return int(key.name) - 1
        is_bare_name = isinstance(key, exp.Column) and not key.table
        selects = self.query.selects if isinstance(self.query, exp.Query) else []
        if is_bare_name and key.name.lower() in [each.alias_or_name.lower() for each in selects]:
            return key.name.lower()
        if not self.query.is_star and key in (items := [each.unalias() for each in selects]):
            return items.index(key)
        if not isinstance(self.query, exp.Select):
            if is_bare_name:
                return key.name.lower()
            raise sqlglot.UnsupportedError("a union that is sorted by an expression")
        self.query.select(exp.alias_(shapes.unaliased(key, self.query), spare_name), copy=False)
        return spare_name


def with_tied_rows(
    expected: Expected, query: exp.Expr, answer: Sequence[Row], columns: list[str], fetch: Fetch
) -> Expected:
    """Add the answer's rows that the LIMIT could have taken instead of the expected ones.

    Only those rows are looked up, because the whole table may be tied.
    """
    if not expected.ties or not query.args.get("limit"):
        return expected
    parts = list(expected.parts(answer))
    ends = {0, len(parts) - 1} if query.args.get("offset") else {len(parts) - 1}
    sought = {at: _Sought(*parts[at]) for at in ends}
    keyed = Keyed(query)
    shapes.drop_limit(keyed.query)
    _narrow(keyed.query, [row for at in ends for row in parts[at][1]], columns)
    was_last = False
    for key, row in keyed.rows(fetch(keyed.query)):
        is_last = same(key, parts[-1][0].key)
        for each in sought.values():
            each.offer(key, row)
        if (was_last and not is_last) or not any(each.rows_left for each in sought.values()):
            break
        was_last = is_last
    return Expected([sought[at].tie if at in ends else tie for at, (tie, _) in enumerate(parts)])


class _Sought:
    def __init__(self, tie: Tie, rows: Sequence[Row]) -> None:
        self._tie, self._found, self.rows_left = tie, Counter[Row](), len(rows)
        width = len(rows[0]) if rows else 0
        self._exact = [at for at in range(width) if not any(is_loose(row[at]) for row in rows)]
        self._missing = defaultdict(list)
        for row in rows:
            self._missing[self._exact_part(row)].append(row)

    @property
    def tie(self) -> Tie:
        return replace(self._tie, rows=list((self._found | Counter(self._tie.rows)).elements()))

    def offer(self, key: Row, row: Row) -> None:
        missing = self._missing.get(self._exact_part(row), [])
        match = next((each for each in missing if same(each, row)), None)
        if match is not None and same(key, self._tie.key):
            missing.remove(match)
            self._found[row] += 1
            self.rows_left -= 1

    def _exact_part(self, row: Row) -> Row:
        return tuple(row[at] for at in self._exact)


def _narrow(query: exp.Expr, rows: list[Row], columns: list[str]) -> None:
    """Add filters, so that the engine skips the rows that cannot match the given rows."""
    if not shapes.is_row_by_row(query) or len(rows) > MOST_VALUES_LOOKED_UP:
        return
    assert isinstance(query, exp.Select)
    usable = []
    pairs = zip(shapes.items(query, columns), zip(*rows, strict=True), strict=False)
    reordered = Lists(query, columns).separators  # their items were sorted after the query
    for at, (item, found) in enumerate(pairs):
        is_plain = isinstance(item, exp.Column) and at not in reordered
        if is_plain and all(type(each) in (str, int) for each in found):
            usable.append((item, set(found)))
    usable.sort(key=lambda each: -len(each[1]))
    for item, options in usable[:MOST_COLUMNS_LOOKED_UP]:
        query.where(item.copy().isin(*sorted(options)), copy=False)
