"""What stands behind the decision: its script, its gain by query, and what was explored."""

import json
from collections.abc import Iterator, Sequence

from harness.report.document import Block, Code, Heading, Paragraph, ScriptFile, Table
from harness.report.wording import ABSENT, change, listed, seconds, size
from harness.results import statistics
from harness.results.choice import LayoutTimes, Recommendation
from harness.results.model import MeasuredLayout, Result
from harness.results.statistics import THRESHOLD, Rounds

FILE_NAME = "advice.sql"
MEAN = "Weighted mean"
ICEBERG_SHUTS_OUT = [
    ["Hive, on Tez or MapReduce", "It has Iceberg's handler. That was not measured."],
    ["Pig and HCatalog", "The job is rewritten."],
    ["Jobs that use the table's folders, and MSCK", "They go through an engine instead."],
    ["Spark", "It has Iceberg's runtime, and a catalog for it."],
]


def script_blocks(advice: Recommendation | None, path: str | None) -> Iterator[Block]:
    if not advice or not advice.script:
        return
    yield Heading("Script")
    yield Paragraph(f"It builds {advice.chosen.layout.name} beside the original.")
    yield ScriptFile(advice.script, FILE_NAME, path)
    yield from lost_readers(advice.chosen.layout)
    if changes := advice.chosen.layout.changes:
        yield Paragraph(
            "The script changes this, and keeps the rest of the table's definition. The new "
            "table has a folder of its own. Grants are not copied."
        )
        rows = [[f"{x.table}: {x.what}" if x.table else x.what, x.before, x.after] for x in changes]
        yield Table(["What", "Before", "After"], rows)


def lost_readers(layout: MeasuredLayout) -> Iterator[Block]:
    if layout.has_iceberg:
        yield Paragraph(f"These can no longer read the table as {layout.name}, nor write to it:")
        yield Table(["Who", "Unless"], ICEBERG_SHUTS_OUT, sentences=["Unless"])


def reasons(advice: Recommendation | None) -> Iterator[Block]:
    if not advice or not advice.can_tell:
        return
    other = advice.rival if advice.keeps_base else advice.chosen
    yield Heading("Gain by query")
    yield _by_query(advice, other)
    if advice.keeps_base:
        return
    if other is not advice.fastest:
        fastest = f"{advice.fastest.layout.name} ({seconds(advice.fastest.seconds)})"
        is_near = statistics.ratio(other.rounds, advice.fastest.rounds).value <= THRESHOLD
        yield Paragraph(
            f"{other.layout.name} is the simplest of those within 10% of {fastest}."
            if is_near
            else f"The gain of {fastest} is less sure than that of {other.layout.name}."
        )
    for query, rewrite in other.layout.rewrites.items():
        yield Paragraph(f"{query} must be rewritten to gain fully. {rewrite}")


def _by_query(advice: Recommendation, other: LayoutTimes) -> Table:
    options = advice.compared or [other]
    header = ["Query", "Weight", *(f"On {each.layout.name}" for each in options), "Change"]
    rows = []
    for query in advice.queries:
        sides = [(x.cells[query.name].median, x.cells[query.name].rounds) for x in options]
        rows.append([query.name, f"{query.weight:g}", *_compared(sides)])
    rows.append([MEAN, ABSENT, *_compared([(x.seconds, x.rounds) for x in options])])
    return Table(header, rows, numeric=header[1:-1])


def _compared(sides: Sequence[tuple[float, Rounds]]) -> list[str]:
    """From each side's time and samples."""
    shown = [seconds(time) for time, _ in sides]
    if len(sides) < 2:
        return [*shown, ABSENT]
    (before, samples), (after, others) = sides
    doubt = "" if statistics.differ(samples, others) else ", perhaps by chance"
    return [*shown, change(after / before) + doubt]


def explored(result: Result) -> Iterator[Block]:
    if not (exploration := result.exploration):
        return

    def mean(figures: dict[str, float] | dict[str, int]) -> float:
        weights = {name: result.query(name).weight for name in figures}
        return sum(figures[name] * weights[name] for name in figures) / sum(weights.values())

    yield Heading("Candidates")
    yield Paragraph(
        f"Exploring took {seconds(exploration.seconds)} of {seconds(exploration.budget_seconds)}. "
        "These are a query's means in the screening, which only chose the finalists. Those were "
        "measured again, on fresh samples."
    )
    header = ["Layout", "Outcome", "Time", "Read", "Why"]
    rows = [
        [
            *(each.name, each.outcome + (f", on {each.engine}" if each.engine else "")),
            seconds(mean(each.seconds)) if each.seconds else ABSENT,
            size(mean(each.bytes_read)) if each.bytes_read else ABSENT,
            each.reason,
        ]
        for each in exploration.candidates
    ]
    yield Table(header, rows, numeric=header[2:4], sentences=["Why"])
    if left := exploration.tables_not_reached:
        yield Paragraph(
            f"The budget ended before {listed(left)}. A larger `--budget` reaches them."
        )
    finalists = [each for each in exploration.candidates if each.outcome == "finalist"]
    if lines := [f"{each.name}: {json.dumps(each.definition)}" for each in finalists]:
        yield Code("\n".join(lines), "The finalists, for `layouts` in workload.yaml")
