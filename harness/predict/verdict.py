"""Chooses among predicted layouts, and says why."""

from typing import NamedTuple

from harness.results.forecast import LayoutForecast
from harness.workload.layout import Layout
from harness.workload.schema import Definition

# Half of what a measured gain must reach, as a prediction only decides what is measured.
WORTH_MEASURING_SECONDS, WORTH_MEASURING_RATIO = 0.25, 1.5
LEAST_GAIN, CLOSE = 1.1, 1.05


class PredictedChoice(NamedTuple):
    recommended: str
    rival: str | None
    reason: str


def of(candidates: list[LayoutForecast], workload: Definition) -> PredictedChoice:
    """Choose from the candidates, which come in the order of their cost."""
    base = next(each for each in candidates if each.name == workload.base)
    worthwhile = [x for x in candidates if x.cost < base.cost and _is_worth_measuring(base, x)]
    if not worthwhile:
        return PredictedChoice(base.name, None, _why_not(base, candidates))
    best = worthwhile[0]
    close = (each for each in worthwhile if each.cost <= best.cost * CLOSE)
    rival = next((x.name for x in close if _shape(x, workload) != _shape(best, workload)), None)
    reason = (
        f"Of {len(candidates):,} layouts, {best.name} has the least predicted cost: a query takes "
        f"{best.seconds:.2g} s in place of {base.seconds:.2g} s."
    )
    return PredictedChoice(best.name, rival, reason)


def _is_worth_measuring(base: LayoutForecast, other: LayoutForecast) -> bool:
    saved, ratio = base.seconds - other.seconds, base.seconds / other.seconds
    return ratio >= WORTH_MEASURING_RATIO or (
        ratio > LEAST_GAIN and saved >= WORTH_MEASURING_SECONDS
    )


def _why_not(base: LayoutForecast, candidates: list[LayoutForecast]) -> str:
    fastest = min(candidates, key=lambda each: each.seconds)
    if _is_worth_measuring(base, fastest):
        return (
            f"{fastest.name} is predicted to make the queries faster, but its writes and its "
            "storage would cost more than that saves."
        )
    return (
        f"None of the {len(candidates) - 1:,} other layouts is predicted to save enough. The "
        f"fastest would take {fastest.seconds:.2g} s for a query, in place of {base.seconds:.2g} s."
    )


def _shape(candidate: LayoutForecast, workload: Definition) -> list[object]:
    """Return the choices whose effect on the time is the least certain."""
    layout = Layout.model_validate(candidate.definition)
    stored = (workload.storage(layout, table.name) for table in workload.tables)
    return [(each.format, each.partition_by, each.sort_by[:1]) for each in stored]
