"""Layouts worth trying: each stores one table, or the two sides of a join, in another way."""

from collections.abc import Collection, Iterable

from harness.predict import buckets
from harness.predict.ideas import Idea, Ideas
from harness.predict.inputs import Inputs
from harness.results.model import Candidate
from harness.workload.layout import Layout, Storage
from harness.workload.names import unique
from harness.workload.schema import Definition

LONGEST_NAME = 56  # leaves room for a numeric suffix


def propose(
    inputs: Inputs,
    table: str,
    best: Layout,
    known: Iterable[Layout],
    taken: Collection[str] = (),
    ideas: Iterable[Idea] | None = None,
) -> list[Candidate]:
    """Vary `best`, most promising first. A candidate is `out of time` until it is built."""
    workload = inputs.workload
    ordered = _for_hive(inputs, table, best) if ideas is None else ideas
    names, found = {*workload.layouts, *taken}, []
    seen = [_storages(workload, layout) for layout in (*known, best)]
    for idea in ordered:
        layout = workload.varied(best, idea.tables)
        if (stored := _storages(workload, layout)) in seen:
            continue
        seen.append(stored)
        words = f"{table}_{idea.name}" if workload.has_several_tables else idea.name
        name = unique("_".join(filter(None, words[:LONGEST_NAME].split("_"))), names.__contains__)
        names.add(name)
        found.append(
            Candidate(
                name=name,
                table=table if workload.has_several_tables else None,
                definition=layout.choices,
                outcome="dropped" if idea.is_dropped else "out of time",
                reason=idea.reason,
            )
        )
    return sorted(found, key=lambda each: each.outcome == "dropped")


def _for_hive(inputs: Inputs, table: str, best: Layout) -> Iterable[Idea]:
    ideas = Ideas(inputs, table)
    arranged = ideas.arranged()
    # Skipping rows usually gains more than a cheaper join, so the best idea for that goes first.
    return [*ideas.plain(), *arranged[:1], *buckets.ideas(inputs, table, best), *arranged[1:]]


def _storages(workload: Definition, layout: Layout) -> list[Storage]:
    return [workload.storage(layout, table.name) for table in workload.tables]
