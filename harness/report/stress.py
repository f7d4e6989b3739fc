"""The report of `harness stress`."""

from collections.abc import Callable, Iterator
from statistics import median

import numpy as np

from harness.report.document import (
    Block,
    Gallery,
    Heading,
    Line,
    Lines,
    Notice,
    Paragraph,
    Report,
    Table,
    Unit,
)
from harness.report.notices import about_data, about_other_work
from harness.report.wording import ABSENT, count, listed, origin, seconds
from harness.results.stress import Stage, StressResult

FEW_FOR_P95 = 20


def report(result: StressResult) -> Report:
    data = origin(result.dataset)
    return Report(f"{result.dataset.name}: many users on {data}", list(_summary(result)))


def _summary(result: StressResult) -> Iterator[Block]:
    yield Paragraph(_finding(result), lead=True)
    yield from map(Notice, _notices(result))
    parameters = "".join(f", {name} = {value}" for name, value in result.parameters.items())
    tasks, cores = result.tasks_per_user, result.environment.cores
    share = ""
    if tasks and cores:
        share = f", with up to {count(tasks, 'task')} at once on {count(cores, 'core')}"
    yield Paragraph(
        f"{count(result.dataset.rows, 'row')}{parameters}. Each user asked the queries in turn, "
        f"without a pause, for {result.duration_seconds:g} s a stage{share}. "
        "A connection took a median of "
        f"{seconds(median(result.connect_seconds))} to its first answer, which is timed apart."
    )
    charts = [
        _chart(result, "Queries a minute", "count", _per_minute),
        _chart(result, "Median time (p50)", "seconds", lambda stage: _percentile(stage, 50)),
        _chart(result, "Slow time (p95)", "seconds", lambda stage: _percentile(stage, 95)),
        _chart(result, "Errors", "count", lambda stage: len(stage.errors)),
    ]
    yield Gallery("By number of users", "Only right answers count towards speed.", charts)
    yield Heading("Stages")
    header = ["Layout", "Users", "Queries", "A minute", "p50", "p95", "Errors"]
    yield Table(header, list(map(_row, result.stages)), header[1:])


def _finding(result: StressResult) -> str:
    most = max(stage.users for stage in result.stages)
    stages = sorted((s for s in result.stages if s.users == most), key=_per_minute, reverse=True)
    rates = listed(f"{_per_minute(stage):.0f} on {stage.layout}" for stage in stages)
    requests = [each for stage in result.stages for each in (*stage.warmups, *stage.requests)]
    if errors := sum(len(stage.errors) for stage in result.stages):
        answers = f"{errors:,} of {len(requests):,} answers were wrong or failed."
    elif all(request.answer == "verified" for request in requests):
        answers = f"All {len(requests):,} answers were verified against DuckDB."
    elif disputed := sum(request.answer == "disputed" for request in requests):
        answers = f"{disputed:,} of {len(requests):,} answers are disputed: only DuckDB's differs."
    else:
        answers = f"All {len(requests):,} answers were verified or consistent."
    return f"With {count(most, 'user')}, the queries answered in a minute were {rates}. {answers}"


def _notices(result: StressResult) -> Iterator[str]:
    errors = {(r.query, stage.layout): r for stage in result.stages for r in stage.errors}
    for (query, layout), request in errors.items():
        yield f"{query} on {layout}: {request.answer}. {request.error}"
    yield from about_other_work(result.other_work)
    yield from about_data(result.dataset)
    if any(len(stage.requests) < FEW_FOR_P95 for stage in result.stages):
        yield (
            f"A stage with under {FEW_FOR_P95} queries has a p95 that is little more than its "
            "slowest one. Take a longer --duration."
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
    result: StressResult, title: str, unit: Unit, figure: Callable[[Stage], float | None]
) -> Lines:
    layouts = dict.fromkeys(stage.layout for stage in result.stages)
    lines = [
        Line(layout, colour, [figure(stage) for stage in result.stages if stage.layout == layout])
        for colour, layout in enumerate(layouts)
    ]
    users = dict.fromkeys(str(stage.users) for stage in result.stages)
    return Lines(title, unit, "users", list(users), lines)
