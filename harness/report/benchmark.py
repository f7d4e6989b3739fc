"""The report of one benchmark run."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from harness.report import (
    advice,
    engines,
    forecast,
    galleries,
    layout_words,
    method,
    prediction,
    queries,
    tables,
    verdicts,
    write_cost,
)
from harness.report.decision import decision
from harness.report.document import Block, Heading, JunitCase, Paragraph, Report, Table
from harness.report.finding import finding
from harness.report.notes import notes
from harness.report.wording import ABSENT, origin, seconds, size, times
from harness.results import gains, ranking
from harness.results.choice import Recommendation, recommend, recommend_per_engine
from harness.results.model import MeasuredLayout, Measurement, Result
from harness.results.prediction import recommend as recommend_for_whole
from harness.results.ranking import QueryRanking


def report(result: Result, script_path: str | None = advice.FILE_NAME) -> Report:
    """Build the report. `script_path` is the script's file, relative to the report's folder."""
    choice, doubts = recommend(result), list(notes(result))
    summary = [
        *prediction.blocks(result),
        *forecast.recommended(result),
        *tables.recommended(result, choice),
        *engines.blocks(result),
        *_evidence(result, choice),
        *write_cost.blocks(result, choice),
        *forecast.evidence(result),
        *advice.script_blocks(recommend_for_whole(result), script_path),
    ]
    links = queries.links(result)
    return Report(
        title=f"{result.dataset.name}: layouts compared on {origin(result.dataset)}",
        decision=decision(result, choice, doubts),
        notes=doubts,
        summary=[
            replace(x, links=links) if isinstance(x, Table) and x.header[0] == "Query" else x
            for x in summary
        ],
        details=[*forecast.details(result), *queries.blocks(result), *method.blocks(result)],
        records=result.records(with_untimed=True),
        checks=list(_checks(result)),
        brief=[_overview(result), *_parameters(result)],
    )


def _overview(result: Result) -> Table:
    """Return the terminal's one table. A layout with a wrong answer gets no time."""
    engines, choices = result.run.engines, recommend_per_engine(result)
    timed = [f"Query time on {x}" for x in engines] if engines[1:] else ["Query time"]

    def row(layout: MeasuredLayout) -> list[str]:
        options = (
            [x for x in choices[y].options if x.layout is layout] if y in choices else []
            for y in engines
        )
        means = (seconds(each[0].seconds) if each else ABSENT for each in options)
        states = {x.answer for x in result.measurements if x.label == layout.label}
        figures = [*means, size(layout.bytes), f"{layout.files:,}", ", ".join(sorted(states))]
        return [layout.label, *figures, layout_words.of_measured(layout)]

    header = ["Layout", *timed, "Size", "Files", "Answers", "Stored as"]
    return Table(header, list(map(row, result.layouts)), header[1:-2])


def _evidence(result: Result, choice: Recommendation | None) -> Iterator[Block]:
    yield from advice.reasons(choice)
    yield Heading("Times")
    yield Paragraph(finding(result))
    yield _times_table(result)
    yield Paragraph(
        f"Speed-ups are relative to the layout {result.base}. One in parentheses may be noise. If "
        "one layout was timed in more rounds than the other, the extra rounds do not count."
    )
    yield from _parameters(result)
    yield from galleries.of_queries(result)
    yield Heading("Layouts")
    yield layouts_table(result.layouts)
    yield galleries.of_layouts(result)
    yield from tables.stored(result.layouts)
    yield from tables.tiers(result)
    yield from _gains(result)
    yield from verdicts.blocks(result)
    yield from advice.explored(result)


def _parameters(result: Result) -> Iterator[Block]:
    values = [
        f"{name} = {value}{' (from the data)' if name in result.run.parameters_from_data else ''}"
        for name, value in result.parameters.items()
    ]
    if values:
        yield Paragraph(f"Parameters: {', '.join(values)}.")


def _gains(result: Result) -> Iterator[Block]:
    rows = [
        [
            *(ranks.name, step.cause, seconds(step.before.median), seconds(step.after.median)),
            seconds(step.saved) if step.is_significant else f"({seconds(step.saved)})",
        ]
        for ranks in ranking.by_query(result)
        for step in gains.steps(result, ranks)
    ]
    if rows:
        header = ["Query", "Cause", "Before", "After", "Saved"]
        yield Heading("Gains by cause")
        yield Table(header, rows, numeric=header[2:])
        yield Paragraph(
            "Each step changes one thing. A stored key is a partition key that no longer has to be "
            "computed for each row. A saving in parentheses may be noise."
        )
        yield galleries.of_gains(result)


def _checks(result: Result) -> Iterator[JunitCase]:
    name = result.dataset.name
    for each in result.measurements:
        case = partial(JunitCase, name, str(each.cell))
        if each.is_right:
            yield case("passed", seconds=each.median if each.seconds else 0)
        else:
            yield case("failure" if each.answer == "mismatch" else "error", verdicts.problem(each))
    if not result.run.complete:
        yield JunitCase(name, "the run", "error", "The run did not finish.")


def layouts_table(layouts: list[MeasuredLayout]) -> Table:
    header = ["Layout", "Files", "Size", "Rows", "Build time", "Stored as"]
    rows = [
        [
            *(each.label, f"{each.files:,}", size(each.bytes), f"{each.rows:,}"),
            ("reused, " if each.reused else "") + seconds(each.build_seconds),
            layout_words.of_measured(each),
        ]
        for each in layouts
    ]
    return Table(header, rows, numeric=header[1:-1], sentences=header[-1:])


def _times_table(result: Result) -> Table:
    header = [
        "Query",
        "Layout",
        "Median",
        "Min–max",
        "Timed runs",
        "Speed-up",
        "Bytes read",
        "Answer",
    ]
    rows = [
        [ranks.name, cell.label, *_timing(result, ranks, cell), verdicts.state(result, cell)]
        for ranks in ranking.by_query(result)
        for cell in ranks.cells
    ]
    for each in result.unsupported:
        name = f"{each.query} on {each.engine}" if len(result.run.engines) > 1 else each.query
        after = max((at + 1 for at, row in enumerate(rows) if row[0] == name), default=len(rows))
        rows.insert(after, [name, each.layout, *[ABSENT] * 5, engines.NOT_SUPPORTED])
    return Table(header, rows, numeric=header[2:7])


def _timing(result: Result, ranks: QueryRanking, cell: Measurement) -> list[str]:
    if not cell.is_timed:
        return [ABSENT] * 5
    speed_up = ABSENT
    if ratio := ranks.speed_up(cell):
        is_significant = cell is ranks.baseline or ranks.differs_from_baseline(cell)
        speed_up = times(ratio) if is_significant else f"({times(ratio)})"
    spread = f"{seconds(min(cell.seconds)).removesuffix(' s')}–{seconds(max(cell.seconds))}"
    read = "from metadata" if result.is_from_metadata(cell) else size(cell.bytes_read)
    return [seconds(cell.median), spread, str(len(cell.seconds)), speed_up, read]
