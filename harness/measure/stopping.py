"""Decides which layouts take part in a round: those that could still be recommended."""

from harness.measure.rivalry import least_ratio
from harness.results import choice, ranking, statistics
from harness.results.choice import LayoutTimes, Recommendation
from harness.results.model import Result
from harness.results.statistics import FEWEST_ROUNDS, LOST_ROUNDS, THRESHOLD


def contenders(result: Result, engine: str, number: int) -> set[str]:
    """Return the layouts' labels. Only earlier rounds count, so a resumed run decides the same."""
    every = {layout.label for layout in result.layouts}
    if not result.run.stops_early or number <= fewest_rounds(result):
        return every
    cells = [
        cell.model_copy(update={"samples": [x for x in cell.samples if x.round < number]})
        for cell in result.measurements
    ]
    so_far = result.model_copy(update={"measurements": cells})
    short = choice.short_of_rounds(so_far, engine)  # some of their timed runs were flagged
    if not (advice := choice.recommend(so_far, engine)):
        return every if short else set()
    favourite = advice.favourite
    lost = {x.layout.label for x in advice.options if result.forecast and _has_lost(x, advice)}
    rivals = short | {
        each.layout.label
        for each in advice.options
        if each is not favourite and not _is_settled(each, favourite, advice.base)
    }
    return rivals - lost | {favourite.layout.label} if rivals - lost else set()


def fewest_rounds(result: Result) -> int:
    """`advise` spends most of its time on a slow starting layout, so it drops one that has lost."""
    return LOST_ROUNDS if result.forecast else FEWEST_ROUNDS


def _has_lost(rival: LayoutTimes, advice: Recommendation) -> bool:
    """Tell whether the rival is far behind on every query, so that none can be reported slower."""
    return all(
        statistics.has_lost(cell.rounds, leader.cells[query].rounds)
        for query, cell in rival.cells.items()
        for leader in (advice.favourite, advice.fastest)
    )


def _is_settled(rival: LayoutTimes, favourite: LayoutTimes, base: LayoutTimes | None) -> bool:
    """Tell whether the favourite would stand, even at the rival's end of the interval."""
    if rival is base:  # a change must be shown to help, by the interval that the report gives
        return statistics.ratio(rival.rounds, favourite.rounds).low > 1
    least = least_ratio(rival, favourite)
    is_trifling = favourite is base and not ranking.is_worthwhile(
        favourite.seconds, favourite.seconds * least
    )
    return least > 1 / THRESHOLD or is_trifling
