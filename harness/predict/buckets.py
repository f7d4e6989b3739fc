"""Suggests bucketing two tables on their join key, which allows a sort-merge bucket join."""

from collections import defaultdict
from collections.abc import Iterator

from harness.predict.column_use import NESTED_TYPES
from harness.predict.ideas import SOURCE_MB_PER_FILE, Idea, converted, formats_for
from harness.predict.inputs import Inputs
from harness.sql import filters
from harness.sql.filters import TableColumn
from harness.workload.layout import Layout, Storage

FEWEST_BUCKETS = 4
BROADCAST_BYTES = 4_000_000  # of source data. Hive broadcasts a smaller table to every task


def ideas(inputs: Inputs, table: str, best: Layout) -> Iterator[Idea]:
    """Bucket for the table's costliest join, by the smaller side's size times the query weight."""
    sizes = {name: source.dataset.bytes for name, source in inputs.tables.items()}
    costs: defaultdict[tuple[TableColumn, TableColumn], float] = defaultdict(float)
    for question in inputs.questions:
        for own, other in sorted(filters.joins(question.sql, inputs.workload.column_names)):
            if own.table == table and _can_share_buckets(inputs, own, other):
                costs[own, other] += question.weight * min(sizes[table], sizes[other.table])
    if not costs:
        return
    own, other = sides = max(costs, key=costs.__getitem__)
    smaller, larger = sorted((side.table for side in sides), key=sizes.__getitem__)
    count = FEWEST_BUCKETS
    while count * SOURCE_MB_PER_FILE * 2**20 < sizes[larger]:
        count *= 2
    reason = f"Queries join {own.table}.{own.column} to {other.table}.{other.column}."
    if is_small := sizes[smaller] < BROADCAST_BYTES:
        reason += f" But {smaller} is small enough to be sent to every task."
    tables = {side.table: _bucketed(inputs, side, best, count) for side in sides}
    yield Idea(f"buckets_{own.column}", tables, reason, is_dropped=is_small)


def _can_share_buckets(inputs: Inputs, *sides: TableColumn) -> bool:
    """Tell whether both columns can be bucketed alike. Different types hash differently."""
    types = set()
    for table, column in sides:
        source = inputs.tables[table]
        keys = source.original.keys if source.original else source.definition.start.partition_by
        stored = {each.name: each.type for each in source.definition.columns}
        if source.definition.unchanged or column in keys or column not in stored:
            return False
        types.add(stored[column])
    return len(types) == 1 and not types.pop().startswith(NESTED_TYPES)


def _bucketed(inputs: Inputs, side: TableColumn, best: Layout, count: int) -> Storage:
    source, now = inputs.tables[side.table], inputs.workload.storage(best, side.table)
    plain = converted(source, now.format if now.is_columnar else formats_for(source)[0])
    keys = [side.column]
    bucketed = {"bucket_by": keys, "buckets": count, "sort_by": keys, "descending": []}
    return Storage.model_validate(plain.choices | bucketed)
