"""Why a comparison fails or cannot tell, in words."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from harness.report.wording import change, count, size, times
from harness.results.comparison import CellChange, Comparison, Growth, LayoutChange
from harness.results.statistics import THRESHOLD
from harness.results.timing import Speed

WHOLE_RUN = "the new run"


class Alarm(NamedTuple):
    subject: str
    text: str
    ratio: float = inf  # how much worse

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"


def alarms(comparison: Comparison) -> list[Alarm]:
    """The worst first."""
    found = [] if comparison.new.run.complete else [Alarm(WHOLE_RUN, "it was cut short")]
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
    """The cells that look slower and cannot be told, the worst first."""
    ratios = ((each, each.timing.ratio) for each in comparison.unclear if each.timing)
    return sorted((each for each in ratios if each[1] > THRESHOLD), key=lambda each: -each[1])


def doubt(comparison: Comparison) -> tuple[str, str] | None:
    """What keeps the seconds from being judged, and the remedy."""
    if comparison.unlike:
        return "the machines differ too much to tell", "Run the base on this machine"
    unjudged = [each for each in comparison.unclear if not each.timing]
    is_untimed = any(not (each.base and each.base.is_timed) for each in unjudged)
    if is_untimed or not any(each.speed for each in comparison.cells):
        return "too few samples in the base to tell", "Run the base again"
    if unjudged:
        return "the runs have no control in common to tell by", "Run the base again"
    if drift := comparison.doubtful_drift:
        cause = f"too much noise to tell, as even the control is {times(drift)} as slow"
        return cause, "Run both again, in turn"
    if samples := comparison.runs_to_settle:
        remedy = f"Take {count(samples, 'sample')} a side, with --runs {samples}"
        if comparison.base.run.stops_early or comparison.new.run.stops_early:
            remedy += ", so that no layout stops early"
        return "too few samples or too much noise to tell", remedy
    return None
