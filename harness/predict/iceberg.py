"""Suggests Iceberg layouts, whose hidden partitions are pruned by a filter on the source column."""

from collections.abc import Iterator

from harness.layouts.partitions import ICEBERG_LIMIT
from harness.predict.column_use import ColumnUse
from harness.predict.ideas import TINY_PARTITION_BYTES, Idea
from harness.predict.inputs import Inputs
from harness.workload.keys import Key
from harness.workload.layout import Storage

DAY_AND_MONTH = (10, 7)  # the lengths of their text in 2024-03-02


def ideas(inputs: Inputs, table: str, obstacle: str | None) -> Iterator[Idea]:
    """Suggest Iceberg layouts. `obstacle` is the reason, if any, why none can be built."""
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
