"""Predictions for a whole table: what a sample measured, grown as the model expects it to grow."""

from dataclasses import replace

from harness.results import choice, ranking, statistics
from harness.results.choice import LayoutTimes, Recommendation, complexity
from harness.results.forecast import Forecast, LayoutForecast
from harness.results.model import PredictedLayout, PredictedValue, Result

DOUBT = 1.5  # widens each range, for the model's own error


def layouts(result: Result, part: Forecast, whole: Forecast) -> list[PredictedLayout]:
    """Predict each layout that the result ranks. The forecasts are of its sample and its table."""
    return [
        _anchored(each, part.candidate(each.layout.name), whole.candidate(each.layout.name))
        for each in _options(result)
    ]


def _anchored(
    measured: LayoutTimes, part: LayoutForecast, whole: LayoutForecast
) -> PredictedLayout:
    queries = {
        name: _grown(cell.median, part.queries[name].seconds, whole.queries[name].seconds)
        for name, cell in measured.cells.items()
    }
    seconds = sum(measured.weights[name] * each for name, each in queries.items())
    rounds = [each * seconds / measured.seconds for each in measured.rounds.values()]
    layout = measured.layout
    return PredictedLayout(
        name=layout.name,
        seconds=_around(seconds, *rounds),
        queries=queries,
        bytes=_around(_grown(layout.bytes, part.bytes, whole.bytes)),
        build_seconds=_around(
            _grown(layout.build_seconds, part.build_seconds, whole.build_seconds),
            # A short build is mostly its start, which says little about the rest.
            max(layout.build_seconds, whole.build_seconds),
        ),
    )


def _grown(measured: float, part: float, whole: float) -> float:
    return measured * max(1, whole / part) if part else measured


def _around(*values: float) -> PredictedValue:
    return PredictedValue(value=values[0], low=min(values) / DOUBT, high=max(values) * DOUBT)


def recommend(result: Result) -> Recommendation | None:
    """Return the recommendation for the whole table, which may not be the one for its sample."""
    found, best = choice.recommend(result), chosen(result)
    if not (found and best):
        return found
    return replace(found, chosen=next(x for x in found.options if x.layout.name == best.name))


def chosen(result: Result) -> PredictedLayout | None:
    """Return the simplest layout that is about as fast as the fastest, or the starting layout.

    No rewrite rests on the model alone: the layout must have been faster on the sample too.
    """
    among = result.prediction.layouts if result.prediction else []
    if len(among) < 2:
        return None
    if base := next((each for each in among if each.name == result.base), None):
        rounds = {option.layout.name: option.rounds for option in _options(result)}
        among = [
            each
            for each in among
            if statistics.is_slower(rounds[base.name], rounds[each.name])
            and ranking.is_worthwhile(base.seconds.value, each.seconds.value)
        ]
    least = min((each.seconds.value for each in among), default=0)
    upkeep = {layout.name: complexity(layout) for layout in result.layouts}
    near = (x for x in among if not statistics.far_apart(x.seconds.value, least))
    return min(near, key=lambda each: (upkeep[each.name], each.seconds.value), default=base)


def _options(result: Result) -> list[LayoutTimes]:
    return found.options if (found := choice.recommend(result)) else []
