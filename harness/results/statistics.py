"""When two sets of samples count as different."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from math import comb, exp, hypot, log, sqrt
from statistics import median, stdev
from typing import TypeVar

ALPHA = 0.05
THRESHOLD = 1.10
MOST_FOR_EXACT = 50  # samples; the exact test is slow above that, and no better
ONE_SIDED_95 = 1.645
MEDIAN_ERROR = 1.253  # a median's standard error, in those of a mean

Key = TypeVar("Key")


@dataclass(frozen=True)
class Drift:
    """How many times slower the machine was in a new run, and the bounds of that estimate."""

    low: float
    ratio: float
    high: float


def p_value(one: Sequence[float], other: Sequence[float]) -> float:
    from scipy.stats import mannwhitneyu  # as slow to import as all the rest of a command

    method = "exact" if max(len(one), len(other)) <= MOST_FOR_EXACT else "asymptotic"
    return float(mannwhitneyu(one, other, method=method).pvalue)


def ratio_interval(one: Sequence[float], other: Sequence[float]) -> tuple[float, float]:
    """The ratios of `one` to `other` that the test of `differ` does not reject (Hodges-Lehmann)."""
    ratios = sorted(a / b for a in one for b in other)

    def is_plausible(ratio: float) -> bool:
        return p_value(one, [each * ratio * (1 + 1e-12) for each in other]) >= ALPHA

    rejected = bisect_left(ratios, True, hi=(len(ratios) - 1) // 2, key=is_plausible)
    return ratios[rejected], ratios[-1 - rejected]


def far_apart(one: float, other: float) -> bool:
    return max(one, other) > min(one, other) * THRESHOLD


def differ(one: Sequence[float], other: Sequence[float]) -> bool:
    """Medians over 10% apart, and an exact Mann-Whitney test with p < 0.05."""
    return far_apart(median(one), median(other)) and p_value(one, other) < ALPHA


def holm(p_values: Mapping[Key, float]) -> set[Key]:
    """The tests that stay significant when all of them share one 5% chance of a false alarm."""
    significant: set[Key] = set()
    for key in sorted(p_values, key=p_values.__getitem__):
        if p_values[key] >= ALPHA / (len(p_values) - len(significant)):
            break
        significant.add(key)
    return significant


def can_tell(samples: int, other_samples: int, cells: int = 1) -> bool:
    """Whether two sets that do not overlap at all would pass Holm's strictest step."""
    return 2 / comb(samples + other_samples, samples) < ALPHA / cells


def samples_to_tell(cells: int = 1) -> int:
    return next(samples for samples in count(1) if can_tell(samples, samples, cells))


def samples_to_gate(cells: int) -> int:
    """Enough that a slowdown is still called when one sample lands on the wrong side of all."""

    def p_with_one_stray(samples: int) -> float:
        return p_value(range(samples), [-1, *range(samples, 2 * samples - 1)])

    return next(samples for samples in count(2) if p_with_one_stray(samples) < ALPHA / cells)


def drift(base: Sequence[float], new: Sequence[float]) -> Drift:
    """From the control's samples in two runs. A noisy control gives wide bounds."""
    errors = (MEDIAN_ERROR * stdev(map(log, each)) / sqrt(len(each)) for each in (base, new))
    ratio, margin = median(new) / median(base), exp(ONE_SIDED_95 * hypot(*errors))
    return Drift(ratio / margin, ratio, ratio * margin)
