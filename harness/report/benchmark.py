"""The report of one run."""

from collections.abc import Iterator

from harness.report import (
    advice,
    engines,
    method,
    prediction,
    queries,
    run_charts,
    tables,
    tiering,
    verdicts,
    wording,
)
from harness.report.decision import decision
from harness.report.document import Block, Heading, JunitCase, Paragraph, Report, Table
from harness.report.finding import finding
from harness.report.notes import notes
from harness.report.wording import ABSENT, seconds, size
from harness.results import gains, ranking
from harness.results.choice import Recommendation, recommend
from harness.results.model import MeasuredLayout, Measurement, Result
from harness.results.ranking import QueryRanking
from harness.results.samples import sample_records


def report(result: Result, script_path: str | None = advice.FILE_NAME) -> Report:
    """`script_path` leads from the report's folder to the script's file."""
    advised, doubts = recommend(result), list(notes(result))
    return Report(
        title=f"{result.dataset.name}: layouts compared on {wording.origin(result.dataset)}",
        decision=decision(result, advised, doubts),
        notes=doubts,
        summary=[
            *prediction.blocks(result),
            *tables.advised(result, advised),
            *advice.script_blocks(advised, script_path),
            *engines.blocks(result),
            *_evidence(result, advised),
        ],
        details=[*queries.blocks(result), *method.blocks(result)],
        records=sample_records(result, with_unsampled=True),
        checks=list(_checks(result)),
    )


def _evidence(result: Result, advised: Recommendation | None) -> Iterator[Block]:
    yield from advice.reasons(advised)
    yield Heading("Times")
    yield Paragraph(finding(result))
    yield _times_table(result)
    yield Paragraph(
        f"A speed-up compares the rounds that a layout shares with {result.base}. One in brackets "
        "may be chance."
    )
    yield from _parameters(result)
    yield from run_charts.of_queries(result)
    yield Heading("Layouts")
    yield layouts_table(result.layouts)
    yield run_charts.of_layouts(result)
    yield from tables.stored(result.layouts)
    yield from tiering.tiers(result)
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
            *(contest.name, step.cause, seconds(step.before.median), seconds(step.after.median)),
            seconds(step.saved) if step.is_called else f"({seconds(step.saved)})",
        ]
        for contest in ranking.by_query(result)
        for step in gains.steps(result, contest)
    ]
    if rows:
        header = ["Query", "Cause", "Before", "After", "Saved"]
        yield Heading("Gains by cause")
        yield Table(header, rows, numeric=header[2:])
        yield Paragraph(
            "Each step changes one thing. A stored key is one that is no longer computed for each "
            "row. A saving in brackets may be none."
        )
        yield run_charts.of_gains(result)


def _checks(result: Result) -> Iterator[JunitCase]:
    name = result.dataset.name
    for each in result.measurements:
        if each.is_right:
            yield JunitCase(
                name, str(each.cell), "passed", seconds=each.median if each.seconds else 0
            )
        else:
            is_wrong = each.answer == "mismatch"
            yield JunitCase(
                name, str(each.cell), "failure" if is_wrong else "error", verdicts.problem(each)
            )
    if not result.run.complete:
        yield JunitCase(name, "the run", "error", "The run was cut short.")


def layouts_table(layouts: list[MeasuredLayout]) -> Table:
    header = ["Layout", "Files", "Size", "Rows", "Build time"]
    rows = [
        [
            *(each.label, f"{each.files:,}", size(each.bytes), f"{each.rows:,}"),
            ("reused, " if each.reused else "") + seconds(each.build_seconds),
        ]
        for each in layouts
    ]
    return Table(header, rows, numeric=header[1:])


def _times_table(result: Result) -> Table:
    header = ["Query", "Layout", "Median", "Min–max", "Speed-up", "Read", "Answer"]
    rows = [
        [contest.name, cell.label, *_timing(result, contest, cell), verdicts.state(result, cell)]
        for contest in ranking.by_query(result)
        for cell in contest.cells
    ]
    for each in result.unsupported:
        name = f"{each.query} on {each.engine}" if len(result.run.engines) > 1 else each.query
        after = max((at + 1 for at, row in enumerate(rows) if row[0] == name), default=len(rows))
        rows.insert(after, [name, each.layout, *[ABSENT] * 4, engines.NOT_SUPPORTED])
    return Table(header, rows, numeric=header[2:6])


def _timing(result: Result, contest: QueryRanking, cell: Measurement) -> list[str]:
    if not cell.is_timed:
        return [ABSENT] * 4
    speed_up = ABSENT
    if ratio := contest.speed_up(cell):
        is_called = cell is contest.baseline or contest.differs_from_baseline(cell)
        speed_up = wording.times(ratio) if is_called else f"({wording.times(ratio)})"
    spread = f"{seconds(min(cell.seconds)).removesuffix(' s')}–{seconds(max(cell.seconds))}"
    read = "from metadata" if result.is_from_metadata(cell) else size(cell.bytes_read)
    return [seconds(cell.median), spread, speed_up, read]
