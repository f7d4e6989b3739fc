"""The sections for a run on several engines: each one's recommendation, and its share of gain."""

from collections.abc import Iterator

from harness.report import advice
from harness.report.document import Block, Fact, Heading, Paragraph, ScriptFile, Table
from harness.report.wording import ABSENT, change, listed, seconds
from harness.results import statistics
from harness.results.choice import (
    LayoutTimes,
    Recommendation,
    best_for_all_engines,
    recommend,
    recommend_per_engine,
)
from harness.results.model import Query, Result
from harness.results.ranking import means_by_round

NOT_SUPPORTED = "not supported"
# The values of --engine that measure each engine of a query log.
MEASURED_BY = {"hive": ("tez", "mr"), "spark": ("spark",), "trino": ("trino",)}


def about_history(result: Result) -> Iterator[str]:
    """Say which engines read the tables, unless that is only one, and the run advises for it."""
    used = {
        x: time for x, time in (result.history.engines if result.history else {}).items() if time
    }
    ranked, engines = sorted(used, key=lambda name: -used[name]), result.run.engines
    options = [MEASURED_BY.get(name, (name,)) for name in ranked]
    wanted = [next((x for x in engines if x in each), each[0]) for each in options]
    if not wanted or wanted == engines[:1]:
        return
    shares = (f"{name.title()} ({used[name] / sum(used.values()):.0%})" for name in ranked)
    text = f"In the log, the time of the reads was spent on {listed(shares)}."
    if set(wanted) <= set(engines):
        yield f"{text} The headline is for {engines[0]}, and the section Engines has the others."
        return
    command = result.run.command or "harness bench --dataset WORKLOAD"
    yield (
        f"{text} This advice was measured only on {listed(engines)}, and another engine may prefer "
        f"another layout. To measure {'each' if wanted[1:] else 'that engine'}, run "
        f"`{command} --engine {','.join(wanted)}`."
    )


def facts(result: Result) -> Iterator[Fact]:
    """Yield the recommendations of the other engines, since the headline covers only the first."""
    for engine in result.run.engines[1:]:
        asked = {cell.query for cell in result.measurements if cell.engine == engine}
        is_all = len(asked) == len(result.queries)
        which = "" if is_all else f"based on {len(asked)} of {len(result.queries)} queries"
        yield Fact(f"On {engine}", _verdict(recommend(result, engine)), which)


def other_scripts(result: Result) -> dict[str, str]:
    """Return the scripts that differ from the first engine's script, by file name."""
    scripts = {engine: choice.script for engine, choice in recommend_per_engine(result).items()}
    first = scripts.get(result.run.engines[0])
    return {f"advice-{engine}.sql": x for engine, x in scripts.items() if x and x != first}


def blocks(result: Result) -> Iterator[Block]:
    if len(result.run.engines) < 2 or not (each := recommend_per_engine(result)):
        return
    shared = [x for x in result.queries if all(x in choice.queries for choice in each.values())]
    yield Heading("Engines")
    yield Paragraph(_one_for_all(result, each))
    if shared:
        yield _means(result, each, shared)
        yield from _gains(each, shared)
        are_all = all(choice.queries == shared for choice in each.values())
        which = "" if are_all else f" They cover only {listed(x.name for x in shared)}."
        yield Paragraph(f"The times are weighted means per query.{which}")
    first, scripts = each.get(result.run.engines[0]), other_scripts(result)
    for engine, choice in each.items():
        if script := scripts.get(name := f"advice-{engine}.sql"):
            yield Paragraph(f"For {engine}, this script builds {choice.chosen.layout.name}.")
            yield ScriptFile(script, name, None)
            if not (first and first.script and first.chosen.layout.has_iceberg):
                yield from advice.lost_readers(choice.chosen.layout)


def _verdict(choice: Recommendation | None) -> str:
    if not choice or not choice.can_tell:
        return "No recommendation"
    return f"{'Keep' if choice.keeps_base else 'Use'} {choice.chosen.layout.name}"


def _one_for_all(result: Result, each: dict[str, Recommendation]) -> str:
    engines = result.run.engines
    said = " ".join(f"On {engine}: {_verdict(each.get(engine)).lower()}." for engine in engines)
    if len(each) < len(engines) or not all(choice.can_tell for choice in each.values()):
        return said
    if layout := best_for_all_engines(list(each.values())):
        reason = f"{layout.name} is not measurably slower on any"
        return f"{said} One layout suits all engines: {reason}."
    return f"{said} No layout suits all engines: each is slower or unreadable on at least one."


def _mean(option: LayoutTimes, queries: list[Query]) -> float:
    total = sum(query.weight * option.cells[query.name].median for query in queries)
    return total / sum(query.weight for query in queries)


def _means(result: Result, each: dict[str, Recommendation], queries: list[Query]) -> Table:
    def cell(choice: Recommendation, layout: str) -> str:
        if option := next((x for x in choice.options if x.layout.name == layout), None):
            return seconds(_mean(option, queries))
        left_out = {(x.layout, x.engine) for x in result.unsupported}
        return NOT_SUPPORTED if (layout, choice.engine) in left_out else ABSENT

    names = dict.fromkeys(layout.name for layout in result.layouts)
    rows = [[name, *(cell(choice, name) for choice in each.values())] for name in names]
    return Table(["Layout", *each], rows, numeric=list(each))


def _gains(each: dict[str, Recommendation], queries: list[Query]) -> Iterator[Block]:
    first = next(iter(each.values()))

    def between(before: LayoutTimes, after: LayoutTimes) -> str:
        if before is after:
            return ABSENT
        rounds = (means_by_round(queries, option.cells) for option in (before, after))
        return change(_mean(after, queries) / _mean(before, queries), statistics.differ(*rounds))

    if start := first.base:
        rows = [
            [
                *(engine, x.chosen.layout.name, between(start, x.base)),
                *(between(x.base, x.chosen), between(start, x.chosen)),
            ]
            for engine, x in each.items()
            if x.base and x.can_tell
        ]
        header = ["Engine", "Layout", "Gain from the engine", "Gain from the layout", "Total gain"]
        if rows:
            yield Paragraph(f"These gains are relative to {start.layout.name} on {first.engine}:")
            yield Table(header, rows)
