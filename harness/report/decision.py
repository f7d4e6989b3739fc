"""The first screen of a run's report: which layout to use, and the evidence."""

from collections.abc import Iterator

from harness.report import engines, layout_words, prediction, verdicts, write_cost
from harness.report.document import RECOMMENDED, Bar, Bars, Decision, Fact, Tone
from harness.report.notes import how_to_add_rounds, reservation
from harness.report.wording import change, count, listed, rows, seconds, size, some, times
from harness.results import payoff, ranking, statistics
from harness.results.choice import LayoutTimes, Recommendation, complexity, recommend_per_engine
from harness.results.model import MeasuredLayout, Result
from harness.results.prediction import recommend as recommend_for_whole

MOST_BARS, MOST_NAMED = 4, 3
LONGEST_IN_HEADLINE = 100


def decision(result: Result, choice: Recommendation | None, notes: list[str]) -> Decision:
    facts = [*engines.facts(result), verdicts.fact(result), _basis(result)]
    is_decided = False
    if not choice:
        headline = f"No recommendation: {_lacking(result)}."
    elif not choice.can_tell:
        headline = f"No recommendation: too few timed runs. {how_to_add_rounds(result)}"
    elif choice.keeps_base:
        headline, is_decided = _leave_it(choice)
        facts[:0] = (
            _speed(choice.chosen, choice.rival),
            Fact(f"Size of {choice.chosen.layout.name}", _stored(choice.chosen.layout)),
        )
    else:
        headline, is_decided = _use(choice.chosen.layout, result.dataset.table), True
        facts = [*_about_changing(result, choice), *facts]
        if (found := payoff.of(result, choice)) and found.queries is None:
            name, is_decided = choice.chosen.layout.name, False
            headline = f"{name} makes the queries faster, but never pays off: writes get slower."
    if choice and choice.can_tell and (predicted := prediction.headline(result)):
        headline, is_decided = predicted, False
        facts = [Fact(f"On the sample: {x.label}", x.value, x.detail) for x in facts]
    if not result.run.complete:
        headline, is_decided = f"Provisional (the run did not finish). {headline}", False
    is_right = all(cell.is_right for cell in result.measurements)
    tone: Tone = "good" if is_decided else "unsure"
    return Decision(
        headline, tone if is_right else "bad", facts, _chart(result, choice), reservation(notes)
    )


def is_unmeasured(result: Result) -> bool:
    """Tell whether the run compared no layouts because it has too few timed runs."""
    cells = result.measurements
    is_short = not result.run.complete or any(cell.open_flags for cell in cells)
    return is_short and all(cell.is_right for cell in cells) and not recommend_per_engine(result)


def _lacking(result: Result) -> str:
    if not result.dataset.filter_takes_whole_files:
        return "the filter is not on partition keys, so the table read more rows than its copies"
    if is_unmeasured(result):
        return "no two layouts were timed on every query"
    return "fewer than two layouts gave correct, non-empty answers"


def _use(layout: MeasuredLayout, table: str | None) -> str:
    if layout.is_compaction:
        name = next((each.name for each in layout.tables if each.is_changed), table)
        return f"Have Hive compact {name}: its deltas slow the queries. Run ALTER TABLE … COMPACT."
    words = layout_words.of_measured(layout, in_full=True)
    ending = f": {words}." if words else "."
    if layout.tables:
        changed = [x.name for x in sorted(layout.tables, key=lambda x: -x.bytes) if x.is_changed]
        which = listed(changed) if len(changed) <= MOST_NAMED else count(len(changed), "table")
        if len(words) > LONGEST_IN_HEADLINE:  # then `_about_changing` describes each table
            return f"Rewrite {which} in the {layout.name} layout."
        return f"Rewrite {which} in the {layout.name} layout{ending}"
    if not table:
        return f"Use the {layout.name} layout{ending}"
    shaping = [each for each in layout.changes if each.shapes_files]
    if [each.what for each in shaping] == ["number of files"]:
        before, after = shaping[0].before, shaping[0].after
        stays = f" It stays {words}." if layout.own_format else ""
        return f"Rewrite {table}: change the number of files from {before} to {after}.{stays}"
    return f"Rewrite {table} in the {layout.name} layout{ending}"


def _leave_it(choice: Recommendation) -> tuple[str, bool]:
    """Return the headline for keeping the starting layout, and whether that is certain."""
    base, rival = choice.chosen.beside(choice.rival), choice.rival.beside(choice.chosen)
    if rival.seconds >= base.seconds:
        return "Keep the starting layout: no eligible layout is faster.", True
    if not ranking.is_worthwhile(base.seconds, rival.seconds):
        saved = seconds(base.seconds - rival.seconds)
        return f"Keep the starting layout: the best alternative saves only {saved} per query.", True
    if choice.favourite is choice.base:
        return "Keep the starting layout: no other layout is over 10% faster.", True
    more = max(statistics.MOST_ROUNDS, 2 * len(choice.favourite.rounds))
    doubt = f"the gain of {choice.favourite.layout.name} may be noise"
    return f"Keep {base.layout.name} for now: {doubt}. Repeat with `--runs {more}`.", False


def _about_changing(result: Result, choice: Recommendation) -> Iterator[Fact]:
    base, chosen, layout = choice.base, choice.chosen, choice.chosen.layout
    words = layout_words.of_measured(layout, in_full=True)
    if layout.tables and len(words) > LONGEST_IN_HEADLINE:
        yield Fact("Stored as", layout.name, words)
    if base:
        yield _speed(base, chosen)
    else:
        yield Fact("Query time", seconds(chosen.seconds), "no starting layout to compare with")
    before = f"was {_stored(base.layout)}" if base else ""
    yield Fact("Size", _stored(layout), before)
    if base:
        yield _losers(result, base, chosen)
    if found := payoff.of(result, choice):
        yield from write_cost.facts(found, layout)


def _stored(layout: MeasuredLayout) -> str:
    return f"{size(layout.bytes)} in {count(layout.files, 'file')}"


def _speed(base: LayoutTimes, other: LayoutTimes) -> Fact:
    ratio, interval = other.speed_up(base), other.speed_up_interval(base)
    detail = "too few rounds for an interval"
    if interval:
        low, high = interval if ratio >= 1 else (1 / interval[1], 1 / interval[0])
        detail = f"95% interval {times(low)} to {times(high)}"
    return Fact(f"{other.layout.name} against {base.layout.name}", change(1 / ratio), detail)


def _losers(result: Result, base: LayoutTimes, chosen: LayoutTimes) -> Fact:
    """Name the queries with a slower median, on any engine, even if it may be noise."""
    pairs = {}
    for ranks in ranking.by_query(result):
        timed = {cell.label: cell for cell in ranks.cells if cell.is_timed}
        if base.layout.label in timed and chosen.layout.label in timed:
            pairs[ranks.name] = timed[base.layout.label], timed[chosen.layout.label]
    ratios = {name: ranking.slowness(after, before) for name, (before, after) in pairs.items()}
    losers = sorted((x for x in ratios if ratios[x] > 1), key=lambda name: -ratios[name])
    if not losers:
        return Fact("Slower queries", "None", f"compared with {base.layout.name}")
    is_sure = any(statistics.differ(*(cell.rounds for cell in pairs[x])) for x in losers)
    worst = f"{'up to ' if len(losers) > 1 else ''}{change(ratios[losers[0]], is_sure)}"
    return Fact("Slower queries", some(losers, 1), worst)


def _basis(result: Result) -> Fact:
    cores = result.environment.cores
    machine = f" on {count(cores, 'core')}" if cores else ""
    return Fact("Measured on", rows(result.dataset), f"with {result.run.engines[0]}{machine}")


def _marked(result: Result, choice: Recommendation) -> tuple[MeasuredLayout, str]:
    """Return the layout that the headline is about, and the remark for its bar."""
    layout, whole = choice.chosen.layout, recommend_for_whole(result)
    if not choice.can_tell:
        return layout, ""
    if whole and whole.chosen.layout is not layout:
        return whole.chosen.layout, f"{RECOMMENDED} for the whole table, by the prediction"
    if (found := payoff.of(result, choice)) and found.queries is None and not result.prediction:
        return layout, "faster, but never pays off"
    return layout, _remark(choice)


def _remark(choice: Recommendation) -> str:
    """Give the reason too, if a shorter bar stands beside the recommended one."""
    chosen, fastest = choice.chosen, min(choice.options, key=lambda each: each.seconds)
    if seconds(fastest.seconds) == seconds(chosen.seconds):
        return RECOMMENDED
    if statistics.ratio(chosen.rounds, fastest.rounds).value <= statistics.THRESHOLD:
        is_simpler = complexity(chosen.layout) < complexity(fastest.layout) or choice.keeps_base
        why = "simpler, and within 10% of the fastest" if is_simpler else "as fast, round by round"
    elif choice.keeps_base and not ranking.is_worthwhile(chosen.seconds, fastest.seconds):
        why = "a rewrite would save too little"
    else:
        why = "the fastest one's gain may be noise"
    return f"{RECOMMENDED}: {why}"


def _chart(result: Result, choice: Recommendation | None) -> Bars | None:
    if not choice:
        return None
    marked, remark = _marked(result, choice)
    first = [x for x in choice.options if x is choice.base or x.layout is marked]
    others = sorted((x for x in choice.options if x not in first), key=lambda x: x.seconds)
    bars = [
        Bar(
            x.layout.name,
            x.seconds,
            result.layouts.index(x.layout),
            list(x.rounds.values()),
            remark=remark if x.layout is marked else "",
        )
        for x in choice.options
        if x in [*first, *others][:MOST_BARS]
    ]
    return Bars("Weighted mean query time", "seconds", bars)
