"""The report of one run."""

from collections.abc import Iterator

from harness.report import advice, tiering, verdicts, wording
from harness.report.document import Block, Check, Code, Heading, Notice, Paragraph, Report, Table
from harness.report.finding import finding
from harness.report.galleries import galleries
from harness.report.notices import notices
from harness.report.wording import ABSENT, count, listed, seconds, size
from harness.results import gains, ranking
from harness.results.model import Environment, Layout, Measurement, Query, Result
from harness.results.ranking import Contest
from harness.results.samples import sample_records

ROWS_SHOWN = 10


def report(result: Result) -> Report:
    return Report(
        title=f"{result.dataset.name}: layouts compared on {wording.origin(result.dataset)}",
        summary=list(_summary(result)),
        details=list(_details(result)),
        closing=list(advice.blocks(result)),
        records=sample_records(result, with_unsampled=True),
        checks=list(_checks(result)),
    )


def _summary(result: Result) -> Iterator[Block]:
    yield Paragraph(finding(result), lead=True)
    yield from map(Notice, notices(result))
    yield Paragraph(_subject(result))
    yield from galleries(result)
    yield Heading("Layouts")
    yield layouts_table(result.layouts)
    yield from tiering.tiers(result)
    yield Heading("Times")
    yield _times_table(result)
    yield Paragraph(
        f"A speed-up in brackets cannot be told from {result.base}: that takes medians over 10% "
        "apart and p < 0.05 in an exact Mann-Whitney test."
    )
    yield from _gains(result)
    yield from verdicts.blocks(result)


def _gains(result: Result) -> Iterator[Block]:
    rows = [
        [
            *(contest.name, step.cause, seconds(step.before.median), seconds(step.after.median)),
            seconds(step.saved) if step.is_called else f"({seconds(step.saved)})",
        ]
        for contest in ranking.contests(result)
        for step in gains.steps(result, contest)
    ]
    if rows:
        header = ["Query", "Cause", "Before", "After", "Saved"]
        yield Heading("Gains by cause")
        yield Table(header, rows, numeric=header[2:])
        yield Paragraph(
            "The steps lead from text to compacted, parquet and partitioned. A stored key is one "
            "that is no longer computed for each row. A saving in brackets may be none."
        )


def _details(result: Result) -> Iterator[Block]:
    yield Heading("Queries")
    for query in result.queries:
        yield from _query_section(result, query)
    yield Heading("Tables")
    for layout in result.layouts:
        yield Code(layout.ddl, f"DDL of {layout.label}")
    yield from _environment_section(result)


def _checks(result: Result) -> Iterator[Check]:
    name = result.dataset.name
    for each in result.measurements:
        if each.is_right:
            yield Check(name, str(each.cell), "passed", seconds=each.median if each.seconds else 0)
        else:
            is_wrong = each.answer == "mismatch"
            yield Check(
                name, str(each.cell), "failure" if is_wrong else "error", verdicts.problem(each)
            )
    if not result.run.complete:
        yield Check(name, "the run", "error", "The run was cut short.")


def layouts_table(layouts: list[Layout]) -> Table:
    header = ["Layout", "Files", "Size", "Rows", "Build time"]
    rows = [
        [
            *(each.label, f"{each.files:,}", size(each.bytes), f"{each.rows:,}"),
            ("reused, " if each.reused else "") + seconds(each.build_seconds),
        ]
        for each in layouts
    ]
    return Table(header, rows, numeric=header[1:])


def _subject(result: Result) -> str:
    dataset = result.dataset
    files = count(dataset.files, "generated file" if dataset.origin == "generated" else "file")
    parameters = [
        f"{name} = {value}"
        + (" (from the data)" if name in result.run.parameters_from_data else "")
        for name, value in result.parameters.items()
    ]
    taken = f"where {dataset.filter}" if dataset.filter else f"{dataset.rejected_rows:,} rejected"
    return (
        f"{count(dataset.rows, 'row')} from {files} ({size(dataset.bytes)}), "
        f"{taken}. {count(result.run.rounds, 'sample')} a cell on "
        f"{listed(result.run.engines)}, after a warm-up."
        + (f" Parameters: {', '.join(parameters)}." if parameters else "")
    )


def _times_table(result: Result) -> Table:
    header = ["Query", "Layout", "Median", "Min–max", "Speed-up", "Read", "Answer"]
    rows = [
        [contest.name, cell.label, *_timing(contest, cell), verdicts.state(result, cell)]
        for contest in ranking.contests(result)
        for cell in contest.cells
    ]
    return Table(header, rows, numeric=header[2:6])


def _timing(contest: Contest, cell: Measurement) -> list[str]:
    if not cell.is_timed:
        return [ABSENT] * 4
    speed_up = ABSENT
    if ratio := contest.speed_up(cell):
        is_called = cell is contest.baseline or contest.differs_from_baseline(cell)
        speed_up = wording.times(ratio) if is_called else f"({wording.times(ratio)})"
    spread = f"{seconds(min(cell.seconds)).removesuffix(' s')}–{seconds(max(cell.seconds))}"
    return [seconds(cell.median), spread, speed_up, size(cell.bytes_read)]


def _query_section(result: Result, query: Query) -> Iterator[Block]:
    yield Heading(query.name, 3)
    yield Code(query.sql)
    if rows := result.answers.get(query.name, [])[:ROWS_SHOWN]:
        total = query.rows or len(rows)
        more = f", of which these are the first {len(rows)}" if total > len(rows) else ""
        yield Paragraph(f"The answer has {count(total, 'row')}{more}.")
        numeric = [
            n for n, v in zip(query.columns, rows[0], strict=False) if not isinstance(v, str)
        ]
        yield Table(query.columns, [list(map(wording.value, row)) for row in rows], numeric)
    for cell in result.measurements:
        if cell.query == query.name and cell.plan:
            yield Code(cell.plan, f"Plan on {cell.label} ({cell.engine})")


def _environment_section(result: Result) -> Iterator[Block]:
    environment = result.environment
    kind = [environment.provider, environment.address, environment.profile, environment.metastore]
    rows = [
        ["Started", f"{result.run.started:%Y-%m-%d %H:%M %Z}"],
        ["Cluster", ", ".join(filter(None, kind))],
        *_machine_rows(environment),
        ["Versions", ", ".join(f"{name} {each}" for name, each in environment.versions.items())],
        ["Reading the source", seconds(result.run.read_seconds)],
        ["Fingerprint of the rows", result.dataset.fingerprint[:16]],
    ]
    rows += [
        [f"Control on {control.engine}", f"median {seconds(control.median)}"]
        for control in result.controls
        if control.seconds
    ]
    yield Heading("Environment")
    yield Table(["What", "Value"], rows)
    settings = "\n".join(f"{name} = {value}" for name, value in environment.settings.items())
    yield Code(settings, "Settings that differ from Apache's defaults")


def _machine_rows(known: Environment) -> list[list[str]]:
    if not (known.workers and known.cores):
        return [["Machines", "unknown"]]
    cores = f"{count(known.cores, 'core')} of {known.processor}"
    return [
        ["Machines", f"{count(known.workers, 'worker')}, on {cores}"],
        ["Memory", f"{known.memory_mb:,} MB on the master, {known.yarn_memory_mb:,} MB in YARN"],
    ]
