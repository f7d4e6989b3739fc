"""The tables and charts of a comparison."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from harness.report.document import Bar, Bars, Block, Code, Gallery, Heading, Paragraph, Table
from harness.report.gate.alarms import alarms, suspects
from harness.report.gate.decision import by_change
from harness.report.run_charts import layout_colours
from harness.report.wording import ABSENT, change, minute, samples, seconds, size, times
from harness.results import differences, ranking
from harness.results.comparison import CellChange, Comparison
from harness.results.model import Cell, Result
from harness.results.timing import MARGIN

ADJUSTED = "Adjusted"


def blocks(comparison: Comparison, places: tuple[Path, Path]) -> Iterator[Block]:
    if found := alarms(comparison):
        yield Heading("Alarms")
        yield Table(["Where", "What"], [[alarm.subject, alarm.text] for alarm in found])
    if slower := suspects(comparison):
        yield Heading("Cells that look slower")
        rows = [
            [str(each.cell), change(ratio), str(each.timing.runs_to_settle)]
            for each, ratio in slower
            if each.timing
        ]
        yield Table(["Cell", "Looks", "Samples to settle it"], rows, ["Samples to settle it"])
    yield from _cells(comparison)
    yield Heading("Layouts")
    rows = [
        [
            each.new.label,
            f"{each.base.files:,} → {each.new.files:,}",
            f"{size(each.base.bytes)} → {size(each.new.bytes)}",
        ]
        for each in comparison.layouts
    ]
    yield Table(["Layout", "Files", "Size"], rows, ["Files", "Size"])
    yield from _runs(comparison.base, comparison.new, places)


def _cells(comparison: Comparison) -> Iterator[Block]:
    yield Heading("Cells")
    for engine, drift in comparison.drifts.items():
        yield Paragraph(
            f"On {engine}, the control took {times(drift.control)} as long as in the base. The "
            f"machine is blamed for {times(drift.ratio)}, as far as the cells moved with it."
        )
    if comparison.drifts:
        yield Paragraph(
            f'"Change" compares the two medians. "{ADJUSTED}" compares all samples, with the '
            "machine's drift and each round's pace taken out, and is what the gate judges. A "
            f"cell has stayed if its samples rule out that it is {times(MARGIN)} as slow."
        )
    middle = ["Speed-up in its run"] if comparison.unlike else ["Change", ADJUSTED]
    before, after = _speed_ups(comparison.base), _speed_ups(comparison.new)
    rows = []
    for each in by_change(comparison):
        sides = [x if x and x.is_timed else None for x in (each.base, each.new)]
        relative = f"{before.get(each.cell, ABSENT)} → {after.get(each.cell, ABSENT)}"
        rows.append(
            [
                str(each.cell),
                " → ".join(seconds(x.median) if x else ABSENT for x in sides),
                *([relative] if comparison.unlike else _changes(each)),
                each.speed or ABSENT,
                " → ".join(size(x.bytes_read) if x else ABSENT for x in sides),
                each.new.answer if each.new else "missing",
            ]
        )
    header = ["Cell", "Median", *middle, "Seconds", "Read", "Answer"]
    yield Table(header, rows, ["Median", *middle, "Read"])
    yield _gallery(comparison)


def _changes(each: CellChange) -> list[str]:
    medians = [x.median for x in (each.base, each.new) if x and x.is_timed]
    ratios = (medians[1] / medians[0] if medians[1:] else None, each.timing and each.timing.ratio)
    return [f"{ratio - 1:+.0%}" if ratio else ABSENT for ratio in ratios]


def _speed_ups(result: Result) -> dict[Cell, str]:
    return {
        each.cell: times(ratio)
        for contest in ranking.by_query(result)
        for each in contest.ranked
        if (ratio := contest.speed_up(each))
    }


def _gallery(comparison: Comparison) -> Gallery:
    colours = layout_colours(comparison.new)
    by_query: dict[str, list[Bar]] = {}
    for each in comparison.cells:
        cell = each.cell
        for side, timed in (("base", each.base), ("new", each.new)):
            if timed and timed.is_timed:
                label, colour = f"{cell.label}, {side}", colours.get(cell.label, 0)
                bar = Bar(label, timed.median, colour, timed.seconds, hollow=side == "base")
                by_query.setdefault(f"{cell.query} ({cell.engine})", []).append(bar)
    charts = [Bars(title, "seconds", bars) for title, bars in by_query.items()]
    return Gallery("Time", "As measured, drift included. A dot is a sample.", charts)


def _runs(base: Result, new: Result, places: tuple[Path, Path]) -> Iterator[Block]:
    yield Heading("The two runs")
    rows = [
        [name, minute(x.run.started), str(place), x.run.commit or "unknown", samples(x)]
        for name, x, place in zip(("Base", "New"), (base, new), places, strict=True)
    ]
    yield Table(["Run", "Started", "Folder", "Commit", "Samples"], rows, ["Samples"])
    if changed := differences.between(base, new):
        yield Table(["What differs"], [[each] for each in changed])
    for name, texts in differences.of_texts(base, new).items():
        old, current = (text.splitlines() for text in texts)
        yield Heading(f"Changes to {name}", 3)
        yield Code("\n".join(difflib.unified_diff(old, current, "base", "new", lineterm="")))
