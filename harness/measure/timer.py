"""Times the queries on one engine in the scheduled order, and saves the result after each."""

import math
import time
from collections.abc import Callable
from datetime import UTC, datetime

from harness import progress
from harness.cluster.watch import require_none_lost
from harness.connect.hive import Execution
from harness.engines.base import Engine, Session
from harness.errors import HarnessError
from harness.layouts.layouts import BuiltLayout
from harness.measure import control, schedule
from harness.measure.questions import Question
from harness.measure.recorder import Recorder, add_timed_run
from harness.measure.schedule import WARM_UP, Turn
from harness.measure.stopping import contenders, fewest_rounds
from harness.results.model import Control, Measurement, Result, Run, Series


class QueryTimer:
    def __init__(
        self,
        result: Result,
        engine: Engine,
        questions: list[Question],
        layouts: list[BuiltLayout],
        save: Callable[[], object],
        shares_session: bool = False,
    ) -> None:
        self._open = engine.shared if shares_session else engine.open
        self._warm = _already_warm(layouts) if shares_session and engine.can_share else set()
        self._result, self._engine, self._save = result, engine, save
        self._questions = {question.name: question for question in questions}
        self._layouts = {layout.label: layout for layout in layouts}
        self._recorder = Recorder(result, engine)
        unsupported = (x for x in result.unsupported if x.engine == engine.name)
        self._left_out = {(x.query, x.layout) for x in unsupported}
        self._contenders: dict[int, set[str]] = {}  # by round
        self._control = result.control(engine.name) or Control(engine=engine.name, sql=control.SQL)
        if self._control not in result.controls:
            result.controls.append(self._control)

    def run(self, title: str = "Measuring", deadline: float = math.inf) -> None:
        """Run the first round, and then further rounds until the deadline has passed."""
        run, fewest = self._result.run, fewest_rounds(self._result)
        order = schedule.turns(list(self._questions), list(self._layouts), run.rounds, run.seed)
        # A resumed run has new JVMs, so it warms up again.
        turns = [turn for turn in order if self._is_due(turn)]
        turns = [x for x in turns if not (x.round == WARM_UP and x.layout in self._warm)]
        if not any(turn.round != WARM_UP and self._takes_part(turn) for turn in turns):
            return
        tables = {x.view: x for layout in self._layouts.values() for x in layout.tables.values()}
        latest: dict[Turn, float] = {}
        self._contenders.clear()  # the later rounds are decided when they are reached
        with progress.step(f"{title} on {self._engine.name}") as update:
            started = time.perf_counter()
            with self._open(list(tables.values())) as session:
                control.run(session)
                self._control.connect_seconds.append(time.perf_counter() - started)
                for position, turn in enumerate(turns):
                    if turn.round > 1 and not turn.query and time.monotonic() > deadline:
                        break
                    if not (self._is_due(turn) and self._takes_part(turn)):
                        continue
                    sure = max(turn.round, fewest) if run.stops_early else run.rounds
                    due = [x for x in turns[position:] if x.round <= sure and self._takes_part(x)]
                    update(_status(turn, run, due, latest))
                    started = time.perf_counter()
                    self._take(turn, session)
                    if turn.round != WARM_UP and self._is_due(turn):  # it was flagged
                        self._take(turn, session)
                    latest[turn] = time.perf_counter() - started

    def _series(self, turn: Turn) -> Series | None:
        return self._recorder.find(turn.query, turn.layout) if turn.query else self._control

    def _takes_part(self, turn: Turn) -> bool:
        """Tell whether the turn is run. The control query runs in every round that has a layout."""
        if turn.round not in self._contenders:
            self._contenders[turn.round] = contenders(self._result, self._engine.name, turn.round)
        labels = self._contenders[turn.round]
        return turn.layout in labels if turn.layout else bool(labels)

    def _is_due(self, turn: Turn) -> bool:
        """Tell whether a timed run is missing. A failed or wrong query is never run again."""
        if turn.layout and (turn.query, self._layouts[turn.layout].name) in self._left_out:
            return False
        series = self._series(turn)
        if isinstance(series, Measurement) and not series.is_right:
            return False
        return series is None or turn.round not in {timed.round for timed in series.counted}

    def _take(self, turn: Turn, session: Session) -> None:
        """Take one timed run. If a service is lost, flag that timed run and stop the benchmark."""
        started, timed = datetime.now(UTC), None
        try:
            if turn.query and turn.layout:
                question, layout = self._questions[turn.query], self._layouts[turn.layout]
                timed = self._recorder.time(question, layout, turn.round, session)
            else:
                timed = add_timed_run(self._control, turn.round, started, control.run(session))
        except HarnessError:
            if not (session.lost_services() and (series := self._series(turn))):
                raise
            cut_short = Execution([], [], (datetime.now(UTC) - started).total_seconds())
            timed = add_timed_run(series, turn.round, started, cut_short)
        lost = session.lost_services()
        if timed:
            timed.flags += [f"{service} was lost" for service in lost]
        self._save()
        require_none_lost(lost)


def _already_warm(layouts: list[BuiltLayout]) -> set[str]:
    """Return the layouts that need no warm-ups, because their row check has just read them.

    The smallest still warms each query up. With several tables, the warm-ups count the bytes.
    """
    sizes = {x.label: sum(table.usage.bytes for table in x.tables.values()) for x in layouts}
    single = (x for x in layouts if len(x.tables) == 1)
    checked = {x.label for x in single if not any(table.reused for table in x.tables.values())}
    return checked - {min(sizes, key=sizes.__getitem__)}


def _status(turn: Turn, run: Run, remaining: list[Turn], latest: dict[Turn, float]) -> str:
    most, least = ("at most ", "at least") if run.stops_early else ("", "about")
    when = "warm-up" if turn.round == WARM_UP else f"round {turn.round} of {most}{run.rounds}"
    what = f"{turn.query} on {turn.layout}" if turn.query else "the cluster's own speed"
    left = progress.duration(schedule.seconds_left(remaining, latest))
    return f"{when}, {what}" + (f", {least} {left} left" if len(latest) > 4 else "")
