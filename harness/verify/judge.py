"""The verdict on each of one query's answers.

An answer that differs from the reference answer is a `mismatch` only if the engine itself
contradicts it, under other settings or on another layout. Otherwise it is `disputed`.
"""

import time
from collections.abc import Callable, Hashable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import timedelta

from sqlglot import exp

from harness.connect.hive import Execution, QueryError
from harness.engines.base import Session
from harness.results.model import Answer as State
from harness.sql import dialect
from harness.sql.names import replace_tables
from harness.verify import shapes
from harness.verify.answers import UNANSWERABLE, Answer, Fetch, RowDifference, ask
from harness.verify.check import AnswerCheck, AnswerOutcome
from harness.verify.choices import Clock
from harness.verify.values import Row, from_hive

VECTORISATION, OPTIMIZER = "hive.vectorized.execution.enabled", "hive.cbo.enable"
UNOPTIMIZED = {VECTORISATION: "false", OPTIMIZER: "false"}
ZONED = ("from_unixtime", "unix_timestamp", "to_unix_timestamp")
CLOCK_MARGIN_SECONDS = 1
# HiveQL for the two functions that only the translation has.
HIVE_SPELLINGS = {
    "tie_break": lambda seed, *parts: f"md5(concat({seed}, ' ', hash({', '.join(parts) or 0})))",
    "nudge": lambda value, sign: f"({value} * (1e0 + {sign} * 1e-12))",
}
Views = Mapping[str, str]  # a layout's view for each table


@dataclass(frozen=True)
class Verdict:
    state: State
    error: str | None = None
    difference: RowDifference | None = None
    cure: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Response:
    """An engine's answer, with everything that is needed to run the query again."""

    cell: Hashable
    views: Views
    execution: Execution
    session: Session
    limit_seconds: float | None = None
    ended: float = field(default_factory=time.monotonic)

    def clock(self) -> Clock:
        ((now,),) = self.session.run("SELECT current_timestamp()").rows
        seconds = time.monotonic() - self.ended + self.execution.seconds
        return now - timedelta(seconds=seconds + CLOCK_MARGIN_SECONDS), now


@dataclass(frozen=True)
class _Peer:
    """One of Hive's own answers, which the others must agree with."""

    views: Views
    check: AnswerCheck


class Judge:
    def __init__(self, sql: str) -> None:
        self.verdicts: dict[Hashable, Verdict] = {}  # a later answer can change a verdict
        self.unverified: str | None = None
        self.sql = sql
        self._reference: tuple[AnswerCheck, Fetch] | None = None
        self._states: set[State] = set()
        self._peer: _Peer | None = None
        self._is_peer_confirmed = False
        try:
            self.query: exp.Expr | None = dialect.parse(sql)
        except UNANSWERABLE:
            self.query = None

    def trust(self, check: AnswerCheck, fetch: Fetch) -> None:
        """Set the reference answer, which was computed independently of Hive."""
        self._reference = check, fetch

    @property
    def reference_rows(self) -> list[Row] | None:
        return self._reference[0].rows if self._reference else None

    @property
    def is_unanimous(self) -> bool:
        """Tell whether all of Hive's answers got the same verdict, which a dispute requires."""
        return len(self._states) < 2

    def start_from(self, views: Views, answer: Answer) -> None:
        """Set the answer from the user's own table as the one that the others must agree with."""
        self._peer = _Peer(views, AnswerCheck(self.query, answer.columns, answer.whole()))

    def judge(self, response: Response) -> Verdict:
        rows = _rows(response.execution)
        verdict = self._by_reference(response, rows) or self._by_peer(response, rows)
        self.verdicts[response.cell] = verdict
        self._states.add(verdict.state)
        if not self.is_unanimous:
            for cell, each in self.verdicts.items():
                if each.state == "disputed":
                    self.verdicts[cell] = replace(each, state="mismatch")
        return self.verdicts[response.cell]

    def state_alone(self, response: Response) -> State:
        """Judge a variation of the query without changing any layout's verdict."""
        apart = copy(self)
        apart.verdicts, apart._states = {}, set()
        return apart.judge(response).state

    def _by_reference(self, response: Response, rows: list[Row]) -> Verdict | None:
        if not self._reference:
            return None
        check, fetch = self._reference
        outcome = check.outcome(rows, fetch, response.clock)
        if not (difference := outcome.difference):
            return self._passed(outcome, "verified")
        if self._is_in_another_zone(response.session):
            self._reference, self.unverified = None, "a server whose time zone is not UTC"
            return None

        def is_right(answer: list[Row]) -> bool:
            return not check.outcome(answer, fetch, response.clock).difference

        again = self._rerun_unoptimized(response, response.views)
        if again is not None and is_right(again):
            cure = self._cure(response, response.views, is_right)
            return Verdict("mismatch", difference.text, difference, cure)
        self._keep_first_answer(response, rows)
        answers = [rows] if again is None else [rows, again]
        agree = not any(self._against_peer(each, response).difference for each in answers)
        return Verdict("disputed" if agree else "mismatch", difference.text, difference)

    def _by_peer(self, response: Response, rows: list[Row]) -> Verdict:
        self._keep_first_answer(response, rows)
        if self._against_peer(rows, response).difference and not self._is_peer_confirmed:
            self._confirm_peer(response)
        outcome = self._against_peer(rows, response)
        if not (difference := outcome.difference):
            return self._passed(outcome, "consistent")
        return self._contradiction(response, response.views, difference)

    def _keep_first_answer(self, response: Response, rows: list[Row]) -> None:
        if not self._peer:
            check = AnswerCheck(self.query, response.execution.columns, rows)
            self._peer = _Peer(response.views, check)

    def _confirm_peer(self, response: Response) -> None:
        """Run the first answer's query again, because of two answers the first may be wrong."""
        assert self._peer
        first, self._is_peer_confirmed = self._peer, True
        again = self._rerun_unoptimized(response, first.views)
        if again is not None and self._against_peer(again, response).difference:
            self._peer = replace(first, check=AnswerCheck(self.query, first.check.columns, again))
            difference = RowDifference.between(first.check.rows, again, len(again))
            wrong = self._contradiction(response, first.views, difference)
            self.verdicts = dict.fromkeys(self.verdicts, wrong)

    def _contradiction(
        self, response: Response, views: Views, difference: RowDifference
    ) -> Verdict:
        def is_right(rows: list[Row]) -> bool:
            return not self._against_peer(rows, response).difference

        again = self._rerun_unoptimized(response, views)
        is_cured = again is not None and is_right(again)
        cure = self._cure(response, views, is_right) if is_cured else {}
        return Verdict("mismatch", f"Hive's answers differ. {difference.text}", difference, cure)

    def _against_peer(self, rows: list[Row], response: Response) -> AnswerOutcome:
        assert self._peer
        views = self._peer.views

        def fetch(query: exp.Expr) -> Answer:
            return ask(response.session, replace_tables(_as_hiveql(query), views))

        return self._peer.check.outcome(rows, fetch, response.clock)

    def _passed(self, outcome: AnswerOutcome, state: State) -> Verdict:
        if outcome.unchecked:
            self.unverified = f"{outcome.unchecked}, so what depends on that is not compared"
        return Verdict("consistent" if outcome.unchecked else state)

    def _cure(
        self, response: Response, views: Views, is_right: Callable[[list[Row]], bool]
    ) -> dict[str, str]:
        """Return the single setting that makes the answer right, or else both settings."""
        for name, value in UNOPTIMIZED.items():
            if (rows := self._rerun(response, views, {name: value})) is not None and is_right(rows):
                return {name: value}
        return UNOPTIMIZED

    def _rerun_unoptimized(self, response: Response, views: Views) -> list[Row] | None:
        """Rerun without vectorisation, and without the optimizer unless the query needs it."""
        rows = self._rerun(response, views, UNOPTIMIZED)  # fails for USING, EXCEPT, most subqueries
        return self._rerun(response, views, {VECTORISATION: "false"}) if rows is None else rows

    def _rerun(
        self, response: Response, views: Views, settings: dict[str, str]
    ) -> list[Row] | None:
        """Rerun the query, or return None if the server refuses the settings or the query."""
        sql = replace_tables(self.sql, views)
        try:
            with response.session.changed(settings):
                return _rows(response.session.run(sql, response.limit_seconds))
        except QueryError:
            return None

    def _is_in_another_zone(self, session: Session) -> bool:
        if self.query is None or not shapes.calls(self.query, *ZONED):
            return False
        in_utc = [("2024-01-01 00:00:00", "2024-07-01 00:00:00")]
        shown = session.run("SELECT from_unixtime(1704067200), from_unixtime(1719792000)")
        return shown.rows != in_utc


def _rows(execution: Execution) -> list[Row]:
    return [from_hive(row, execution.types) for row in execution.rows]


def _as_hiveql(query: exp.Expr) -> str:
    query = query.copy()
    for node in reversed(list(query.walk())):
        if spelling := HIVE_SPELLINGS.get(dialect.called(node)):
            node.replace(dialect.parse(spelling(*map(dialect.write, node.expressions))))
    return dialect.write(query)
