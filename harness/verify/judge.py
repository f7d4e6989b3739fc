"""The verdict on each of one query's answers.

`mismatch` needs a witness besides the reference: the engine itself must contradict the answer,
under other settings or on another layout.
"""

import time
from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import partial

from sqlglot import exp

from harness.clients.hive import Execution, Hive, QueryError
from harness.results.model import Answer as State
from harness.verify import dialect, shapes
from harness.verify.answers import Answer, Difference, Fetch
from harness.verify.check import Check, Outcome
from harness.verify.choices import Clock
from harness.verify.reference import UNANSWERABLE, as_hiveql, ask_hive
from harness.verify.values import Row, from_hive
from harness.workload.sql import retarget

VECTORISATION, OPTIMIZER = "hive.vectorized.execution.enabled", "hive.cbo.enable"
CAREFUL = {VECTORISATION: "false", OPTIMIZER: "false"}
ZONED = ("from_unixtime", "unix_timestamp", "to_unix_timestamp")
CLOCK_MARGIN_SECONDS = 1


@dataclass(frozen=True)
class Verdict:
    state: State
    error: str | None = None
    difference: Difference | None = None
    cure: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Asked:
    """An answer, with what it takes to ask again."""

    cell: Hashable
    view: str
    execution: Execution
    hive: Hive
    limit_seconds: float | None = None


@dataclass(frozen=True)
class _Peer:
    """One of Hive's own answers, which the others must agree with."""

    cell: Hashable
    view: str
    check: Check


class Judge:
    def __init__(self, sql: str, table: str) -> None:
        self.verdicts: dict[Hashable, Verdict] = {}  # a later answer can change an earlier one's
        self.unverified: str | None = None
        self._sql, self._table = sql, table
        self._reference: tuple[Check, Fetch] | None = None
        self._states: set[State] = set()
        self._peer: _Peer | None = None
        self._is_peer_confirmed = False
        try:
            self.query: exp.Expr | None = dialect.parse(sql)
        except UNANSWERABLE:
            self.query = None

    def trust(self, check: Check, fetch: Fetch) -> None:
        """Take an answer that Hive had no part in."""
        self._reference = check, fetch

    @property
    def reference_rows(self) -> list[Row] | None:
        return self._reference[0].rows if self._reference else None

    @property
    def is_unanimous(self) -> bool:
        """A dispute lasts only while all of Hive's answers get the same verdict."""
        return len(self._states) < 2

    def start_from(self, view: str, answer: Answer) -> None:
        """Take the answer of the user's own table."""
        self._peer = _Peer(None, view, Check(self.query, answer.columns, answer.whole()))

    def judge(self, asked: Asked) -> Verdict:
        ended = time.monotonic()
        clock = partial(_clock, asked.hive, ended - asked.execution.seconds)
        rows = _rows(asked.execution)
        verdict = self._by_reference(asked, rows, clock) or self._by_peer(asked, rows, clock)
        self.verdicts[asked.cell] = verdict
        self._states.add(verdict.state)
        if not self.is_unanimous:
            for cell, each in self.verdicts.items():
                if each.state == "disputed":
                    self.verdicts[cell] = replace(each, state="mismatch")
        return self.verdicts[asked.cell]

    def state_alone(self, asked: Asked) -> State:
        """For a variation of the query, whose answer must not change any layout's verdict."""
        apart = copy(self)
        apart.verdicts, apart._states = {}, set()
        return apart.judge(asked).state

    def _by_reference(
        self, asked: Asked, rows: list[Row], clock: Callable[[], Clock]
    ) -> Verdict | None:
        if not self._reference:
            return None
        check, fetch = self._reference
        outcome = check.outcome(rows, fetch, clock)
        if not (difference := outcome.difference):
            return self._passed(outcome, "verified")
        if self._is_in_another_zone(asked.hive):
            self._reference, self.unverified = None, "a server whose time zone is not UTC"
            return None
        again = self._carefully(asked, asked.view)
        if again is not None and not check.outcome(again, fetch, clock).difference:
            cure = self._cure(
                asked, asked.view, lambda x: not check.outcome(x, fetch, clock).difference
            )
            return Verdict("mismatch", difference.text, difference, cure)
        self._peer = self._peer or _Peer(
            asked.cell, asked.view, Check(self.query, asked.execution.columns, rows)
        )
        answers = [rows] if again is None else [rows, again]
        agree = not any(self._against_peer(each, asked, clock).difference for each in answers)
        return Verdict("disputed" if agree else "mismatch", difference.text, difference)

    def _by_peer(self, asked: Asked, rows: list[Row], clock: Callable[[], Clock]) -> Verdict:
        self._peer = self._peer or _Peer(
            asked.cell, asked.view, Check(self.query, asked.execution.columns, rows)
        )
        if self._against_peer(rows, asked, clock).difference and not self._is_peer_confirmed:
            self._confirm_peer(asked, clock)
        outcome = self._against_peer(rows, asked, clock)
        if not (difference := outcome.difference):
            return self._passed(outcome, "consistent")
        return self._contradiction(asked, asked.view, difference, clock)

    def _confirm_peer(self, asked: Asked, clock: Callable[[], Clock]) -> None:
        """The first answer may be the wrong one of the two."""
        assert self._peer
        first, self._is_peer_confirmed = self._peer, True
        again = self._carefully(asked, first.view)
        if again is not None and self._against_peer(again, asked, clock).difference:
            self._peer = replace(first, check=Check(self.query, first.check.columns, again))
            difference = Difference.between(first.check.rows, again, len(again))
            wrong = self._contradiction(asked, first.view, difference, clock)
            self.verdicts = dict.fromkeys(self.verdicts, wrong)

    def _contradiction(
        self, asked: Asked, view: str, difference: Difference, clock: Callable[[], Clock]
    ) -> Verdict:
        def is_right(rows: list[Row]) -> bool:
            return not self._against_peer(rows, asked, clock).difference

        again = self._carefully(asked, view)
        cure = self._cure(asked, view, is_right) if again is not None and is_right(again) else {}
        return Verdict("mismatch", f"Hive's answers differ. {difference.text}", difference, cure)

    def _against_peer(self, rows: list[Row], asked: Asked, clock: Callable[[], Clock]) -> Outcome:
        assert self._peer
        view = self._peer.view

        def fetch(query: exp.Expr) -> Answer:
            return ask_hive(asked.hive, retarget(as_hiveql(query), self._table, view))

        return self._peer.check.outcome(rows, fetch, clock)

    def _passed(self, outcome: Outcome, state: State) -> Verdict:
        if outcome.unchecked:
            self.unverified = f"{outcome.unchecked}, so what depends on that is not compared"
        return Verdict("consistent" if outcome.unchecked else state)

    def _cure(
        self, asked: Asked, view: str, is_right: Callable[[list[Row]], bool]
    ) -> dict[str, str]:
        """The one setting that is enough, or else both."""
        for name, value in CAREFUL.items():
            if (rows := self._again(asked, view, {name: value})) is not None and is_right(rows):
                return {name: value}
        return CAREFUL

    def _carefully(self, asked: Asked, view: str) -> list[Row] | None:
        """USING, EXCEPT and most subqueries compile only with the optimizer."""
        rows = self._again(asked, view, CAREFUL)
        return self._again(asked, view, {VECTORISATION: "false"}) if rows is None else rows

    def _again(self, asked: Asked, view: str, settings: dict[str, str]) -> list[Row] | None:
        """None, where the server does not allow the settings or cannot run the query with them."""
        try:
            with asked.hive.changed(settings):
                return _rows(
                    asked.hive.run(retarget(self._sql, self._table, view), asked.limit_seconds)
                )
        except QueryError:
            return None

    def _is_in_another_zone(self, hive: Hive) -> bool:
        if self.query is None or not shapes.calls(self.query, *ZONED):
            return False
        in_utc = [("2024-01-01 00:00:00", "2024-07-01 00:00:00")]
        return hive.rows("SELECT from_unixtime(1704067200), from_unixtime(1719792000)") != in_utc


def _rows(execution: Execution) -> list[Row]:
    return [from_hive(row, execution.types) for row in execution.rows]


def _clock(hive: Hive, started: float) -> Clock:
    ((now,),) = hive.rows("SELECT current_timestamp()")
    return now - timedelta(seconds=time.monotonic() - started + CLOCK_MARGIN_SECONDS), now
