"""The first screen of a run's report: which layout to use, and what that rests on."""

from collections.abc import Iterator

from harness.report import engines, prediction, verdicts
from harness.report.document import Bar, Bars, Decision, Fact, Tone
from harness.report.notes import how_to_add_rounds, reservation
from harness.report.wording import change, count, rows, seconds, size, some, times
from harness.results import ranking, statistics
from harness.results.choice import LayoutTimes, Recommendation, recommend_per_engine
from harness.results.model import MeasuredLayout, Result

MOST_BARS = 4


def decision(result: Result, advice: Recommendation | None, notes: list[str]) -> Decision:
    facts = [*engines.facts(result), verdicts.fact(result), _basis(result)]
    is_decided = False
    if not advice:
        headline = f"No advice: {_lacking(result)}."
    elif not advice.can_tell:
        headline = f"No advice: the samples are too few. {how_to_add_rounds(result)}"
    elif advice.keeps_base:
        headline, is_decided = _leave_it(advice)
        facts = [*_about_staying(advice), *facts]
    else:
        headline, is_decided = _use(advice.chosen.layout, result.dataset.table), True
        facts = [*_about_changing(result, advice), *facts]
    if advice and advice.can_tell and (predicted := prediction.headline(result)):
        headline, is_decided = predicted, False
        facts = [Fact(f"On the sample: {x.label}", x.value, x.detail) for x in facts]
    if not result.run.complete:
        headline, is_decided = f"Provisional, as the run was cut short. {headline}", False
    is_right = all(cell.is_right for cell in result.measurements)
    tone: Tone = "good" if is_decided else "unsure"
    return Decision(
        headline, tone if is_right else "bad", facts, _chart(result, advice), reservation(notes)
    )


def is_unmeasured(result: Result) -> bool:
    """Tell whether a lack of samples is what kept the run from comparing layouts."""
    cells = result.measurements
    is_short = not result.run.complete or any(cell.open_flags for cell in cells)
    return is_short and all(cell.is_right for cell in cells) and not recommend_per_engine(result)


def _lacking(result: Result) -> str:
    if not result.dataset.filter_takes_whole_files:
        return "the filter is not on partition keys, so the table read more rows than its copies"
    if is_unmeasured(result):
        return "no two layouts were timed on every query"
    return "that takes two layouts that give every answer right, and rows"


def _use(layout: MeasuredLayout, table: str | None) -> str:
    if layout.is_compaction:
        name = next((each.name for each in layout.tables if each.is_changed), table)
        return f"Have Hive compact {name}: its deltas are the trouble. Run ALTER TABLE … COMPACT."
    if layout.tables:
        changed = [
            each.name for each in sorted(layout.tables, key=lambda x: -x.bytes) if each.is_changed
        ]
        which = (
            f"all {len(changed)} tables" if len(changed) == len(layout.tables) else some(changed)
        )
        return f"Rewrite {which}, as in {layout.name}."
    if not table:
        return f"Use {layout.name}."
    parts = [f"the {x.what} from {x.before} to {x.after}" for x in layout.changes if x.shapes_files]
    return f"Rewrite {table}: change {some(parts)}." if parts else f"Rewrite {table}."


def _leave_it(advice: Recommendation) -> tuple[str, bool]:
    """With whether the samples settle that."""
    base, rival = advice.chosen.beside(advice.rival), advice.rival.beside(advice.chosen)
    if rival.seconds >= base.seconds:
        return "Leave it as it is: no layout that can be advised is faster.", True
    if not ranking.is_worthwhile(base.seconds, rival.seconds):
        saved = seconds(base.seconds - rival.seconds)
        return f"Leave it as it is: the best other layout saves only {saved} a query.", True
    if advice.favourite is advice.base:
        return "Leave it as it is: no other layout is over 10% faster.", True
    unsure = advice.favourite.layout.name
    return f"Leave it for now: the gain of {unsure} is unsure. Take more `--runs`.", False


def _about_staying(advice: Recommendation) -> Iterator[Fact]:
    base = advice.chosen
    yield _speed(base, advice.rival)
    yield Fact("Size", size(base.layout.bytes), f"{count(base.layout.files, 'file')}")


def _about_changing(result: Result, advice: Recommendation) -> Iterator[Fact]:
    base, chosen, layout = advice.base, advice.chosen, advice.chosen.layout
    if base:
        yield _speed(base, chosen)
    else:
        yield Fact("A query takes", seconds(chosen.seconds), "with no starting point to compare")
    before = f"; {size(base.layout.bytes)} in {base.layout.files:,} before" if base else ""
    yield Fact("Size", size(layout.bytes), f"in {count(layout.files, 'file')}{before}")
    if base:
        yield _losers(result, base, chosen)
    if (queries := advice.queries_to_pay_off) is not None:
        after = f"after {queries:,} {'query' if queries == 1 else 'queries'}"
        yield Fact("Paid off", after, f"its build takes {seconds(layout.build_seconds)}")


def _speed(base: LayoutTimes, other: LayoutTimes) -> Fact:
    ratio = base.beside(other).seconds / other.beside(base).seconds
    interval = other.speed_up_interval(base)
    detail = "from too few rounds for an interval"
    if interval:
        low, high = interval if ratio >= 1 else (1 / interval[1], 1 / interval[0])
        detail = f"95% interval {times(low)} to {times(high)}"
    return Fact(f"{other.layout.name} against {base.layout.name}", change(1 / ratio), detail)


def _losers(result: Result, base: LayoutTimes, chosen: LayoutTimes) -> Fact:
    """Any slower median is named: by chance, on another engine or for an empty answer."""
    pairs = {}
    for contest in ranking.by_query(result):
        timed = {cell.label: cell for cell in contest.cells if cell.is_timed}
        if base.layout.label in timed and chosen.layout.label in timed:
            pairs[contest.name] = timed[base.layout.label], timed[chosen.layout.label]
    ratios = {name: ranking.slowness(after, before) for name, (before, after) in pairs.items()}
    losers = sorted((x for x in ratios if ratios[x] > 1), key=lambda name: -ratios[name])
    if not losers:
        return Fact("What loses", "No query loses", f"against {base.layout.name}")
    is_sure = any(statistics.differ(*(cell.rounds for cell in pairs[x])) for x in losers)
    worst = f"{'up to ' if len(losers) > 1 else ''}{change(ratios[losers[0]])}"
    return Fact("What loses", some(losers, 1), worst if is_sure else f"{worst}, perhaps by chance")


def _basis(result: Result) -> Fact:
    cores = result.environment.cores
    machine = f" on {count(cores, 'core')}" if cores else ""
    return Fact("Measured on", rows(result.dataset), f"with {result.run.engines[0]}{machine}")


def _chart(result: Result, advice: Recommendation | None) -> Bars | None:
    if not advice:
        return None
    first = [x for x in advice.options if x is advice.base or x is advice.chosen]
    shown = [
        *first,
        *sorted((x for x in advice.options if x not in first), key=lambda x: x.seconds),
    ]
    bars = [
        Bar(x.layout.name, x.seconds, result.layouts.index(x.layout), list(x.rounds.values()))
        for x in advice.options
        if x in shown[:MOST_BARS]
    ]
    return Bars("A query's time, as the weighted mean", "seconds", bars)
