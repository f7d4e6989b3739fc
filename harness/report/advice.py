"""The end of a report: what was explored, and which layout to use."""

import json
from collections.abc import Iterator

from harness.report.document import Block, Code, Heading, Paragraph, Table
from harness.report.wording import ABSENT, count, listed, seconds, size, times
from harness.results import statistics
from harness.results.advice import Advice, Option, advise
from harness.results.model import Exploration, Layout, Query, Result


def blocks(result: Result) -> Iterator[Block]:
    if result.exploration:
        yield from _explored(result.exploration, result)
    yield Heading("Advice")
    advice = advise(result)
    if not advice:
        yield Paragraph("None: that takes two layouts that give every answer right, and rows.")
    elif not advice.can_tell:
        needed = statistics.samples_to_tell()
        yield Paragraph(f"None: these samples are too few. Take --runs {needed} or more.")
    elif advice.leaves_it:
        yield Paragraph(_leave_it(advice), lead=True)
        yield Paragraph(_scope(result, advice))
    else:
        yield Paragraph(" ".join(_use_it(advice, result.dataset.table)), lead=True)
        yield _by_query(advice)
        for query, change in advice.chosen.layout.rewrites.items():
            yield Paragraph(f"{query} must be rewritten to gain fully. {change}")
        yield Paragraph(_scope(result, advice))
        if changes := advice.chosen.layout.changes:
            yield Paragraph(
                "The script changes this, and keeps the rest of the table's definition. The new "
                "table has a folder of its own. Statistics and grants are not copied."
            )
            yield Table(["What", "Before", "After"], [[x.what, x.before, x.after] for x in changes])
        if advice.chosen.layout.script:
            yield Paragraph("This script, also in advice.sql, builds it beside the original:")
            yield Code(advice.chosen.layout.script)


def script(result: Result) -> str | None:
    advice = advise(result)
    return advice.chosen.layout.script if advice and advice.can_tell else None


def _leave_it(advice: Advice) -> str:
    base, fastest = advice.chosen, advice.fastest
    average = f"A query takes {seconds(base.seconds)} on average on {base.layout.name}"
    if fastest is base:
        return f"Leave it as it is. {average}, and no other layout is faster."
    return (
        f"Leave it as it is. {average}, and {seconds(fastest.seconds)} on {fastest.layout.name}, "
        "the fastest: too small or too unsure a gain for a second copy of the data."
    )


def _headline(layout: Layout, table: str | None) -> str:
    if not table:
        return f"Use {layout.name}."
    parts = [
        f"the {change.what} from {change.before} to {change.after}"
        for change in layout.changes
        if change.shapes_files
    ]
    rewrite = f"Rewrite {table} as the layout {layout.name}"
    return f"{rewrite}: change {'; '.join(parts)}." if parts else f"{rewrite}."


def _use_it(advice: Advice, table: str | None) -> Iterator[str]:
    base, chosen, layout = advice.base, advice.chosen, advice.chosen.layout
    yield _headline(layout, table)
    yield f"A query takes {seconds(chosen.seconds)} on average there" + (
        f", against {seconds(base.seconds)} on {base.layout.name}: "
        f"{times(base.seconds / chosen.seconds)} as fast."
        if base
        else "."
    )
    if chosen is not advice.fastest:
        yield (
            f"It is the simplest of those that cannot be told from the fastest, "
            f"{advice.fastest.layout.name} ({seconds(advice.fastest.seconds)})."
        )
    before = f", against {size(base.layout.bytes)}" if base else ""
    yield f"It takes {size(layout.bytes)} in {count(layout.files, 'file')}{before}."
    if base and (queries := advice.queries_to_pay_off):
        noun = "query" if queries == 1 else "queries"
        yield f"Its build of {seconds(layout.build_seconds)} has paid off after {queries:,} {noun}."
        losers = [q.name for q in advice.queries if _change(base, chosen, q).endswith("as slow")]
        yield f"These lose: {listed(losers)}." if losers else "No query loses."


def _by_query(advice: Advice) -> Table:
    options = [each for each in (advice.base, advice.chosen) if each]
    header = ["Query", "Weight", *(f"On {each.layout.name}" for each in options), "Change"]
    rows = [
        [
            *(query.name, f"{query.weight:g}"),
            *(seconds(each.cells[query.name].median) for each in options),
            _change(advice.base, advice.chosen, query) if advice.base else ABSENT,
        ]
        for query in advice.queries
    ]
    return Table(header, rows, numeric=header[1:-1])


def _change(base: Option, chosen: Option, query: Query) -> str:
    before, after = base.cells[query.name], chosen.cells[query.name]
    if not statistics.differ(before.seconds, after.seconds):
        return "cannot be told"
    ratio = before.median / after.median
    return f"{times(ratio)} as fast" if ratio > 1 else f"{times(1 / ratio)} as slow"


def _scope(result: Result, advice: Advice) -> str:
    dataset, cores = result.dataset, result.environment.cores
    rows = count(dataset.rows, "generated row" if dataset.origin == "generated" else "row")
    machine = f" and {count(cores, 'core')}" if cores else ""
    return (
        f"This was measured on {rows} ({size(dataset.bytes)}), with {advice.engine}{machine}. "
        "It says nothing of another size, cluster or mix of queries."
    )


def _explored(exploration: Exploration, result: Result) -> Iterator[Block]:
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
            *(each.name, each.outcome),
            seconds(mean(each.seconds)) if each.seconds else ABSENT,
            size(mean(each.bytes_read)) if each.bytes_read else ABSENT,
            each.reason,
        ]
        for each in exploration.candidates
    ]
    yield Table(header, rows, numeric=header[2:4])
    finalists = [each for each in exploration.candidates if each.outcome == "finalist"]
    if lines := [f"{each.name}: {json.dumps(each.definition)}" for each in finalists]:
        yield Code("\n".join(lines), "The finalists, for `layouts` in workload.yaml")
