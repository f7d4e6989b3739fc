"""Fetching an answer, and finding how it differs from the rows that it should have."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import duckdb
import sqlglot
from sqlglot import exp

from harness.connect.hive import ROW_LIMIT, QueryError
from harness.engines.base import Session
from harness.sql.dialect import TOO_DEEP
from harness.translation import UnprovedError
from harness.verify.values import Between, Row, from_hive, is_loose, is_number, plain, same

ROWS_SHOWN = 10


class TooLargeError(Exception):
    def __str__(self) -> str:
        return f"an answer of over {ROW_LIMIT:,} rows"


# The ways in which a reference can fail to answer a query.
UNANSWERABLE = (
    *(sqlglot.errors.SqlglotError, duckdb.Error, QueryError),
    *(UnprovedError, TooLargeError, RecursionError),
)


def cause(error: BaseException) -> str:
    """Describe the cause as a short phrase."""
    if isinstance(error, RecursionError) or isinstance(error.__cause__, RecursionError):
        return TOO_DEEP
    if isinstance(error, sqlglot.ParseError) and error.errors:
        return f"the syntax near {error.errors[0].get('highlight', '')!r}"
    return re.sub("^Invalid Input Error: ", "", str(error).partition("\n")[0])[:200]


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: Iterable[Row]

    def whole(self) -> list[Row]:
        rows = list(islice(self.rows, ROW_LIMIT + 1))
        if len(rows) > ROW_LIMIT:
            raise TooLargeError
        return rows


Fetch = Callable[[exp.Expr], Answer]


def ask(session: Session, hiveql: str) -> Answer:
    columns, rows = session.each_row(hiveql)
    types = [column.type for column in columns]
    return Answer([column.name for column in columns], (from_hive(row, types) for row in rows))


@dataclass(frozen=True)
class RowDifference:
    text: str
    found: list[Row] = field(default_factory=list)  # the first rows that only the answer has
    expected: list[Row] = field(default_factory=list)

    @classmethod
    def between(cls, answer: Sequence[Row], allowed: Sequence[Row], length: int) -> "RowDifference":
        found, left = unmatched(answer, allowed)
        if len(answer) != length:
            rows = "row" if len(answer) == 1 else "rows"
            text = f"The answer has {len(answer):,} {rows}, not {length:,}."
        elif found:
            instead = f" instead of {list(plain(left[0]))}" if len(left) == 1 else ""
            text = f"The answer has the row {list(plain(found[0]))}{instead}."
        else:
            text, found, left = "The rows are in the wrong order.", list(answer), list(allowed)
        return cls(text, found[:ROWS_SHOWN], left[:ROWS_SHOWN])


@dataclass(frozen=True)
class Tie:
    """The answer's next `count` rows must come from `rows`, in any order."""

    rows: list[Row]
    count: int
    key: Row = ()


@dataclass(frozen=True)
class Expected:
    ties: list[Tie]

    @classmethod
    def in_any_order(cls, rows: list[Row]) -> "Expected":
        return cls([Tie(rows, len(rows))])

    @classmethod
    def sorted(cls, keyed_rows: Iterable[tuple[Row, Row]]) -> "Expected":
        groups: list[tuple[Row, list[Row]]] = []
        for key, row in keyed_rows:
            if not groups or not same(key, groups[-1][0]):
                groups.append((key, []))
            groups[-1][1].append(row)
        return cls([Tie(rows, len(rows), key) for key, rows in groups])

    @property
    def rows(self) -> list[Row]:
        return [row for tie in self.ties for row in tie.rows]

    def parts(self, answer: Sequence[Row]) -> Iterator[tuple[Tie, Sequence[Row]]]:
        start = 0
        for tie in self.ties:
            yield tie, answer[start : start + tie.count]
            start += tie.count

    def difference(self, answer: Sequence[Row]) -> RowDifference | None:
        length = sum(tie.count for tie in self.ties)
        strays = (unmatched(part, tie.rows)[0] for tie, part in self.parts(answer))
        if len(answer) == length and not any(strays):
            return None
        return RowDifference.between(answer, self.rows, length)


def unmatched(answer: Sequence[Row], allowed: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """Return the answer's first rows that `allowed` lacks, and the unmatched rows of `allowed`."""
    if answer == allowed:
        return [], []
    found, left = Counter(answer), Counter(allowed)
    found, left = found - left, left - found
    loose = {at for row in (*found, *left) for at, each in enumerate(row) if is_loose(each)}

    def exact_part(row: Row) -> Row:
        return tuple(each for at, each in enumerate(row) if at not in loose)

    def numbers(row: Row) -> list[float]:
        lows = (x.low if isinstance(x, Between) else x for at, x in enumerate(row) if at in loose)
        return [float(each) for each in lows if is_number(each)]

    # With both sides sorted, a match is nearly always the last candidate, so this is linear.
    candidates = defaultdict(list)
    for row in sorted(left.elements(), key=numbers):
        candidates[exact_part(row)].append(row)
    strays: list[Row] = []
    for row in sorted(found.elements(), key=numbers, reverse=True):
        rows = candidates[exact_part(row)]
        partner = next((at for at in reversed(range(len(rows))) if same(row, rows[at])), None)
        if partner is not None:
            del rows[partner]
        elif len(strays) < ROWS_SHOWN:
            strays.append(row)
        elif loose:
            break
    return strays, [row for rows in candidates.values() for row in reversed(rows)]
