"""Decide whether queries got slower between two runs. See docs/reference/comparison.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import exp, hypot, log, sqrt
from statistics import fmean, median

import numpy as np

from harness.results.model import Cell, Series
from harness.results.statistics import LOST_RATIO, LOST_ROUNDS, THRESHOLD, t_quantile

MARGIN = 1.3  # a measurement is unchanged if its timed runs rule out this slowdown
GLARING = 2  # this slowdown in every timed run is a regression, whatever the noise
FALSE_ALARMS = 0.002  # for the whole comparison; real noise has longer tails than the t-test's
DOUBT = 0.05  # the significance level of each one-sided bound
FEWEST_RUNS, USUAL_RUNS, MOST_RUNS = 3, 5, 1000
POOLED_FREEDOM = 12  # the degrees of freedom that a measurement borrows from the other ones
# Each benchmark run's JVMs compile a query differently, and more timed runs do not average that.
BETWEEN_RUNS = 0.03
FEWEST_FOR_A_PACE = 3  # other series; the median of fewer adds more noise than it removes
TRIMMED = 0.2  # the fraction of timed runs dropped at each end, to limit the effect of outliers

Pair = tuple[Series, Series]  # in the base run, and in the new run


class Speed(StrEnum):
    SLOWER = "slower"
    FASTER = "faster"
    SAME = "stayed"
    UNCLEAR = "cannot be told"


@dataclass(frozen=True)
class Timing:
    speed: Speed
    ratio: float  # the new time divided by the base time, corrected for drift
    runs_to_settle: int  # timed runs needed on each side, if the ratio and the noise stay the same

    @property
    def is_significant(self) -> bool:
        return self.speed in (Speed.SLOWER, Speed.FASTER)


@dataclass(frozen=True)
class Drift:
    """How many times slower the machine was in the new run."""

    ratio: float
    control: float  # measured by the control query alone


@dataclass(frozen=True)
class Level:
    """A trimmed mean of logarithms of times, with the terms of its error as in Yuen's test."""

    value: float
    squares: float  # the sum of the winsorised values' squared distances from their mean
    kept: int


@dataclass(frozen=True)
class LogRatio:
    """An estimate of the logarithm of a ratio of times."""

    value: float
    sampling_error: float
    freedom: float
    # How much higher or lower the value may be, if the correction for drift is wrong.
    higher: float = 0
    lower: float = 0

    def margin(self, chance: float) -> float:
        """Return the margin of error at this significance level."""
        return t_quantile(self.freedom, chance) * hypot(self.sampling_error, BETWEEN_RUNS)


def judge(cells: Mapping[Cell, Pair], control: Pair) -> tuple[Drift, dict[Cell, Timing]]:
    of_control, *changes = _changes([control, *cells.values()])
    # Many queries estimate drift better than one control query, but they may all have regressed.
    common, slack = median(x.value for x in (of_control, *changes)), of_control.margin(DOUBT)
    likely = min(max(common, of_control.value - slack), of_control.value + slack)
    # If the queries did not follow the control query, the control query may be the outlier.
    least, most = min(likely, of_control.value, max(common, 0)), max(likely, min(common, 0))
    # A verdict must hold for any drift in that range. The reported figures are corrected only for
    # the drift that both the control query and the other queries show.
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


def _levels(run: Sequence[Series]) -> list[Level]:
    """Return each series' level, corrected for how slow the other series were in each round."""
    times = [{x.round: log(x.seconds) for x in series.counted} for series in run]
    by_round: dict[int, dict[int, float]] = {}
    for at, own in enumerate(times):
        usual = median(own.values())
        for number, time in own.items():
            by_round.setdefault(number, {})[at] = time - usual

    def pace(number: int, at: int) -> float:
        others = [excess for other, excess in by_round[number].items() if other != at]
        return median(others) if len(others) >= FEWEST_FOR_A_PACE else 0

    return [
        _level(sorted(time - pace(number, at) for number, time in own.items()))
        for at, own in enumerate(times)
    ]


def _level(ordered: list[float]) -> Level:
    cut = int(TRIMMED * len(ordered))
    kept = ordered[cut : len(ordered) - cut]
    winsorised = [kept[0]] * cut + kept + [kept[-1]] * cut
    centre = fmean(winsorised)
    return Level(fmean(kept), sum((each - centre) ** 2 for each in winsorised), len(kept))


def _changes(pairs: list[Pair]) -> list[LogRatio]:
    sides = list(zip(*(_levels(run) for run in zip(*pairs, strict=True)), strict=True))
    everyone = [level for pair in sides for level in pair]
    freedom = sum(level.kept - 1 for level in everyone)
    usual = sum(level.squares for level in everyone) / max(freedom, 1)

    def change(base: Level, new: Level) -> LogRatio:
        own = base.kept + new.kept - 2
        lent = min(POOLED_FREEDOM, freedom - own)
        variance = (base.squares + new.squares + lent * usual) / max(own + lent, 1)
        error = sqrt(variance / base.kept + variance / new.kept)
        return LogRatio(new.value - base.value, error, max(own + lent, 1))

    return [change(*pair) for pair in sides]


def _timing(change: LogRatio, pair: Pair, drift: float, cells: int) -> Timing:
    runs = min(len(series.seconds) for series in pair)
    if runs < FEWEST_RUNS:
        return Timing(Speed.UNCLEAR, exp(change.value), USUAL_RUNS)
    speed = Speed.SLOWER if _is_glaring(pair, drift) else _speed(change, cells)

    def settles(more: int) -> bool:
        shrink = sqrt(runs / more)
        error, freedom = change.sampling_error * shrink, change.freedom + more - runs
        higher, lower = (max(each, 0) * shrink for each in (change.higher, change.lower))
        surer = LogRatio(change.value, error, freedom, higher, lower)
        return _speed(surer, cells) != Speed.UNCLEAR

    # Count in steps of five, because the ratio and the noise are only estimates.
    counts = range(runs - runs % 5 + 5, MOST_RUNS, 5)
    needed = next(filter(settles, counts), MOST_RUNS) if speed == Speed.UNCLEAR else runs
    return Timing(speed, exp(change.value), needed)


def _speed(change: LogRatio, cells: int) -> Speed:
    least, most = change.value - change.lower, change.value + change.higher
    bar = max(log(THRESHOLD), change.margin(FALSE_ALARMS / cells))
    if least > bar:
        return Speed.SLOWER
    if most < -bar:
        return Speed.FASTER
    return Speed.SAME if most + change.margin(DOUBT) < log(MARGIN) else Speed.UNCLEAR


def _has_stopped_slower(pair: Pair, control: Pair, drift: float) -> bool:
    """Detect a regression in a layout that was timed only twice, because the run stopped early."""
    before, after = (series.seconds for series in pair)
    rounds = min(len(series.seconds) for series in control)
    has_stopped = min(len(before), len(after)) < FEWEST_RUNS <= rounds
    has_lost = min(after) >= LOST_RATIO * drift * max(before)
    return has_stopped and has_lost and min(len(before), len(after)) >= LOST_ROUNDS


def _is_glaring(pair: Pair, drift: float) -> bool:
    """Tell whether every quantile of the new times is GLARING times that of the base run."""
    shares = np.linspace(0, 1, len(pair[1].seconds))
    before, after = (np.quantile(series.seconds, shares) for series in pair)
    return len(shares) >= USUAL_RUNS and bool(all(after > GLARING * drift * before))
