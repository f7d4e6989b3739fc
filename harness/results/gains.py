"""The time that a query saves at each step from `text` to `partitioned`, and the cause."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from harness.results import statistics
from harness.results.model import Measurement, Result
from harness.results.ranking import QueryRanking

UNPARTITIONED, PARTITIONED = "parquet", "partitioned"
# Each standard layout differs from the previous layout in one respect.
STEPS = {"compaction": ("text", "compacted"), "format": ("compacted", UNPARTITIONED)}


@dataclass(frozen=True)
class Step:
    cause: str
    before: Measurement
    after: Measurement

    @property
    def saved(self) -> float:
        return self.before.median - self.after.median

    @property
    def is_significant(self) -> bool:
        return statistics.differ(self.before.rounds, self.after.rounds)


def _step(cause: str, before: Measurement, after: Measurement) -> Step:
    return Step(cause, before.within(after.rounds), after.within(before.rounds))


def steps(result: Result, ranks: QueryRanking) -> Iterator[Step]:
    for cause, layouts in STEPS.items():
        before, after = map(ranks.ranked_layout, layouts)
        if before and after:
            yield _step(cause, before, after)
    before, after = map(ranks.ranked_layout, (UNPARTITIONED, PARTITIONED))
    if before and after:
        yield from _partitioning(result, before, after)


def _partitioning(result: Result, before: Measurement, after: Measurement) -> Iterator[Step]:
    layouts = {layout.label: layout for layout in result.layouts}
    if not ((flat := layouts.get(before.label)) and (partitioned := layouts.get(after.label))):
        return
    files_read = after.counted[0].files_read
    prunes = files_read is not None and files_read < partitioned.files
    query = result.query(after.query)
    if partitioned.tables:
        total = sum(x.partitions or 0 for x in partitioned.tables if x.name in query.tables)
        if partitioned.partitions is not None and not total:
            return  # the query reads the same files on both layouts
        prunes = after.partitions_read is not None and after.partitions_read < total
    between = next((x for x in result.unpruned if x.cell == after.cell and x.is_timed), None)
    if between and statistics.far_apart(between.bytes_read or 0, after.bytes_read or 0):
        yield _step("stored key", before, between)
        yield _step("partition pruning", between, after)
        return
    words = re.findall(r"\w+", query.sql.lower())
    keys = (key for each in partitioned.definitions for key in each.partition_by)
    was_computed = any(key in words and key in flat.computed_columns for key in keys)
    causes = ["partition pruning"] * prunes + ["stored key"] * was_computed
    yield _step(" and ".join(causes) or "partitioning", before, after)
