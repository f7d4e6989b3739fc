"""Spends a time budget on candidate layouts, one table after another.

The table whose scans cost most comes first. Its best candidate is kept while the next table's are
tried. Half of a table's time goes to building, and the rest to screening. Screening favours a
lucky candidate, so it only chooses the finalists, which are then measured afresh.
"""

import time
from collections.abc import Sequence
from contextlib import closing

from harness import progress
from harness.engines.base import Engine
from harness.errors import CheckFailedError
from harness.formats.base import abilities
from harness.layouts.base import FormatBuilder
from harness.layouts.layouts import BuiltLayout
from harness.layouts.partitions import UnfitKeyError
from harness.measure.questions import Question
from harness.measure.timer import QueryTimer
from harness.predict import candidates
from harness.results import choice, statistics
from harness.results.model import Candidate, Exploration, Result
from harness.run import proposal
from harness.run.job import Job, LoadedJob
from harness.workload.layout import Layout

SCREENING_ROUNDS = 3
LEAST_RUNS = 2  # of each query in a screening: the warm-up and the first round
MOST_FINALISTS = 4


def search(
    job: Job, ready: LoadedJob, result: Result, engines: list[Engine], budget: float
) -> Exploration:
    """Screen candidates, and drop all but the finalists from the cluster.

    Hive tables are screened on the first engine. An engine that writes another table format gets
    a third of the time for candidates in that format.
    """
    second = next((x for x in engines if x.writes_format in job.by_format), None)
    with job.workspace.noting_other_work(result.run.other_work):
        share = 2 / 3 if second else 1
        record = _Search(job, ready, result, engines[0]).run(budget * share)
        if second:
            taken = [each.name for each in record.candidates]
            builder = job.by_format[str(second.writes_format)]
            more = _Search(job, ready, result, second, taken, builder).run(budget * (1 - share))
            for each in more.candidates:
                each.engine = None if second is engines[0] else second.name
            record.candidates += more.candidates
            record.seconds += more.seconds
    return record.model_copy(update={"budget_seconds": budget})


def finalists(record: Exploration, job: Job, ready: LoadedJob) -> list[BuiltLayout]:
    """Build the finalists. A resumed run reuses their tables."""
    for each in record.candidates:
        ready.layouts.define(each.name, Layout.model_validate(each.definition))
    chosen = (each.name for each in record.candidates if each.outcome == "finalist")
    return [ready.layouts.build(name, job.builders[0]) for name in chosen]


class _Search:
    def __init__(
        self,
        job: Job,
        ready: LoadedJob,
        result: Result,
        engine: Engine,
        taken: Sequence[str] = (),  # the names of an earlier search's candidates
        format_builder: FormatBuilder | None = None,  # to try Iceberg layouts in place of Hive's
    ) -> None:
        self._taken, self._format_builder = taken, format_builder
        self._job, self._ready, self._result, self._engine = job, ready, result, engine
        self._candidates: list[Candidate] = []
        self._built: dict[str, BuiltLayout] = {}
        # The next table's candidates are variations of this layout.
        self._best = Candidate(name="", definition={}, outcome="screened", reason="")

    def run(self, budget: float) -> Exploration:
        ready, started = self._ready, time.monotonic()
        read = {table for question in ready.questions for table in question.tables}
        changeable = {name for name in read if not ready.workload.table(name).unchanged}
        waiting = [name for name in ready.costliest_tables if name in changeable]
        self._start()
        while waiting and (time.monotonic() < started + budget or not self._candidates):
            table, left = waiting.pop(0), max(0, started + budget - time.monotonic())
            self._explore(table, left / 2 if waiting else left)
        for candidate in self._promising():
            candidate.outcome = "finalist"
        kept = [*ready.workload.layouts, *self._taken, *(x.name for x in self._with("finalist"))]
        ready.layouts.drop((each.name for each in self._candidates), kept)
        return Exploration(
            budget_seconds=budget,
            seconds=time.monotonic() - started,
            candidates=self._candidates,
            tables_not_reached=waiting,
        )

    def _start(self) -> None:
        """Start from the first columnar layout, so that unexplored tables are columnar too."""
        job, ready = self._job, self._ready
        stored = {name: list(map(x.storage, ready.tables)) for name, x in job.layouts.items()}
        in_hive = (x for x in stored if all(abilities(each).hive_can_read for each in stored[x]))
        columnar = (x for x in in_hive if any(each.is_columnar for each in stored[x]))
        start = ready.layouts.build(next(columnar, ready.workload.base), job.builders[0])
        self._best.name, self._best.definition = start.name, start.definition.choices
        if ready.workload.has_several_tables:  # a candidate is timed only on its table's queries
            self._built[start.name] = start
            self._screen([self._best], ready.questions, deadline=0)

    def _explore(self, table: str, seconds: float) -> None:
        ready, started = self._ready, time.monotonic()
        best = Layout.model_validate(self._best.definition)
        taken = {*self._taken, *(each.name for each in self._candidates)}
        source, builder = ready.tables[table], self._format_builder
        with closing(source.reference):
            obstacle = builder.cannot_start_from(source) if builder else None
            ideas = candidates.for_iceberg(ready, table, obstacle) if builder else None
            listed = self._job.layouts.values()
            proposed = candidates.propose(ready, table, best, listed, taken, ideas)
            self._candidates += proposed
            for each in proposed:
                ready.layouts.define(each.name, Layout.model_validate(each.definition))
            built = self._build([x for x in proposed if x.outcome != "dropped"], table, seconds / 2)
        if built:
            self._screen(built, self._affected(built), deadline=started + seconds)
        fastest = min(self._with("screened"), key=self._weighted, default=self._best)
        known = self._best.seconds
        ratios = [time / known[name] for name, time in fastest.seconds.items() if name in known]
        is_clear = min(ratios, default=0) < 1 / statistics.THRESHOLD
        if is_clear and self._weighted(fastest) < (self._weighted(self._best) or float("inf")):
            self._best = fastest

    def _build(self, wanted: list[Candidate], table: str, seconds: float) -> list[Candidate]:
        """Build the first candidate, and others while there is time to build and screen them."""
        reading = (each.name for each in self._ready.questions if table in each.tables)
        screening = LEAST_RUNS * sum(self._best.seconds.get(name, 0) for name in reading)
        started, longest, built = time.monotonic(), 0.0, list[Candidate]()
        for candidate in wanted:
            began = time.monotonic()
            if longest and max(began - started + longest, (len(built) + 1) * screening) > seconds:
                break
            try:
                layout = self._ready.layouts.build(candidate.name, self._job.builders[0])
                self._built[candidate.name], candidate.outcome = layout, "screened"
                built.append(candidate)
            except (CheckFailedError, UnfitKeyError) as error:
                candidate.outcome, candidate.reason = "failed", str(error)
                progress.warn(str(error))
            longest = max(longest, time.monotonic() - began)
        return built

    def _affected(self, built: list[Candidate]) -> list[Question]:
        """Return the queries that read other files on these candidates than on the best so far."""
        before = self._built.get(self._best.name)
        tables = {
            table
            for candidate in built
            for table, view in self._built[candidate.name].views.items()
            if not before or view != before.views[table]
        }
        return [each for each in self._ready.questions if tables & set(each.tables)]

    def _screen(self, screened: list[Candidate], asked: list[Question], deadline: float) -> None:
        layouts = [self._built[each.name] for each in screened]
        trial = self._result.model_copy(deep=True)
        trial.layouts, trial.run.rounds = [each.record() for each in layouts], SCREENING_ROUNDS
        trial.run.stops_early = False
        trial.unsupported = self._ready.unsupported_of(layouts, [self._engine])
        timer = QueryTimer(trial, self._engine, asked, layouts, save=lambda: None)
        timer.run("Screening", deadline)
        for candidate in screened:
            cells = [cell for cell in trial.measurements if cell.layout == candidate.name]
            timed = [cell for cell in cells if cell.is_timed]
            if unread := [x for x in trial.unsupported if x.layout == candidate.name and not cells]:
                candidate.outcome, candidate.reason = "dropped", unread[0].reason
                continue
            if candidate is not self._best and len(timed) < len(cells):
                wrong = next(cell for cell in cells if not cell.is_timed)
                candidate.outcome, candidate.reason = "failed", f"{wrong.query}: {wrong.error}"
                continue
            read = {cell.query: cell.bytes_read for cell in timed if cell.bytes_read is not None}
            candidate.seconds = self._best.seconds | {cell.query: cell.median for cell in timed}
            candidate.bytes_read = self._best.bytes_read | read

    def _promising(self) -> list[Candidate]:
        """Choose the fastest, the simplest that is nearly as fast, and any that read far less."""
        if not (screened := self._with("screened")):
            return []
        seconds = self._weighted
        fastest = min(screened, key=seconds)
        near = [x for x in screened if not statistics.far_apart(seconds(x), seconds(fastest))]
        simplest = min(near, key=lambda x: (self._complexity(x), seconds(x)))
        promising = {each.name: each for each in (fastest, simplest)}
        for query, read in fastest.bytes_read.items():
            least = min(screened, key=lambda each: each.bytes_read.get(query, read))
            if 2 * least.bytes_read.get(query, read) <= read:
                promising[least.name] = least
        return list(promising.values())[:MOST_FINALISTS]

    def _complexity(self, candidate: Candidate) -> float:
        layout = self._built[candidate.name]
        return choice.complexity(proposal.record(layout, self._ready, self._job.workspace))

    def _weighted(self, candidate: Candidate) -> float:
        return sum(self._result.query(x).weight * time for x, time in candidate.seconds.items())

    def _with(self, outcome: str) -> list[Candidate]:
        return [each for each in self._candidates if each.outcome == outcome]
