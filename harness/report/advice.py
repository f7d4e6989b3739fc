"""The sections on the recommended layout: its script, its gain by query, and the candidates."""

import json
from collections.abc import Iterator, Sequence

from harness.report.document import Block, Code, Heading, Paragraph, ScriptFile, Table
from harness.report.wording import ABSENT, change, count, listed, seconds, size
from harness.results import statistics
from harness.results.choice import LayoutTimes, Recommendation
from harness.results.model import MeasuredLayout, Result
from harness.results.statistics import THRESHOLD, Rounds

FILE_NAME = "advice.sql"
MEAN = "Weighted mean"
ICEBERG_CLIENTS = [
    ["Hive, on Tez or MapReduce", "Iceberg's storage handler (not measured here)"],
    ["Pig and HCatalog", "Rewriting the job for another engine"],
    ["Jobs that use the table's folders, and MSCK", "Using a query engine instead"],
    ["Spark", "Iceberg's Spark runtime and an Iceberg catalog"],
]


def script_blocks(choice: Recommendation | None, path: str | None) -> Iterator[Block]:
    if not choice or not choice.script:
        return
    yield Heading("Script")
    yield Paragraph(f"This script builds the {choice.chosen.layout.name} layout as a new table.")
    yield ScriptFile(choice.script, FILE_NAME, path)
    yield from lost_readers(choice.chosen.layout)
    if changes := choice.chosen.layout.changes:
        yield Paragraph(
            "The new table differs from the original in the following ways. It has its own "
            "location, and grants are not copied."
        )
        rows = [[f"{x.table}: {x.what}" if x.table else x.what, x.before, x.after] for x in changes]
        yield Table(["What", "Before", "After"], rows)


def lost_readers(layout: MeasuredLayout) -> Iterator[Block]:
    if layout.has_iceberg:
        yield Paragraph(f"These clients need changes to read or write the layout {layout.name}:")
        yield Table(["Client", "Needs"], ICEBERG_CLIENTS, sentences=["Needs"])


def reasons(choice: Recommendation | None) -> Iterator[Block]:
    if not choice or not choice.can_tell:
        return
    other = choice.rival if choice.keeps_base else choice.chosen
    yield Heading("Gain by query")
    yield _by_query(choice, other)
    if (base := choice.base) and base.rounds.keys() != other.rounds.keys():
        shared = count(len(base.rounds.keys() & other.rounds.keys()), "round")
        yield Paragraph(
            f"These are the medians of the {shared} in which both layouts ran. The chart above and "
            "the Times table use all of each layout's rounds."
        )
    if choice.keeps_base:
        return
    if other is not choice.fastest:
        fastest = f"{choice.fastest.layout.name} ({seconds(choice.fastest.seconds)})"
        is_near = statistics.ratio(other.rounds, choice.fastest.rounds).value <= THRESHOLD
        yield Paragraph(
            f"{other.layout.name} is the simplest layout within 10% of {fastest}."
            if is_near
            else f"The gain of {fastest} is less certain than that of {other.layout.name}."
        )
    for query, rewrite in other.layout.rewrites.items():
        yield Paragraph(f"{query} must be rewritten to get the full gain. {rewrite}")


def _by_query(choice: Recommendation, other: LayoutTimes) -> Table:
    options = choice.compared or [other]
    header = ["Query", "Weight", *(f"On {each.layout.name}" for each in options), "Change"]
    rows = []
    for query in choice.queries:
        sides = [(x.cells[query.name].median, x.cells[query.name].rounds) for x in options]
        rows.append([query.name, f"{query.weight:g}", *_compared(sides)])
    rows.append([MEAN, ABSENT, *_compared([(x.seconds, x.rounds) for x in options])])
    return Table(header, rows, numeric=header[1:-1])


def _compared(sides: Sequence[tuple[float, Rounds]]) -> list[str]:
    """Return the columns that compare two layouts, given each one's time and rounds."""
    shown = [seconds(time) for time, _ in sides]
    if len(sides) < 2:
        return [*shown, ABSENT]
    (before, rounds), (after, others) = sides
    return [*shown, change(after / before, statistics.differ(rounds, others))]


def explored(result: Result) -> Iterator[Block]:
    if not (exploration := result.exploration):
        return

    def mean(figures: dict[str, float] | dict[str, int]) -> float:
        weights = {name: result.query(name).weight for name in figures}
        return sum(figures[name] * weights[name] for name in figures) / sum(weights.values())

    yield Heading("Candidates")
    source = f"predicted among {exploration.predicted:,} layouts"
    yield Paragraph(
        f"Exploring took {seconds(exploration.seconds)} of a {seconds(exploration.budget_seconds)} "
        "budget, before the finalists were timed. The table shows each candidate's mean per query "
        f"as {source if exploration.predicted else 'screened'}, which only chose the finalists."
    )
    header = ["Layout", "Outcome", "Query time", "Bytes read", "Reason"]
    rows = [
        [
            *(each.name, each.outcome + (f", on {each.engine}" if each.engine else "")),
            seconds(mean(each.seconds)) if each.seconds else ABSENT,
            size(mean(each.bytes_read)) if each.bytes_read else ABSENT,
            each.reason,
        ]
        for each in exploration.candidates
    ]
    yield Table(header, rows, numeric=header[2:4], sentences=["Reason"])
    if left := exploration.tables_not_reached:
        yield Paragraph(f"There was no time left to explore {listed(left)}. Raise `--budget`.")
    finalists = [each for each in exploration.candidates if each.outcome == "finalist"]
    if lines := [f"{each.name}: {json.dumps(each.definition)}" for each in finalists]:
        yield Code("\n".join(lines), "The finalists' definitions, for workload.yaml")
