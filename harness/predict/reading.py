"""The bytes that a reader of each file format takes from the files that a query selects."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.predict.arrangement import ROW_INDEX_STRIDE, Arrangement
from harness.predict.sample import Mask
from harness.predict.selection import Selector
from harness.predict.sizes import GroupSizes
from harness.predict.skipping import Skipping

Amounts = NDArray[np.float64]
ORC_TAIL_BYTES, STRIPE_FOOTER_BYTES = 16 * 2**10, 40  # the second for each column
PARQUET_FOOTER_BYTES, PARQUET_CHUNK_BYTES = 500, 130
PLANNED_FILES = 100
RAW_BYTES_PER_VALUE = 1.5  # in one of ORC's streams, before it is compressed
BLOOM_BYTES, BLOOM_HASHES = 7_800, 4  # of a filter for 10,000 values


class Read(NamedTuple):
    files: float
    bytes: float
    rows: float  # that are decoded
    file_bytes: float  # the whole size of those files


class RowFiles:
    """Text and the other formats that store rows. A file is read whole, or not at all."""

    def __init__(self, arrangement: Arrangement, selector: Selector, row_bytes: float) -> None:
        self._arrangement, self._selector = arrangement, selector
        self.file_bytes: Amounts = arrangement.rows * row_bytes

    def read(self, skipping: Skipping, columns: Collection[str]) -> Read:
        files, copies = self._selector.files(skipping.partitions, skipping.buckets)
        size, rows = self.file_bytes[files].sum(), self._arrangement.rows[files].sum()
        return Read(*(float(copies * each) for each in (files.sum(), size, rows, size)))


class ColumnFiles:
    def __init__(self, arrangement: Arrangement, selector: Selector, sizes: GroupSizes) -> None:
        self._arrangement, self._selector, self._sizes = arrangement, selector, sizes
        blocks = arrangement.blocks
        number = (blocks.offsets // sizes.rows).astype(np.int64)
        is_first = (np.diff(blocks.file, prepend=-1) != 0) | (np.diff(number, prepend=-1) != 0)
        self._firsts, self._group = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        self._group_rows: Amounts = np.add.reduceat(blocks.sizes, self._firsts)
        self._group_file = blocks.file[self._firsts]

    @property
    def has_several_groups(self) -> bool:
        return len(self._firsts) > len(self._arrangement.starts)

    @cached_property
    def file_bytes(self) -> Amounts:
        sizes = self._sizes
        groups = self._group_rows * sum([*sizes.data.values(), *sizes.row_index.values()])
        groups += self._dictionaries(sizes.dictionary) + self._group_overhead()
        return np.bincount(self._group_file, groups).astype(float) + PARQUET_FOOTER_BYTES

    def read(self, skipping: Skipping, columns: Collection[str]) -> Read:
        files, copies = self._selector.files(skipping.partitions, skipping.buckets)
        stored = [name for name in self._sizes.data if name in columns]
        size, rows = self._read(skipping, stored, files)
        whole = self.file_bytes[files].sum()
        return Read(*(float(copies * each) for each in (files.sum(), size, rows, whole)))

    def _read(self, skipping: Skipping, columns: list[str], files: Mask) -> tuple[float, float]:
        raise NotImplementedError

    def _group_overhead(self) -> Amounts | float:
        raise NotImplementedError

    def _dictionaries(self, columns: Collection[str]) -> Amounts:
        """Return each group's dictionaries. A small group cannot have a large one."""
        size = sum(self._sizes.dictionary[name] for name in columns)
        typical = np.average(self._group_rows, weights=self._group_rows)
        return size * np.minimum(1, self._group_rows / min(typical, ROW_INDEX_STRIDE))

    def _blocks(self, skipping: Skipping) -> Mask:
        return self._selector.groups(skipping, np.arange(len(self._group)))


class ParquetFiles(ColumnFiles):
    def _group_overhead(self) -> float:
        return PARQUET_CHUNK_BYTES * len(self._sizes.data)

    def _read(self, skipping: Skipping, columns: list[str], files: Mask) -> tuple[float, float]:
        groups = self._selector.groups(skipping, self._firsts)
        rows = self._group_rows[groups].sum()
        if skipping.by_page:
            rows = self._arrangement.blocks.sizes[
                self._blocks(skipping) & groups[self._group]
            ].sum()
        footers = files.sum() * PARQUET_FOOTER_BYTES
        footers += files[self._group_file].sum() * self._group_overhead()
        data = rows * sum(self._sizes.data[name] for name in columns)
        return footers + data + self._dictionaries(columns)[groups].sum(), rows


class OrcFiles(ColumnFiles):
    def __init__(
        self,
        arrangement: Arrangement,
        selector: Selector,
        sizes: GroupSizes,
        bloom_filters: Mapping[str, float],  # the distinct values in each filter, by column
    ) -> None:
        super().__init__(arrangement, selector, sizes)
        self._blooms = {x: _bloom_bytes(n) / ROW_INDEX_STRIDE for x, n in bloom_filters.items()}

    def _group_overhead(self) -> Amounts:
        footer = STRIPE_FOOTER_BYTES * len(self._sizes.data)
        return footer + self._group_rows * sum(self._blooms.values())

    def _read(self, skipping: Skipping, columns: list[str], files: Mask) -> tuple[float, float]:
        sizes, blocks = self._sizes, self._blocks(skipping)
        opened = self._selector.groups(replace(skipping, bloom_filters=()), self._firsts)
        blocks = opened[self._group] if skipping.whole_stripes else blocks
        with_rows = np.logical_or.reduceat(blocks, self._firsts)
        # Where a folder has few files, their footers are read while the query is planned.
        if len(files) * self._arrangement.copies <= PLANNED_FILES * self._arrangement.partitions:
            files = np.bincount(self._group_file, opened) > 0
        total = np.minimum(self.file_bytes[files], ORC_TAIL_BYTES).sum()
        total += opened.sum() * STRIPE_FOOTER_BYTES * len(sizes.data)
        if skipping.statistics:  # only then is the index read
            filtered = {each.column for each in skipping.statistics}
            indexes = [
                sizes.row_index[x] + self._blooms.get(x, 0) * (x in filtered) for x in columns
            ]
            total += self._group_rows[opened].sum() * sum(indexes)
        total += self._dictionaries(columns)[with_rows].sum()
        total += sum(self._stream_bytes(blocks, sizes.data[name]) for name in columns)
        return total, self._arrangement.blocks.sizes[blocks].sum()

    def _stream_bytes(self, selected: Mask, row_bytes: float) -> float:
        """Return what is read of one column's data.

        The index tells where a compressed chunk starts, but not where it ends. So the reader takes
        all from the start of the first chunk to two full buffers after the start of the last.
        """
        blocks, group = self._arrangement.blocks, self._group[selected]
        if not len(group):
            return 0
        buffer, ends = self._sizes.buffer_bytes, np.cumsum(blocks.sizes)
        group_ends = np.cumsum(self._group_rows)
        group_starts, chunk_rows = group_ends - self._group_rows, buffer / RAW_BYTES_PER_VALUE

        def chunk_start(rows: Amounts) -> Amounts:
            within = rows[selected] - group_starts[group]
            return group_starts[group] + within // chunk_rows * chunk_rows

        firsts, beyond = chunk_start(ends - blocks.sizes), 2 * buffer / max(row_bytes, 1e-9)
        lasts = np.clip(chunk_start(ends) + beyond, ends[selected], group_ends[group])
        firsts[1:] = np.maximum(firsts[1:], lasts[:-1])
        return float(np.maximum(0, lasts - firsts).sum() * row_bytes)


def _bloom_bytes(distinct: float) -> float:
    """Return a filter's compressed size, which follows from the share of its bits that are set."""
    share = 1 - math.exp(-BLOOM_HASHES * distinct / (8 * BLOOM_BYTES))
    entropy = -sum(each * math.log2(each) for each in (share, 1 - share) if each)
    return BLOOM_BYTES * min(1, 1.2 * entropy)
