"""When each measurement changed, over many benchmark runs with the same data and parameters."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby, pairwise, takewhile
from math import inf, log, prod
from statistics import median
from typing import Literal, NamedTuple

from harness.results import differences, statistics
from harness.results.comparison import Comparison, compare
from harness.results.model import Cell, Measurement, Result
from harness.results.timing import MARGIN, Speed

What = Literal["answer", "seconds", "bytes"]
Compared = Callable[[int, int], Comparison]  # of the runs at two positions


@dataclass(frozen=True)
class Shift:
    """A change that has lasted to the latest run, or a regression that ended before it."""

    cell: Cell | None  # None if all queries changed, including the control query
    what: What
    ratio: float  # the value after the change, divided by the value before
    since: int  # the position of the first run with the change
    until: int | None = None  # the position of the first run after a regression ended
    is_left_in_part: bool = False

    @property
    def is_worse(self) -> bool:
        return self.ratio > 1

    @property
    def urgency(self) -> tuple[bool, bool, bool, float]:
        is_present = self.is_worse and not self.until
        return is_present, self.is_worse, self.what != "bytes", abs(log(self.ratio))


@dataclass(frozen=True)
class Trend:
    runs: list[Result]  # oldest first
    shifts: list[Shift]
    unclear: list[Cell]  # measurements for which the latest comparison of times is inconclusive


class Point(NamedTuple):
    """The latest run compared with the run at position `at`."""

    at: int
    ratio: float
    is_significant: bool
    is_clear: bool = True


def by_job(results: list[Result]) -> list[Trend]:
    """Find the trend of each group of runs that have the same rows and parameters."""
    jobs: list[list[Result]] = []
    for result in sorted(results, key=lambda each: each.run.started):
        for job in jobs:
            if not any(differences.of_job(earlier, result) for earlier in job):
                job.append(result)
                break
        else:
            jobs.append([result])
    return list(map(_trend, jobs))


def _trend(runs: list[Result]) -> Trend:
    compared = cache(lambda base, new: compare(runs[base], runs[new]))
    last = len(runs) - 1
    shifts, unclear = list(_shifts(None, "seconds", partial(_drifts, compared), last)), []
    for cell in _current_cells(runs):
        own = {at: x for at, run in enumerate(runs) for x in run.measurements if x.cell == cell}
        against = partial(_seconds, cell, list(own), compared)
        # Use the latest run that can be compared with an earlier run.
        latest = next(filter(against, reversed(own)), max(own))
        shifts += [*_in_answer(own), *_shifts(cell, "seconds", against, latest), *_in_bytes(own)]
        points = against(latest)
        if latest != last or sum(point.is_clear for point in points) <= len(points) / 2:
            unclear.append(cell)
    return Trend(runs, shifts, unclear)


def _current_cells(runs: list[Result]) -> list[Cell]:
    """List the measurements of the last complete run and of the interrupted runs after it."""
    whole = max((at for at, each in enumerate(runs) if each.run.complete), default=0)
    return list(dict.fromkeys(each.cell for run in runs[whole:] for each in run.measurements))


def _drifts(compared: Compared, now: int) -> list[Point]:
    return [
        Point(at, max(x.ratio for x in each.drifts.values()), is_doubtful)
        for at in range(now)
        if (each := compared(at, now)).drifts
        for is_doubtful in [bool(each.doubtful_drift or compared(now, at).doubtful_drift)]
    ]


def _seconds(cell: Cell, positions: list[int], compared: Compared, now: int) -> list[Point]:
    return [
        Point(at, x.timing.ratio, x.timing.is_significant, x.speed != Speed.UNCLEAR)
        for at in positions[: positions.index(now)]
        for x in compared(at, now).cells
        if x.cell == cell and x.timing
    ]


def _in_answer(own: dict[int, Measurement]) -> Iterator[Shift]:
    if wrong := list(takewhile(lambda at: not own[at].is_right, reversed(own))):
        yield Shift(own[wrong[-1]].cell, "answer", inf, wrong[-1])


def _in_bytes(own: dict[int, Measurement]) -> Iterator[Shift]:
    counts = {at: each.bytes_read for at, each in own.items() if each.is_timed and each.bytes_read}

    def against(now: int) -> list[Point]:
        ratios = {at: counts[now] / count for at, count in counts.items() if at < now}
        return [Point(at, ratio, statistics.far_apart(ratio, 1)) for at, ratio in ratios.items()]

    if counts:
        yield from _shifts(own[max(counts)].cell, "bytes", against, max(counts))


def _shifts(
    cell: Cell | None, what: What, against: Callable[[int], list[Point]], now: int
) -> Iterator[Shift]:
    """Yield the latest change first. A gain that follows a slowdown counts as a recovery."""
    steps, before = [], {}
    while step := _latest_step(points := against(now), now):
        steps.append(Shift(cell, what, *step))
        now = before[steps[-1].since] = max(x.at for x in points if x.at < steps[-1].since)
    phases = [list(each) for _, each in groupby(steps, lambda step: step.is_worse)]
    if phases and (phases[0][0].is_worse or len(phases) == 1):
        yield from phases[0]
    for gains, losses in (pair for pair in pairwise(phases) if pair[1][0].is_worse):
        setback = replace(losses[-1], ratio=prod(step.ratio for step in losses))
        left = setback.ratio * prod(step.ratio for step in gains)
        is_left = any(
            x.is_significant for x in against(gains[0].since) if x.at == before[setback.since]
        )
        if gains is phases[0] and is_left:
            yield replace(setback if left > 1 else gains[0], ratio=left)
        yield replace(setback, until=gains[0].since, is_left_in_part=is_left and left > 1)


def _latest_step(points: list[Point], now: int) -> tuple[float, int] | None:
    """Return the ratio to the last level that the run differs from, and where that level ended."""
    points = [*points, Point(now, 1, False)]
    called = [at for at, x in enumerate(points) if x.is_significant and not _is_stray(points, at)]
    if not called:
        return None
    old = log(points[called[-1]].ratio)

    def is_at_old_level(point: Point) -> bool:
        return abs(log(point.ratio) - old) < min(abs(old) / 2, log(MARGIN))

    # A run in between may be at the old level, but too noisy to be significant.
    end = called[-1] + len(list(takewhile(is_at_old_level, points[called[-1] :])))
    before = [x.ratio for x in takewhile(is_at_old_level, reversed(points[:end]))]
    ratio = median(before) / median(x.ratio for x in points[end:])
    return (ratio, points[end].at) if statistics.far_apart(ratio, 1) else None


def _is_stray(points: list[Point], at: int) -> bool:
    """Tell whether a run is a lone outlier. A slowdown since the previous run always counts."""
    if at == 0 or (at == len(points) - 2 and points[at].ratio > 1):
        return False
    is_like = abs(log(points[at - 1].ratio)) < abs(log(points[at].ratio)) / 2
    return is_like and not points[at - 1].is_significant and not points[at + 1].is_significant
