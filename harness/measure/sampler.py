"""Taking one engine's samples in the schedule's order, and saving the result after each."""

import math
import time
from collections.abc import Callable
from datetime import UTC, datetime

from harness import progress
from harness.build.layouts import BuiltLayout
from harness.cluster.watch import require_none_lost
from harness.connect.hive import Execution
from harness.engines.base import Engine, Session
from harness.errors import HarnessError
from harness.measure import control, schedule
from harness.measure.cells import Cells, add_sample
from harness.measure.questions import Question
from harness.measure.schedule import WARM_UP, Turn
from harness.measure.stopping import settled
from harness.results.model import Control, Measurement, Result, Series


class Sampler:
    def __init__(
        self,
        result: Result,
        engine: Engine,
        questions: list[Question],
        layouts: list[BuiltLayout],
        save: Callable[[], None],
    ) -> None:
        self._result, self._engine, self._save = result, engine, save
        self._questions = {question.name: question for question in questions}
        self._layouts = {layout.label: layout for layout in layouts}
        self._cells = Cells(result, engine.name)
        self._left_out = {
            (x.query, x.layout) for x in result.unsupported if x.engine == engine.name
        }
        self._stopped = self._settled()
        self._control = result.control(engine.name) or Control(engine=engine.name, sql=control.SQL)
        if self._control not in result.controls:
            result.controls.append(self._control)

    def run(self, title: str = "Measuring", deadline: float = math.inf) -> None:
        """After the deadline no new round starts. The first round always runs."""
        run = self._result.run
        order = schedule.turns(list(self._questions), list(self._layouts), run.rounds, run.seed)
        # A resumed run has new JVMs, so it warms up again.
        turns = [turn for turn in order if self._is_due(turn)]
        if all(turn.round == WARM_UP for turn in turns):
            return
        tables = {x.view: x for layout in self._layouts.values() for x in layout.tables.values()}
        latest: dict[Turn, float] = {}
        with progress.step(f"{title} on {self._engine.name}") as update:
            started = time.perf_counter()
            with self._engine.open(list(tables.values())) as session:
                control.run(session)
                self._control.connect_seconds.append(time.perf_counter() - started)
                # The second pass makes up for a layout that seemed to have lost, and has not.
                again = [x for x in order if x.round != WARM_UP] if run.stops_early else []
                for position, turn in enumerate([*turns, *again]):
                    if position >= len(turns) and not self._is_due(turn):
                        continue
                    if turn.round > 1 and not turn.query and time.monotonic() > deadline:
                        break
                    due = [each for each in turns[position:] if not self._has_stopped(each)]
                    update(_status(turn, run.rounds, due, latest))
                    started = time.perf_counter()
                    if self._is_due(turn):
                        self._take(turn, session)
                        latest[turn] = time.perf_counter() - started
                        self._stopped = self._settled()

    def _series(self, turn: Turn) -> Series | None:
        return self._cells.find(turn.query, turn.layout) if turn.query else self._control

    def _settled(self) -> set[tuple[str, str]]:
        return settled(self._result, self._engine.name) if self._result.run.stops_early else set()

    def _has_stopped(self, turn: Turn) -> bool:
        return (turn.query, turn.layout) in self._stopped

    def _is_due(self, turn: Turn) -> bool:
        """A cell that failed or was wrong is not run again: it can never be ranked."""
        if turn.layout and (turn.query, self._layouts[turn.layout].name) in self._left_out:
            return False
        series = self._series(turn)
        if self._has_stopped(turn) or (isinstance(series, Measurement) and not series.is_right):
            return False
        return series is None or turn.round not in {sample.round for sample in series.counted}

    def _take(self, turn: Turn, session: Session) -> None:
        """A lost service flags the sample that it touched, and ends the run."""
        started, sample = datetime.now(UTC), None
        try:
            if turn.query and turn.layout:
                question, layout = self._questions[turn.query], self._layouts[turn.layout]
                sample = self._cells.time(question, layout, turn.round, session)
            else:
                sample = add_sample(self._control, turn.round, started, control.run(session))
        except HarnessError:
            if not (session.lost_services() and (series := self._series(turn))):
                raise
            cut_short = Execution([], [], (datetime.now(UTC) - started).total_seconds())
            sample = add_sample(series, turn.round, started, cut_short)
        lost = session.lost_services()
        if sample:
            sample.flags += [f"{service} was lost" for service in lost]
        self._save()
        require_none_lost(lost)


def _status(turn: Turn, rounds: int, remaining: list[Turn], latest: dict[Turn, float]) -> str:
    when = "warm-up" if turn.round == WARM_UP else f"round {turn.round} of {rounds}"
    what = f"{turn.query} on {turn.layout}" if turn.query else "the control"
    left = progress.duration(schedule.seconds_left(remaining, latest))
    return f"{when}, {what}" + (f", about {left} left" if len(latest) > 4 else "")
