"""The charts of one run."""

from collections.abc import Iterator

from harness.report.document import Bar, Bars, Gallery
from harness.results import gains, ranking
from harness.results.model import Result
from harness.results.ranking import Contest


def galleries(result: Result) -> Iterator[Gallery]:
    colours = {layout.label: number for number, layout in enumerate(result.layouts)}
    contests = [contest for contest in ranking.contests(result) if contest.ranked]
    times, reads = [], []
    for contest in contests:
        cells = [(c, colours.get(c.label, 0)) for c in contest.cells if c in contest.ranked]
        bars = [Bar(cell.label, cell.median, colour, cell.seconds) for cell, colour in cells]
        times.append(Bars(contest.name, "seconds", bars))
        if bars := [Bar(c.label, c.bytes_read, n) for c, n in cells if c.bytes_read is not None]:
            reads.append(Bars(contest.name, "bytes", bars))

    def by_layout(figure: str) -> list[Bar]:
        return [Bar(x.label, getattr(x, figure), colours[x.label]) for x in result.layouts]

    yield Gallery("Time", "A bar is the median and a dot is a sample. Shorter is better.", times)
    stored = [Bars("Size", "bytes", by_layout("bytes")), Bars("Files", "count", by_layout("files"))]
    yield Gallery("Size and file count", "In HDFS, before replication.", stored if colours else [])
    yield Gallery("Bytes read", "From the engine's counters: steady where seconds are not.", reads)
    if charts := [x for contest in contests if (x := _gains(result, contest, colours)).bars]:
        yield Gallery(
            "Where the gain comes from",
            "Seconds that each step saves a query. A hollow bar cannot be told from zero. "
            "Build time is what a layout costs once.",
            [*charts, Bars("Build time", "seconds", by_layout("build_seconds"))],
        )


def _gains(result: Result, contest: Contest, colours: dict[str, int]) -> Bars:
    bars = [
        Bar(step.cause, step.saved, colours.get(step.after.label, 0), hollow=not step.is_called)
        for step in gains.steps(result, contest)
    ]
    return Bars(contest.name, "seconds", bars)
