"""Finds the partitions and tables whose location overlaps a folder."""

import re
import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Protocol

from harness.connect.catalog import Partition
from harness.errors import TableRefusedError

FRESH_SECONDS = 1


class PartitionCatalog(Protocol):
    """What the metastore knows of one partitioned table."""

    name: str
    location: str

    def partitions(self) -> list[Partition]:
        """Return the partitions, oldest first."""

    def keys_where(self, condition: str | None) -> list[dict[str, str]]: ...

    def point(self, values: dict[str, str], location: str) -> None: ...

    def read(self, partitions: list[dict[str, str]]) -> dict[str, list[int]]:
        """Return the row count and a hash of the rows for each file of these partitions."""

    def others_locations(self) -> Iterator[tuple[str, str]]:
        """Yield the location and the name of every other table."""


class Owners:
    def __init__(self, places: Iterable[tuple[str, str]]) -> None:
        self._places = sorted((f"{place.rstrip('/')}/", owner) for place, owner in places)

    def using(self, folder: str) -> set[str]:
        """Return the owners whose location is this folder, or lies inside it, or contains it."""
        above = [folder[: slash.end()] for slash in re.finditer("/", folder)]
        spans = [(f"{folder}/", f"{folder}0"), *((each, f"{each}\0") for each in above)]
        return {
            owner
            for low, high in spans
            for _, owner in self._places[
                bisect_left(self._places, (low,)) : bisect_left(self._places, (high,))
            ]
        }


class CurrentOwners:
    """Owners for one series of deletions. Other tables are slow to list, so they are read once."""

    def __init__(self, table: PartitionCatalog) -> None:
        self._table, self._partitions, self._fresh_until = table, Owners([]), 0.0

    def using(self, folder: str) -> set[str]:
        tables = self._tables.using(folder)
        if time.monotonic() > self._fresh_until:
            self._partitions = Owners(_partition_locations(self._table.partitions()))
            self._fresh_until = time.monotonic() + FRESH_SECONDS
        return tables | self._partitions.using(folder)

    @cached_property
    def _tables(self) -> Owners:
        return Owners(_other_tables_locations(self._table))


def require_unshared(
    table: PartitionCatalog, everything: list[Partition], folders: Mapping[str, list[str]]
) -> None:
    """Refuse if another partition or table uses any of the `folders`, which are by partition."""
    places = _partition_locations(everything) + _other_tables_locations(table)
    places += [(x, f"the partition {name}") for name, own in folders.items() for x in own]
    owners = Owners(places)
    for name, own in folders.items():
        for folder in own:
            others = owners.using(folder) - {f"the partition {name}"}
            if name and f"{table.location}/".startswith(f"{folder}/"):
                others.add("the table itself")
            if others:
                raise TableRefusedError(
                    f"Nothing was moved, because the folder {folder} of {name or table.name} is "
                    f"shared with {min(others)}. Give each its own folder, or exclude the "
                    "partition."
                )


def _partition_locations(partitions: Iterable[Partition]) -> list[tuple[str, str]]:
    return [(each.location, f"the partition {each.name}") for each in partitions]


def _other_tables_locations(table: PartitionCatalog) -> list[tuple[str, str]]:
    return [(place, f"the table {name}") for place, name in table.others_locations()]
