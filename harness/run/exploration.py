"""`--explore`: builds the best few layouts of a forecast, as far as a time budget allows."""

import time
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from harness import progress
from harness.engines.base import Engine
from harness.errors import CheckFailedError
from harness.layouts.layouts import BuiltLayout
from harness.layouts.partitions import UnfitKeyError
from harness.measure import support
from harness.predict.inputs import Inputs
from harness.results import statistics
from harness.results.forecast import Forecast, LayoutForecast
from harness.results.model import Candidate, Exploration
from harness.run.estimate import CHECKING
from harness.run.job import Job, LoadedJob
from harness.workload.layout import Layout

MOST_FINALISTS = 4
MOST_LISTED = 8  # of one engine's candidates
OTHER_BYTES = 2  # a query that reads this many times as much tells two layouts apart


def engines_to_predict(job: Job, engines: Sequence[Engine]) -> list[Engine]:
    """Return the first engine, and any other that writes a table format of its own."""
    return [engines[0], *(x for x in engines[1:] if x.writes_format in job.by_format)]


def finalists(record: Exploration, job: Job, ready: LoadedJob) -> list[BuiltLayout]:
    """Return the finalists' tables. A resumed run reuses them."""
    chosen = [each for each in record.candidates if each.outcome == "finalist"]
    for each in chosen:
        ready.layouts.define(each.name, Layout.model_validate(each.definition))
    return [ready.layouts.build(each.name, job.builders[0]) for each in chosen]


def obstacle(candidate: LayoutForecast, job: Job, inputs: Inputs, engine: Engine) -> str | None:
    """Return the reason, if any, why the candidate cannot be built or be read."""
    layout, workload = Layout.model_validate(candidate.definition), inputs.workload
    for name, table in inputs.tables.items():
        builder = job.by_format.get(format := workload.storage(layout, name).format)
        if format == engine.writes_format and not builder:
            return f"This cluster has no {format} tables."
        if builder and (reason := builder.cannot_start_from(table)):
            return reason
    asked, named = inputs.questions, {candidate.name: layout}
    unread = support.unsupported([engine], asked, named, workload, inputs.tables)
    return unread[0].reason if len(unread) == len(asked) else None


class Explorer:
    """The budget runs from when this is made. It also pays for timing the finalists later."""

    def __init__(
        self, job: Job, ready: LoadedJob, engines: Sequence[Engine], budget: float, runs: int
    ) -> None:
        """`runs` is how often a query can run on a layout and an engine, with its warm-up."""
        self._job, self._ready, self._engines, self._runs = job, ready, engines, runs
        self._budget, self._started = budget, time.monotonic()
        self._reserved = 0.0  # for timing the finalists
        self._builds: list[tuple[float, float]] = []  # the true and the predicted seconds

    def run(self, forecasts: Sequence[Forecast]) -> Exploration:
        """Build finalists from the forecasts for `engines_to_predict`, which take turns."""
        for built in self._ready.built:
            own = built.record()
            if built.changed and not own.reused:
                expected = forecasts[0].candidate(own.name).build_seconds
                self._builds.append((own.build_seconds * CHECKING, expected))
        lists = [self._distinct(each, is_first=each is forecasts[0]) for each in forecasts]
        found: list[Candidate] = []
        for candidate, predicted in filter(None, chain(*zip_longest(*lists))):
            if candidate.outcome != "dropped":
                if sum(each.outcome == "finalist" for each in found) == MOST_FINALISTS:
                    break
                self._build(candidate, predicted)
            found.append(candidate)
        return Exploration(
            budget_seconds=self._budget,
            seconds=time.monotonic() - self._started,
            predicted=sum(len(each.candidates) for each in forecasts),
            candidates=found,
        )

    def _distinct(
        self, forecast: Forecast, is_first: bool
    ) -> Iterator[tuple[Candidate, LayoutForecast]]:
        """Yield the best candidates that differ from each other and from the run's own layouts."""
        engine = next(each for each in self._engines if each.name == forecast.engine)
        known = [each for each in forecast.candidates if each.is_own]
        best, most = min(known, key=lambda each: each.seconds), len(known) + MOST_LISTED
        for each in forecast.candidates:
            is_wanted = is_first or self._job.by_format.keys() & self._formats(each)
            if not is_wanted or len(known) == most or any(self._alike(each, x) for x in known):
                continue
            known.append(each)
            objection = obstacle(each, self._job, self._ready, engine)
            if each.seconds > best.seconds * statistics.THRESHOLD:
                objection = f"It is predicted to be slower than {best.name}."
            layout, workload = Layout.model_validate(each.definition), self._ready.workload
            changed = [
                x.name for x in workload.tables if workload.storage(layout, x.name) != x.start
            ]
            rank = forecast.candidates.index(each) + 1
            candidate = Candidate(
                name=each.name,
                table=changed[0] if workload.has_several_tables and len(changed) == 1 else None,
                definition=each.definition,
                engine=None if is_first else forecast.engine,
                outcome="dropped" if objection else "out of time",
                reason=objection or f"It is number {rank} in the prediction.",
                seconds={name: x.seconds for name, x in each.queries.items()},
                bytes_read={name: x.bytes_read for name, x in each.queries.items()},
            )
            yield candidate, each

    def _alike(self, one: LayoutForecast, other: LayoutForecast) -> bool:
        pairs = [(x, other.queries[name]) for name, x in one.queries.items()]
        return self._formats(one) == self._formats(other) and not any(
            statistics.far_apart(x.seconds, y.seconds)
            or max(x.bytes_read, y.bytes_read) > OTHER_BYTES * min(x.bytes_read, y.bytes_read)
            for x, y in pairs
        )

    def _formats(self, candidate: LayoutForecast) -> list[str]:
        ready, layout = self._ready, Layout.model_validate(candidate.definition)
        return [ready.workload.storage(layout, table).format for table in ready.tables]

    def _build(self, candidate: Candidate, predicted: LayoutForecast) -> None:
        """Build the candidate, unless that and its timed runs would pass the budget."""
        true, expected = (sum(each[at] for each in self._builds) for at in (0, 1))
        building = predicted.build_seconds * (true / expected if expected else CHECKING)
        timing = self._runs * len(self._engines) * sum(candidate.seconds.values())
        began, layouts = time.monotonic(), self._ready.layouts
        if began + building + self._reserved + timing > self._started + self._budget:
            needed = progress.duration(building + timing)
            candidate.reason = f"Building and timing it would take {needed}. Raise --budget."
            return
        layouts.define(candidate.name, Layout.model_validate(candidate.definition))
        try:
            built = layouts.build(candidate.name, self._job.builders[0])
        except (CheckFailedError, UnfitKeyError) as error:
            candidate.outcome, candidate.reason = "failed", str(error)
            progress.warn(str(error))
            layouts.drop(candidate.name)
            return
        candidate.outcome = "finalist"
        self._reserved += timing
        if not built.record().reused:
            self._builds.append((time.monotonic() - began, predicted.build_seconds))
