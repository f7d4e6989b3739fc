"""Suggests layouts for one table, from the queries' filters, its data and its present layout."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.formats.hive import inheritance
from harness.layouts.partitions import LIMITS
from harness.predict.column_use import ColumnUse
from harness.predict.inputs import Inputs
from harness.sources.base import SourceTable
from harness.sql.spec import Spec
from harness.workload.keys import PERIODS, Key
from harness.workload.layout import Storage

TINY_PARTITION_BYTES = 4_000_000  # of source data. In ORC or Parquet, that is well under 1 MB
SOURCE_MB_PER_FILE = 1024
FORMATS = ("orc", "parquet")


class Idea(NamedTuple):
    name: str
    tables: dict[str, Storage]
    reason: str
    is_dropped: bool = False


class Keys(NamedTuple):
    """Partition keys that differ from the starting layout's."""

    keys: list[Key]
    reason: str
    objection: str | None = None


def original_of(source: SourceTable) -> Spec | None:
    """Return the user's table, unless the workload omits a partition, bucket or sort column."""
    original, columns = source.original, {each.name for each in source.definition.columns}
    if original and {*original.keys, *original.bucket_by, *original.sort_by} <= columns:
        return original
    return None


def formats_for(source: SourceTable) -> list[str]:
    """List the columnar formats. The table's own is first, named `table` to keep its codec."""
    own = original.format if (original := original_of(source)) else None
    return [*(["table"] if own in FORMATS else []), *(each for each in FORMATS if each != own)]


def converted(source: SourceTable, format: str) -> Storage:
    """Return the storage in this format with the table's present partitions, buckets and order."""
    if original := original_of(source):
        return inheritance.arranged_like(original, format)
    keys = source.definition.start.partition_by
    return Storage(format=format, source_mb_per_file=SOURCE_MB_PER_FILE, partition_by=keys)


class Ideas:
    """Each idea changes only the property that it tests."""

    def __init__(self, inputs: Inputs, table: str) -> None:
        self._source = source = inputs.tables[table]
        self._columns = {column.name for column in source.definition.columns}
        self._use, self._original = ColumnUse(inputs, table), original_of(source)
        self._keys = converted(source, "parquet").keys
        self._formats = formats_for(source)

    def plain(self) -> Iterator[Idea]:
        if self._original and inheritance.can_compact(self._original):
            yield self._idea("table", "Compaction alone: fewer files, and no other change.")
        for format in self._formats:
            yield self._idea(format, "A columnar format, with no other change.")

    def arranged(self) -> list[Idea]:
        """Suggest other partition keys, another sort order, or both."""
        selective = [name for name in self._use.most_selective() if Key(name) not in self._keys]
        added = {name: self._added(Key(name), self._filters_on(name)) for name in selective}
        orders = [name for name in selective if name in self._columns]
        usable = [name for name in selective if not added[name].objection]
        changed, found = [*self._coarsened(), *self._periods()], []
        for format in self._formats:
            for key, order in [(x, y) for x in usable for y in orders if x != y][:1]:
                reason = f"Queries filter on {key}, and on {order}."
                found.append(self._idea(format, reason, added[key].keys, order))
            for name in selective:
                if name in orders:
                    found.append(self._idea(format, self._filters_on(name), order=name))
                if name in usable:
                    found.append(self._idea(format, added[name].reason, added[name].keys))
            found += [self._idea(format, x.reason, x.keys) for x in changed if not x.objection]
        return found + [
            self._idea(self._formats[0], each.objection, each.keys)._replace(is_dropped=True)
            for each in [*added.values(), *changed]
            if each.objection
        ]

    def _filters_on(self, column: str) -> str:
        return f"Queries filter on {column}, which has {self._use.count(Key(column)):,} values."

    def _added(self, key: Key, reason: str) -> Keys:
        keys, size = [*self._keys, key], self._source.dataset.bytes
        count, objection = self._use.count(*keys), None
        if size / count < TINY_PARTITION_BYTES:
            each = f"{size / count / 1000:,.0f} kB"
            objection = f"Its {count:,} partitions would be tiny: {each} of the source each."
        elif count > LIMITS["dynamic"]:
            objection = f"Its {count:,} partitions would be more than {LIMITS['dynamic']:,}."
        elif not self._columns - set(map(str, keys)):
            objection = "It would leave no column in the files."
        elif self._original and str(key) in self._original.bucket_by + self._original.sort_by:
            objection = f"The table is bucketed or sorted by {key}."
        return Keys(keys, reason, self._single_period(key) or objection)

    def _coarsened(self) -> Iterator[Keys]:
        """Suggest fewer partition keys, and the month or year in place of a date."""
        for kept in reversed(range(len(self._keys))):
            gone = ", ".join(map(str, self._keys[kept:]))
            yield Keys(self._keys[:kept], f"Fewer and larger files, with no partitions by {gone}.")
        for at, date in enumerate(self._keys):
            # A later key that no query uses, such as the hour, would keep the files small.
            later = [key for key in self._keys[at + 1 :] if key.column in self._use.filtered]
            for key in self._periods_of(date.column):
                reason = f"Fewer and larger files, with one partition per {key.period} of {date}."
                yield Keys([*self._keys[:at], key, *later], reason, self._single_period(key))

    def _periods(self) -> Iterator[Keys]:
        for column in self._use.filtered:
            if Key(column) not in self._keys:
                for key in self._periods_of(column):
                    yield self._added(key, f"Queries filter on {column}, which holds dates.")

    def _periods_of(self, column: str) -> list[Key]:
        keys = [Key(column, period) for period in PERIODS] if self._use.holds_dates(column) else []
        return [key for key in keys if key.name not in self._source.definition.types]

    def _single_period(self, key: Key) -> str | None:
        """Return an objection if all rows fall in the same month or year."""
        if key.period and self._use.count(key) == 1:
            return f"All values of {key.column} are in one {key.period}."
        return None

    def _idea(
        self, format: str, reason: str, keys: list[Key] | None = None, order: str | None = None
    ) -> Idea:
        choices = converted(self._source, format).choices
        words = [] if format == "table" else [format]
        if keys is not None:
            choices["partition_by"] = [str(key) for key in keys]
            words += ["by", *(key.name for key in keys)] if keys else ["unpartitioned"]
        if order:
            choices |= {"sort_by": [order], "descending": []}
            words += ["sorted", order]
        tables = {self._source.definition.name: Storage.model_validate(choices)}
        return Idea("_".join(words) or "compacted", tables, reason)
