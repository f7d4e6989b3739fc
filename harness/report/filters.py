"""The section on what each condition of each query lets the engine skip, and how to skip more."""

from collections.abc import Collection, Iterator

from harness.report.document import Block, Code, Heading, Paragraph, Table
from harness.report.wording import listed
from harness.results.forecast import Effect, FilterFinding, Forecast

EFFECTS: dict[Effect, str] = {
    "partitions": "prunes partitions",
    "buckets": "prunes buckets",
    "row groups": "skips row groups",
    "bloom filters": "skips by bloom filter",
    "nothing": "skips nothing",
}
CHECKS = {"all rows": "on all rows", "sample": "on a sample"}


def blocks(forecast: Forecast, layouts: Collection[str]) -> Iterator[Block]:
    if not (findings := _of(forecast, layouts)):
        return
    yield Heading("Filters")
    yield Paragraph(f"These effects follow from the rules by which {forecast.engine} skips data.")
    has_several_tables = len(forecast.shares) > 1
    for query in dict.fromkeys(each.query for each in findings):
        own = [each for each in findings if each.query == query]
        conditions = list(dict.fromkeys((each.table, each.condition) for each in own))
        own.sort(key=lambda each: conditions.index((each.table, each.condition)))
        rows = [
            [
                f"{each.table}: " * (has_several_tables and bool(each.table)) + each.condition,
                *(each.layout, EFFECTS[each.effect], each.reason),
            ]
            for each in own
        ]
        yield Heading(f"Conditions of {query}", 3)
        yield Table(["Condition", "Layout", "Effect", "Why"], rows, sentences=["Why"])
        rows = [
            [each.condition, each.layout, each.rewrite, CHECKS[each.checked_on]]
            for each in own
            if each.rewrite and each.checked_on
        ]
        if rows:
            yield Paragraph(f"To skip more, rewrite {query}. The new form passes the same rows.")
            yield Table(["Instead of", "On layout", "Write", "Checked"], rows)
    filtered = {each.query for each in findings}
    if others := [name for name in forecast.weights if name not in filtered]:
        yield Paragraph(f"No filter was found in {listed(others)}.")


def rewritten_queries(forecast: Forecast, layouts: Collection[str]) -> Iterator[Block]:
    texts = {x.rewritten_query: x for x in _of(forecast, layouts) if x.rewritten_query}
    if texts:
        yield Heading("Rewritten queries")
    for text, each in texts.items():
        yield Code(text, f"{each.query}, for the layout {each.layout}")


def _of(forecast: Forecast, layouts: Collection[str]) -> list[FilterFinding]:
    return [each for each in forecast.filters if each.layout in layouts]
