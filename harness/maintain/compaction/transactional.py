"""Plans the compaction of a transactional table, which only Hive's own compactor may do."""

from dataclasses import dataclass

from harness.maintain.table import UserTable
from harness.sources import table_files
from harness.sources.table import TRANSACTIONS


@dataclass(frozen=True)
class TransactionalPlan:
    statements: list[str]  # one for each partition that has deltas


def make(table: UserTable, where: str | None) -> TransactionalPlan:
    table.hive.prefer(TRANSACTIONS)
    wanted = table.catalog.keys_where(where)
    chosen = [each for each in table.catalog.partitions() if each.values in wanted]
    listings = table.files.listings((each.location for each in chosen), finds_open=False)
    due = (
        x for x, files in zip(chosen, listings, strict=True) if table_files.needs_compaction(files)
    )
    return TransactionalPlan([table_files.compaction(table.own, each.values) for each in due])
