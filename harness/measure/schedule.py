"""Orders the timed runs, and estimates how long the remaining ones will take."""

import random
from collections.abc import Mapping, Sequence
from statistics import mean
from typing import NamedTuple

WARM_UP = 0
CONTROL_WARM_UPS = 4  # each container compiles the control query's code anew


class Turn(NamedTuple):
    round: int
    query: str | None  # None for the control query
    layout: str | None


def turns(queries: Sequence[str], layouts: Sequence[str], rounds: int, seed: int) -> list[Turn]:
    """Schedule the warm-ups, and then rounds that shuffle the layouts in a seeded order."""
    shuffler = random.Random(seed)
    order = [Turn(WARM_UP, query, layout) for query in queries for layout in layouts]
    order += [Turn(WARM_UP, None, None)] * CONTROL_WARM_UPS
    for number in range(1, rounds + 1):
        order.append(Turn(number, None, None))
        for query in queries:
            order += [Turn(number, query, each) for each in shuffler.sample(layouts, len(layouts))]
    return order


def seconds_left(remaining: Sequence[Turn], latest: Mapping[Turn, float]) -> float:
    """Estimate each query from its last timed run, or else from others on the same layout."""
    by_cell = {(turn.query, turn.layout): seconds for turn, seconds in latest.items()}

    def guess(turn: Turn) -> float:
        alike = [seconds for (_, layout), seconds in by_cell.items() if layout == turn.layout]
        return by_cell.get((turn.query, turn.layout)) or mean(alike or by_cell.values() or [0])

    return sum(map(guess, remaining))
