"""The compressed size of each column in a layout, from a trial with some of the sample's rows.

The trial takes consecutive rows in the layout's order. Its dictionaries are scaled to the number
of distinct values that a real row group would have, and the rest to the number of rows.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from harness.predict import encoding
from harness.predict.arrangement import ROW_INDEX_STRIDE, Arrangement
from harness.predict.encoding import PAGE_ROWS, Encoded
from harness.predict.ranks import THINNER, Ranks

MEBIBYTE = 2**20
GROUP_MB = {"orc": 64, "parquet": 128}
WRITERS_MB = 500  # ORC's writers share half of a task's heap
STREAMS_PER_COLUMN, TREE_NODE = 3, 16  # each has a buffer; and the bytes of a dictionary's entry
PAGE_BYTES = DICTIONARY_BYTES = MEBIBYTE  # Parquet's limits
ROUGH_ROWS, EXACT_ROWS = 20_000, {"parquet": 160_000, "orc": 260_000}  # in a trial
COUNTED_ROWS = 200_000  # the most in which distinct values are counted
# The places in the table from which an exact trial takes its rows. Parquet compresses each page
# alone. ORC finds repeats across a whole buffer, which only a long stretch of rows shows.
WINDOWS = {"parquet": 8, "orc": 2}
SMALL_FILES = 4  # in a trial
GROWING = 1.5  # a column that grows by this factor in a denser sample does so by more than chance
SIMILAR_CODECS = {"lz4": "snappy"}


@dataclass(frozen=True)
class ColumnSize:
    data: float  # for each row
    dictionary: float = 0  # for each distinct value
    row_index: float = 0  # for each row


class GroupSizes(NamedTuple):
    """A layout's row groups in Parquet, or its stripes in ORC."""

    rows: float  # in a full one
    data: dict[str, float]  # bytes for each row
    row_index: dict[str, float]  # bytes for each row
    dictionary: dict[str, float]  # bytes for each group
    buffer_bytes: int


class Trial(NamedTuple):
    format: str
    codec: str
    rows: int
    windows: int = 1
    buffer_bytes: int = encoding.ORC_BUFFER_BYTES


class Trials:
    """The trials on one arrangement. Layouts that differ only in their row groups share them."""

    def __init__(self, arrangement: Arrangement, columns: list[str], read: Collection[str]) -> None:
        """Only the columns that are `read` get exact trials."""
        self._arrangement, self._ranked = arrangement, arrangement.ranked
        self._columns, self._read = columns, [name for name in columns if name in read]
        self._sizes: dict[Trial, dict[str, ColumnSize]] = {}
        self._tables: dict[tuple[int, int, int], list[tuple[Ranks, pa.Table]]] = {}
        self._distinct: dict[tuple[str, int], float] = {}
        self._counted: dict[int, tuple[float, list[Ranks], list[Ranks]]] = {}
        rows = arrangement.rows
        self._file_rows = float(np.average(rows, weights=rows))  # of the file of a typical row

    def groups(self, format: str, codec: str, group_mb: float | None, exact: bool) -> GroupSizes:
        codec = SIMILAR_CODECS.get(codec, codec)
        limit = (group_mb or GROUP_MB[format]) * MEBIBYTE
        sizes = self._trial(Trial(format, codec, ROUGH_ROWS))
        buffer = _buffer_bytes(limit, len(sizes))
        if exact:
            own = buffer if format == "orc" else encoding.ORC_BUFFER_BYTES
            trial = Trial(format, codec, EXACT_ROWS[format], WINDOWS[format], own)
            sizes = sizes | self._trial(trial)
        rows = (self._stripe_rows if format == "orc" else self._row_group_rows)(sizes, limit)
        typical = self._file_rows / math.ceil(self._file_rows / rows)
        return GroupSizes(
            rows,
            {name: size.data for name, size in sizes.items()},
            {name: size.row_index for name, size in sizes.items()},
            {
                x: y.dictionary and y.dictionary * self.distinct(x, typical)
                for x, y in sizes.items()
            },
            buffer,
        )

    def distinct(self, name: str, rows: float) -> float:
        """Estimate the number of distinct values among so many consecutive rows of a file."""
        step = round(math.log2(max(1, rows)))
        if step not in self._counted:
            # Sorting spreads the sample thinly. Unsorted, its stretches are as the table has them.
            density = self._arrangement.density if self._arrangement.placement.order else 1
            size = max(2, round(min(rows * density, COUNTED_ROWS)))
            windows = self._windows(size, 2)
            self._counted[step] = rows, windows, list(map(self._thinned, windows))
        rows, windows, thinned = self._counted[step]
        if (name, step) not in self._distinct:
            column, taken, kept = self._ranked[name], sum(map(len, windows)), sum(map(len, thinned))
            seen, growth = sum(map(column.distinct, windows)), 1.0
            if (missing := rows * len(windows) / taken) > 1.5:
                fewer = sum(map(column.distinct, thinned))
                power = math.log(seen / fewer, taken / kept) if kept < taken else 1
                growth = missing ** (power * power)  # growth slows as the values run out
            self._distinct[name, step] = min(rows, seen / len(windows) * growth)
        return self._distinct[name, step]

    def _stripe_rows(self, sizes: dict[str, ColumnSize], limit: float) -> float:
        """ORC ends a stripe by its size in memory, where a dictionary takes 4 bytes a row."""
        fixed: float = STREAMS_PER_COLUMN * len(sizes) * _buffer_bytes(limit, len(sizes))
        for name in (name for name, size in sizes.items() if size.dictionary):
            fixed += self.distinct(name, ROW_INDEX_STRIDE) * (self._ranked[name].width + TREE_NODE)
        limit = min(limit, WRITERS_MB * MEBIBYTE / self._arrangement.open_files)
        limit = max(limit / 4, limit - fixed)
        in_memory = sum(4 if size.dictionary else size.data for size in sizes.values())
        return max(ROW_INDEX_STRIDE, limit / max(in_memory, 0.01))

    def _row_group_rows(self, sizes: dict[str, ColumnSize], limit: float) -> float:
        """Parquet counts its finished pages as compressed, and its open pages as they came."""
        widths = [self._ranked.text_widths[name] for name in sizes]
        open_pages = sum(min(PAGE_BYTES, PAGE_ROWS * (width + 3)) for width in widths)
        finished = max(0, limit - open_pages) / max(sum(x.data for x in sizes.values()), 0.01)
        return finished + min(PAGE_ROWS, limit / sum(widths))

    def _trial(self, trial: Trial) -> dict[str, ColumnSize]:
        if trial not in self._sizes:
            sizes = self._encoded(trial, 1)
            if (density := self._arrangement.density) < 0.5 and self._can_thin:
                thinner = self._encoded(trial, THINNER)
                steps = math.log(1 / density, THINNER)
                sizes = {x: _denser(y, thinner[x], steps, self._most(x)) for x, y in sizes.items()}
            self._sizes[trial] = sizes
        return self._sizes[trial]

    def _most(self, name: str) -> float:
        """Return the bytes of an index into the column's dictionary, before it is compressed."""
        if not self._ranked.is_sortable(name):
            return 0
        return math.ceil(math.log2(1 + self._ranked.distinct_in_table([name]))) / 8

    def _encoded(self, trial: Trial, thinning: int) -> dict[str, ColumnSize]:
        files, codec = self._trial_files(trial.rows, trial.windows, thinning), trial.codec
        names = files[0][1].column_names
        if trial.format == "orc":
            written = [encoding.orc(table, codec, trial.buffer_bytes) for _, table in files]
        else:
            with_dictionary = list(filter(self._keeps_dictionary, names))
            written = [encoding.parquet(table, codec, with_dictionary) for _, table in files]
        count, sizes = sum(len(taken) for taken, _ in files), {}
        for name in names:
            whole = Encoded(*map(sum, zip(*(each[name] for each in written), strict=True)))
            sizes[name] = ColumnSize(
                (whole.data + whole.dictionary) / count, 0, whole.row_index / count
            )
            if whole.dictionary and self._ranked.is_sortable(name):
                values = sum(self._ranked[name].distinct(taken) for taken, _ in files)
                sizes[name] = ColumnSize(
                    whole.data / count, whole.dictionary / values, whole.row_index / count
                )
        return sizes

    def _keeps_dictionary(self, name: str) -> bool:
        """Parquet drops a dictionary that grows too large, or saves nothing on the first page."""
        if not self._ranked.is_sortable(name):
            return True
        column, page = self._ranked[name], min(PAGE_ROWS, self._file_rows)
        if pa.types.is_decimal(column.values.type):
            return False
        first = self.distinct(name, page)
        saves = first * column.width + page * math.log2(first + 1) / 8 < page * column.width
        return saves and self.distinct(name, self._file_rows) * column.width < 2 * DICTIONARY_BYTES

    def _trial_files(self, rows: int, places: int, thinning: int) -> list[tuple[Ranks, pa.Table]]:
        """Take rows from several places. They make one file, unless the real files are smaller."""
        if (key := (rows, places, thinning)) not in self._tables:
            arrangement = self._arrangement
            is_small = self._file_rows * 2 <= rows
            count = SMALL_FILES if is_small else places
            size = rows if is_small else rows // count
            windows = self._windows(size * thinning, count)
            windows = [self._thinned(each) for each in windows] if thinning > 1 else windows
            windows = list(map(arrangement.with_ties_in_order, windows))
            names = self._columns if rows == ROUGH_ROWS else self._read or self._columns[:1]
            self._tables[key] = [
                (taken, pa.table({name: self._ranked.take(name, taken) for name in names}))
                for taken in (windows if is_small else [np.concatenate(windows)])
            ]
        return self._tables[key]

    def _windows(self, size: int, count: int) -> list[Ranks]:
        """Return stretches of up to `size` rows from evenly spread places, none across files."""
        arrangement, found = self._arrangement, dict[int, Ranks]()
        if size * count >= self._ranked.size and len(arrangement.starts) == 1:
            return [arrangement.order]
        for middle in ((np.arange(count) + 0.5) / count * self._ranked.size).astype(int):
            file = np.searchsorted(arrangement.starts, middle, "right") - 1
            first, end = (
                arrangement.starts[file],
                arrangement.starts[file] + arrangement.sizes[file],
            )
            start = max(first, min(middle - size // 2, end - size))
            found[start] = arrangement.order[start : min(end, start + size)]
        return list(found.values())

    @property
    def _can_thin(self) -> bool:
        return self._arrangement.placement.writers > 0 and self._ranked.sample.stretches[-1] > 8

    def _thinned(self, rows: Ranks) -> Ranks:
        """Keep the rows of one in three stretches, or else one in three rows."""
        kept = rows[self._ranked.in_thinner_sample[rows]]
        return kept if 0 < len(kept) < len(rows) * 0.7 else rows[: max(1, len(rows) // THINNER)]


def _buffer_bytes(stripe_bytes: float, columns: int) -> int:
    """Return the size of ORC's compression buffers, which shrink with the stripe."""
    wanted = 2 ** math.ceil(math.log2(stripe_bytes / 20 / (columns + 1)))
    return min(max(wanted, 4096), encoding.ORC_BUFFER_BYTES)


def _denser(size: ColumnSize, thinner: ColumnSize, steps: float, most: float) -> ColumnSize:
    """Extend what thinning a sample does to a column's size, the other way, to the whole table.

    Neighbours in the table are more alike, so they compress better. But a column such as a time
    has more distinct values there, and may take `most` bytes for each row.
    """
    gain = max(size.data / max(thinner.data, 1e-9), 1 / THINNER)
    if gain > GROWING:
        return replace(size, data=max(size.data, min(size.data * gain**steps, most)))
    return replace(size, data=size.data * min(1, gain) ** steps)
