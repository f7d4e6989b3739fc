"""When an answer is right.

Order counts only under ORDER BY, and rows that tie may come in any order, also through a LIMIT.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from harness.errors import HarnessError

Row = tuple[Any, ...]

# Engines add floating-point numbers in different orders.
RELATIVE_TOLERANCE = 1e-9
ABSOLUTE_TOLERANCE = 1e-12
LEAST_ROUNDED_PLACES = 4
ROW_LIMIT = 1_000_000


@dataclass(frozen=True)
class Tie:
    """The answer's next `count` rows must come from `rows`."""

    rows: list[Row]
    count: int


@dataclass(frozen=True)
class Expected:
    ties: list[Tie]

    @classmethod
    def in_any_order(cls, rows: list[Row]) -> "Expected":
        return cls([Tie(rows, len(rows))])

    def difference(self, answer: Sequence[Row]) -> str | None:
        """How the answer is wrong, or None."""
        if len(answer) != (length := sum(tie.count for tie in self.ties)):
            return f"It has {len(answer):,} rows, not {length:,}."
        start = 0
        for tie in self.ties:
            if (stray := _stray(answer[start : start + tie.count], tie.rows)) is not None:
                expected = f", where {list(tie.rows[0])} belongs" if len(tie.rows) == 1 else ""
                return f"It has the row {list(stray)}{expected}."
            start += tie.count
        return None


def plain(row: Iterable[Any]) -> Row:
    """One spelling for what the two clients return differently."""
    return tuple(map(_plain, row))


def group_ties(
    name: str, keyed_rows: Iterable[tuple[Row, Row]], offset: int, limit: int | None
) -> Expected:
    """From the whole sorted answer, the ties that reach into OFFSET and LIMIT."""
    end = math.inf if limit is None else offset + limit
    groups: list[list[Row]] = []
    last_key = None
    for position, (key, row) in enumerate(keyed_rows):
        if last_key is None or not _same(key, last_key):
            if position >= end:
                break
            groups.append([])
        if position == ROW_LIMIT:
            raise HarnessError(
                f"Checking {name} takes over {ROW_LIMIT:,} rows, which is the limit. "
                "Aggregate, filter, or put an ORDER BY before its LIMIT."
            )
        groups[-1].append(row)
        last_key = key
    ties, start = [], 0
    for rows in groups:
        if (count := int(min(start + len(rows), end)) - max(start, offset)) > 0:
            ties.append(Tie(rows, count))
        start += len(rows)
    return Expected(ties)


def _plain(value: Any) -> Any:
    if isinstance(value, date | list | dict | bytes):
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # JSON has no NaN, and NaN is not equal to itself
    return value


def _stray(answer: Sequence[Row], allowed: Sequence[Row]) -> Row | None:
    """A row of the answer that `allowed` does not hold, or not that often."""
    if answer == allowed:
        return None
    found, left = Counter(answer), Counter(allowed)
    found, left = found - left, left - found
    inexact = {
        i for row in (*found, *left) for i, each in enumerate(row) if isinstance(each, float)
    }

    def exact_part(row: Row) -> Row:
        return tuple(
            _is_number(each) or each if i in inexact else each for i, each in enumerate(row)
        )

    def numbers(row: Row) -> list[float]:
        return [float(each) for i, each in enumerate(row) if i in inexact and _is_number(each)]

    # Sorted alike, a row's partner is nearly always the last candidate, so this stays linear.
    candidates = defaultdict(list)
    for row in sorted(left.elements(), key=numbers):
        candidates[exact_part(row)].append(row)
    for row in sorted(found.elements(), key=numbers, reverse=True):
        rows = candidates[exact_part(row)]
        partner = next((i for i in reversed(range(len(rows))) if _same(row, rows[i])), None)
        if partner is None:
            return row
        del rows[partner]
    return None


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal)


def _same(one: Row, other: Row) -> bool:
    return len(one) == len(other) and all(map(_same_value, one, other))


def _same_value(one: Any, other: Any) -> bool:
    if float in (type(one), type(other)) and _is_number(one) and _is_number(other):
        slack = ABSOLUTE_TOLERANCE + _rounding(one) + _rounding(other)
        return math.isclose(one, other, rel_tol=RELATIVE_TOLERANCE, abs_tol=slack)
    return bool(one == other)


def _rounding(number: Any) -> float:
    """Hive rounds a mean or a quotient of decimals, where DuckDB gives a float."""
    places = -int(number.as_tuple().exponent) if isinstance(number, Decimal) else 0
    return 0.5 * 10**-places if places >= LEAST_ROUNDED_PLACES else 0
