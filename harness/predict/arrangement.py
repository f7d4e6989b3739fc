"""The files that a layout would put the sample's rows into, and the rows' order in each."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.layouts.writers import OPEN_FILES_PER_WRITER, tie_breakers, writers_for
from harness.predict.ranks import RankedSample, Ranks
from harness.predict.sample import Mask, Numbers
from harness.workload.layout import Storage

ROW_INDEX_STRIDE = 10_000  # the fewest rows that any format can skip
SMALLEST_BLOCK = 16  # rows of the sample, from which a range of values is judged


class Placement(NamedTuple):
    """The choices of a layout that decide where a row goes."""

    keys: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    bucket_by: tuple[str, ...] = ()
    buckets: int = 1
    writers: int = 1  # 0 for the files that the table has now

    @classmethod
    def of(cls, storage: Storage, ranked: RankedSample) -> "Placement":
        keys, source_bytes = tuple(map(ranked.of_key, storage.keys)), ranked.sample.total_bytes
        # A shuffle gives each partition or bucket to a single writer.
        is_shuffled = storage.buckets or (keys and (storage.sort_by or storage.is_iceberg))
        writers = 1 if is_shuffled or storage.is_iceberg else writers_for(storage, source_bytes)
        order, bucket_by = tuple(storage.sort_by), tuple(storage.bucket_by)
        return cls(keys, order, bucket_by, storage.buckets or 1, writers)


class Arrangement:
    """One file of the sample stands for `copies` files of the table, of `rows` rows each."""

    def __init__(self, ranked: RankedSample, placement: Placement) -> None:
        self.ranked, self.placement = ranked, placement
        partition = ranked.joined(list(placement.keys))
        seen = int(np.count_nonzero(np.bincount(partition)))
        self.partitions = max(seen, ranked.distinct_in_table(list(placement.keys)))
        self.unseen_partitions = self.partitions / seen  # as a factor
        file = self._files(partition.astype(np.int64))
        self.order = self._sorted(file)
        in_order = file[self.order]
        self.starts: Numbers = np.flatnonzero(np.diff(in_order, prepend=-1))
        self.sizes: Numbers = np.diff(self.starts, append=ranked.size)
        self.copies = self.unseen_partitions
        if not placement.writers:
            self.copies = ranked.sample.total_files / len(self.starts)
        self.density = ranked.share * self.copies  # the sample's rows for each row of a file
        self.rows: NDArray[np.float64] = self.sizes / self.density
        self._ranges: dict[str, tuple[Ranks, Ranks]] = {}

    @property
    def open_files(self) -> int:
        """The number of files that a writer has open at once, and so shares its memory between."""
        is_sorted = self.placement.order or self.placement.buckets > 1
        if is_sorted or self.partitions > OPEN_FILES_PER_WRITER:
            return 1
        return math.ceil(len(self.starts) / max(1, self.placement.writers))

    @cached_property
    def blocks(self) -> "RowBlocks":
        step = max(SMALLEST_BLOCK, ROW_INDEX_STRIDE * self.density)
        # Without the half row, rounding could start one more block at a file's very end.
        counts = np.ceil((self.sizes - 0.5) / step).astype(np.int64)
        file = np.repeat(np.arange(len(counts)), counts)
        number = np.arange(len(file)) - np.repeat(np.cumsum(counts) - counts, counts)
        offsets = (number * step).astype(np.int64)
        starts = self.starts[file] + offsets
        sizes = np.diff(starts, append=self.ranked.size)
        return RowBlocks(file, starts, offsets / self.density, sizes / self.density)

    def ranges(self, name: str) -> tuple[Ranks, Ranks]:
        """Return the least and the greatest rank in each block, without NULL."""
        if name not in self._ranges:
            column, starts = self.ranked[name], self.blocks.starts
            ranks = column.ranks[self.order]
            least = np.minimum.reduceat(ranks, starts)
            ranks[ranks == column.null] = -1
            self._ranges[name] = least, np.maximum.reduceat(ranks, starts)
        return self._ranges[name]

    def blocks_with(self, rows: Mask) -> Mask:
        return np.logical_or.reduceat(rows[self.order], self.blocks.starts)

    def with_ties_in_order(self, rows: Ranks) -> Ranks:
        """Sort rows of one file exactly. `order` stops at the keys that fit into one number."""
        if not self.placement.order:
            return rows
        keys = [self.ranked[name].ranks[rows] for name in reversed(self._sort_columns[:8])]
        return rows[np.lexsort(keys)]

    @cached_property
    def _sort_columns(self) -> list[str]:
        placement, columns = self.placement, self.ranked.sample.definition.columns
        if not placement.order or placement.buckets > 1:
            return list(placement.order)
        stored = {each.name: each.type for each in columns if each.name not in placement.keys}
        return [*placement.order, *tie_breakers(placement.order, stored)]

    def _files(self, partition: Numbers) -> Numbers:
        placement, ranked = self.placement, self.ranked
        if not placement.writers:
            return ranked.sample.stretches * (partition.max() + 1) + partition
        if placement.buckets > 1:
            bucket = ranked.hashed(list(placement.bucket_by), placement.buckets)
            return partition * placement.buckets + bucket
        if placement.writers == 1 or self.partitions > OPEN_FILES_PER_WRITER:
            return partition
        if placement.order:
            return ranked.hashed(list(placement.order[:1]), placement.writers)
        writer = ranked.positions.astype(np.int64) * placement.writers // ranked.size
        return partition * placement.writers + writer

    def _sorted(self, file: Numbers) -> Ranks:
        """Pack each row's file, keys and position into one number, which sorts fastest."""
        for_position = self.ranked.size.bit_length()
        packed, free = file.copy(), 63 - for_position - int(file.max()).bit_length()
        for name in self._sort_columns:
            if free <= 0:
                break
            column = self.ranked[name]
            bits = min(free, needed := column.null.bit_length())
            packed <<= bits
            packed |= column.ranks >> (needed - bits)
            free -= bits
        packed <<= for_position
        packed |= self.ranked.positions
        packed.sort()
        return self.ranked.as_read[packed & (1 << for_position) - 1]


class RowBlocks(NamedTuple):
    """The smallest stretches of rows that can be skipped, in the order of the files."""

    file: Numbers
    starts: Numbers  # in `Arrangement.order`
    offsets: NDArray[np.float64]  # in rows of the real file, as are the sizes
    sizes: NDArray[np.float64]
