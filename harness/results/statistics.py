"""Compare two series of times round by round, as docs/reference/method.md describes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import exp, inf, log, sqrt
from statistics import fmean, median, variance

THRESHOLD = 1.10
FEWEST_ROUNDS, MOST_ROUNDS = 3, 10
# A run checks its intervals after each of those rounds. At this significance level per check, the
# chance that any of the eight intervals misses the true ratio is 4.3% (a Pocock boundary).
LEVEL_OF_A_LOOK = 0.01
# A series has lost if it is LOST_RATIO times as slow in every round, after LOST_ROUNDS rounds.
LOST_RATIO, LOST_ROUNDS = 2, 2

Rounds = Mapping[int, float]  # seconds, by the number of the round


class Total(dict[int, float]):
    """The sum of several queries' times, in each round in which all of them were timed."""

    def __init__(self, parts: Mapping[str, Rounds]) -> None:
        numbers = set.intersection(*map(set, parts.values())) if parts else set()
        super().__init__({x: sum(each[x] for each in parts.values()) for x in sorted(numbers)})
        self.parts = parts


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
    by_query = _variances_by_query(one, other)
    freedom = (rounds - 1) * _effective_number(by_query)
    # The rounds' own variance is the larger one if something slows all queries of a layout at once.
    noise = max(variance(logarithms), sum(by_query))
    margin = t_quantile(freedom, LEVEL_OF_A_LOOK / 2) * sqrt(noise / rounds)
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


@lru_cache
def t_quantile(freedom: float, chance: float) -> float:
    """Return the value that Student's t exceeds with that chance."""
    from scipy.special import stdtrit  # imported late, because it doubles the start-up time

    return float(stdtrit(freedom, 1 - chance))


def _variances_by_query(one: Rounds, other: Rounds) -> list[float]:
    """Return what each query adds to the variance of the logarithm of two totals' ratio."""
    if not (isinstance(one, Total) and isinstance(other, Total)):
        return []
    shared = sorted(one.keys() & other.keys())
    ones, others = (_effects(total, shared) for total in (one, other))
    return [
        variance(x - y for x, y in zip(ones[name], others[name], strict=True))
        for name in (ones if ones.keys() == others.keys() else ())
    ]


def _effects(total: Total, numbers: Collection[int]) -> dict[str, list[float]]:
    """Weigh the logarithms of each query's times by the query's share of the total."""
    whole = sum(total[x] for x in numbers)
    shares = {name: sum(part[x] for x in numbers) / whole for name, part in total.parts.items()}
    return {
        name: [share * log(total.parts[name][x]) for x in numbers]
        for name, share in shares.items()
        if share
    }


def _effective_number(variances: list[float]) -> float:
    """Count the queries that the noise comes from, by Welch and Satterthwaite's formula."""
    squares = sum(each**2 for each in variances)
    return sum(variances) ** 2 / squares if squares else 1


def _paired(one: Rounds, other: Rounds) -> list[float]:
    return [seconds / other[number] for number, seconds in one.items() if number in other]
