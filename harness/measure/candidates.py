"""Layouts worth trying, from the queries' filters, the data, and the table that exists."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from harness.ingest.prepared import Prepared
from harness.layouts import inheritance
from harness.layouts.partitions import LIMITS
from harness.layouts.spec import Spec
from harness.measure.column_use import ColumnUse
from harness.results.model import Candidate
from harness.workload.keys import PERIODS, Key
from harness.workload.layout import Layout

TINY_PARTITION_BYTES = 4_000_000  # of the source. In ORC or Parquet, that is well under 1 MB
SOURCE_MB_PER_FILE = 1024
FORMATS = ("orc", "parquet")
LONGEST_NAME = 56  # leaves room for a number behind it


class Idea(NamedTuple):
    name: str
    layout: Layout
    reason: str
    is_dropped: bool = False


class Keys(NamedTuple):
    """Partition keys that differ from the starting point's."""

    keys: list[Key]
    reason: str
    objection: str | None = None


def propose(
    prepared: Prepared,
    queries: Mapping[str, str],
    known: Mapping[str, Layout],
    original: Spec | None = None,
) -> list[Candidate]:
    """The most promising first. One that is not dropped is `out of time` until it is built."""
    names, found = set(prepared.definition.layouts), []
    seen = [layout.choices for layout in known.values()]
    for name, layout, reason, is_dropped in _Ideas(prepared, queries, original):
        if layout.choices in seen:
            continue
        name = "_".join(filter(None, name[:LONGEST_NAME].split("_")))
        while name in names:
            name += "2"
        names.add(name)
        seen.append(layout.choices)
        found.append(
            Candidate(
                name=name,
                definition=layout.choices,
                outcome="dropped" if is_dropped else "out of time",
                reason=reason,
            )
        )
    return sorted(found, key=lambda each: each.outcome == "dropped")


class _Ideas:
    """Each starts from the table's partitions, buckets and order, and changes what it tests."""

    def __init__(
        self, prepared: Prepared, queries: Mapping[str, str], original: Spec | None
    ) -> None:
        self._definition, self._size = prepared.definition, prepared.dataset.bytes
        self._columns = {column.name for column in self._definition.columns}
        if original and {*original.keys, *original.bucket_by, *original.sort_by} - self._columns:
            original = None  # the workload was edited to leave out a column that arranges it
        self._use, self._original = ColumnUse(prepared, queries), original
        self._keys = [Key(name) for name in original.keys] if original else []
        # The table's own format comes first, and keeps its codec.
        own = original.format if original else None
        self._formats = ["table"] * (own in FORMATS) + [each for each in FORMATS if each != own]

    def __iter__(self) -> Iterator[Idea]:
        if self._original and inheritance.can_compact(self._original):
            yield self._idea("table", "Compaction alone: fewer files, and no other change.")
        for format in self._formats:
            yield self._idea(format, "A columnar format, and nothing more.")
        selective = [name for name in self._use.most_selective() if Key(name) not in self._keys]
        added = {name: self._added(Key(name), self._filters_on(name)) for name in selective}
        orders = [name for name in selective if name in self._columns]
        fitting = [name for name in selective if not added[name].objection]
        changed = [*self._coarsened(), *self._periods()]
        for format in self._formats:
            for key, order in [(x, y) for x in fitting for y in orders if x != y][:1]:
                reason = f"Queries filter on {key}, and on {order}."
                yield self._idea(format, reason, added[key].keys, order)
            for name in selective:
                if name in orders:
                    yield self._idea(format, self._filters_on(name), order=name)
                if name in fitting:
                    yield self._idea(format, added[name].reason, added[name].keys)
            for each in changed:
                if not each.objection:
                    yield self._idea(format, each.reason, each.keys)
        for each in [*added.values(), *changed]:
            if each.objection:
                dropped = self._idea(self._formats[0], each.objection, each.keys)
                yield dropped._replace(is_dropped=True)

    def _filters_on(self, column: str) -> str:
        return f"Queries filter on {column}, which has {self._use.count(Key(column)):,} values."

    def _added(self, key: Key, reason: str) -> Keys:
        keys = [*self._keys, key]
        count, objection = self._use.count(*keys), None
        if self._size / count < TINY_PARTITION_BYTES:
            each = f"{self._size / count / 1000:,.0f} kB"
            objection = f"Its {count:,} partitions would be tiny: {each} of the source each."
        elif count > LIMITS["dynamic"]:
            objection = f"Its {count:,} partitions would be more than {LIMITS['dynamic']:,}."
        elif not self._columns - set(map(str, keys)):
            objection = "It would leave no column in the files."
        elif self._original and str(key) in self._original.bucket_by + self._original.sort_by:
            objection = f"The table is bucketed or sorted by {key}."
        return Keys(keys, reason, self._single_period(key) or objection)

    def _coarsened(self) -> Iterator[Keys]:
        """Fewer keys, and the month and year in place of a date."""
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
        taken = {each.name for each in self._definition.all_columns}
        keys = [Key(column, period) for period in PERIODS] if self._use.holds_dates(column) else []
        return [key for key in keys if key.name not in taken]

    def _single_period(self, key: Key) -> str | None:
        """The objection to a month or year that would be the only one."""
        if key.period and self._use.count(key) == 1:
            return f"All values of {key.column} are in one {key.period}."
        return None

    def _idea(
        self, format: str, reason: str, keys: list[Key] | None = None, order: str | None = None
    ) -> Idea:
        choices: dict[str, object] = {"format": format, "source_mb_per_file": SOURCE_MB_PER_FILE}
        if self._original:
            choices = inheritance.arranged_like(self._original, format).choices
        words = [] if format == "table" else [format]
        if keys is not None:
            choices["partition_by"] = [str(key) for key in keys]
            words += ["by", *(key.name for key in keys)] if keys else ["unpartitioned"]
        if order:
            choices |= {"sort_by": [order], "descending": []}
            words += ["sorted", order]
        return Idea("_".join(words) or "compacted", Layout.model_validate(choices), reason)
