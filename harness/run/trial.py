"""Measures the layouts that a plan may give one table, and deletes the copies afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.cluster.target import Target
from harness.connect.hive import Hive
from harness.errors import HarnessError, TableRefusedError, TimeLimitError
from harness.history.query_log import Log
from harness.infer import from_tables, writing
from harness.infer.from_log import LogChooser
from harness.layouts import clean
from harness.maintain.plans.prospects import NewLayout, Prospect
from harness.maintain.plans.savings import QueryGain, Stored
from harness.results import payoff, statistics
from harness.results.choice import LayoutTimes
from harness.results.model import Result
from harness.results.prediction import recommend
from harness.run import advice, benchmark, wiring
from harness.run.benchmark import RunSettings
from harness.workload.catalog import SAMPLE_SUFFIX, Workload
from harness.workload.layout import Layout
from harness.workload.table import ClusterTable

SUFFIX = "_planned"  # keeps the copies apart from those of the user's own benchmarks
SAMPLE_BYTES = 2 * 10**9  # of a partitioned table that is over twice as large
QUERY_SECONDS = 30 * 60


def measured(prospect: Prospect, log: Log, target: Target, folder: Path, deadline: float) -> Result:
    """Raise `TableRefusedError` if no allowed layout is predicted to be worth building."""
    facts, own = prospect.facts, folder / "workload"
    with Hive(target.found().hive) as hive:
        named = [ClusterTable(name=facts.name)]
        draft = from_tables.drafted(partial(LogChooser, log), hive, named, own)
    writing.write(draft, own)
    definition = draft.definition.model_copy(update={"name": draft.definition.name + SUFFIX})
    workload, (table,) = Workload(own, definition), definition.tables

    def is_allowed(layout: Layout) -> bool:
        return prospect.allows(definition.storage(layout, table.name))

    layouts = [x for x, y in definition.layouts.items() if x == definition.base or is_allowed(y)]
    request = wiring.JobRequest(
        workload, layouts=layouts, queries=workload.queries(None), engines=[target.engine]
    )
    settings = RunSettings([], statistics.MOST_ROUNDS, QUERY_SECONDS, None, True, deadline)
    settings = replace(settings, history=draft.history, can_resume=False)
    with _cleaned_up(target, definition.name):
        if facts.bytes > 2 * SAMPLE_BYTES and facts.partitions > 1:
            share = max(SAMPLE_BYTES / facts.bytes, 1 / facts.partitions)
            return benchmark.run_on_sample(request, target, share, settings, folder)
        job = wiring.wire(request, target)
        settings = replace(settings, engines=job.engines)
        forecast, result = advice.measured(job, settings, folder, is_allowed)
    if not result:
        raise TableRefusedError(forecast.reason)
    return result


def recommended(result: Result, own_format: str) -> NewLayout:
    """Raise `TableRefusedError` if no layout gains."""
    if not ((choice := recommend(result)) and choice.can_tell and choice.compared):
        if result.run.complete:
            raise TableRefusedError("The measurement had no two layouts with only right answers.")
        raise TimeLimitError("The time limit ended before there were enough timed runs.")
    if choice.keeps_base:
        raise TableRefusedError("No other layout was measured to be worth a rewrite.")
    (before, after), layout = choice.compared, choice.chosen.layout
    storage = Layout.model_validate(layout.definition.model_dump()).storage(result.dataset.name)
    format = own_format if storage.format == "table" else storage.format
    paying = payoff.of(result, choice)
    if paying and not paying.queries:
        raise TableRefusedError(
            "A faster layout would cost the table's writers more than it saves."
        )
    writing_seconds = (paying.writing or 0) if paying else 0
    runs, saved = sum(query.weight for query in choice.queries), before.seconds - after.seconds
    cpu_saved = _cpu_seconds(before) - _cpu_seconds(after) or saved
    if not result.prediction:
        gain = QueryGain(before.seconds, after.seconds + writing_seconds, cpu_saved, runs)
        stored = Stored(format, layout.bytes, layout.files)
        return NewLayout(storage, stored, "measured", gain, payoff.apply_seconds(result, layout))
    whole = {each.name: each for each in result.prediction.layouts}
    old, new = (whole[x.layout.name].seconds.value for x in (before, after))
    files = round(layout.files / result.prediction.shares[0])
    stored = Stored(format, round(whole[layout.name].bytes.value), files)
    gain = QueryGain(old, new, cpu_saved * (old - new) / saved, runs)
    return NewLayout(storage, stored, "measured on a sample", gain)


def _cpu_seconds(times: LayoutTimes) -> float:
    return sum(times.weights[x] * (y.typical("cpu_ms") or 0) for x, y in times.cells.items()) / 1000


@contextmanager
def _cleaned_up(target: Target, prefix: str) -> Iterator[None]:
    try:
        yield
    finally:
        with suppress(HarnessError):  # `harness clean` deletes what is left
            workspace, formats = wiring.workspace_of(target, target.found)
            prefixes = {prefix, prefix + SAMPLE_SUFFIX}
            clean.clear(workspace, formats["text"], target.found(), prefixes)
