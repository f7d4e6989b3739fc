"""The reasons why a comparison fails or is inconclusive."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from harness.report.wording import change, size, times
from harness.results.comparison import CellChange, Comparison, Growth, LayoutChange
from harness.results.statistics import THRESHOLD
from harness.results.timing import Speed

WHOLE_RUN = "the new run"
SPEEDS = {
    Speed.SLOWER: "slower",
    Speed.FASTER: "faster",
    Speed.SAME: "unchanged",
    Speed.UNCLEAR: "inconclusive",
}


class Alarm(NamedTuple):
    subject: str
    text: str
    ratio: float = inf  # how many times worse the new run is

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"


def alarms(comparison: Comparison) -> list[Alarm]:
    """List the regressions, the worst first."""
    found = [] if comparison.new.run.complete else [Alarm(WHOLE_RUN, "it did not finish")]
    found += [alarm for each in comparison.cells for alarm in of_cell(each)]
    found += [alarm for each in comparison.layouts for alarm in of_layout(each)]
    return sorted(found, key=lambda alarm: -alarm.ratio)


def of_cell(each: CellChange) -> Iterator[Alarm]:
    subject = str(each.cell)
    if each.fault:
        yield Alarm(subject, each.fault)
    yield from (_grown(subject, growth) for growth in each.growths)
    if each.timing and each.speed == Speed.SLOWER:
        yield Alarm(subject, f"it is {change(each.timing.ratio)}", each.timing.ratio)


def of_layout(each: LayoutChange) -> Iterator[Alarm]:
    return (_grown(f"layout {each.new.label}", growth) for growth in each.growths)


def _grown(subject: str, growth: Growth) -> Alarm:
    what, before, after = growth
    old, new = (f"{x:,}" if what == "file count" else size(x) for x in (before, after))
    return Alarm(subject, f"{what} grew from {old} to {new}", after / before if before else inf)


def suspects(comparison: Comparison) -> list[tuple[CellChange, float]]:
    """List the measurements that look slower but are inconclusive, the worst first."""
    ratios = ((each, each.timing.ratio) for each in comparison.unclear if each.timing)
    return sorted((each for each in ratios if each[1] > THRESHOLD), key=lambda each: -each[1])


def doubt(comparison: Comparison) -> tuple[str, str] | None:
    """Return why the times are inconclusive, and what to do about it."""
    if comparison.unlike:
        return "the machines differ too much to tell", "Repeat the base run on this machine"
    unjudged = [each for each in comparison.unclear if not each.timing]
    is_untimed = any(not (each.base and each.base.is_timed) for each in unjudged)
    if is_untimed or not any(each.speed for each in comparison.cells):
        return "too few timed runs in the base run to tell", "Repeat the base run"
    if unjudged:
        return "the runs have no control query in common", "Repeat the base run"
    if drift := comparison.doubtful_drift:
        cause = f"too much noise to tell, as even the control query is {times(drift)} as slow"
        return cause, "Repeat both runs, one after the other"
    if runs := comparison.runs_to_settle:
        remedy = f"Repeat both runs with --runs {runs}"
        if comparison.base.run.stops_early or comparison.new.run.stops_early:
            remedy += ", so that no layout stops early"
        return "too few timed runs or too much noise to tell", remedy
    return None
