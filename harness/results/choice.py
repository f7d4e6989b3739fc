"""The recommendation of one layout for all of a result's queries."""

from dataclasses import dataclass, replace
from functools import cached_property

from harness.results import ranking, statistics
from harness.results.model import (
    USUAL_BUILDERS,
    LayoutDefinition,
    MeasuredLayout,
    Measurement,
    Query,
    Result,
)
from harness.results.statistics import FEWEST_ROUNDS, THRESHOLD

# The cost of maintaining each layout option as the data grows.
UPKEEP = {
    "partition_by": 1,
    "sort_by": 1,
    "bloom_filters": 1,
    "bucket_by": 2,
    "codec": 0.5,
    "row_group_mb": 0.5,
    "keep_newest": 2,
}
LEAVING_HIVE = 100  # Iceberg costs more than any change that the table's readers do not notice


@dataclass(frozen=True)
class LayoutTimes:
    layout: MeasuredLayout
    cells: dict[str, Measurement]  # by query
    weights: dict[str, float]  # by query; they add up to 1
    rounds: statistics.Rounds  # the weighted mean of the queries' times, in each round

    @cached_property
    def seconds(self) -> float:
        """The weighted mean of the queries' medians."""
        return sum(self.weights[query] * cell.median for query, cell in self.cells.items())

    def beside(self, other: "LayoutTimes") -> "LayoutTimes":
        """Keep only the rounds shared with `other`, because the machine's speed varies."""
        cells = {query: cell.within(other.rounds) for query, cell in self.cells.items()}
        return replace(self, cells=cells)

    def speed_up(self, base: "LayoutTimes") -> float:
        return base.beside(self).seconds / self.beside(base).seconds

    def speed_up_interval(self, base: "LayoutTimes") -> tuple[float, float] | None:
        """Return the 95% interval, or None if the two have too few rounds in common."""
        found, shown = statistics.ratio(base.rounds, self.rounds), self.speed_up(base)
        return (min(found.low, shown), max(found.high, shown)) if found.low else None


@dataclass(frozen=True)
class Recommendation:
    engine: str
    queries: list[Query]
    options: list[LayoutTimes]  # the layouts that gave every answer correctly
    base: LayoutTimes | None  # the starting layout, if it is among the options
    fastest: LayoutTimes
    favourite: LayoutTimes  # would be chosen if the times had no noise
    chosen: LayoutTimes
    can_tell: bool  # whether there were enough rounds to find a significant difference

    @property
    def keeps_base(self) -> bool:
        return self.chosen is self.base

    @property
    def rival(self) -> LayoutTimes:
        """The fastest layout that was not chosen."""
        others = (each for each in self.options if each is not self.chosen)
        return min(others, key=lambda x: statistics.ratio(x.rounds, self.chosen.rounds).value)

    @property
    def compared(self) -> tuple[LayoutTimes, LayoutTimes] | None:
        """The starting layout and the chosen layout (or the rival), in their shared rounds."""
        other = self.rival if self.keeps_base else self.chosen
        return (self.base.beside(other), other.beside(self.base)) if self.base else None

    @property
    def script(self) -> str | None:
        return self.chosen.layout.script if self.can_tell and not self.keeps_base else None


def recommend(result: Result, engine: str | None = None) -> Recommendation | None:
    """Recommend a layout, if two answered every query correctly. Empty answers are ignored."""
    if not result.dataset.filter_takes_whole_files:  # the layouts did not read the same rows
        return None
    engine = engine or result.run.engines[0]
    queries = _queries(result, engine)
    options = list(filter(None, (_option(result, x, queries, engine) for x in result.layouts)))
    if len(options) < 2:
        return None
    base = next((each for each in options if each.layout.name == result.base), None)
    fastest = min(options, key=lambda each: _lag(each, options))
    promising = [each for each in options if not base or _promises(base, each)]
    helping = [x for x in promising if not base or statistics.is_slower(base.rounds, x.rounds)]
    favourite, chosen = (_simplest(each) or base or fastest for each in (promising, helping))
    lost = {x.layout.label for x in options if statistics.has_lost(x.rounds, fastest.rounds)}
    can_tell = short_of_rounds(result, engine) <= lost
    return Recommendation(engine, queries, options, base, fastest, favourite, chosen, can_tell)


def short_of_rounds(result: Result, engine: str) -> set[str]:
    """Return the labels of the layouts that could be recommended, but need more rounds."""
    queries = _queries(result, engine)
    return {
        layout.label
        for layout in result.layouts
        if (cells := _right_cells(result, layout, queries, engine))
        and len(ranking.means_by_round(queries, cells)) < FEWEST_ROUNDS
    }


def recommend_per_engine(result: Result) -> dict[str, Recommendation]:
    return {x: found for x in result.run.engines if (found := recommend(result, x))}


def best_for_all_engines(each: list[Recommendation]) -> MeasuredLayout | None:
    """Return the simplest layout that no engine runs measurably slower than its best layout."""

    def serving(choice: Recommendation) -> set[str]:
        best = choice.chosen
        return {
            x.layout.name
            for x in choice.options
            if x.seconds <= best.seconds or not statistics.differ(x.rounds, best.rounds)
        }

    names = set.intersection(*map(serving, each))
    chosen = [choice.chosen.layout for choice in each]
    layouts = [option.layout for option in each[0].options if option.layout.name in names]
    return min(layouts, key=lambda x: (-chosen.count(x), complexity(x)), default=None)


def complexity(layout: MeasuredLayout) -> float:
    """Rate a layout's complexity. For an existing table, the smallest change is the simplest."""
    if layout.is_compaction:
        return 0
    if layout.has_iceberg:
        return LEAVING_HIVE + _upkeep([layout.definition])
    if layout.changes:
        return sum(change.shapes_files for change in layout.changes)
    rewritten = [table.definition for table in layout.tables if table.is_changed]
    return len(rewritten) + _upkeep(rewritten if layout.tables else [layout.definition])


def _upkeep(definitions: list[LayoutDefinition]) -> float:
    return sum(UPKEEP.get(key, 0) for each in definitions for key in each.model_fields_set)


def _promises(base: LayoutTimes, other: LayoutTimes) -> bool:
    is_faster = statistics.ratio(base.rounds, other.rounds).value > THRESHOLD
    before, after = base.beside(other), other.beside(base)
    return is_faster and ranking.is_worthwhile(before.seconds, after.seconds)


def _simplest(options: list[LayoutTimes]) -> LayoutTimes | None:
    """Return the simplest of the options that are within 10% of every other."""
    near = [each for each in options if _lag(each, options) <= THRESHOLD]
    return min(
        near or options,
        key=lambda each: (complexity(each.layout) if near else 0, _lag(each, options)),
        default=None,
    )


def _lag(option: LayoutTimes, options: list[LayoutTimes]) -> float:
    return max(statistics.ratio(option.rounds, other.rounds).value for other in options)


def _queries(result: Result, engine: str) -> list[Query]:
    asked = {cell.query for cell in result.measurements if cell.engine == engine}
    left_out = {cell.query for cell in result.unsupported if cell.engine == engine} - asked
    return [x for x in result.queries if x.rows != 0 and x.name not in left_out]


def _right_cells(
    result: Result, layout: MeasuredLayout, queries: list[Query], engine: str
) -> dict[str, Measurement]:
    """Return the layout's measurement of each query, or nothing if any is missing or wrong."""
    own = {m.query: m for m in result.measurements if (m.label, m.engine) == (layout.label, engine)}
    is_right = layout.builder in USUAL_BUILDERS and all(cell.is_right for cell in own.values())
    is_whole = all(query.name in own for query in queries)
    return {query.name: own[query.name] for query in queries} if is_right and is_whole else {}


def _option(
    result: Result, layout: MeasuredLayout, queries: list[Query], engine: str
) -> LayoutTimes | None:
    cells = _right_cells(result, layout, queries, engine)
    if not (rounds := ranking.means_by_round(queries, cells)):
        return None
    total = sum(query.weight for query in queries)
    return LayoutTimes(layout, cells, {x.name: x.weight / total for x in queries}, rounds)
