"""The first screen of a comparison: its outcome, what changed most, and the two runs."""

from collections import Counter
from collections.abc import Iterator
from math import log
from pathlib import Path

from harness.report.document import Bar, Bars, Decision, Fact, Tone
from harness.report.gate.alarms import SPEEDS, alarms, doubt, suspects
from harness.report.notes import reservation
from harness.report.wording import change, count, listed, minute, some, times
from harness.results import differences
from harness.results.comparison import CellChange, Comparison, GateOutcome
from harness.results.model import Result
from harness.results.statistics import THRESHOLD
from harness.results.timing import MARGIN, Speed

MOST_BARS = 3
COLOURS = {Speed.SLOWER: 0, Speed.UNCLEAR: 1, Speed.SAME: 2, Speed.FASTER: 3}  # red to green
TONES: dict[GateOutcome, Tone] = {
    GateOutcome.REGRESSION: "bad",
    GateOutcome.NONE: "good",
    GateOutcome.UNDECIDED: "unsure",
}


def verdict(comparison: Comparison) -> str:
    doubted = doubt(comparison) if comparison.outcome == GateOutcome.UNDECIDED else None
    return doubted[0] if doubted else comparison.outcome


def decision(comparison: Comparison, places: tuple[Path, Path], notes: list[str]) -> Decision:
    return Decision(
        f"{verdict(comparison).capitalize()}. {_most_changed(comparison)}",
        TONES[comparison.outcome],
        list(_facts(comparison, places)),
        _chart(comparison),
        reservation(notes),
    )


def by_change(comparison: Comparison) -> list[CellChange]:
    """Sort regressions first and possible regressions next, each by the size of the change."""

    def urgency(each: CellChange) -> tuple[bool, bool, bool, float]:
        ratio = each.timing.ratio if each.timing else 1
        is_suspect = each.speed == Speed.UNCLEAR and ratio > 1
        return bool(each.fault), each.fails, is_suspect, abs(log(ratio))

    return sorted(comparison.cells, key=urgency, reverse=True)


def _most_changed(comparison: Comparison) -> str:
    if found := alarms(comparison):
        return f"{found[0]}." if len(found) == 1 else f"The worst of {len(found)} is {found[0]}."
    if slower := suspects(comparison):
        (first, ratio), *others = slower
        more = f", and {len(others)} more may be slower" if others else ""
        return f"{first.cell} looks {change(ratio)}{more}."
    if comparison.outcome == GateOutcome.UNDECIDED:
        return "The answers are right, and bytes read, file count and size have not grown."
    if (best := _best_gain(comparison)) and best.timing:
        return f"{best.cell} is {change(best.timing.ratio)}."
    drift = max(each.ratio for each in comparison.drifts.values())
    text = f"No query that both runs timed is {times(MARGIN)} as slow"
    if drift > THRESHOLD:
        text += f", after allowing for a machine that was {times(drift)} as slow"
    return f"{text}."


def _best_gain(comparison: Comparison) -> CellChange | None:
    gains = (x for x in comparison.cells if x.speed == Speed.FASTER and x.timing and not x.fault)
    return min(gains, key=lambda each: each.timing.ratio if each.timing else 1, default=None)


def _facts(comparison: Comparison, places: tuple[Path, Path]) -> Iterator[Fact]:
    yield _run("Base run", comparison.base, places[0])
    yield _run("New run", comparison.new, places[1])
    changed = differences.between(comparison.base, comparison.new)
    yield Fact("What differs", some(changed, 1) if changed else "No recorded change")
    best = _best_gain(comparison)
    if best and best.timing and str(best.cell) not in _most_changed(comparison):
        yield Fact("Largest gain", change(best.timing.ratio), str(best.cell))
    speeds = Counter(each.speed for each in comparison.cells if each.speed)
    if speeds:
        tally = listed(f"{speeds[speed]} {word}" for speed, word in SPEEDS.items() if speeds[speed])
        yield Fact(f"Times of {count(speeds.total(), 'measurement')}", tally)
    if comparison.outcome == GateOutcome.UNDECIDED and (doubted := doubt(comparison)):
        yield Fact("To be sure", doubted[1])


def _run(name: str, result: Result, place: Path) -> Fact:
    folder = place.name if len(str(place)) > 30 else str(place)
    commit = f", commit {result.run.commit[:10]}" if result.run.commit else ""
    return Fact(name, minute(result.run.started), f"{folder}{commit}")


def _chart(comparison: Comparison) -> Bars | None:
    shown = [each for each in by_change(comparison) if each.timing and each.speed][:MOST_BARS]
    if (best := _best_gain(comparison)) and best not in shown:
        shown[-1] = best
    bars = [
        Bar(str(x.cell), x.timing.ratio, COLOURS[x.speed]) for x in shown if x.timing and x.speed
    ]
    return Bars("New time divided by base time", "ratio", bars) if bars else None
