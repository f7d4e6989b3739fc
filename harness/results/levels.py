"""A run's times with the pace of each round taken out. All figures are logarithms."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from statistics import fmean, median

from harness.results.model import Series

FEWEST_FOR_A_PACE = 3  # other series; the median of fewer adds more noise than it removes
TRIMMED = 0.2  # of the samples at each end, so that a stray one counts for little


@dataclass(frozen=True)
class Level:
    """A trimmed mean, with the parts of its error as in Yuen's test."""

    value: float
    squares: float  # the winsorised samples' squared distances from their mean
    kept: int

    @property
    def freedom(self) -> int:
        return self.kept - 1


def levels(run: Sequence[Series]) -> list[Level]:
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
