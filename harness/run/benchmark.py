"""A benchmark run: read the sources, build and explore layouts, and time the queries."""

import math
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from harness import interruption, progress
from harness.cluster.target import Target
from harness.engines.base import Engine
from harness.errors import InputError, TimeLimitError
from harness.interruption import TimeUp
from harness.layouts.layouts import BuiltLayout
from harness.measure.timer import QueryTimer
from harness.predict import costs, search
from harness.predict.inputs import Inputs
from harness.predict.sample import Sampler
from harness.results import prediction, storage
from harness.results.differences import of_environment, plain_ddl
from harness.results.forecast import Forecast
from harness.results.history import History
from harness.results.model import Exploration, Prediction, Query, Result, Run
from harness.results.statistics import FEWEST_ROUNDS
from harness.run import exploration, proposal, sampled, sampling, wiring, write_cost
from harness.run.job import Job, LoadedJob
from harness.run.sampled import Sampled
from harness.run.wiring import JobRequest
from harness.workload.layout import Layout
from harness.workload.schema import Definition

SEED = 1
REPORT_SECONDS = 5  # kept back from a time limit, for writing the report


class LayoutChoice(NamedTuple):
    """What `RunSettings.choose` returns.

    `choose` is called once, when the sources are read and nothing is built yet, so it can sample
    the inputs. The run then builds and measures the starting layout and `layouts`, in place of the
    job's own. The workload need not list them. `note` adds to the result before it is first saved.
    """

    layouts: Mapping[str, Layout] | None = None  # None keeps the job's own
    note: Callable[[Result], None] = lambda _: None


@dataclass(frozen=True)
class RunSettings:
    engines: list[Engine]
    rounds: int
    timeout_seconds: float
    budget_seconds: float | None = None  # for exploring
    stops_early: bool = False
    deadline: float | None = None  # on the monotonic clock
    history: History | None = None  # the result keeps these two for its report
    command: str | None = None
    can_resume: bool = True
    # Times the queries in the session that built the layouts. The caller closes that session.
    # A gate's runs must not, as the session is warmer if more was built.
    shares_session: bool = False
    choose: Callable[[Inputs], LayoutChoice] | None = None
    sample: Sampled | None = None  # if the job is of one

    @property
    def seconds_left(self) -> float:
        return self.deadline - REPORT_SECONDS - time.monotonic() if self.deadline else math.inf


def run(job: Job, settings: RunSettings, folder: Path, earlier: Result | None = None) -> Result:
    """Run a benchmark, or add the timed runs that `earlier` lacks. The caller holds the lock."""
    try:
        with interruption.after(settings.seconds_left):
            result, layouts, ready = _prepare(job, settings, folder, earlier)
    except TimeUp:
        raise TimeLimitError(
            "The time limit ended before two layouts were built. What was built is kept, so repeat "
            "the command, raise --time-limit, or take a --sample."
        ) from None

    save = partial(storage.write, result, folder)
    save()
    is_complete, engines, shares = True, settings.engines, settings.shares_session
    try:
        with job.workspace.noting_other_work(result.run.other_work):
            for at, engine in enumerate(engines):
                try:
                    with interruption.after(settings.seconds_left / (len(engines) - at)):
                        QueryTimer(result, engine, ready.questions, layouts, save, shares).run()
                except TimeUp:
                    is_complete = False
        result.run.complete = is_complete
        save()
        if is_complete and not settings.sample:
            with suppress(TimeUp), interruption.after(settings.seconds_left):
                write_cost.measure(result, job, ready, layouts)
            save()
    finally:
        if settings.can_resume and not (result.run.complete or settings.sample):
            progress.say(f"The run is saved in {folder}. To finish it, repeat with --resume.")
    return result


def run_on_sample(
    request: JobRequest, target: Target, wanted: float, settings: RunSettings, folder: Path
) -> Result:
    """Benchmark a sample, and add a prediction for the whole table to its result."""
    sample = sampled.take(request, target, wanted)
    job, forecasts = wiring.wire(sample.request, target), list[Forecast]()

    def predict(inputs: Inputs) -> LayoutChoice:
        engine, layouts = job.engines[0], _with_base(job, job.layouts)
        same = replace(request, parameters=[f"{x}={y}" for x, y in inputs.parameters.items()])

        def add(workload: Definition, sampler: Sampler) -> None:
            asked, kind = inputs.questions, type(engine)
            forecasts.append(search.forecast(workload, asked, layouts, sampler, kind, model))

        with progress.step("Predicting the whole table"):
            with job.workspace.in_use():  # the next connection would wait for its containers
                model = calibrated(job, engine)
                add(job.workload, sampling.sampler_of(inputs))
            with sampling.sampled(same, target) as whole:
                add(request.workload.definition, whole.sampler)
        return LayoutChoice()

    result = run(job, replace(settings, engines=job.engines, choose=predict, sample=sample), folder)
    part = next((x for x in result.dataset.tables if x.name == sample.table), result.dataset)
    own = request.workload.definition.table(sample.table).table
    result.prediction = Prediction(
        shares=(sample.share, sample.share),
        whole_table=own.name if own and not own.where else None,
        source_bytes=round(result.dataset.bytes - part.bytes + part.bytes / sample.share),
        layouts=prediction.layouts(result, *forecasts),
    )
    storage.write(result, folder)
    return result


def _prepare(
    job: Job, settings: RunSettings, folder: Path, earlier: Result | None
) -> tuple[Result, list[BuiltLayout], LoadedJob]:
    started, workspace = datetime.now(UTC), job.workspace
    build_until = time.monotonic() + settings.seconds_left / 2
    connected = nullcontext() if settings.shares_session else workspace.in_use()
    with connected, job.read(folder) as inputs:
        choice = settings.choose(inputs) if settings.choose else LayoutChoice()
        if choice.layouts is not None:
            job = replace(job, layouts=_with_base(job, choice.layouts))
        # The slow layouts take most of the time, and they are the first to stop.
        runs = FEWEST_ROUNDS if settings.stops_early else settings.rounds + 1
        ready = job.build(inputs, runs, build_until)
        result, layouts = _empty_result(ready, settings, started), list(ready.built)
        choice.note(result)
        built = {layout.name for layout in layouts}
        result.run.layouts_not_reached = [name for name in job.layouts if name not in built]
        if settings.budget_seconds:
            record = earlier and earlier.exploration
            with workspace.noting_other_work(result.run.other_work):
                result.exploration = record or _explored(job, ready, settings)
            layouts += (finalists := exploration.finalists(result.exploration, job, ready))
            result.unsupported += ready.unsupported_of(finalists, settings.engines)
        result.layouts = [proposal.record(x, ready, workspace, settings.sample) for x in layouts]
    return _resumed(earlier, result) if earlier else result, layouts, ready


def _explored(job: Job, ready: LoadedJob, settings: RunSettings) -> Exploration:
    budget = min(settings.budget_seconds or 0, settings.seconds_left / 3)
    explorer = exploration.Explorer(job, ready, settings.engines, budget, settings.rounds + 1)
    layouts, sampler = _with_base(job, job.layouts), sampling.sampler_of(ready)
    predicted = partial(search.forecast, job.workload, ready.questions, layouts, sampler)
    with progress.step("Predicting the candidates"):
        forecasts = [
            predicted(type(engine), calibrated(job, engine), settings.history)
            for engine in exploration.engines_to_predict(job, settings.engines)
        ]
    return explorer.run(forecasts)


def _with_base(job: Job, layouts: Mapping[str, Layout]) -> dict[str, Layout]:
    return {job.workload.base: job.workload.layouts[job.workload.base], **layouts}


def calibrated(job: Job, engine: Engine) -> costs.CostModel:
    with engine.shared([]) as session:
        return costs.calibrated(session, job.workspace.environment.cores)


def _empty_result(ready: LoadedJob, settings: RunSettings, started: datetime) -> Result:
    for engine in settings.engines:
        ready.environment.versions |= engine.versions
    return Result(
        format=1,
        run=Run(
            started=started,
            engines=[engine.name for engine in settings.engines],
            rounds=settings.rounds,
            stops_early=settings.stops_early,
            seed=SEED,
            timeout_seconds=settings.timeout_seconds,
            read_seconds=sum(table.read_seconds for table in ready.tables.values()),
            parameters_from_data=ready.parameters_from_data,
            commit=_commit(),
            command=settings.command,
            can_resume=settings.can_resume,
        ),
        dataset=ready.dataset,
        environment=ready.environment,
        parameters=ready.parameters,
        queries=[
            Query(name=each.name, sql=each.sql, weight=each.weight, tables=each.tables)
            for each in ready.questions
        ],
        layouts=[],
        measurements=[],
        unsupported=list(ready.unsupported),
        answers={},
        history=settings.history,
    )


def _commit() -> str | None:
    if not (git := shutil.which("git")):
        return None
    asked = [git, "rev-parse", "--quiet", "--verify", "--short=12", "HEAD"]
    return subprocess.run(asked, capture_output=True, text=True).stdout.strip() or None


def _resumed(earlier: Result, fresh: Result) -> Result:
    """Return the earlier result with the new number of rounds, unless the job has changed."""
    before, now = _job_of(earlier), _job_of(fresh)
    if changed := [what for what in now if before[what] != now[what]]:
        settings = of_environment(earlier.environment, fresh.environment)
        raise InputError(
            f"Cannot resume: that run had other {' and other '.join(changed)}"
            + (f" ({', '.join(settings)})" if settings else "")
            + ". Resume it with the data, options and cluster that it had. For a new run, leave "
            "--resume out, and do not give the same --out."
        )
    fixed = [x.run.rounds for x in (earlier, fresh) if not x.run.stops_early]
    earlier.run.rounds = max(fixed or [fresh.run.rounds])
    earlier.run.stops_early &= fresh.run.stops_early
    earlier.run.timeout_seconds = fresh.run.timeout_seconds
    earlier.run.complete, earlier.history = False, fresh.history
    _drop_partners_of_flagged(earlier)
    return earlier


def _drop_partners_of_flagged(result: Result) -> None:
    """Drop the timed runs in a flagged run's round, so that they are all repeated together."""
    again = {(m.query, m.engine, x.round) for m in result.measurements for x in m.open_flags}
    for cell in [*result.measurements, *result.unpruned]:
        cell.samples = [
            x for x in cell.samples if x.flags or (cell.query, cell.engine, x.round) not in again
        ]


def _job_of(result: Result) -> dict[str, object]:
    return {
        "source rows": result.dataset.fingerprint,
        "parameters": result.parameters,
        "queries": [(query.name, query.sql) for query in result.queries],
        "layouts": [
            (each.label, each.definition, plain_ddl(each), each.files, each.bytes)
            for each in result.layouts
        ],
        "engines": result.run.engines,
        "cluster settings": result.environment,
    }
