"""Compare two series of times round by round, as docs/reference/method.md describes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import exp, inf, log, sqrt
from statistics import fmean, median, stdev

THRESHOLD = 1.10
FEWEST_ROUNDS, MOST_ROUNDS = 3, 10
# A run checks its intervals after each of those rounds. At this significance level per check, the
# chance that any of the eight intervals misses the true ratio is 4.3% (a Pocock boundary).
LEVEL_OF_A_LOOK = 0.01
# A series has lost if it is LOST_RATIO times as slow in every round, after LOST_ROUNDS rounds.
LOST_RATIO, LOST_ROUNDS = 2, 2

Rounds = Mapping[int, float]  # seconds, by the number of the round


@dataclass(frozen=True)
class Ratio:
    """How many times as long one series takes as another, with its 95% interval."""

    value: float
    low: float = 0
    high: float = inf


def ratio(one: Rounds, other: Rounds) -> Ratio:
    """Estimate the ratio by a paired t-test of the logarithms, in the rounds that both have."""
    logarithms = [log(each) for each in _paired(one, other)]
    if not logarithms:
        return Ratio(median(one.values()) / median(other.values()))
    mean, rounds = fmean(logarithms), len(logarithms)
    if rounds < FEWEST_ROUNDS:
        return Ratio(exp(mean))
    margin = t_quantile(rounds - 1, LEVEL_OF_A_LOOK / 2) * stdev(logarithms) / sqrt(rounds)
    return Ratio(exp(mean), exp(mean - margin), exp(mean + margin))


def is_slower(one: Rounds, other: Rounds) -> bool:
    """Tell whether `one` is over 10% slower than `other`, and not by chance."""
    found = ratio(one, other)
    return (found.value > THRESHOLD and found.low > 1) or has_lost(one, other)


def differ(one: Rounds, other: Rounds) -> bool:
    return is_slower(one, other) or is_slower(other, one)


def has_lost(slow: Rounds, fast: Rounds) -> bool:
    ratios = _paired(slow, fast)
    return len(ratios) >= LOST_ROUNDS and min(ratios) >= LOST_RATIO


def far_apart(one: float, other: float) -> bool:
    return max(one, other) > min(one, other) * THRESHOLD


@cache
def t_quantile(freedom: float, chance: float) -> float:
    """Return the value that Student's t exceeds with that chance."""
    from scipy.special import stdtrit  # imported late, because it doubles the start-up time

    return float(stdtrit(freedom, 1 - chance))


def _paired(one: Rounds, other: Rounds) -> list[float]:
    return [seconds / other[number] for number, seconds in one.items() if number in other]
