"""Checking whether an answer is one of the right answers to a query.

Most answers equal the reference answer. Other right answers are computed only when one differs.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from sqlglot import exp

from harness.sql import dialect
from harness.verify import choices, order, shapes
from harness.verify.answers import (
    UNANSWERABLE,
    Answer,
    Expected,
    Fetch,
    RowDifference,
    Tie,
    unmatched,
)
from harness.verify.choices import Clock
from harness.verify.lists import Lists
from harness.verify.numbering import Numbering, UntrackedError
from harness.verify.order import Keyed
from harness.verify.values import Row, span

TIE_BREAKS_TRIED = 8


@dataclass(frozen=True)
class AnswerOutcome:
    difference: RowDifference | None = None
    unchecked: str | None = None  # a choice that kept a part of the answer from being compared


@dataclass
class AnswerCheck:
    query: exp.Expr | None  # None if the query cannot be parsed
    columns: list[str]
    rows: list[Row]  # one right answer
    _passed: dict[int, AnswerOutcome] = field(default_factory=dict)
    _variants: dict[exp.Expr, Expected] = field(default_factory=dict)

    def outcome(self, answer: list[Row], fetch: Fetch, clock: Callable[[], Clock]) -> AnswerOutcome:
        if answer == self.rows:
            return AnswerOutcome()
        if known := self._passed.get(digest := hash(tuple(map(repr, answer)))):
            return known
        expected = Expected.in_any_order(self.rows)
        if self.query is not None and dialect.sort_keys(self.query):
            expected = Expected([Tie([row], 1) for row in self.rows])
        outcome = AnswerOutcome(expected.difference(answer))
        if outcome.difference and self.query is not None:
            try:
                outcome = self._with_choices(self.query, answer, fetch, clock)
            except RecursionError:
                outcome = self._ignoring_order(self.query, answer)
        if not outcome.difference:
            self._passed[digest] = outcome
        return outcome

    def _with_choices(
        self, query: exp.Expr, answer: list[Row], fetch: Fetch, clock: Callable[[], Clock]
    ) -> AnswerOutcome:
        lists = Lists(query, self.columns)

        def fetch_settled(variant: exp.Expr) -> Answer:
            found = fetch(variant)
            return replace(found, rows=map(lists.settled, found.rows))

        answer, rows = (list(map(lists.settled, each)) for each in (answer, self.rows))
        settled = replace(self, rows=rows)
        try:
            outcome = settled._with_other_choices(query, answer, fetch_settled, clock)
        except UNANSWERABLE:
            outcome = settled._ignoring_order(query, answer)
        is_open = lists.decide_rows if outcome.difference else bool(lists.open)
        return AnswerOutcome(None, "the order of a collected list") if is_open else outcome

    def _with_other_choices(
        self, query: exp.Expr, answer: list[Row], fetch: Fetch, clock: Callable[[], Clock]
    ) -> AnswerOutcome:
        if choices.chance(query):
            return self._by_chance(query, answer, fetch)
        moments = [choices.at_time(query, x) for x in clock()] if choices.reads_clock(query) else []
        difference = self._difference(moments or [query], answer, fetch)
        if difference and choices.tie_breaks(query):
            return self._with_ties((moments or [query])[-1], answer, fetch, difference)
        return AnswerOutcome(difference)

    def _difference(
        self, queries: list[exp.Expr], answer: list[Row], fetch: Fetch
    ) -> RowDifference | None:
        """Compare with several queries. The answer may equal any of theirs, or lie between them."""
        difference = None
        for query in queries:
            if not (difference := self._difference_from(query, answer, fetch)):
                return None
        variants = [*queries, *(each for query in queries for each in choices.extremes(query))]
        if len(variants) > 1:
            expected = [self._expected(each, fetch) for each in variants]
            if any(not each.difference(answer) for each in [*expected, _spanning(expected)]):
                return None
            if queries[0].args.get("limit") and shapes.calls(queries[0], "rand"):
                whole = [x.copy() for x in variants]
                for each in whole:
                    shapes.drop_limit(each)
                allowed = _spanning([self._expected(each, fetch) for each in whole]).rows
                return Expected([Tie(allowed, len(self.rows))]).difference(answer)
        return difference

    def _difference_from(
        self, query: exp.Expr, answer: list[Row], fetch: Fetch
    ) -> RowDifference | None:
        expected = self._expected(query, fetch)
        if (difference := expected.difference(answer)) and len(answer) == len(expected.rows):
            expected = order.with_tied_rows(expected, query, answer, self.columns, fetch)
            return expected.difference(answer)
        return difference

    def _expected(self, query: exp.Expr, fetch: Fetch) -> Expected:
        if query not in self._variants:
            self._variants[query] = Keyed(query).expected(fetch)
        return self._variants[query]

    def _with_ties(
        self, query: exp.Expr, answer: list[Row], fetch: Fetch, difference: RowDifference
    ) -> AnswerOutcome:
        with suppress(UntrackedError, *UNANSWERABLE):
            return AnswerOutcome(Numbering(query, fetch).difference(answer, self.rows))
        variants = [choices.with_ties_broken(query, seed) for seed in range(TIE_BREAKS_TRIED)]
        if any(not self._difference_from(each, answer, fetch) for each in variants):
            return AnswerOutcome()
        answers = [self._expected(each, fetch).rows for each in (query, *variants)]
        if _are_alike(answers):
            return AnswerOutcome(difference)
        unchecked = "the order of tied rows"
        if len(set(map(len, answers))) > 1:
            return AnswerOutcome(None, unchecked)
        if len(answer) != len(answers[0]):
            return AnswerOutcome(difference)
        for columns in _stable_columns(answers):
            found, fixed = (_only(columns, rows) for rows in (answer, answers[0]))
            if partial := Expected.in_any_order(fixed).difference(found):
                return AnswerOutcome(partial, unchecked)
        return AnswerOutcome(None, unchecked)

    def _by_chance(self, query: exp.Expr, answer: list[Row], fetch: Fetch) -> AnswerOutcome:
        """Check that a random sample's rows are in the table. Other random queries go unchecked."""
        if (whole := choices.unsampled(query)) is None:
            return AnswerOutcome(None, "rows that are picked by chance")
        for name in ("order", "sort", "cluster"):
            whole.set(name, None)
        whole.set("limit", exp.Limit(expression=exp.Literal.number(len(answer))))
        any_rows = Expected([Tie([], len(answer))])
        found = order.with_tied_rows(any_rows, whole, answer, self.columns, fetch)
        return AnswerOutcome(found.difference(answer))

    def _ignoring_order(self, query: exp.Expr, answer: list[Row]) -> AnswerOutcome:
        """Compare the rows in any order, when the reference cannot list other right answers."""
        difference = Expected.in_any_order(self.rows).difference(answer)
        has_choice = query.args.get("limit") or choices.tie_breaks(query)
        if difference and not (has_choice and len(answer) == len(self.rows)):
            return AnswerOutcome(difference)
        return AnswerOutcome(None, "the order of tied rows")


def _varying(answers: Sequence[list[Row]]) -> set[int]:
    """Return the columns whose values differ between the answers."""
    width = max((len(rows[0]) for rows in answers if rows), default=0)
    columns = ([[(row[at],) for row in rows] for rows in answers] for at in range(width))
    return {at for at, column in enumerate(columns) if not _are_alike(column)}


def _are_alike(answers: Sequence[list[Row]]) -> bool:
    return not any(any(unmatched(each, answers[0])) for each in answers[1:])


def _stable_columns(answers: Sequence[list[Row]]) -> list[list[int]]:
    """Find the sets of columns that, taken together, hold the same rows in every answer.

    Each column alone is not enough: `ntile` deals out the same numbers, but to other rows.
    """
    first, varying = answers[0], _varying(answers)
    columns = [at for at in range(len(first[0])) if at not in varying]
    groups: list[list[int]] = []
    for at in sorted(columns, key=lambda at: -len({row[at] for row in first})):  # keys first
        fits = (x for x in groups if _are_alike([_only([*x, at], rows) for rows in answers]))
        if group := next(fits, None):
            group.append(at)
        else:
            groups.append([at])
    return list(map(sorted, groups))


def _only(columns: list[int], rows: Sequence[Row]) -> list[Row]:
    return [tuple(row[at] for at in columns) for row in rows]


def _spanning(variants: list[Expected]) -> Expected:
    """Allow each value to lie anywhere between those that the variants give for its row."""
    if len({len(each.rows) for each in variants}) > 1:
        return variants[0]
    if any([x.key for x in each.ties] != [x.key for x in variants[0].ties] for each in variants):
        variants = [Expected.in_any_order(each.rows) for each in variants]
    varying = _varying([each.rows for each in variants])

    def fixed_part(row: Row) -> tuple[str, Any]:
        fixed = (value for at, value in enumerate(row) if at not in varying)
        return repr([f"{x:.8g}" if isinstance(x, float) else x for x in fixed]), repr(row)

    ties = []
    for alike in zip(*(each.ties for each in variants), strict=True):
        rows = zip(*(sorted(tie.rows, key=fixed_part) for tie in alike), strict=True)
        ties.append(replace(alike[0], rows=list(map(span, rows))))
    return Expected(ties)
