"""Layouts worth trying: each stores one table, or the two sides of a join, in another way."""

from collections.abc import Collection, Iterable, Iterator

from harness.layouts.partitions import ICEBERG_LIMIT
from harness.predict import buckets
from harness.predict.column_use import ColumnUse
from harness.predict.ideas import TINY_PARTITION_BYTES, Idea, Ideas
from harness.predict.inputs import Inputs
from harness.results.model import Candidate
from harness.workload.keys import Key
from harness.workload.layout import Layout, Storage
from harness.workload.names import unique
from harness.workload.schema import Definition

LONGEST_NAME = 56  # leaves room for a numeric suffix
DAY_AND_MONTH = (10, 7)  # the lengths of their text in 2024-03-02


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


def for_iceberg(inputs: Inputs, table: str, obstacle: str | None) -> Iterator[Idea]:
    """Suggest Iceberg layouts, whose hidden partitions a filter on the source column prunes.

    `obstacle` is the reason, if any, why none can be built.
    """
    source, use = inputs.tables[table], ColumnUse(inputs, table)

    def idea(name: str, reason: str, keys: list[Key], order: list[str]) -> Idea:
        storage = Storage(format="iceberg", partition_by=list(map(str, keys)), sort_by=order)
        return Idea(f"iceberg_{name}", {table: storage}, reason)

    if obstacle:
        yield idea("plain", obstacle, [], [])._replace(is_dropped=True)
        return
    most = min(ICEBERG_LIMIT, source.dataset.bytes // TINY_PARTITION_BYTES)
    stored = {column.name for column in source.definition.columns}
    for column in use.most_selective():
        keys = _finest_first(column, source.definition.types[column], use)
        if key := next((each for each in keys if 1 < use.count(each) <= most), None):
            reason = f"Queries filter on {column}, and Iceberg prunes {key} by that filter."
            yield idea(f"by_{key.name}", reason, [key], [])
        if column in stored:
            yield idea(f"sorted_{column}", f"Queries filter on {column}.", [], [column])
    yield idea("plain", "Iceberg, with no other change.", [], [])


def _finest_first(column: str, type: str, use: ColumnUse) -> list[Key]:
    if type in ("date", "timestamp"):
        return [Key(column, period) for period in ("day", "month", "year")]
    is_dated = type == "string" and use.holds_dates(column)
    return [Key(column), *(Key(column, "truncate", x) for x in DAY_AND_MONTH if is_dated)]
