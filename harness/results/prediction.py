"""Predictions for a whole table, extrapolated linearly from benchmark runs on two samples."""

import math
from collections.abc import Collection

from harness.results import ranking, statistics
from harness.results.choice import LayoutTimes, complexity, recommend
from harness.results.model import PredictedLayout, PredictedValue, Prediction, Result

# Widens each range, to cover how far whole tables were measured to lie from the straight line.
BEND = 1.5


def predict(small: Result, large: Result, shares: tuple[float, float]) -> Prediction:
    def line(at_small: float, at_large: float) -> float:
        """Extrapolate a figure, which cannot shrink with more data or grow faster than the data."""
        slope = (at_large - at_small) / (shares[1] - shares[0])
        return min(max(at_large + slope * (1 - shares[1]), at_large), at_large / shares[1])

    def predicted(
        before: Collection[float], after: Collection[float], middle: tuple[float, float]
    ) -> PredictedValue:
        value = line(*middle)
        low, high = line(max(before), min(after)), line(min(before), max(after))
        return PredictedValue(value=value, low=min(low, value) / BEND, high=max(high, value) * BEND)

    def of(one: float, other: float) -> PredictedValue:
        return predicted([one], [other], (one, other))

    def of_a_build(one: float, other: float) -> PredictedValue:
        """Predict a build time, with a wide range: a sample may use one writer where the whole
        table uses one per core, and a slow start can hide all growth in a short build."""
        value, cores = line(one, other), large.environment.cores or math.inf
        low, high = max(other, value / cores), other / shares[1]
        return PredictedValue(value=value, low=low / BEND, high=high * BEND)

    layouts = []
    answered = {query.name for query in small.queries if query.rows}
    queries = [query for query in large.queries if query.rows and query.name in answered]
    runs = (run.model_copy(update={"queries": queries}) for run in (small, large))
    earlier, later = ({x.layout.name: x for x in _options(run)} for run in runs)
    for name in (x for x in later if x in earlier):
        one, other = earlier[name], later[name]
        layouts.append(
            PredictedLayout(
                name=name,
                seconds=predicted(
                    one.rounds.values(), other.rounds.values(), (one.seconds, other.seconds)
                ),
                bytes=of(one.layout.bytes, other.layout.bytes),
                build_seconds=of_a_build(one.layout.build_seconds, other.layout.build_seconds),
            )
        )
    whole = round(line(small.dataset.bytes, large.dataset.bytes))
    return Prediction(shares=shares, source_bytes=whole, layouts=layouts)


def chosen(result: Result) -> PredictedLayout | None:
    """Return the simplest layout that is about as fast as the fastest, or the starting layout.

    A line through two noisy points can show a large gain where there is none. So a layout must
    also have been faster than the starting layout when measured on the larger sample.
    """
    layouts = result.prediction.layouts if result.prediction else []
    if len(layouts) < 2:
        return None
    if base := next((each for each in layouts if each.name == result.base), None):
        rounds = {option.layout.name: option.rounds for option in _options(result)}
        layouts = [
            each
            for each in layouts
            if statistics.is_slower(rounds[base.name], rounds[each.name])
            and ranking.is_worthwhile(base.seconds.value, each.seconds.value)
        ]
    least = min((each.seconds.value for each in layouts), default=0)
    upkeep = {layout.name: complexity(layout) for layout in result.layouts}
    near = (x for x in layouts if not statistics.far_apart(x.seconds.value, least))
    return min(near, key=lambda each: (upkeep[each.name], each.seconds.value), default=base)


def _options(result: Result) -> list[LayoutTimes]:
    return found.options if (found := recommend(result)) else []
