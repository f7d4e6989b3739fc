"""Finds the partitions and tables whose location overlaps a folder."""

import math
import re
import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Protocol

from harness.connect import catalog
from harness.connect.catalog import Partition
from harness.connect.hive import Hive
from harness.errors import TableRefusedError

FRESH_SECONDS = 1
# All tables are described again after this long, or after ten times as long as that took.
KNOWN_SECONDS, KNOWN_FACTOR = 600, 10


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


class TableOwners:
    """The locations of all tables, which the changes of many tables share.

    Each call lists the tables' names, and describes only the tables that it has not seen.
    """

    def __init__(self, sees_all: bool) -> None:
        self._sees_all, self._known = sees_all, dict[str, list[str]]()
        self._owners: Owners | None = None
        self._expiry = math.inf

    def note(self, table: str, locations: list[str]) -> None:
        """Take the locations of a table that the caller has just described."""
        self._known[table], self._owners = locations, None

    def noted(self) -> Owners:
        places = ((x, table) for table, locations in self._known.items() for x in locations)
        self._owners = self._owners or Owners(places)
        return self._owners

    def current(self, hive: Hive) -> Owners:
        if (started := time.monotonic()) > self._expiry:
            self._known, self._owners, self._expiry = {}, None, math.inf
        names = set(catalog.table_names(hive))
        for dropped in self._known.keys() - names:
            self.note(dropped, [])
            del self._known[dropped]
        for table in names - self._known.keys():
            self.note(table, catalog.locations_of(hive, table, self._sees_all))
        now = time.monotonic()
        self._expiry = min(self._expiry, now + max(KNOWN_SECONDS, KNOWN_FACTOR * (now - started)))
        return self.noted()


class CurrentOwners:
    """Owners for one series of deletions. Other tables are slow to list, so they are read once."""

    def __init__(self, table: PartitionCatalog) -> None:
        self._table, self._partitions, self._fresh_until = table, Owners([]), 0.0

    def using(self, folder: str) -> set[str]:
        tables = {f"the table {name}" for name in self._tables.using(folder)}
        if time.monotonic() > self._fresh_until:
            self._partitions = Owners(_partition_locations(self._table.partitions()))
            self._fresh_until = time.monotonic() + FRESH_SECONDS
        return tables | self._partitions.using(folder)

    @cached_property
    def _tables(self) -> Owners:
        return Owners(self._table.others_locations())


def require_own_folders(
    table: PartitionCatalog, everything: list[Partition], folders: Mapping[str, list[str]]
) -> None:
    """Refuse if another of the table's partitions uses any of the `folders`, by partition."""
    places = _partition_locations(everything)
    places += [(x, f"the partition {name}") for name, own in folders.items() for x in own]
    owners = Owners(places)
    for name, own in folders.items():
        for folder in own:
            others = owners.using(folder) - {f"the partition {name}"}
            if name and f"{table.location}/".startswith(f"{folder}/"):
                others.add("the table itself")
            if others:
                raise _shared(folder, name or table.name, min(others))


def require_no_other_table(table: str, folders: Mapping[str, list[str]], tables: Owners) -> None:
    for name, own in folders.items():
        for folder in own:
            if others := tables.using(folder) - {table}:
                raise _shared(folder, name or table, f"the table {min(others)}")


def _shared(folder: str, owner: str, other: str) -> TableRefusedError:
    return TableRefusedError(
        f"The folder {folder} of {owner} is shared with {other}, so its files cannot be moved. "
        "Give each its own folder, or exclude the partition."
    )


def _partition_locations(partitions: Iterable[Partition]) -> list[tuple[str, str]]:
    return [(each.location, f"the partition {each.name}") for each in partitions]
