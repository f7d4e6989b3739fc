"""Which partitions and tables point at a folder."""

import re
import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Protocol

from harness.connect.catalog import Partition
from harness.errors import HarnessError

FRESH_SECONDS = 1


class PartitionCatalog(Protocol):
    """What the metastore knows of one partitioned table."""

    name: str
    location: str

    def partitions(self) -> list[Partition]:
        """Oldest first."""

    def keys_where(self, condition: str | None) -> list[dict[str, str]]: ...

    def point(self, values: dict[str, str], location: str) -> None: ...

    def read(self, partitions: list[dict[str, str]]) -> dict[str, list[int]]:
        """For each file of these partitions, the count and a hash of its rows."""

    def others_locations(self) -> Iterator[tuple[str, str]]:
        """The folders of all other tables, each with the table's name."""


class Owners:
    def __init__(self, places: Iterable[tuple[str, str]]) -> None:
        self._places = sorted((f"{place.rstrip('/')}/", owner) for place, owner in places)

    def of(self, folder: str) -> set[str]:
        """Those whose place is this folder, or lies within it, or holds it."""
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
    """For one round of deletions. Other tables are slow to list, so they are listed only once."""

    def __init__(self, table: PartitionCatalog) -> None:
        self._table, self._partitions, self._fresh_until = table, Owners([]), 0.0

    def of(self, folder: str) -> set[str]:
        tables = self._tables.of(folder)
        if time.monotonic() > self._fresh_until:
            self._partitions = Owners(partition_places(self._table.partitions()))
            self._fresh_until = time.monotonic() + FRESH_SECONDS
        return tables | self._partitions.of(folder)

    @cached_property
    def _tables(self) -> Owners:
        return Owners(other_tables_places(self._table))


def require_unshared(
    table: PartitionCatalog, everything: list[Partition], folders: Mapping[str, list[str]]
) -> None:
    """Refuse to change the folders, given by partition, if another partition or table uses one."""
    places = partition_places(everything) + other_tables_places(table)
    places += [(x, f"the partition {name}") for name, own in folders.items() for x in own]
    owners = Owners(places)
    for name, own in folders.items():
        for folder in own:
            others = owners.of(folder) - {f"the partition {name}"}
            if name and f"{table.location}/".startswith(f"{folder}/"):
                others.add("the table itself")
            if others:
                raise HarnessError(
                    f"Nothing was moved: {folder}, for {name or table.name}, is shared with "
                    f"{min(others)}. Give each a folder of its own, or leave that partition out."
                )


def partition_places(partitions: Iterable[Partition]) -> list[tuple[str, str]]:
    return [(each.location, f"the partition {each.name}") for each in partitions]


def other_tables_places(table: PartitionCatalog) -> list[tuple[str, str]]:
    return [(place, f"the table {name}") for place, name in table.others_locations()]
