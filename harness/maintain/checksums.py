"""Row counts and hashes that Hive computes. They are the second check of every change."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from harness.connect.hive import Hive, Row
from harness.errors import HarnessError
from harness.sql.spec import Spec, quoted

# A plain sum of Hive's hashes would miss two rows that swapped a value.
SUMS = "count(*), sum(digest), sum(CAST(digest AS BIGINT) * digest % 1000000007)"
NO_ROWS = [0, 0, 0]


def by_file(hive: Hive, table: str, spec: Spec, where: str = "true") -> dict[str, list[int]]:
    """Return each file's checksums. Text is only counted, as a line reads the same in any file."""
    digest = "0" if spec.format == "text" else f"hash({quoted(spec.columns)})"
    rows = f"SELECT INPUT__FILE__NAME AS file, {digest} AS digest FROM {table} WHERE {where}"
    found = _rows(hive, f"SELECT file, {SUMS} FROM ({rows}) hashed GROUP BY file")
    return {file: sums for file, *sums in found}


def of_table(hive: Hive, table: str, columns: Iterable[str], where: str = "true") -> list[int]:
    # Hive gives NULL, zero and the empty string the same hash.
    parts = ", ".join(f"`{name}`, `{name}` IS NULL" for name in columns)
    rows = f"SELECT hash({parts}) AS digest FROM {table} WHERE {where}"
    return [each or 0 for each in _rows(hive, f"SELECT {SUMS} FROM ({rows}) hashed")[0]]


def total(checksums: Mapping[str, list[int]], files: Iterable[str]) -> list[int]:
    chosen = (checksums.get(file, NO_ROWS) for file in files)
    return [sum(each) for each in zip(NO_ROWS, *chosen, strict=True)]


def _rows(hive: Hive, sql: str) -> list[Row]:
    """Run the query with one reducer. Without statistics, Hive would start a thousand."""
    hive.prefer({"mapreduce.job.reduces": 1})
    try:
        return hive.rows(sql)
    finally:
        with suppress(HarnessError):  # the connection may be gone
            hive.prefer({"mapreduce.job.reduces": -1})
