"""The flow of `harness advise`: predict many layouts, and build and measure only the best."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from harness import progress
from harness.cluster.target import Target
from harness.cluster.workspace import HadoopWorkspace
from harness.engines.base import Engine
from harness.predict import findings, search, verdict
from harness.predict.costs import CostModel
from harness.predict.inputs import Inputs
from harness.results.forecast import Forecast
from harness.results.history import History
from harness.results.model import Result
from harness.run import benchmark, exploration, sampling, wiring
from harness.run.benchmark import LayoutChoice, RunSettings
from harness.run.job import Job
from harness.run.sampling import SampledInputs
from harness.run.sampling.samplers import BoundQuery
from harness.run.wiring import JobRequest
from harness.workload.layout import Layout
from harness.workload.schema import Definition


class _NothingToBuild(Exception):
    """Ends a benchmark before its first build."""

    def __init__(self, forecast: Forecast) -> None:
        self.forecast = forecast


def predicted(request: JobRequest, target: Target | None, history: History | None) -> Forecast:
    """Predict from a sample. Only tables of the cluster need a target, and its lock."""
    workload, engine = request.workload, wiring.ENGINES[request.engines[0]]
    model = CostModel()
    if target:
        job = wiring.wire(request, target)
        assert isinstance(job.workspace, HadoopWorkspace)
        with job.workspace.restored(), job.workspace.in_use():  # a prediction leaves nothing
            model = _calibrated(job, job.engines[0])
    with sampling.sampled(request, target) as inputs:
        own, layouts = workload.definition, workload.layouts(None)
        found = search.forecast(
            own, inputs.queries, layouts, inputs.sampler, engine, model, history
        )
        return _explained(found, own, inputs, engine, "sample")


def measured(
    job: Job,
    settings: RunSettings,
    folder: Path,
    is_allowed: Callable[[Layout], bool] | None = None,
) -> tuple[Forecast, Result | None]:
    """Return the forecast, and the result unless the forecast is to leave the data as it is."""
    (engine,) = settings.engines
    kind = type(engine)

    def choose(inputs: Inputs) -> LayoutChoice:
        model = _calibrated(job, engine)
        whole = SampledInputs(
            queries=[BoundQuery(x.name, x.sql, x.weight) for x in inputs.questions],
            parameters=inputs.parameters,
            sampler=sampling.sampler_of(inputs),
            originals={name: table.original for name, table in inputs.tables.items()},
            reference=next(iter(inputs.tables.values())).reference,
        )
        found = search.forecast(
            job.workload, whole.queries, job.layouts, whole.sampler, kind, model, settings.history
        )
        if is_allowed:
            refused = (x for x in found.candidates if not is_allowed(Layout(**x.definition)))
            found = _without(found, {each.name for each in refused} - {found.base}, job.workload)
        found = _possible(found, job, inputs, engine)
        forecast = _explained(found, job.workload, whole, kind, "all rows")
        if forecast.recommended == forecast.base:
            raise _NothingToBuild(forecast)

        def note(result: Result) -> None:
            result.forecast = forecast

        return LayoutChoice(_contenders(forecast), note)

    chosen = replace(settings, choose=choose, can_resume=False, shares_session=True)
    try:
        with job.workspace.in_use():
            result = benchmark.run(job, chosen, folder)
    except _NothingToBuild as ended:
        return ended.forecast, None
    assert result.forecast
    return result.forecast, result


def _calibrated(job: Job, engine: Engine) -> CostModel:
    with progress.step(f"Timing a few probes on {engine.name}"):
        return benchmark.calibrated(job, engine)


def _possible(forecast: Forecast, job: Job, inputs: Inputs, engine: Engine) -> Forecast:
    """Choose again for as long as a chosen layout cannot be built here, or be read."""
    while impossible := {
        name
        for name in _contenders(forecast).keys() - {forecast.base}
        if exploration.obstacle(forecast.candidate(name), job, inputs, engine)
    }:
        forecast = _without(forecast, impossible, job.workload)
    return forecast


def _without(forecast: Forecast, names: set[str], workload: Definition) -> Forecast:
    others = [each for each in forecast.candidates if each.name not in names]
    choice = verdict.of(others, workload)
    return forecast.model_copy(update={"candidates": others, **choice._asdict()})


def _explained(
    forecast: Forecast,
    workload: Definition,
    inputs: SampledInputs,
    engine: type[Engine],
    checked_on: Literal["sample", "all rows"],
) -> Forecast:
    """Add what each filter skips, on the layouts that could be measured."""
    queries, layouts = inputs.queries, _contenders(forecast)
    with progress.step("Explaining the filters"):
        filters = findings.of(queries, workload, layouts, inputs.originals, engine.pushdown)
        filters = findings.checked(filters, queries, inputs.reference, checked_on)
    return forecast.model_copy(update={"filters": filters, "parameters": inputs.parameters})


def _contenders(forecast: Forecast) -> dict[str, Layout]:
    """Return the starting layout and, if a change is worth its cost, the best one or two."""
    rival = forecast.rival if forecast.recommended != forecast.base else None
    names = filter(None, (forecast.base, forecast.recommended, rival))
    return {name: Layout.model_validate(forecast.candidate(name).definition) for name in names}
