"""The report of `harness stress`."""

from collections import Counter
from collections.abc import Callable, Iterator
from statistics import median

import numpy as np

from harness.report import document, verdicts
from harness.report.document import Bar, Bars, Block, Decision, Fact, Gallery, Heading, Report
from harness.report.notes import about_data, about_other_work, about_server, reservation
from harness.report.wording import ABSENT, count, origin, seconds
from harness.results.stress import Stage, StressResult

FEW_FOR_P95 = 20


def report(result: StressResult) -> Report:
    title = f"{result.dataset.name}: concurrent users on {origin(result.dataset)}"
    notes = list(_notes(result))
    return Report(title, _decision(result, notes), notes, list(_summary(result)))


def _summary(result: StressResult) -> Iterator[Block]:
    yield Heading("Stages")
    header = ["Layout", "Users", "Queries", "Per minute", "p50", "p95", "Errors"]
    yield document.Table(header, list(map(_row, result.stages)), header[1:])
    charts = [
        _chart(result, "Queries per minute", "count", _per_minute),
        _chart(result, "Median time (p50)", "seconds", lambda stage: _percentile(stage, 50)),
        _chart(result, "95th percentile (p95)", "seconds", lambda stage: _percentile(stage, 95)),
        _chart(result, "Errors", "count", lambda stage: len(stage.errors)),
    ]
    yield Gallery("By number of users", "Only correct answers count towards the speed.", charts)
    yield Heading("Method")
    parameters = "".join(f", {name} = {value}" for name, value in result.parameters.items())
    tasks, cores = result.tasks_per_user, result.environment.cores
    share = ""
    if tasks and cores:
        share = f", with up to {count(tasks, 'task')} at once on {count(cores, 'core')}"
    yield document.Paragraph(
        f"The data is {count(result.dataset.rows, 'row')}{parameters}. In each stage, every user "
        f"ran the queries one after another for {result.duration_seconds:g} s on "
        f"{result.engine}{share}. A new connection took a median of "
        f"{seconds(median(result.connect_seconds))} to its first answer, which the query times "
        "exclude."
    )


def _decision(result: StressResult, notes: list[str]) -> Decision:
    most = max(stage.users for stage in result.stages)
    last = [stage for stage in result.stages if stage.users == most]
    best, *others = sorted(last, key=_per_minute, reverse=True)
    rate = f"{_per_minute(best):.1f}"
    headline = f"With {count(most, 'user')}, {best.layout} answered {rate} queries per minute"
    if others:
        headline += f", and {others[-1].layout} {_per_minute(others[-1]):.1f}"
    requests = (each for stage in result.stages for each in (*stage.warmups, *stage.requests))
    facts = [verdicts.tally(Counter(request.answer for request in requests))]
    if (p50 := _percentile(best, 50)) and (p95 := _percentile(best, 95)):
        facts.insert(0, Fact(f"Median time on {best.layout}", seconds(p50), f"p95 {seconds(p95)}"))
    bars = [Bar(stage.layout, _per_minute(stage), colour) for colour, stage in enumerate(last)]
    return Decision(
        f"{headline}.",
        "bad" if any(stage.errors for stage in result.stages) else "good",
        facts,
        Bars(f"Queries per minute, with {count(most, 'user')}", "count", bars),
        reservation(notes),
    )


def _notes(result: StressResult) -> Iterator[str]:
    errors = {(r.query, stage.layout): r for stage in result.stages for r in stage.errors}
    for (query, layout), request in errors.items():
        yield f"{query} on {layout}: {request.answer}. {request.error}"
    yield from about_other_work(result.other_work)
    yield from about_data(result.dataset)
    yield from about_server(result.environment)
    if any(len(stage.requests) < FEW_FOR_P95 for stage in result.stages):
        yield (
            f"A stage ran fewer than {FEW_FOR_P95} queries, so its p95 is close to its slowest "
            "time. Use a longer --duration."
        )


def _times(stage: Stage) -> list[float]:
    return [request.seconds for request in stage.requests if not request.error]


def _per_minute(stage: Stage) -> float:
    return 60 * len(_times(stage)) / stage.seconds


def _percentile(stage: Stage, percent: int) -> float | None:
    return float(np.percentile(_times(stage), percent)) if _times(stage) else None


def _row(stage: Stage) -> list[str]:
    percentiles = (_percentile(stage, percent) for percent in (50, 95))
    return [
        *(stage.layout, str(stage.users), str(len(stage.requests)), f"{_per_minute(stage):.1f}"),
        *(ABSENT if each is None else seconds(each) for each in percentiles),
        str(len(stage.errors)),
    ]


def _chart(
    result: StressResult, title: str, unit: document.Unit, figure: Callable[[Stage], float | None]
) -> document.Lines:
    layouts = dict.fromkeys(stage.layout for stage in result.stages)
    lines = [
        document.ChartLine(layout, colour, [figure(x) for x in result.stages if x.layout == layout])
        for colour, layout in enumerate(layouts)
    ]
    users = dict.fromkeys(str(stage.users) for stage in result.stages)
    return document.Lines(title, unit, "users", list(users), lines)
