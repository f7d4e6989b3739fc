"""When two sets of samples count as different."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import count
from math import comb
from statistics import median

ALPHA = 0.05
THRESHOLD = 1.10
# A layout that is this many times as slow in each of this many samples needs no more of them.
LOST_RATIO, LOST_SAMPLES = 2, 2
FEW_SAMPLES_SLACK = 1.25  # widens an interval that rests on so few
MOST_FOR_EXACT = 50  # samples; the exact test is slow above that, and no better


def p_value(one: Sequence[float], other: Sequence[float]) -> float:
    from scipy.stats import mannwhitneyu  # as slow to import as all the rest of a command

    method = "exact" if max(len(one), len(other)) <= MOST_FOR_EXACT else "asymptotic"
    return float(mannwhitneyu(one, other, method=method).pvalue)


def ratio_interval(one: Sequence[float], other: Sequence[float]) -> tuple[float, float]:
    """The ratios of `one` to `other` that the test of `differ` does not reject (Hodges-Lehmann)."""
    ratios = sorted(a / b for a in one for b in other)
    if _stopped_early(one, other):
        return ratios[0] / FEW_SAMPLES_SLACK, ratios[-1] * FEW_SAMPLES_SLACK

    def is_plausible(ratio: float) -> bool:
        return p_value(one, [each * ratio * (1 + 1e-12) for each in other]) >= ALPHA

    rejected = bisect_left(ratios, True, hi=(len(ratios) - 1) // 2, key=is_plausible)
    return ratios[rejected], ratios[-1 - rejected]


def far_apart(one: float, other: float) -> bool:
    return max(one, other) > min(one, other) * THRESHOLD


def differ(one: Sequence[float], other: Sequence[float]) -> bool:
    """Medians over 10% apart, and an exact Mann-Whitney test with p < 0.05. Or one has lost."""
    if _stopped_early(one, other) and has_lost(*sorted([one, other], key=len)):
        return True
    return far_apart(median(one), median(other)) and p_value(one, other) < ALPHA


def has_lost(slow: Sequence[float], fast: Sequence[float]) -> bool:
    return min(len(slow), len(fast)) >= LOST_SAMPLES and min(slow) >= LOST_RATIO * median(fast)


def _stopped_early(one: Sequence[float], other: Sequence[float]) -> bool:
    fewer, more = sorted([len(one), len(other)])
    return LOST_SAMPLES <= fewer < samples_to_tell() <= more


def samples_to_tell() -> int:
    """The fewest with which two sets that do not overlap at all `differ`."""
    return next(samples for samples in count(1) if 2 / comb(2 * samples, samples) < ALPHA)
