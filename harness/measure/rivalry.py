"""Bounds how much faster a close rival could be, from the noise of each query's own times.

Three rounds of four queries say more about the noise than their three means do. The bound is too
tight if something slows all of a layout's queries at once, so it only ends a run and is not shown.
"""

from math import exp, log, sqrt
from statistics import fmean, variance

from harness.results.choice import LayoutTimes
from harness.results.statistics import FEWEST_ROUNDS, LEVEL_OF_A_LOOK, t_quantile


def least_ratio(rival: LayoutTimes, favourite: LayoutTimes) -> float:
    """Return a lower bound of the rival's time, divided by the favourite's."""
    shared = sorted(rival.rounds.keys() & favourite.rounds.keys())
    if len(shared) < FEWEST_ROUNDS:
        return 0
    logarithms = [log(rival.rounds[x] / favourite.rounds[x]) for x in shared]
    by_query = [
        variance(x - y for x, y in zip(*pair, strict=True))
        for pair in zip(_effects(rival, shared), _effects(favourite, shared), strict=True)
    ]
    noise = max(variance(logarithms), sum(by_query))
    freedom = (len(shared) - 1) * _effective_number(by_query)
    margin = t_quantile(freedom, LEVEL_OF_A_LOOK / 2) * sqrt(noise / len(shared))
    return exp(fmean(logarithms) - margin)


def _effects(layout: LayoutTimes, numbers: list[int]) -> list[list[float]]:
    """Weigh the logarithms of each query's times by the query's share of the layout's time."""
    whole, effects = sum(layout.rounds[x] for x in numbers), []
    for query, cell in layout.cells.items():
        times = list(map(cell.rounds.__getitem__, numbers))
        share = layout.weights[query] * sum(times) / whole
        effects.append([share * log(each) for each in times])
    return effects


def _effective_number(variances: list[float]) -> float:
    """Count the queries that the noise comes from, by Welch and Satterthwaite's formula."""
    squares = sum(each**2 for each in variances)
    return sum(variances) ** 2 / squares if squares else 1
