"""Decides whether queries got slower between two runs. See docs/reference/comparison.md."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from math import exp, hypot, log, sqrt
from statistics import median

import numpy as np

from harness.results.levels import Level, levels
from harness.results.model import Cell, Series
from harness.results.statistics import LOST_RATIO, LOST_ROUNDS, THRESHOLD, t_quantile

MARGIN = 1.3  # a cell has stayed if its samples rule out this slowdown
GLARING = 2  # so slow in every sample, it fails however noisy the rest is
FALSE_ALARMS = 0.002  # for all cells together; real noise has longer tails than the test's
DOUBT = 0.05  # what each one-sided bound leaves open
FEWEST_RUNS, USUAL_RUNS, MOST_RUNS = 3, 5, 1000
POOLED_FREEDOM = 12  # how much the other cells' noise counts beside a cell's own
# Each run's JVMs compile a cell's code in their own way, and no number of samples evens that out.
BETWEEN_RUNS = 0.03

Pair = tuple[Series, Series]  # in the base, and in the new run


class Speed(StrEnum):
    SLOWER = "slower"
    FASTER = "faster"
    SAME = "stayed"
    UNCLEAR = "cannot be told"


@dataclass(frozen=True)
class Timing:
    speed: Speed
    ratio: float  # new to base, with the drift taken out
    runs_to_settle: int  # a side, if the ratio and the noise hold

    @property
    def is_called(self) -> bool:
        return self.speed in (Speed.SLOWER, Speed.FASTER)


@dataclass(frozen=True)
class Drift:
    """How many times slower the machine was in the new run."""

    ratio: float
    control: float  # by the control alone


@dataclass(frozen=True)
class LogRatio:
    """The logarithm of a ratio of times, as far as the samples know it."""

    value: float
    sampling_error: float
    freedom: float
    # How much higher or lower it is, if the drift that was taken out is not all true.
    higher: float = 0
    lower: float = 0

    def reach(self, chance: float) -> float:
        """How far noise alone carries it, but for that chance."""
        return t_quantile(self.freedom, chance) * hypot(self.sampling_error, BETWEEN_RUNS)


def judge(cells: Mapping[Cell, Pair], control: Pair) -> tuple[Drift, dict[Cell, Timing]]:
    of_control, *changes = _changes([control, *cells.values()])
    # Most cells tell the drift better than one control, but they may all have got slower.
    common, slack = median(x.value for x in (of_control, *changes)), of_control.reach(DOUBT)
    likely = min(max(common, of_control.value - slack), of_control.value + slack)
    # Where the cells did not follow the control, it may be the control that strayed.
    least, most = min(likely, of_control.value, max(common, 0)), max(likely, min(common, 0))
    # A verdict holds for any drift between those. The figures blame the machine only for what
    # the control and the cells both show.
    drift = median([0, of_control.value, common])
    drift_error = of_control.sampling_error / sqrt(len(cells))
    timings = {}
    for (cell, pair), raw in zip(cells.items(), changes, strict=True):
        error = hypot(raw.sampling_error, drift_error)
        change = LogRatio(raw.value - drift, error, raw.freedom, drift - least, most - drift)
        timings[cell] = _timing(change, pair, exp(most), len(cells))
        if _has_stopped_slower(pair, control, exp(most)):
            timings[cell] = replace(timings[cell], speed=Speed.SLOWER)
    return Drift(exp(drift), exp(of_control.value)), timings


def _changes(pairs: list[Pair]) -> list[LogRatio]:
    sides = list(zip(*(levels(run) for run in zip(*pairs, strict=True)), strict=True))
    everyone = [level for pair in sides for level in pair]
    freedom = sum(level.freedom for level in everyone)
    usual = sum(level.squares for level in everyone) / max(freedom, 1)

    def change(base: Level, new: Level) -> LogRatio:
        own = base.freedom + new.freedom
        lent = min(POOLED_FREEDOM, freedom - own)
        variance = (base.squares + new.squares + lent * usual) / max(own + lent, 1)
        error = sqrt(variance / base.kept + variance / new.kept)
        return LogRatio(new.value - base.value, error, max(own + lent, 1))

    return [change(*pair) for pair in sides]


def _timing(change: LogRatio, pair: Pair, drift: float, cells: int) -> Timing:
    samples = min(len(series.seconds) for series in pair)
    if samples < FEWEST_RUNS:
        return Timing(Speed.UNCLEAR, exp(change.value), USUAL_RUNS)
    speed = Speed.SLOWER if _is_glaring(pair, drift) else _speed(change, cells)

    def settles(more: int) -> bool:
        shrink = sqrt(samples / more)
        error, freedom = change.sampling_error * shrink, change.freedom + more - samples
        higher, lower = (max(each, 0) * shrink for each in (change.higher, change.lower))
        surer = LogRatio(change.value, error, freedom, higher, lower)
        return _speed(surer, cells) != Speed.UNCLEAR

    # In fives, as the ratio and the noise are estimates themselves.
    counts = range(samples - samples % 5 + 5, MOST_RUNS, 5)
    needed = next(filter(settles, counts), MOST_RUNS) if speed == Speed.UNCLEAR else samples
    return Timing(speed, exp(change.value), needed)


def _speed(change: LogRatio, cells: int) -> Speed:
    least, most = change.value - change.lower, change.value + change.higher
    bar = max(log(THRESHOLD), change.reach(FALSE_ALARMS / cells))
    if least > bar:
        return Speed.SLOWER
    if most < -bar:
        return Speed.FASTER
    return Speed.SAME if most + change.reach(DOUBT) < log(MARGIN) else Speed.UNCLEAR


def _has_stopped_slower(pair: Pair, control: Pair, drift: float) -> bool:
    """A run that stops early may have only two samples of a layout that regressed."""
    before, after = (series.seconds for series in pair)
    rounds = min(len(series.seconds) for series in control)
    has_stopped = min(len(before), len(after)) < FEWEST_RUNS <= rounds
    has_lost = min(after) >= LOST_RATIO * drift * max(before)
    return has_stopped and has_lost and min(len(before), len(after)) >= LOST_ROUNDS


def _is_glaring(pair: Pair, drift: float) -> bool:
    """The fastest sample against the base's fastest, and so on up to the slowest."""
    shares = np.linspace(0, 1, len(pair[1].seconds))
    before, after = (np.quantile(series.seconds, shares) for series in pair)
    return len(shares) >= USUAL_RUNS and bool(all(after > GLARING * drift * before))
