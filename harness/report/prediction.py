"""What a run on a sample predicts for the whole table."""

import math
from collections.abc import Callable, Iterator

from harness.report.document import Block, Heading, Paragraph, Table
from harness.report.wording import ABSENT, listed, seconds, size
from harness.results.model import PredictedLayout, PredictedValue, Result
from harness.results.prediction import chosen


def headline(result: Result) -> str | None:
    if not (result.prediction and (best := chosen(result))):
        return None
    layout = next(each for each in result.layouts if each.name == best.name)
    changes = list(dict.fromkeys(x.what for x in layout.changes if x.shapes_files))
    advice = f"change its {listed(changes)}, as in {best.name}" if changes else f"use {best.name}"
    if best.name == result.base:
        advice = "leave it as it is, since the sample shows no gain that is worth a rewrite"
    whole, share = size(result.prediction.source_bytes), result.prediction.shares[1]
    return f"A prediction for all {whole}, from {share:.0%} of it: {advice}."


def blocks(result: Result) -> Iterator[Block]:
    if not (prediction := result.prediction):
        return
    base = next((each for each in prediction.layouts if each.name == result.base), None)
    header = ["Layout", "A query", "Size", "Build time", "Paid off after"]
    rows = [
        [
            *(each.name, _shown(each.seconds, seconds), _shown(each.bytes, size)),
            *(_shown(each.build_seconds, seconds), _pay_off(base, each)),
        ]
        for each in prediction.layouts
    ]
    yield Heading("Prediction")
    if not rows:
        yield Paragraph("There is none: that takes two layouts with right answers on both samples.")
        return
    yield Table(header, rows, numeric=header[1:])
    yield Paragraph(
        "These figures are predicted for the whole table, and not measured. They lie on the line "
        f"through runs on {prediction.shares[0]:.1%} and {prediction.shares[1]:.1%} of it. A "
        "build time, and so a pay-off, is the least sure: it rests on one build at each size. All "
        "other figures in this report were measured on the larger sample. For a script that "
        "builds a layout, run without --sample and name it in --layouts."
    )


def _shown(guess: PredictedValue, spelled: Callable[[float], str]) -> str:
    return f"{spelled(guess.value)} ({spelled(guess.low)} to {spelled(guess.high)})"


def _pay_off(base: PredictedLayout | None, other: PredictedLayout) -> str:
    if not base or base.seconds.value <= other.seconds.value:
        return ABSENT

    def queries(build: float, saved: float) -> str:
        return f"{math.ceil(build / saved):,}" if saved > 0 else "never"

    build, before, after = other.build_seconds, base.seconds, other.seconds
    least, most = (
        queries(build.low, before.high - after.low),
        queries(build.high, before.low - after.high),
    )
    return f"{queries(build.value, before.value - after.value)} queries ({least} to {most})"
