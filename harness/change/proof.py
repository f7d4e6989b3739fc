"""SQL that tells whether two tables hold the same rows, in any order."""

from collections.abc import Iterable

from harness.connect.hive import Hive
from harness.sql.partitions import name_sql

# A plain sum of Hive's hashes would miss two rows that swapped a value.
SUMS = "count(*), sum(digest), sum(CAST(digest AS BIGINT) * digest % 1000000007)"


def figures(
    hive: Hive, tables: list[str], columns: Iterable[str], keys: list[str], where: str = "true"
) -> list[dict[str, list[int]]]:
    """For each table, by `name_of` its partitions. One job reads them all."""
    # Hive gives NULL, zero and the empty text the same hash.
    parts = ", ".join(f"`{name}`, `{name}` IS NULL" for name in columns)
    sides = " UNION ALL ".join(
        f"SELECT {at} AS side, part, {SUMS} FROM (SELECT {name_sql(keys)} AS part, "
        f"hash({parts}) AS digest FROM {table} WHERE {where}) rows_{at} GROUP BY part"
        for at, table in enumerate(tables)
    )
    found: list[dict[str, list[int]]] = [{} for _ in tables]
    for side, part, *sums in hive.rows(sides):
        found[side][part] = sums
    return found
