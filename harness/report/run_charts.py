"""The charts of one run."""

from collections.abc import Iterator

from harness.report.document import Bar, Bars, Gallery, Unit
from harness.results import gains, ranking
from harness.results.model import Result


def of_queries(result: Result) -> Iterator[Gallery]:
    colours, times, reads = layout_colours(result), [], []
    for contest in ranking.by_query(result):
        cells = [(c, colours.get(c.label, 0)) for c in contest.cells if c in contest.ranked]
        if bars := [Bar(cell.label, cell.median, colour, cell.seconds) for cell, colour in cells]:
            times.append(Bars(contest.name, "seconds", bars))
        if bars := [Bar(c.label, c.bytes_read, n) for c, n in cells if c.bytes_read is not None]:
            reads.append(Bars(contest.name, "bytes", bars))
    yield Gallery("Time", "A bar is the median and a dot is a sample. Shorter is better.", times)
    yield Gallery("Bytes read", "From the engine's counters: steady where seconds are not.", reads)


def of_layouts(result: Result) -> Gallery:
    def chart(title: str, unit: Unit, figure: str) -> Bars:
        layouts = enumerate(result.layouts)
        return Bars(title, unit, [Bar(x.label, getattr(x, figure), at) for at, x in layouts])

    charts = [
        chart("Size", "bytes", "bytes"),
        chart("Files", "count", "files"),
        chart("Build time", "seconds", "build_seconds"),
    ]
    caption = "Sizes are before replication. Build time is what a layout costs once."
    return Gallery("What each costs", caption, charts if result.layouts else [])


def of_gains(result: Result) -> Gallery:
    colours, charts = layout_colours(result), []
    for contest in ranking.by_query(result):
        bars = [
            Bar(x.cause, x.saved, colours.get(x.after.label, 0), hollow=not x.is_called)
            for x in gains.steps(result, contest)
        ]
        charts += [Bars(contest.name, "seconds", bars)] if bars else []
    return Gallery("Seconds saved", "A hollow bar cannot be told from zero.", charts)


def layout_colours(result: Result) -> dict[str, int]:
    return {layout.label: number for number, layout in enumerate(result.layouts)}
