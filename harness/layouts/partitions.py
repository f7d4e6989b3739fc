"""A layout's partitions, and keys that Hive would not keep apart.

Hive puts NULL and empty keys into one partition, and a metastore may ignore a trailing space.
Where the data has such a key, the table stores `(value)` or `null`, and its view decodes that.
Hive evaluates the decoding for each partition, so a filter still prunes. A key that the user's
table has already stays as it is.
"""

from collections.abc import Container
from dataclasses import dataclass

from harness.errors import HarnessError
from harness.ingest.prepared import Prepared
from harness.layouts.spec import quoted
from harness.verify.answers import Row
from harness.workload.layout import Layout

LIMITS = {"dynamic": 10_000, "static": 100}  # each static one is a scan of the whole source
HIVES_OWN_KEY = "__HIVE_DEFAULT_PARTITION__"
LONGEST_KEY_BYTES = 180  # a folder's name in HDFS has at most 255


class UnfitKeyError(HarnessError):
    """The data's values cannot be a layout's partitions."""


@dataclass(frozen=True)
class Partitions:
    keys: tuple[Row, ...] = ()
    encoded: tuple[str, ...] = ()  # the columns


def of(name: str, layout: Layout, prepared: Prepared, existing: Container[str]) -> Partitions:
    """`existing` are the partition keys of the user's table."""
    if not layout.partition_by:
        return Partitions()
    limit = LIMITS[layout.partitioning]
    query = (
        f"SELECT DISTINCT {', '.join(key.selected for key in layout.keys)} "
        f"FROM `{prepared.definition.name}` ORDER BY {quoted(key.name for key in layout.keys)}"
    )
    keys = prepared.reference.rows(query, "the partitions", most=limit + 1)
    if len(keys) > limit:
        part = ", or take a part of the table with a filter" if prepared.definition.table else ""
        raise UnfitKeyError(
            f"The layout {name} would have more than {limit:,} partitions, which is the limit for "
            f"{layout.partitioning} ones. Partition it by something coarser{part}."
        )
    values = dict(zip(layout.keys, zip(*keys, strict=True), strict=True))
    # A month or year is short, and the rows keep the date that it comes from.
    columns = {key.column: found for key, found in values.items() if not key.period}
    for column, found in columns.items():
        if column not in existing and any(len(str(x).encode()) > LONGEST_KEY_BYTES for x in found):
            raise UnfitKeyError(
                f"The layout {name} is partitioned by {column}, which has values of over "
                f"{LONGEST_KEY_BYTES} bytes. Partition it by something shorter."
            )
    awkward = [column for column, found in columns.items() if any(map(_is_awkward, found))]
    if awkward and layout.partitioning == "static":
        raise UnfitKeyError(
            f"{awkward[0]} has NULL, empty or padded values, so the partitions of the layout "
            f"{name} cannot be static. Leave `partitioning` out."
        )
    return Partitions(tuple(keys), tuple(each for each in awkward if each not in existing))


def stored_name(column: str) -> str:
    return f"{column}__key"


def encoding(column: str) -> str:
    return f"coalesce(concat('(', CAST(`{column}` AS STRING), ')'), 'null')"


def decoding(column: str, type: str) -> str:
    key = f"`{stored_name(column)}`"
    inner = f"regexp_extract({key}, '(?s)^.(.*).$', 1)"
    return f"CAST(CASE WHEN {key} <> 'null' THEN {inner} END AS {type.upper()})"


def _is_awkward(value: object) -> bool:
    return value in (None, "", HIVES_OWN_KEY) or str(value) != str(value).strip()
