"""Chooses the partitions that a sample reads, and estimates the table's size from them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from harness.connect import describe
from harness.connect.catalog import HiveCatalog
from harness.connect.hive import Hive, QueryError
from harness.errors import InputError, TableRefusedError
from harness.sources.table import ask, no_rows
from harness.sql import filters
from harness.sql.partitions import name_of
from harness.workload.table import ClusterTable

MOST_PARTITIONS, MOST_GROUPS = 24, 8
Values = dict[str, str]


class Stratum(NamedTuple):
    """A partition that is sampled, and that stands for others which pass the same tests."""

    values: Values  # none, for a table without partitions
    partitions: float  # that it stands for, with itself
    files: int
    bytes: int


class TablePartitions:
    def __init__(self, hive: Hive, own: ClusterTable) -> None:
        self._hive, self._own, self._catalog = hive, own, HiveCatalog(hive, own.name)
        self._all = self._catalog.keys_where(own.where if self._catalog.keys else None)
        self._sizes: dict[str, tuple[int, int]] = {}
        if not self._all:
            raise no_rows(own)

    @property
    def distinct(self) -> dict[str, int]:
        return {key: len({each[key] for each in self._all}) for key in self._catalog.keys}

    def _groups(self, tests: Sequence[str]) -> list[list[Values]]:
        """Group the partitions by which of the tests on partition keys they pass."""
        selected, groups = [], defaultdict(list)
        for test in tests if self._catalog.keys else []:
            with suppress(InputError):
                if filters.columns_in(test) <= set(self._catalog.keys):
                    selected.append(set(map(name_of, self._catalog.keys_where(test))))
        for values in self._all:
            groups[tuple(name_of(values) in each for each in selected)].append(values)
        found = sorted(groups.values(), key=len)  # an even spread would miss the small groups
        rest = [values for group in found[MOST_GROUPS - 1 :] for values in group]
        return [*found[: MOST_GROUPS - 1], *filter(None, [rest])]

    def strata(self, tests: Sequence[str] = ()) -> list[Stratum]:
        """Choose evenly spread partitions, and some of those that each test selects."""
        groups, found = self._groups(tests), []
        # Hive looks for a partition in the current database, whichever the statement names.
        ask(self._hive, self._own, f"USE `{self._own.database}`")
        for group in groups:
            count = min(len(group), math.ceil(MOST_PARTITIONS * len(group) / len(self._all)))
            chosen = (group[int((at + 0.5) * len(group) / count)] for at in range(count))
            found += [Stratum(each, len(group) / count, *self._size(each)) for each in chosen]
        self._hive.run(f"USE `{self._hive.address.database}`")
        return found

    def _size(self, values: Values) -> tuple[int, int]:
        if (name := name_of(values)) not in self._sizes:
            own = self._own
            try:
                found = describe.files_and_bytes(self._hive, own.database, own.short_name, values)
            except QueryError as error:
                raise TableRefusedError(
                    f"Hive cannot list the files of {own.name}: {error}\n"
                    "Check that you may read the table's files."
                ) from None
            self._sizes[name] = found
        return self._sizes[name]
