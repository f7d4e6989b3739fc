"""Decides which layouts take part in a round: those that could still be recommended."""

from harness.results import choice, ranking, statistics
from harness.results.choice import LayoutTimes
from harness.results.model import Result
from harness.results.statistics import FEWEST_ROUNDS, THRESHOLD


def contenders(result: Result, engine: str, number: int) -> set[str]:
    """Return the layouts' labels. Only earlier rounds count, so a resumed run decides the same."""
    if not result.run.stops_early or number <= FEWEST_ROUNDS:
        return {layout.label for layout in result.layouts}
    cells = [
        cell.model_copy(update={"samples": [x for x in cell.samples if x.round < number]})
        for cell in result.measurements
    ]
    so_far = result.model_copy(update={"measurements": cells})
    short = choice.short_of_rounds(so_far, engine)  # some of their timed runs were flagged
    if not (advice := choice.recommend(so_far, engine)):
        return {layout.label for layout in result.layouts} if short else set()
    favourite = advice.favourite
    rivals = short | {
        each.layout.label
        for each in advice.options
        if each is not favourite and not _is_settled(each, favourite, advice.base)
    }
    return rivals | {favourite.layout.label} if rivals else set()


def _is_settled(rival: LayoutTimes, favourite: LayoutTimes, base: LayoutTimes | None) -> bool:
    """Tell whether the favourite would stand, even at the rival's end of the interval."""
    least = statistics.ratio(rival.rounds, favourite.rounds).low
    if rival is base:  # a change must be shown to help
        return least > 1
    is_trifling = favourite is base and not ranking.is_worthwhile(
        favourite.seconds, favourite.seconds * least
    )
    return least > 1 / THRESHOLD or is_trifling
