"""Runs one query on one layout, and records its time and its verdict in the result."""

from datetime import UTC, datetime

from harness import progress
from harness.cluster.watch import require_none_lost
from harness.connect.hive import Execution, QueryError
from harness.engines.base import Engine, Session
from harness.layouts.layouts import BuiltLayout
from harness.measure import control
from harness.measure.questions import Question
from harness.measure.schedule import WARM_UP
from harness.results.gains import PARTITIONED, UNPARTITIONED
from harness.results.model import (
    ANSWER_ROWS_KEPT,
    Cell,
    Difference,
    Measurement,
    Result,
    Series,
    TimedRun,
)
from harness.results.statistics import FEWEST_ROUNDS
from harness.sql import filters
from harness.verify.judge import Response
from harness.verify.values import Row, plain


class Recorder:
    def __init__(self, result: Result, engine: Engine) -> None:
        self._result, self._engine = result, engine
        self._records = {layout.label: layout for layout in result.layouts}
        self._partitions: dict[str, set[str] | None] = {}  # by view

    def find(self, query: str, label: str | None) -> Measurement | None:
        wanted = (label, query, self._engine.name)
        measurements = self._result.measurements
        return next((m for m in measurements if (m.label, m.query, m.engine) == wanted), None)

    def time(
        self, question: Question, layout: BuiltLayout, round: int, session: Session
    ) -> TimedRun | None:
        """Run the query once, and return the timed run, or None if the query fails."""
        sql, known = question.on(layout.views), self.find(question.name, layout.label)
        names = Cell(layout.name, layout.builder, question.name, self._engine.name)
        measurement = known or Measurement(**names._asdict(), answer="failed")
        timeout = self._result.run.timeout_seconds
        by_table = round == WARM_UP and len(layout.tables) > 1  # it may slow the query
        try:
            measurement.plan = measurement.plan or session.explain(sql)
            started = datetime.now(UTC)
            execution = session.run(sql, timeout, by_table)
        except QueryError as error:
            # If the cluster is the cause, this stops the run before the query is marked as failed.
            require_none_lost(session.lost_services())
            control.run(session)
            measurement.answer, measurement.error = "failed", str(error)
            self._result.measurements += [] if known else [measurement]
            progress.warn(f"{names}: failed. {error}")
            return None
        if not known:
            self._count_partitions(measurement, sql, layout, session)
            measurement.bytes_by_table = _by_own_names(execution.bytes_by_table, layout)
        question.judge.judge(Response(names, layout.views, execution, session, timeout))
        self._result.measurements += [] if known else [measurement]
        self._copy_verdicts(question, measurement)
        timed = add_timed_run(measurement, round, started, execution)
        is_elsewhere = self._result.dataset.is_outside_hdfs and layout.name == self._result.base
        if is_elsewhere and not self._engine.counts_bytes_outside_hdfs:
            timed.bytes_read = None
        if measurement.is_right:
            self._keep_answer(question, execution)
        if measurement.is_right and layout.label == PARTITIONED and UNPARTITIONED in self._records:
            self._time_unpruned(names, question, layout, round, session)
        return timed

    def _count_partitions(
        self, measurement: Measurement, sql: str, layout: BuiltLayout, session: Session
    ) -> None:
        """Record the layout's number of partitions, and how many of them the query reads."""
        for table in layout.tables.values():
            if table.is_partitioned and table.view not in self._partitions:
                self._partitions[table.view] = session.partitions(f"SELECT * FROM {table.view}")
        own = {name: self._partitions.get(view, set()) for name, view in layout.views.items()}
        if None in own.values():
            return
        record, every = self._records[layout.label], set[str]().union(*filter(None, own.values()))
        record.partitions = len(every)
        for stored in record.tables:
            stored.partitions = len(own[stored.name] or ())
        if every and (needed := session.partitions(sql)) is not None:
            measurement.partitions_read = len(every & needed)

    def _keep_answer(self, question: Question, execution: Execution) -> None:
        if (query := self._result.query(question.name)).rows is None:
            query.columns, query.rows = execution.columns, len(execution.rows)
            self._result.answers[query.name] = _stored(execution.rows[:ANSWER_ROWS_KEPT])

    def _time_unpruned(
        self, names: Cell, question: Question, layout: BuiltLayout, round: int, session: Session
    ) -> None:
        if not (sql := _unpruned(question, layout)):
            return
        if not (measurement := next((x for x in self._result.unpruned if x.cell == names), None)):
            measurement = Measurement(**names._asdict(), answer="consistent")
            self._result.unpruned.append(measurement)
        is_enough = self._result.run.stops_early and len(measurement.counted) >= FEWEST_ROUNDS
        if is_enough or not measurement.is_right:
            return
        started, timeout = datetime.now(UTC), self._result.run.timeout_seconds
        try:
            execution = session.run(sql, timeout)
        except QueryError as error:
            measurement.answer, measurement.error = "failed", str(error)
            return
        asked = Response(names, layout.views, execution, session, timeout)
        measurement.answer = question.judge.state_alone(asked)
        add_timed_run(measurement, round, started, execution)

    def _copy_verdicts(self, question: Question, latest: Measurement) -> None:
        """Update all of the query's verdicts: a new answer can change those on earlier answers."""
        self._result.query(question.name).unverified = question.judge.unverified
        for measurement in self._result.measurements:
            verdict = question.judge.verdicts.get(measurement.cell)
            if not verdict or not (measurement.is_right or measurement is latest):
                continue
            if verdict.error and verdict.state != measurement.answer:
                progress.warn(f"{measurement.cell}: {verdict.state}. {verdict.error}")
            measurement.answer, measurement.error = verdict.state, verdict.error
            measurement.cure = verdict.cure
            if rows := verdict.difference:
                found, expected = _stored(rows.found), _stored(rows.expected)
                measurement.difference = Difference(found=found, expected=expected)


def add_timed_run(series: Series, number: int, started: datetime, execution: Execution) -> TimedRun:
    counters = dict(execution.counters)
    flags = ["a task failed and ran again"] if counters.pop("failed_tasks", 0) else []
    seconds = round(execution.seconds, 6)
    timed = TimedRun(round=number, started=started, seconds=seconds, flags=flags, **counters)
    (series.warmups if number == WARM_UP else series.samples).append(timed)
    return timed


def _by_own_names(scanned: dict[str, int], layout: BuiltLayout) -> dict[str, int]:
    """Use the workload's table names. Any other table keeps its name on the cluster."""
    names = {table.scanned: name for name, table in layout.tables.items()}
    return {names.get(table, table): count for table, count in scanned.items()}


def _stored(rows: list[Row]) -> list[list[object]]:
    return [list(plain(row)) for row in rows]


def _unpruned(question: Question, layout: BuiltLayout) -> str | None:
    """Return the query with pruning on its derived partition keys disabled, if it uses any.

    A derived key saves computing a value as well as reading files. This separates the two gains.
    """
    schema = {name: table.plan.definition.types for name, table in layout.tables.items()}
    hidden = {}
    for name, table in layout.tables.items():
        derived = {each.name for each in table.plan.definition.derived}
        filtered = filters.filtered_columns(question.sql, schema, name)
        if keys := derived & set(filtered) & set(table.plan.storage.partition_by):
            items = (
                f"if(rand() < 2, `{x}`, NULL) AS `{x}`" if x in keys else f"`{x}`"
                for x in schema[name]
            )
            hidden[name] = f"(SELECT {', '.join(items)} FROM {table.view})"
    return question.on(layout.views | hidden) if hidden else None
