"""Hive's own count and hashes of a table's rows, which is the second check of every change."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from harness.connect.hive import Hive, Row
from harness.errors import HarnessError
from harness.sql.spec import Spec, quoted

# A plain sum of Hive's hashes would miss two rows that swapped a value.
SUMS = "count(*), sum(digest), sum(CAST(digest AS BIGINT) * digest % 1000000007)"
NO_ROWS = [0, 0, 0]


def by_file(hive: Hive, table: str, spec: Spec, where: str = "true") -> dict[str, list[int]]:
    """A line of text gives the same row in any file, so there Hive only has to count the rows."""
    digest = "0" if spec.format == "text" else f"hash({quoted(spec.columns)})"
    rows = f"SELECT INPUT__FILE__NAME AS file, {digest} AS digest FROM {table} WHERE {where}"
    found = _rows(hive, f"SELECT file, {SUMS} FROM ({rows}) hashed GROUP BY file")
    return {file: sums for file, *sums in found}


def of_table(hive: Hive, table: str, columns: Iterable[str], where: str = "true") -> list[int]:
    # Hive gives NULL, zero and the empty text the same hash.
    parts = ", ".join(f"`{name}`, `{name}` IS NULL" for name in columns)
    rows = f"SELECT hash({parts}) AS digest FROM {table} WHERE {where}"
    return [each or 0 for each in _rows(hive, f"SELECT {SUMS} FROM ({rows}) hashed")[0]]


def total(figures: Mapping[str, list[int]], files: Iterable[str]) -> list[int]:
    return [
        sum(each) for each in zip(NO_ROWS, *(figures.get(x, NO_ROWS) for x in files), strict=True)
    ]


def _rows(hive: Hive, sql: str) -> list[Row]:
    """Without statistics, Hive would start a thousand reducers for these few sums."""
    hive.prefer({"mapreduce.job.reduces": 1})
    try:
        return hive.rows(sql)
    finally:
        with suppress(HarnessError):  # the connection may be gone
            hive.prefer({"mapreduce.job.reduces": -1})
