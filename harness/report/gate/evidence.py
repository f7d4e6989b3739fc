"""The tables and charts of a comparison."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from harness.report.document import Bar, Bars, Block, Code, Gallery, Heading, Paragraph, Table
from harness.report.galleries import layout_colours
from harness.report.gate.alarms import SPEEDS, alarms, suspects
from harness.report.gate.decision import by_change
from harness.report.wording import ABSENT, change, minute, seconds, size, timed_runs, times
from harness.results import differences, ranking
from harness.results.comparison import CellChange, Comparison
from harness.results.model import Cell, Result
from harness.results.timing import MARGIN

ADJUSTED, MEASUREMENT = "Adjusted", "Query and layout"


def blocks(comparison: Comparison, places: tuple[Path, Path]) -> Iterator[Block]:
    if found := alarms(comparison):
        yield Heading("Regressions")
        yield Table(["Where", "What changed"], [[alarm.subject, alarm.text] for alarm in found])
    if slower := suspects(comparison):
        yield Heading("Possible regressions")
        rows = [
            [str(each.cell), change(ratio), str(each.timing.runs_to_settle)]
            for each, ratio in slower
            if each.timing
        ]
        yield Table([MEASUREMENT, "Change", "Timed runs needed"], rows, ["Timed runs needed"])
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
    yield Heading("Measurements")
    for engine, drift in comparison.drifts.items():
        yield Paragraph(
            f"On {engine}, the control query took {times(drift.control)} as long as in the base "
            f"run. A factor of {times(drift.ratio)} is attributed to the machine."
        )
    if comparison.drifts:
        yield Paragraph(
            f'"Change" compares the two medians. "{ADJUSTED}" compares all timed runs, '
            "corrected for changes in the machine's speed, and decides the verdict. A time is "
            f"unchanged if the timed runs rule out that it is {times(MARGIN)} as slow."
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
                SPEEDS[each.speed] if each.speed else ABSENT,
                " → ".join(size(x.bytes_read) if x else ABSENT for x in sides),
                each.new.answer if each.new else "missing",
            ]
        )
    header = [MEASUREMENT, "Median", *middle, "Verdict", "Bytes read", "Answer"]
    yield Table(header, rows, ["Median", *middle, "Bytes read"])
    yield _gallery(comparison)


def _changes(each: CellChange) -> list[str]:
    medians = [x.median for x in (each.base, each.new) if x and x.is_timed]
    ratios = (medians[1] / medians[0] if medians[1:] else None, each.timing and each.timing.ratio)
    return [f"{ratio - 1:+.0%}" if ratio else ABSENT for ratio in ratios]


def _speed_ups(result: Result) -> dict[Cell, str]:
    return {
        each.cell: times(ratio)
        for ranks in ranking.by_query(result)
        for each in ranks.ranked
        if (ratio := ranks.speed_up(each))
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
    return Gallery("Time", "These times are not corrected. A dot is a timed run.", charts)


def _runs(base: Result, new: Result, places: tuple[Path, Path]) -> Iterator[Block]:
    yield Heading("The two runs")
    rows = [
        [name, minute(x.run.started), str(place), x.run.commit or "unknown", timed_runs(x)]
        for name, x, place in zip(("Base", "New"), (base, new), places, strict=True)
    ]
    yield Table(["Run", "Started", "Folder", "Commit", "Timed runs"], rows, ["Timed runs"])
    if changed := differences.between(base, new):
        yield Table(["What differs"], [[each] for each in changed])
    for name, texts in differences.of_texts(base, new).items():
        old, current = (text.splitlines() for text in texts)
        yield Heading(f"Changes to {name}", 3)
        yield Code("\n".join(difflib.unified_diff(old, current, "base", "new", lineterm="")))
