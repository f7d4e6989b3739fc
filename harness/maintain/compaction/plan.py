"""Chooses the files to merge, and changes nothing."""

import math
import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress, groupby
from pathlib import PurePosixPath

from harness.connect.catalog import Partition
from harness.connect.hdfs import Protection
from harness.maintain import owners, refusals
from harness.maintain.compaction import names
from harness.maintain.files.base import in_parallel
from harness.maintain.files.listing import Listing, data_of, joined, parent, unfinished_write
from harness.maintain.files.web import path_of
from harness.maintain.table import UserTable
from harness.maintain.work import tasks
from harness.sources import table_files
from harness.sources.table import TRANSACTIONS
from harness.sql.spec import Spec


@dataclass(frozen=True)
class Batch:
    """Small files that share a folder, bucket and permissions. Alike files become one file."""

    partition: Partition
    folder: str
    files: Listing
    bucket: int | None
    protection: Protection


@dataclass(frozen=True)
class PartitionChoice:
    """Which of a table's partitions may be compacted."""

    where: str | None = None
    names: Container[str] | None = None
    changed_before: float = math.inf  # a partition with a newer file is left


@dataclass
class CompactionPlan:
    batches: list[Batch] = field(default_factory=list)
    listings: dict[str, Listing] = field(default_factory=dict)  # of the partitions, by their names
    skipped: dict[str, str] = field(default_factory=dict)  # the reasons, by partition
    is_whole: bool = False  # whether every partition has a batch
    fallback_reason: str | None = None

    @property
    def bytes(self) -> int:
        return sum(entry.size for batch in self.batches for entry in batch.files.values())

    @property
    def folders(self) -> dict[str, list[str]]:
        return {x.partition.name: [x.partition.location] for x in self.batches}

    @property
    def replication(self) -> int:
        return max([1, *(batch.protection.replication for batch in self.batches)])

    def in_parts(self, most_bytes: int) -> Iterator["CompactionPlan"]:
        """Cut the plan between partitions."""
        groups = (list(x) for _, x in groupby(self.batches, key=lambda batch: batch.partition.name))
        parts = tasks.parts(groups, _files_of, most_bytes)
        for part in parts:
            is_whole = self.is_whole and len(parts) == 1
            yield replace(self, batches=list(chain(*part)), is_whole=is_whole)


def _files_of(batches: list[Batch]) -> Listing:
    return {f"{x.folder}/{name}": entry for x in batches for name, entry in x.files.items()}


def make(table: UserTable, choice: PartitionChoice, target: int) -> CompactionPlan:
    refusals.require_compactable(table)
    everything = table.catalog.partitions()
    chosen = _chosen(table, everything, choice)
    hot = [each for each in chosen if each.is_hot]
    listings = table.files.listings((x.location for x in hot), finds_open=False)
    found = mergeable(table, hot, listings, target)
    listings = table.files.listings(batches[0].partition.location for batches in found)
    plan = of_batches(table, everything, found, listings, choice.changed_before)
    plan.skipped |= {x.name: "The partition is not in HDFS." for x in chosen if not x.is_hot}
    if plan.batches:
        owners.require_no_other_table(table.name, plan.folders, table.folder_owners())
    return plan


def mergeable(
    table: UserTable, partitions: Sequence[Partition], listings: Sequence[Listing], target: int
) -> list[list[Batch]]:
    """Return the batches of each partition that has any."""
    refusals.require_untracked(table, [x.location for x in partitions], listings)
    pairs = zip(partitions, listings, strict=True)
    return list(filter(None, in_parallel(lambda x: list(_batches(table, *x, target)), pairs)))


def of_batches(
    table: UserTable,
    everything: list[Partition],
    found: Sequence[list[Batch]],
    listings: Sequence[Listing],
    changed_before: float,
) -> CompactionPlan:
    """Plan the partitions that nothing stands in the way of. Other tables are not looked at."""
    plan = CompactionPlan()
    for batches, listing in zip(found, listings, strict=True):
        partition = batches[0].partition
        if problem := _obstacle(table.spec, partition, listing, changed_before):
            plan.skipped[partition.name] = problem
        else:
            plan.batches += batches
            plan.listings[partition.name] = listing
    plan.is_whole = len(plan.listings) == len(everything)
    owners.require_own_folders(table.catalog, everything, plan.folders)
    return plan


def recent_write(listing: Listing, changed_before: float) -> str | None:
    """Return a sentence about a file that a user wrote after that time, if there is any."""
    for name, entry in data_of(listing).items():
        if entry.changed_ms > changed_before * 1000 and not names.MARK.search(name):
            return f"The file {name} is newer than the policy's `min_age`."
    return None


def _chosen(
    table: UserTable, partitions: list[Partition], choice: PartitionChoice
) -> list[Partition]:
    if choice.where:
        wanted = {tuple(x.values()) for x in table.catalog.keys_where(choice.where)}
        partitions = [x for x in partitions if tuple(x.values.values()) in wanted]
    return [x for x in partitions if choice.names is None or x.name in choice.names]


def has_sparks_buckets(spec: Spec) -> bool:
    return refusals.SPARK_BUCKETS in spec.properties


def order_of(spec: Spec) -> list[dict[str, object]]:
    """Return the order that each file must keep, as Hive or Spark declares it."""
    count = int(spec.properties.get("spark.sql.sources.schema.numSortCols", 0))
    sparks = [spec.properties[f"spark.sql.sources.schema.sortCol.{x}"] for x in range(count)]
    columns = [name.lower() for name in sparks] or spec.sort_by
    return [{"column": name, "descending": name in spec.descending} for name in columns]


def _batches(
    table: UserTable, partition: Partition, listing: Listing, target: int
) -> Iterator[Batch]:
    by_folder: dict[str, Listing] = defaultdict(dict)
    for name, entry in data_of(listing).items():
        if entry.size < target / 2:
            by_folder[joined(partition.location, parent(name))][name.rpartition("/")[2]] = entry
    for folder, small in by_folder.items():
        # The files of one compaction are not merged again, even if they have turned out small.
        if len(small) < 2 or names.are_of_one_change(small):
            continue
        protections = table.hdfs.protections(path_of(folder))
        pools: dict[tuple[int | None, Protection], Listing] = defaultdict(dict)
        # Files that can be merged usually share an extension, and were written in sequence.
        for name in sorted(small, key=lambda x: (PurePosixPath(x).suffix, small[x].changed_ms, x)):
            if name in protections:
                pools[_bucket(table.spec, name), protections[name]][name] = small[name]
        for (bucket, protection), pool in pools.items():
            for files in tasks.batches(pool, target):
                if len(files) > 1 and any(entry.size for entry in files.values()):
                    yield Batch(partition, folder, files, bucket, protection)


def _obstacle(
    spec: Spec, partition: Partition, listing: Listing, changed_before: float
) -> str | None:
    if name := unfinished_write(listing):
        return f"A job may still be writing {name}. Try again when the job has ended."
    if not partition.is_like_its_table:
        return "The partition's format, SerDe or buckets differ from the table's."
    if _bucket_pattern(spec):
        for name in data_of(listing):
            if _bucket(spec, name.rpartition("/")[2]) is None:
                return f"The file name {name} does not show which bucket the file belongs to."
    return recent_write(listing, changed_before)


def _bucket_pattern(spec: Spec) -> re.Pattern[str] | None:
    if has_sparks_buckets(spec):
        return names.SPARK_BUCKET
    return names.HIVE_BUCKET if spec.buckets else None


def _bucket(spec: Spec, name: str) -> int | None:
    pattern = _bucket_pattern(spec)
    found = pattern.match(name) if pattern else None
    buckets = int(spec.properties.get(refusals.SPARK_BUCKETS) or spec.buckets or 0)
    return int(found[1]) if found and int(found[1]) < buckets else None


@dataclass(frozen=True)
class TransactionalPlan:
    statements: list[str]  # one for each partition that has deltas


def make_transactional(table: UserTable, choice: PartitionChoice) -> TransactionalPlan:
    """Plan the compaction of a transactional table, which only Hive's own compactor may do."""
    table.hive.prefer(TRANSACTIONS)
    chosen = _chosen(table, table.catalog.partitions(), choice)
    listings = table.files.listings((each.location for each in chosen), finds_open=False)
    due = compress(chosen, map(table_files.needs_compaction, listings))
    return TransactionalPlan([table_files.compaction(table.own, each.values) for each in due])
