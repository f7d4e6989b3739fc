"""When a cell changed, over many runs of one job."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from math import inf, log
from statistics import median
from typing import Literal, NamedTuple

from harness.results import differences, statistics
from harness.results.comparison import Comparison, compare
from harness.results.model import Cell, Measurement, Result
from harness.results.timing import MARGIN, Speed

What = Literal["answer", "seconds", "bytes"]


@dataclass(frozen=True)
class Shift:
    """A change that has lasted to the latest run."""

    cell: Cell | None  # None for all at once, and the control with them
    what: What
    ratio: float  # after to before
    since: int  # the run's position

    @property
    def is_worse(self) -> bool:
        return self.ratio > 1

    @property
    def urgency(self) -> tuple[bool, bool, float]:
        return self.is_worse, self.what != "bytes", abs(log(self.ratio))


@dataclass(frozen=True)
class Trend:
    runs: list[Result]  # oldest first
    shifts: list[Shift]
    unclear: list[Cell]  # whose latest seconds may have changed, for all that the runs say


class Point(NamedTuple):
    """The latest run against the one at a position."""

    at: int
    ratio: float
    is_called: bool
    is_clear: bool = True


def by_job(results: list[Result]) -> list[Trend]:
    """Runs on other rows or with other parameters are another job."""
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
    drifts = [
        Point(at, max(x.ratio for x in each.drifts.values()), bool(each.doubtful_drift))
        for at in range(last)
        if (each := compared(at, last)).drifts
    ]
    shifts, unclear = list(_latest_step(None, "seconds", drifts, last)), []
    for cell in _current_cells(runs):
        own = {at: x for at, run in enumerate(runs) for x in run.measurements if x.cell == cell}
        latest, points = _seconds(cell, list(own), compared)
        shifts += [
            *_in_answer(own),
            *_latest_step(cell, "seconds", points, latest),
            *_in_bytes(own),
        ]
        if latest != last or sum(point.is_clear for point in points) <= len(points) / 2:
            unclear.append(cell)
    return Trend(runs, shifts, unclear)


def _current_cells(runs: list[Result]) -> list[Cell]:
    """A run that was cut short has not dropped the cells that it did not reach."""
    whole = max((at for at, each in enumerate(runs) if each.run.complete), default=0)
    return list(dict.fromkeys(each.cell for run in runs[whole:] for each in run.measurements))


def _seconds(
    cell: Cell, positions: list[int], compared: Callable[[int, int], Comparison]
) -> tuple[int, list[Point]]:
    """From the latest run that has earlier ones to be judged by."""
    for latest in reversed(positions):
        points = [
            Point(at, x.timing.ratio, x.timing.is_called, x.speed != Speed.UNCLEAR)
            for at in positions[: positions.index(latest)]
            for x in compared(at, latest).cells
            if x.cell == cell and x.timing
        ]
        if points:
            return latest, points
    return positions[-1], []


def _in_answer(own: dict[int, Measurement]) -> Iterator[Shift]:
    if wrong := list(takewhile(lambda at: not own[at].is_right, reversed(own))):
        yield Shift(own[wrong[-1]].cell, "answer", inf, wrong[-1])


def _in_bytes(own: dict[int, Measurement]) -> Iterator[Shift]:
    counts = {at: each.bytes_read for at, each in own.items() if each.is_timed and each.bytes_read}
    if counts:
        latest, now = counts.popitem()
        points = [Point(at, now / x, statistics.far_apart(now, x)) for at, x in counts.items()]
        yield from _latest_step(own[latest].cell, "bytes", points, latest)


def _latest_step(cell: Cell | None, what: What, points: list[Point], now: int) -> Iterator[Shift]:
    """From the last level that the latest run differs from."""
    points = [*points, Point(now, 1, False)]
    called = [at for at, x in enumerate(points) if x.is_called and not _is_stray(points, at)]
    if not called:
        return
    old = log(points[called[-1]].ratio)

    def is_at_old_level(point: Point) -> bool:
        return abs(log(point.ratio) - old) < min(abs(old) / 2, log(MARGIN))

    # A run in between may be at the old level, and only too noisy to be called.
    end = called[-1] + len(list(takewhile(is_at_old_level, points[called[-1] :])))
    before = [x.ratio for x in takewhile(is_at_old_level, reversed(points[:end]))]
    ratio = median(before) / median(x.ratio for x in points[end:])
    if statistics.far_apart(ratio, 1):
        yield Shift(cell, what, ratio, points[end].at)


def _is_stray(points: list[Point], at: int) -> bool:
    """One run between two that are like the latest. A loss against the run before it stands."""
    if at == 0 or (at == len(points) - 2 and points[at].ratio > 1):
        return False
    is_like = abs(log(points[at - 1].ratio)) < abs(log(points[at].ratio)) / 2
    return is_like and not points[at - 1].is_called and not points[at + 1].is_called
