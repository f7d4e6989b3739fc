"""The ranking of the layouts for each query."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from harness.results import statistics
from harness.results.model import Measurement, Query, Result

# A gain below both limits is not worth a second copy of the data, even if it is significant.
WORTHWHILE_SECONDS = 0.5
WORTHWHILE_RATIO = 2


@dataclass(frozen=True)
class QueryRanking:
    """The layouts' measurements for one query on one engine."""

    name: str  # the query's name, and the engine's if the run has several
    cells: list[Measurement]
    ranked: list[Measurement]  # fastest first; never a wrong, failed or empty answer
    base: str

    @property
    def baseline(self) -> Measurement | None:
        return self.ranked_layout(self.base)

    def ranked_layout(self, name: str) -> Measurement | None:
        return next((cell for cell in self.ranked if cell.label == name), None)

    @cached_property
    def fastest(self) -> list[Measurement]:
        """The layouts that are not significantly slower than any other."""
        times = [cell.rounds for cell in self.ranked]
        return [
            cell
            for cell, own in zip(self.ranked, times, strict=True)
            if not any(statistics.is_slower(own, other) for other in times)
        ] or self.ranked[:1]

    def speed_up(self, cell: Measurement) -> float | None:
        return slowness(self.baseline, cell) if self.baseline and cell in self.ranked else None

    def differs_from_baseline(self, cell: Measurement) -> bool:
        return bool(self.baseline and statistics.differ(self.baseline.rounds, cell.rounds))


def slowness(one: Measurement, other: Measurement) -> float:
    """Divide the medians of the shared rounds, because the machine's speed varies."""
    return one.within(other.rounds).median / other.within(one.rounds).median


def is_worthwhile(before: float, after: float) -> bool:
    return before - after >= WORTHWHILE_SECONDS or before >= after * WORTHWHILE_RATIO


def means_by_round(queries: list[Query], cells: Mapping[str, Measurement]) -> dict[int, float]:
    """Return the weighted mean query time of each round in which every query was timed."""
    if not queries or any(query.name not in cells for query in queries):
        return {}
    times = [cells[query.name].rounds for query in queries]
    total = sum(query.weight for query in queries)
    return {
        number: sum(x.weight / total * own[number] for x, own in zip(queries, times, strict=True))
        for number in sorted(set.intersection(*map(set, times)))
    }


def by_query(result: Result) -> list[QueryRanking]:
    found, order = [], {layout.label: at for at, layout in enumerate(result.layouts)}
    for query in result.queries:
        for engine in result.run.engines:
            cells = [m for m in result.measurements if (m.query, m.engine) == (query.name, engine)]
            cells.sort(key=lambda cell: order.get(cell.label, len(order)))
            rankable = [cell for cell in cells if query.rows and cell.is_timed]
            ranked = sorted(rankable, key=lambda cell: cell.median)
            name = f"{query.name} on {engine}" if len(result.run.engines) > 1 else query.name
            if cells:
                found.append(QueryRanking(name, cells, ranked, result.base))
    return found
