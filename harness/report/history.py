"""The report of `harness report --history`: each measurement's trend over many runs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from functools import partial
from itertools import pairwise
from pathlib import Path

from harness.errors import HarnessError, InputError
from harness.report import document
from harness.report.document import Block, Fact, Gallery, Heading, Lines, Report, Table, Tone, Unit
from harness.report.notes import reservation
from harness.report.wording import ABSENT, count, day, minute, rows, seconds, size, some
from harness.results import differences, storage, stress, trends
from harness.results.model import Cell, Measurement, Result
from harness.results.trends import Shift, Trend

Series = dict[Cell, list[Measurement | None]]


def report(folder: Path) -> Report:
    files: dict[Path, Result] = {}
    left_out = []
    for file in sorted(folder.rglob("[!.]*.json")):
        try:
            files |= {file: storage.read(file)} if file.name != stress.FILE_NAME else {}
        except HarnessError as error:
            left_out.append(f"A file was skipped: {error}")
    if not files:
        raise InputError("\n".join([f"{folder} holds no result of `harness bench`.", *left_out]))
    jobs = trends.by_job(list(files.values()))
    places = {id(result): str(file.relative_to(folder)) for file, result in files.items()}
    return Report(
        title=f"Trends over {count(len(files), 'run')}"
        + (f" in {len(jobs)} groups" if len(jobs) > 1 else ""),
        decision=_decision(jobs, left_out),
        notes=left_out,
        summary=[block for job in jobs for block in _blocks(job, places)],
        records=[
            {"run_started": result.run.started.isoformat(), **record}
            for result in sorted(files.values(), key=lambda each: each.run.started)
            for record in result.records(with_untimed=True)
        ],
    )


def _decision(jobs: list[Trend], notes: list[str]) -> document.Decision:
    job = max(jobs, key=lambda each: (len(each.runs) > 1, each.runs[-1].run.started))
    shift = max(job.shifts, key=lambda each: each.urgency, default=None)
    first, last = (day(run.run.started) for run in (job.runs[0], job.runs[-1]))
    span = first if first == last else f"{first} to {last}"
    facts = [Fact(count(len(job.runs), "run"), span, f"on {rows(job.runs[-1].dataset)}")]
    tone: Tone = "unsure" if job.unclear else "good"
    if shift:
        headline, tone = _finding(shift, job), "bad" if shift.is_worse and not shift.until else tone
        changed = _changes(job.runs).get(shift.since)
        label = f"Changed at run {shift.since + 1}"
        facts.append(Fact(label, some(changed, 1) if changed else "No recorded change"))
        if others := len(job.shifts) - 1:
            facts.append(Fact("Also found", count(others, "other change")))
    elif len(job.runs) == 1:
        headline = "There is no trend yet: a trend needs two runs on the same rows."
    elif job.unclear:
        unclear = count(len(job.unclear), "measurement")
        headline = f"No change was found, but the times of {unclear} are inconclusive."
        facts.append(Fact("To be sure", "Finish each run on one machine", "with `--for-gate`"))
    else:
        headline = f"No measurement shows a lasting change since {first}."
    charts = _charts(job.runs, "bytes" if shift and shift.what == "bytes" else "seconds")
    chart = next(iter(charts.values()), None)
    if shift and shift.cell:
        chart = charts[shift.cell.query, shift.cell.engine]
    if shift and chart:
        chart = replace(chart, highlight=(shift.since, _date(job, shift.since)))
    return document.Decision(headline, tone, facts, chart, reservation(notes))


def _finding(shift: Shift, job: Trend) -> str:
    subject, factor = "Every query, even the control query,", max(shift.ratio, 1 / shift.ratio)
    if cell := shift.cell:
        engine = f" with {cell.engine}" if len(job.runs[-1].run.engines) > 1 else ""
        subject = f"`{cell.query}` on `{cell.label}`{engine}"
    slower = f"{factor:.1f} times {'slower' if shift.is_worse else 'faster'}"
    more = f"{factor:.1f} times {'more' if shift.is_worse else 'fewer'} bytes"
    date = partial(_date, job)
    if shift.until:
        what = f"was up to {slower}" if shift.what == "seconds" else f"read up to {more}"
        end = f"recovered{' in part' if shift.is_left_in_part else ''} on {date(shift.until)}"
        return f"{subject} {what} from {date(shift.since)}, and {end}."
    verbs = {"answer": "failed or been wrong", "seconds": f"been {slower}", "bytes": f"read {more}"}
    return f"{subject} has {verbs[shift.what]} since {date(shift.since)}."


def _date(job: Trend, at: int) -> str:
    before, then = (job.runs[each].run.started for each in (at - 1, at))
    return minute(then) if day(before) == day(then) else day(then)


def _blocks(job: Trend, places: dict[int, str]) -> Iterator[Block]:
    runs, dataset = job.runs, job.runs[-1].dataset
    parameters = {name: value for each in runs for name, value in each.parameters.items()}
    named = ", ".join([rows(dataset), *(f"{name} = {x}" for name, x in parameters.items())])
    yield Heading(f"{dataset.name}, from {minute(runs[0].run.started)}")
    yield document.Paragraph(f"{count(len(runs), 'run')} on {named}.")
    if any(differences.of_machine(runs[0].environment, each.environment) for each in runs):
        yield document.Note("The machines differ. Times are compared only between equal machines.")
    if shifts := sorted(job.shifts, key=lambda shift: shift.urgency, reverse=True):
        yield Table(["Finding"], [[_finding(x, job)] for x in shifts], sentences=["Finding"])
    caption = (
        "A dashed line marks a change of a setting, a version, the SQL or the machine, with the "
        "run's number. A gap means that the run lacks the measurement, or its answer was wrong."
    )
    yield Gallery("Median time", caption, list(_charts(runs, "seconds").values()))
    yield Gallery("Bytes read", "The engine counts these.", list(_charts(runs, "bytes").values()))
    yield Heading("Runs", 3)
    changes = _changes(runs)
    table = [
        [
            *(str(at + 1), minute(run.run.started), places[id(run)], run.run.commit or ABSENT),
            "; ".join(changes.get(at, [ABSENT])),
        ]
        for at, run in enumerate(runs)
    ]
    yield Table(["Run", "Started", "File", "Commit", "Changed"], table, sentences=["Changed"])
    yield from _figures(runs)


def _changes(runs: list[Result]) -> dict[int, list[str]]:
    found = {at: differences.between(*pair) for at, pair in enumerate(pairwise(runs), 1)}
    return {at: changed for at, changed in found.items() if changed}


def _by_query(runs: list[Result]) -> dict[tuple[str, str], Series]:
    measured = [{each.cell: each for each in result.measurements} for result in runs]
    found: dict[tuple[str, str], Series] = defaultdict(dict)
    for cell in dict.fromkeys(cell for run in measured for cell in run):
        found[cell.query, cell.engine][cell] = [run.get(cell) for run in measured]
    return found


def _charts(runs: list[Result], unit: Unit) -> dict[tuple[str, str], Lines]:
    layouts = list(dict.fromkeys(each.label for run in runs for each in run.measurements))
    moments = [run.run.started.astimezone(UTC) for run in runs]
    is_daily = len({moment.date() for moment in moments}) == len(moments)
    steps = [f"{x.day} {x:%b}\n{x:{'%Y' if is_daily else '%H:%M'}}" for x in moments]
    marks = {at: str(at + 1) for at in _changes(runs)}
    figure = "median" if unit == "seconds" else "bytes_read"

    def line(cell: Cell, series: list[Measurement | None]) -> document.ChartLine:
        values = [getattr(each, figure) if each and each.is_timed else None for each in series]
        return document.ChartLine(cell.label, layouts.index(cell.label), values)

    return {
        (query, engine): Lines(
            f"{query} ({engine})", unit, "date", steps, [line(*x) for x in cells.items()], marks
        )
        for (query, engine), cells in _by_query(runs).items()
    }


def _figures(runs: list[Result]) -> Iterator[Block]:
    for (query, engine), cells in _by_query(runs).items():
        labels = [cell.label for cell in cells]
        by_run = enumerate(zip(*cells.values(), strict=True), 1)
        yield Heading(f"{query} ({engine})", 3)
        yield Table(["Run", *labels], [[str(at), *map(_shown, x)] for at, x in by_run], labels)


def _shown(cell: Measurement | None) -> str:
    if cell and cell.is_timed:
        return f"{seconds(cell.median)}, {size(cell.bytes_read)}"
    return cell.answer if cell and not cell.is_right else ABSENT
