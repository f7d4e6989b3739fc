"""Taking one engine's samples, and saving the result after each."""

import math
import time
from collections.abc import Callable
from datetime import UTC, datetime

from harness import progress
from harness.clients.hive import Execution, Hive, QueryError
from harness.cluster import Cluster
from harness.cluster.watch import Watch
from harness.errors import HarnessError
from harness.layouts.table import view_name
from harness.measure import engines, questions, schedule
from harness.measure.partitions import Partitions
from harness.measure.questions import Question
from harness.measure.schedule import WARM_UP, Turn
from harness.results.gains import PARTITIONED, UNPARTITIONED
from harness.results.model import (
    ANSWER_ROWS_KEPT,
    Cell,
    Control,
    Difference,
    Layout,
    Measurement,
    Result,
    Sample,
    Series,
)
from harness.verify.judge import Asked
from harness.verify.values import Row, plain


class Sampler:
    def __init__(
        self, result: Result, engine: str, asked: list[Question], save: Callable[[], None]
    ) -> None:
        self._result, self._engine, self._save = result, engine, save
        self._questions = {question.name: question for question in asked}
        self._layouts = {layout.label: layout for layout in result.layouts}
        self._partitions = Partitions()
        self._control = result.control(engine) or Control(engine=engine, sql=questions.CONTROL_SQL)
        if self._control not in result.controls:
            result.controls.append(self._control)

    def run(self, cluster: Cluster, title: str = "Measuring", deadline: float = math.inf) -> None:
        """Past the deadline, no round but the first is begun."""
        run = self._result.run
        order = schedule.turns(list(self._questions), list(self._layouts), run.rounds, run.seed)
        # A resumed run has new JVMs, so it warms up again.
        turns = [turn for turn in order if self._is_due(turn)]
        if all(turn.round == WARM_UP for turn in turns):
            return
        latest: dict[Turn, float] = {}
        with progress.step(f"{title} on {self._engine}") as update:
            started = time.perf_counter()
            connection = engines.connect(self._engine, cluster, self._result.layouts)
            with connection as hive, Watch(cluster, hive) as watch:
                questions.run_control(hive)
                self._control.connect_seconds.append(time.perf_counter() - started)
                for position, turn in enumerate(turns):
                    if turn.round > 1 and not turn.query and time.monotonic() > deadline:
                        break
                    update(_status(turn, run.rounds, turns[position:], latest))
                    started = time.perf_counter()
                    if self._is_due(turn):
                        self._take(turn, hive, watch)
                    latest[turn] = time.perf_counter() - started

    def _series(self, turn: Turn) -> Series | None:
        return self._measurement(turn) if turn.query else self._control

    def _measurement(self, turn: Turn) -> Measurement | None:
        wanted = (turn.layout, turn.query, self._engine)
        measurements = self._result.measurements
        return next((m for m in measurements if (m.label, m.query, m.engine) == wanted), None)

    def _is_due(self, turn: Turn) -> bool:
        """A cell that failed or was wrong is not run again: it can never be ranked."""
        series = self._series(turn)
        if isinstance(series, Measurement) and not series.is_right:
            return False
        return series is None or turn.round not in {sample.round for sample in series.counted}

    def _take(self, turn: Turn, hive: Hive, watch: Watch) -> None:
        """A lost service marks the sample that it touched, and ends the run."""
        started, sample = datetime.now(UTC), None
        try:
            if turn.query and turn.layout:
                question, layout = self._questions[turn.query], self._layouts[turn.layout]
                sample = self._time_cell(turn, question, layout, hive, watch)
            else:
                sample = _record(self._control, turn, started, questions.run_control(hive))
        except HarnessError:
            if not (watch.lost() and (series := self._series(turn))):
                raise
            cut_short = Execution([], [], (datetime.now(UTC) - started).total_seconds(), {})
            sample = _record(series, turn, started, cut_short)
        lost = watch.lost()
        if sample:
            sample.flags += [f"{service} was lost" for service in lost]
        self._save()
        if lost:
            watch.require_whole()

    def _time_cell(
        self, turn: Turn, question: Question, layout: Layout, hive: Hive, watch: Watch
    ) -> Sample | None:
        sql = hive.spelled(question.on(self._result.dataset.name, layout.name, layout.builder))
        known = self._measurement(turn)
        cell = known or Measurement(
            layout=layout.name,
            builder=layout.builder,
            query=question.name,
            engine=self._engine,
            answer="failed",
        )
        timeout = self._result.run.timeout_seconds
        try:
            cell.plan = cell.plan or "\n".join(line for (line,) in hive.rows(f"EXPLAIN {sql}"))
            started = datetime.now(UTC)
            execution = hive.run(sql, timeout)
        except QueryError as error:
            # If the cluster is the cause, this stops the run before the query takes the blame.
            watch.require_whole()
            questions.run_control(hive)
            cell.answer, cell.error = "failed", str(error)
            self._result.measurements += [] if known else [cell]
            progress.warn(f"{cell.cell}: failed. {error}")
            return None
        view = view_name(self._result.dataset.name, layout.name, layout.builder)
        if not known:
            self._count_partitions(cell, layout, hive, view, sql)
        question.judge.judge(Asked(cell.cell, view, execution, hive, timeout))
        self._result.measurements += [] if known else [cell]
        self._note_verdicts(question, cell)
        sample = _record(cell, turn, started, execution)
        query = self._result.query(question.name)
        if cell.is_right and query.rows is None:
            query.columns, query.rows = execution.columns, len(execution.rows)
            self._result.answers[query.name] = _stored(execution.rows[:ANSWER_ROWS_KEPT])
        if cell.is_right and layout.label == PARTITIONED:
            self._time_unpruned(turn, question, layout, hive)
        return sample

    def _count_partitions(
        self, cell: Measurement, layout: Layout, hive: Hive, view: str, sql: str
    ) -> None:
        if not layout.definition.get("partition_by") and layout.name != "current":
            layout.partitions = 0
        elif (own := self._partitions.of(hive, view)) is not None:
            layout.partitions = len(own)
            cell.partitions_read = self._partitions.read(hive, view, sql)

    def _time_unpruned(self, turn: Turn, question: Question, layout: Layout, hive: Hive) -> None:
        """A derived key saves computing it as well as reading. This tells the two gains apart."""
        keys = question.derived_filters & set(layout.definition.get("partition_by", []))
        if not keys or UNPARTITIONED not in self._layouts:
            return
        names = Cell(layout.name, layout.builder, question.name, self._engine)
        if not (cell := next((x for x in self._result.unpruned if x.cell == names), None)):
            cell = Measurement(**names._asdict(), answer="consistent")
            self._result.unpruned.append(cell)
        if not cell.is_right:
            return
        dataset, timeout = self._result.dataset.name, self._result.run.timeout_seconds
        started = datetime.now(UTC)
        try:
            execution = hive.run(
                hive.spelled(question.unpruned(dataset, layout.name, keys)), timeout
            )
        except QueryError as error:
            cell.answer, cell.error = "failed", str(error)
            return
        asked = Asked(names, view_name(dataset, layout.name), execution, hive, timeout)
        cell.answer = question.judge.state_alone(asked)
        _record(cell, turn, started, execution)

    def _note_verdicts(self, question: Question, latest: Measurement) -> None:
        """One layout's answer can change the verdict on another's."""
        self._result.query(question.name).unverified = question.judge.unverified
        for cell in self._result.measurements:
            verdict = question.judge.verdicts.get(cell.cell)
            if not verdict or not (cell.is_right or cell is latest):
                continue
            if verdict.error and verdict.state != cell.answer:
                progress.warn(f"{cell.cell}: {verdict.state}. {verdict.error}")
            cell.answer, cell.error, cell.cure = verdict.state, verdict.error, verdict.cure
            if rows := verdict.difference:
                found, expected = _stored(rows.found), _stored(rows.expected)
                cell.difference = Difference(found=found, expected=expected)


def _stored(rows: list[Row]) -> list[list[object]]:
    return [list(plain(row)) for row in rows]


def _record(series: Series, turn: Turn, started: datetime, execution: Execution) -> Sample:
    counters = dict(execution.counters)
    flags = ["a task failed and ran again"] if counters.pop("failed_tasks", 0) else []
    sample = Sample(
        round=turn.round,
        started=started,
        seconds=round(execution.seconds, 6),
        flags=flags,
        **counters,
    )
    (series.warmups if turn.round == WARM_UP else series.samples).append(sample)
    return sample


def _status(turn: Turn, rounds: int, remaining: list[Turn], latest: dict[Turn, float]) -> str:
    when = "warm-up" if turn.round == WARM_UP else f"round {turn.round} of {rounds}"
    what = f"{turn.query} on {turn.layout}" if turn.query else "the control"
    left = progress.duration(schedule.seconds_left(remaining, latest))
    return f"{when}, {what}" + (f", about {left} left" if len(latest) > 4 else "")
