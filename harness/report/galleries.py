"""The charts of one benchmark run."""

from collections.abc import Iterator

from harness.report.document import Bar, Bars, Gallery, Unit
from harness.results import gains, ranking
from harness.results.model import Result


def of_queries(result: Result) -> Iterator[Gallery]:
    colours, times, reads = layout_colours(result), [], []
    for ranks in ranking.by_query(result):
        cells = [(c, colours.get(c.label, 0)) for c in ranks.cells if c in ranks.ranked]
        if bars := [Bar(cell.label, cell.median, colour, cell.seconds) for cell, colour in cells]:
            times.append(Bars(ranks.name, "seconds", bars))
        if bars := [Bar(c.label, c.bytes_read, n) for c, n in cells if c.bytes_read is not None]:
            reads.append(Bars(ranks.name, "bytes", bars))
    yield Gallery("Time", "A bar is the median, and a dot is a timed run.", times)
    yield Gallery("Bytes read", "These counters are not affected by timing noise.", reads)


def of_layouts(result: Result) -> Gallery:
    def chart(title: str, unit: Unit, figure: str) -> Bars:
        layouts = enumerate(result.layouts)
        return Bars(title, unit, [Bar(x.label, getattr(x, figure), at) for at, x in layouts])

    charts = [
        chart("Size", "bytes", "bytes"),
        chart("Files", "count", "files"),
        chart("Build time", "seconds", "build_seconds"),
    ]
    caption = "Sizes are before replication. The build time is a one-time cost."
    return Gallery("Cost of each layout", caption, charts if result.layouts else [])


def of_gains(result: Result) -> Gallery:
    colours, charts = layout_colours(result), []
    for ranks in ranking.by_query(result):
        bars = [
            Bar(x.cause, x.saved, colours.get(x.after.label, 0), hollow=not x.is_significant)
            for x in gains.steps(result, ranks)
        ]
        charts += [Bars(ranks.name, "seconds", bars)] if bars else []
    return Gallery("Seconds saved", "The saving of a hollow bar may be noise.", charts)


def layout_colours(result: Result) -> dict[str, int]:
    return {layout.label: number for number, layout in enumerate(result.layouts)}
