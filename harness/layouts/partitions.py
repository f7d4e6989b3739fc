"""Computes the partitions that a table would have, from its source's rows."""

import math

from harness.errors import InputError
from harness.formats import encoded_keys
from harness.formats.base import abilities
from harness.formats.table import Partitions
from harness.sources.base import SourceTable
from harness.sql.spec import quoted
from harness.workload.layout import Storage

LIMITS = {"dynamic": 10_000, "static": 100}  # each static partition scans the whole source
ICEBERG_LIMIT = 1000  # a writer keeps a file open for each partition
LONGEST_KEY_BYTES = 180  # a folder's name in HDFS has at most 255


class UnfitKeyError(InputError):
    """The values in the data are not suitable as the partition keys of a layout."""


def plan_partitions(source: SourceTable, storage: Storage, label: str) -> Partitions:
    """List the partitions. A key that the user's table already has is not checked or encoded."""
    if not storage.partition_by:
        return Partitions()
    if abilities(storage).hides_partitions:
        return _hidden(source, storage, label)
    existing, limit = source.plain_keys, LIMITS[storage.partitioning]
    query = (
        f"SELECT DISTINCT {', '.join(key.selected for key in storage.keys)} "
        f"FROM `{source.definition.name}` ORDER BY {quoted(key.name for key in storage.keys)}"
    )
    rows = source.reference.rows(query, "the partitions", most=limit + 1)
    if len(rows) > limit:
        part = ", or take a part of the table with a filter" if source.definition.table else ""
        raise UnfitKeyError(
            f"The layout {label} would have more than {limit:,} partitions, which is the limit for "
            f"{storage.partitioning} partitioning. Choose a key with fewer values{part}."
        )
    values = dict(zip(storage.keys, zip(*rows, strict=True), strict=True))
    # A month or year is short, and the rows keep the date that it comes from.
    columns = {key.column: found for key, found in values.items() if not key.period}
    for column, found in columns.items():
        if column not in existing and any(len(str(x).encode()) > LONGEST_KEY_BYTES for x in found):
            raise UnfitKeyError(
                f"The layout {label} is partitioned by {column}, which has values of over "
                f"{LONGEST_KEY_BYTES} bytes. Choose a key with shorter values."
            )
    awkward = [x for x, found in columns.items() if any(map(encoded_keys.is_needed_for, found))]
    if awkward and storage.partitioning == "static":
        raise UnfitKeyError(
            f"{awkward[0]} has NULL, empty or padded values, so the partitions of the layout "
            f"{label} cannot be static. Leave `partitioning` out."
        )
    return Partitions(tuple(rows), tuple(each for each in awkward if each not in existing))


def _hidden(source: SourceTable, storage: Storage, label: str) -> Partitions:
    """Only count hidden partitions, because Iceberg accepts any value as a key."""
    types, items = source.definition.types, ["1"]
    count = math.prod(key.size or 1 for key in storage.keys if key.period == "bucket")
    for key in storage.keys:
        if key.period == "truncate" and types[key.column] in ("int", "bigint"):
            items.append(f"floor(`{key.column}` / {key.size}) AS `{key.name}`")
        elif key.period != "bucket":
            items.append(key.selected)
    values = f"SELECT DISTINCT {', '.join(items)} FROM `{source.definition.name}`"
    count *= source.reference.rows(f"SELECT count(*) FROM ({values}) k", "the partitions")[0][0]
    if count > ICEBERG_LIMIT:
        raise UnfitKeyError(
            f"The layout {label} would have up to {count:,} partitions, and the limit for Iceberg "
            f"is {ICEBERG_LIMIT:,}. Choose a key with fewer values."
        )
    return Partitions()
