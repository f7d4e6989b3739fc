"""What a run on a sample predicts for the whole table."""

import math
from collections.abc import Callable, Iterator

from harness.report import layout_words
from harness.report.document import Block, Heading, Paragraph, Table
from harness.report.wording import ABSENT, seconds, size
from harness.results.model import PredictedLayout, PredictedValue, Result
from harness.results.prediction import chosen


def headline(result: Result) -> str | None:
    if not (result.prediction and (best := chosen(result))):
        return None
    layout = next(each for each in result.layouts if each.name == best.name)
    words = layout_words.of_measured(layout, in_full=True)
    action = f"use the {best.name} layout" + (f", which is {words}" if words else "")
    if best.name == result.base:
        action = "keep the starting layout, since the sample shows no gain that is worth a rewrite"
    whole, share = size(result.prediction.source_bytes), result.prediction.shares[1]
    return f"A prediction for all {whole}, from {share:.0%} of it: {action}."


def blocks(result: Result) -> Iterator[Block]:
    if not (prediction := result.prediction):
        return
    base = next((each for each in prediction.layouts if each.name == result.base), None)
    header = ["Layout", "Query time", "Size", "Build time", "Break-even"]
    rows = [
        [
            *(each.name, _shown(each.seconds, seconds), _shown(each.bytes, size)),
            *(_shown(each.build_seconds, seconds), _pay_off(base, each)),
        ]
        for each in prediction.layouts
    ]
    yield Heading("Prediction")
    if not rows:
        yield Paragraph("A prediction needs two layouts that give correct answers on the sample.")
        return
    yield Table(header, rows, numeric=header[1:])
    yield Paragraph(
        "These figures are predicted for the whole table, and not measured. The build time and the "
        "break-even are the least certain, because the sample was built only once. All other "
        f"figures in this report were measured on {prediction.shares[1]:.1%} of the table."
    )


def _shown(predicted: PredictedValue, spelled: Callable[[float], str]) -> str:
    return f"{spelled(predicted.value)} ({spelled(predicted.low)} to {spelled(predicted.high)})"


def _pay_off(base: PredictedLayout | None, other: PredictedLayout) -> str:
    if not base or base.seconds.value <= other.seconds.value:
        return ABSENT

    def queries(build: float, saved: float) -> str:
        return f"{math.ceil(build / saved):,}" if saved > 0 else "never"

    build, before, after = other.build_seconds, base.seconds, other.seconds
    least = queries(build.low, before.high - after.low)
    most = queries(build.high, before.low - after.high)
    return f"{queries(build.value, before.value - after.value)} queries ({least} to {most})"
