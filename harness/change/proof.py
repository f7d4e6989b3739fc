"""SQL that tells whether two tables hold the same rows, in any order."""

from collections.abc import Iterable

from harness.connect.hive import Hive
from harness.sql.partitions import name_sql

# A plain sum of Hive's hashes would miss two rows that swapped a value.
SUMS = "count(*), sum(digest), sum(CAST(digest AS BIGINT) * digest % 1000000007)"


def figures(
    hive: Hive, tables: list[str], columns: Iterable[str], keys: list[str], where: str = "true"
) -> list[dict[str, list[int]]]:
    """For each table, by `name_of` its partitions. In turns, they share the warm tasks."""
    # Hive gives NULL, zero and the empty text the same hash.
    parts = ", ".join(f"`{name}`, `{name}` IS NULL" for name in columns)
    rows = (
        f"SELECT {name_sql(keys)} AS part, hash({parts}) AS digest FROM {table} WHERE {where}"
        for table in tables
    )
    queries = (f"SELECT part, {SUMS} FROM ({each}) hashed GROUP BY part" for each in rows)
    return [{part: sums for part, *sums in hive.rows(query)} for query in queries]
