"""Which layout to use for all of a result's queries together."""

import math
from dataclasses import dataclass

from harness.results import ranking, statistics
from harness.results.model import USUAL_BUILDERS, Layout, Measurement, Query, Result
from harness.results.statistics import FEWEST_ROUNDS, THRESHOLD

# The cost of maintaining each layout option as the data grows.
UPKEEP = {
    "partition_by": 1,
    "sort_by": 1,
    "bloom_filters": 1,
    "bucket_by": 2,
    "codec": 0.5,
    "keep_newest": 2,
}
LEAVING_HIVE = 100  # more than any change that its readers would not notice


@dataclass(frozen=True)
class Option:
    layout: Layout
    cells: dict[str, Measurement]  # by query
    seconds: float  # the weighted mean of the queries' medians
    rounds: statistics.Rounds  # the weighted mean of the queries' times, in each round

    def speed_up_interval(self, base: "Option") -> tuple[float, float] | None:
        """Return the 95% interval, or None if the two have too few rounds in common."""
        found, shown = statistics.ratio(base.rounds, self.rounds), base.seconds / self.seconds
        return (min(found.low, shown), max(found.high, shown)) if found.low else None


@dataclass(frozen=True)
class Advice:
    engine: str
    queries: list[Query]
    options: list[Option]  # the layouts that gave every answer right
    base: Option | None  # None, where the run left that layout out
    fastest: Option
    favourite: Option  # it would be chosen if the times were exact
    chosen: Option
    can_tell: bool  # whether there were enough samples to find a significant difference

    @property
    def keeps_base(self) -> bool:
        return self.chosen is self.base

    @property
    def rival(self) -> Option:
        """The fastest of those that were not chosen."""
        return min((x for x in self.options if x is not self.chosen), key=lambda x: x.seconds)

    @property
    def script(self) -> str | None:
        return self.chosen.layout.script if self.can_tell and not self.keeps_base else None

    @property
    def queries_to_pay_off(self) -> int | None:
        if not self.base or self.keeps_base:
            return None
        return math.ceil(
            self.chosen.layout.build_seconds / (self.base.seconds - self.chosen.seconds)
        )


def advise(result: Result, engine: str | None = None) -> Advice | None:
    """None, unless two layouts gave every answer right. An empty answer counts for nothing."""
    if not result.dataset.filter_takes_whole_files:  # its layouts did not read the same rows
        return None
    engine = engine or result.run.engines[0]
    asked = {cell.query for cell in result.measurements if cell.engine == engine}
    left_out = {cell.query for cell in result.unsupported if cell.engine == engine} - asked
    queries = [x for x in result.queries if x.rows != 0 and x.name not in left_out]
    options = [
        each for layout in result.layouts if (each := _option(result, layout, queries, engine))
    ]
    if len(options) < 2:
        return None
    base = next((each for each in options if each.layout.name == result.base), None)
    fastest = min(options, key=lambda each: each.seconds)
    promising = [each for each in options if not base or _promises(base, each)]
    helping = [x for x in promising if not base or statistics.is_slower(base.rounds, x.rounds)]
    favourite, chosen = (_simplest(each) or base or fastest for each in (promising, helping))
    can_tell = len(fastest.rounds) >= FEWEST_ROUNDS and all(
        len(x.rounds) >= FEWEST_ROUNDS or statistics.has_lost(x.rounds, fastest.rounds)
        for x in options
    )
    return Advice(engine, queries, options, base, fastest, favourite, chosen, can_tell)


def advise_each(result: Result) -> dict[str, Advice]:
    return {x: advice for x in result.run.engines if (advice := advise(result, x))}


def serving_all(each: list[Advice]) -> Layout | None:
    """The simplest layout that every engine reads, and that none is shown to be slower on."""

    def serving(advice: Advice) -> set[str]:
        best = advice.chosen
        return {
            x.layout.name
            for x in advice.options
            if x.seconds <= best.seconds or not statistics.differ(x.rounds, best.rounds)
        }

    names = set.intersection(*map(serving, each))
    chosen = [advice.chosen.layout for advice in each]
    layouts = [option.layout for option in each[0].options if option.layout.name in names]
    return min(layouts, key=lambda x: (-chosen.count(x), complexity(x)), default=None)


def complexity(layout: Layout) -> float:
    """For tables that exist, the simplest layout is the one that changes least."""
    if layout.is_compaction:
        return 0
    if layout.has_iceberg:
        return LEAVING_HIVE + sum(UPKEEP.get(choice, 0) for choice in layout.definition)
    if layout.changes:
        return sum(change.shapes_files for change in layout.changes)
    rewritten = [table.definition for table in layout.tables if table.is_changed]
    definitions = rewritten if layout.tables else [layout.definition]
    return len(rewritten) + sum(UPKEEP.get(choice, 0) for each in definitions for choice in each)


def _promises(base: Option, other: Option) -> bool:
    is_faster = statistics.ratio(base.rounds, other.rounds).value > THRESHOLD
    return is_faster and ranking.is_worthwhile(base.seconds, other.seconds)


def _simplest(options: list[Option]) -> Option | None:
    """Return the simplest of the options that are within 10% of every other."""

    def lag(option: Option) -> float:
        return max(statistics.ratio(option.rounds, other.rounds).value for other in options)

    near = [each for each in options if lag(each) <= THRESHOLD]
    simplest = min(near, key=lambda each: (complexity(each.layout), each.seconds), default=None)
    return simplest or min(options, key=lag, default=None)


def _option(result: Result, layout: Layout, queries: list[Query], engine: str) -> Option | None:
    own = [m for m in result.measurements if (m.label, m.engine) == (layout.label, engine)]
    cells = {cell.query: cell for cell in own if cell.is_timed}
    if layout.builder not in USUAL_BUILDERS or not all(cell.is_right for cell in own):
        return None
    if not (rounds := ranking.means_by_round(queries, cells)):
        return None
    weights = [query.weight / sum(each.weight for each in queries) for query in queries]
    cells = {query.name: cells[query.name] for query in queries}
    mean = sum(weight * cell.median for weight, cell in zip(weights, cells.values(), strict=True))
    return Option(layout, cells, mean, rounds)
