"""Times the write of one typical batch of a user's table, as it is stored and as recommended."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from harness import progress
from harness.connect.hive import QueryError
from harness.errors import InputError
from harness.formats.base import abilities
from harness.formats.hive import inheritance
from harness.formats.table import Partitions, TablePlan
from harness.layouts.base import Builder
from harness.layouts.layouts import BuiltLayout
from harness.layouts.store import Store
from harness.results.choice import recommend
from harness.results.model import Result, TimedWrite, WriteCost
from harness.run.job import Job, LoadedJob
from harness.sources.base import SourceTable
from harness.sql.spec import quoted, text

WRITES = 2  # the fastest counts, because the first one also loads the format's classes


class TypicalBatch(NamedTuple):
    partition: str | None
    rows: int
    query: str  # what follows FROM


def measure(result: Result, job: Job, ready: LoadedJob, layouts: list[BuiltLayout]) -> None:
    """Add the cost of writing to the recommended layout's record. It writes in the workspace."""
    choice = recommend(result)
    if not (choice and choice.script) or (record := choice.chosen.layout).writes:
        return
    built = next(each for each in layouts if each.label == record.label)
    if changed := list(_rewritten(built, ready)):
        try:
            with job.workspace.in_use(), progress.step(f"Timing a write to {built.name}"):
                record.writes = [_cost(*each, job.builders[0]) for each in changed]
        except (QueryError, InputError) as error:
            progress.warn(f"The report lacks the time of a write, because Hive failed: {error}")


def _rewritten(layout: BuiltLayout, ready: LoadedJob) -> Iterator[tuple[Store, str, TablePlan]]:
    """Yield the user's tables that writers would write differently, if Hive can write them."""
    for name, table in layout.changed.items():
        source, storage = ready.tables[name], table.plan.storage
        if not (source.definition.table and (original := source.original)):
            continue
        can_write = inheritance.can_compact(original) and abilities(storage).hive_can_read
        if can_write and not inheritance.only_compacts(storage, original):
            yield ready.layouts.stores[name], ready.layouts.start[name].view, table.plan


def _cost(store: Store, view: str, plan: TablePlan, builder: Builder) -> WriteCost:
    source, original = store.source, store.source.original
    assert original
    batch, present = _typical_batch(source, view), inheritance.arranged_like(original, "table")
    size = max(1, source.dataset.bytes * batch.rows // source.dataset.rows)
    keys = [key for key in present.partition_by if key in source.definition.types]
    before = replace(
        plan, storage=present.model_copy(update={"partition_by": keys}), partitions=Partitions()
    )
    after = replace(plan, storage=plan.storage.model_copy(update={"partitioning": "dynamic"}))
    if batch.partition and plan.storage.partition_by == keys:  # the batch fills one partition
        after = replace(after, partitions=replace(plan.partitions, values=()))

    def timed(table: TablePlan) -> TimedWrite:
        return store.time_write(table, lambda x: builder.fill_from(x, batch.query, size))

    rounds = [(timed(before), timed(after)) for _ in range(WRITES)]
    old, new = (min(each, key=lambda x: x.seconds) for each in zip(*rounds, strict=True))
    return WriteCost(
        table=str(source.dataset.table),
        partition=batch.partition,
        rows=batch.rows,
        before=old,
        after=new,
        overwritten_share=_overwritten_share(set(original.keys), plan),
    )


def _overwritten_share(old_keys: set[str], plan: TablePlan) -> float:
    """Return how much of the table must be written again to replace one of its old partitions."""
    if old_keys <= set(plan.storage.partition_by):
        return 0
    is_coarser = {key.column for key in plan.storage.keys} <= old_keys
    return 1 / max(1, len(plan.partitions.values)) if is_coarser else 1


def _typical_batch(source: SourceTable, view: str) -> TypicalBatch:
    """Choose the partition with the median number of rows, or else the rows of an average file."""
    keys = list(source.original.keys) if source.original else []
    if keys and set(keys) <= source.definition.types.keys():
        values = [f"CAST(`{key}` AS STRING)" for key in keys]
        named = ", ".join(f"{value} AS k{at}" for at, value in enumerate(values))
        query = f"SELECT count(*) AS n, {named} FROM `{source.definition.name}`"
        found = source.reference.rows(f"{query} GROUP BY {quoted(keys)}", "the partitions")
        if counted := sorted(row for row in found if None not in row):
            rows, *own = counted[len(counted) // 2]
            name = "/".join(f"{key}={x}" for key, x in zip(keys, own, strict=True))
            where = " AND ".join(f"{key} = {text(x)}" for key, x in zip(values, own, strict=True))
            return TypicalBatch(name, rows, f"(SELECT * FROM {view} WHERE {where}) batch")
    rows = max(1, source.dataset.rows // source.dataset.files)
    return TypicalBatch(None, rows, f"(SELECT * FROM {view} LIMIT {rows}) batch")
