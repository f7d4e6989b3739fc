"""Chooses the partitions to move and their destinations, and changes nothing."""

import re
from dataclasses import dataclass, field

from harness.connect.catalog import Partition
from harness.errors import TableRefusedError
from harness.maintain.files.base import TierFiles
from harness.maintain.files.listing import data_of, files_of, unfinished_write
from harness.maintain.owners import (
    Owners,
    PartitionCatalog,
    require_no_other_table,
    require_own_folders,
)
from harness.maintain.tier.journal import Move, TierJournal
from harness.sql.partitions import DEFAULT_PARTITION

PLACE = re.compile(r"s3a://[a-z0-9][a-z0-9.-]+(/(?!\.+(/|$))[\w.=-]+)*", re.ASCII)
# SET LOCATION parses its argument as a URI, so a partition could not be pointed back at these.
NOT_IN_A_URI = re.compile(r'[\s<>"{}|\\^`\[\]#?]|%(?![0-9A-Fa-f]{2})')


@dataclass(frozen=True)
class Choice:
    where: str | None = None
    keep_newest: int | None = None
    to: str | None = None  # None moves partitions back to HDFS


@dataclass
class TierPlan:
    moves: list[Move] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # the reasons, by partition


def make(
    table: PartitionCatalog, choice: Choice, journal: TierJournal, files: TierFiles
) -> TierPlan:
    everything = table.partitions()
    plan = TierPlan(skipped=_late_writes(everything, journal, files))
    under_way = {move.name for move in journal.moves}
    chosen = [each for each in _chosen(table, everything, choice) if each.name not in under_way]
    for partition, listing in zip(chosen, files.listings(x.location for x in chosen), strict=True):
        destination = _destination(table, partition, choice, journal)
        locations = partition.location + destination
        if DEFAULT_PARTITION in partition.name or NOT_IN_A_URI.search(locations):
            plan.skipped[partition.name] = "SET LOCATION does not accept its key or its path."
        elif unfinished_write(listing):
            plan.skipped[partition.name] = "A job is writing to the partition."
        elif not files_of(listing):
            plan.skipped[partition.name] = "The partition has no files."
        else:
            plan.moves.append(
                Move(
                    name=partition.name,
                    values=partition.values,
                    source=partition.location,
                    destination=destination,
                    listing=listing,
                )
            )
    if plan.moves:
        folders = {move.name: [move.source, move.destination] for move in plan.moves}
        require_own_folders(table, everything, folders)
        require_no_other_table(table.name, folders, Owners(table.others_locations()))
        _require_empty(plan.moves, files)
    return plan


def _chosen(
    table: PartitionCatalog, everything: list[Partition], choice: Choice
) -> list[Partition]:
    wanted = {tuple(values.values()) for values in table.keys_where(choice.where)}
    chosen = [each for each in everything if tuple(each.values.values()) in wanted]
    if choice.keep_newest is not None:
        cut = max(0, len(chosen) - choice.keep_newest)
        chosen = chosen[:cut] if choice.to else chosen[cut:]
    return [each for each in chosen if each.is_hot == bool(choice.to)]


def _destination(
    table: PartitionCatalog, partition: Partition, choice: Choice, journal: TierJournal
) -> str:
    # As Hive escapes a folder's name, and spaces too.
    folders = "/".join(
        f"{key}="
        + re.sub(r"[^\w.-]", lambda found: "".join(f"%{b:02X}" for b in found[0].encode()), value)
        for key, value in partition.values.items()
    )
    if choice.to:
        return f"{choice.to}/{table.name.replace('.', '/')}/{folders}"
    origin = journal.homes.get(partition.location, f"{table.location}/{folders}")
    if not origin.startswith("hdfs://"):
        raise TableRefusedError(
            f"{table.name} is not in HDFS, so it has no folder to restore partitions to."
        )
    return origin


def _late_writes(
    everything: list[Partition], journal: TierJournal, files: TierFiles
) -> dict[str, str]:
    """Find the files that a writer put into a partition's old folder after the partition moved."""
    moving = {move.name for move in journal.moves}
    cold = [x for x in everything if x.location in journal.homes and x.name not in moving]
    origins = [journal.homes[each.location] for each in cold]
    return {
        each.name: f"The partition has moved, but its old folder {origin} holds {min(late)}, "
        "which no query reads. Load that file with LOAD DATA, or move it away."
        for each, origin, listing in zip(cold, origins, files.listings(origins), strict=True)
        if (late := data_of(listing))
    }


def _require_empty(moves: list[Move], files: TierFiles) -> None:
    for move, listing in zip(moves, files.listings(x.destination for x in moves), strict=True):
        if found := files_of(listing):
            raise TableRefusedError(
                f"Nothing was moved: {move.destination} holds other files, such as {min(found)}. "
                "Move them away, or choose another --to."
            )
