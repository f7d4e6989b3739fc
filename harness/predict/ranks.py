"""A sample's columns as small whole numbers in the order of their values, which sort quickly."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from harness.connect.hdfs import BLOCK_BYTES
from harness.predict.sample import Mask, Numbers, TableSample
from harness.workload.keys import Key

Ranks = NDArray[np.int32]
SCATTER = 2_654_435_761  # an odd multiplier, which stands in for a hash
THINNER = 3  # a second look takes one in so many stretches, to show what sampling does


class RankedColumn:
    def __init__(self, column: pa.ChunkedArray) -> None:
        encoded = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
        encoded = encoded.unify_dictionaries().combine_chunks()
        order = pc.sort_indices(encoded.dictionary)
        self.values = encoded.dictionary.take(order)
        self.null = len(self.values)  # the rank of NULL, which sorts last
        places = np.append(np.argsort(order.to_numpy()), self.null).astype(np.int32)
        self.ranks: Ranks = places[encoded.indices.cast("int32").fill_null(self.null).to_numpy()]

    def take(self, rows: Ranks) -> pa.Array:
        ranks = self.ranks[rows]
        return self.values.take(pa.array(ranks, mask=ranks == self.null))

    @cached_property
    def width(self) -> float:
        """The mean size of a distinct value in bytes, with its length."""
        return self.values.nbytes / max(1, len(self.values))

    def distinct(self, rows: Ranks) -> int:
        return int(np.count_nonzero(np.bincount(self.ranks[rows])))


class RankedSample:
    def __init__(self, sample: TableSample) -> None:
        self.sample, self.size, self.share = sample, len(sample.rows), sample.share
        self._columns: dict[str, RankedColumn] = {}
        self._distinct: dict[tuple[str, ...], float] = {}

    def __getitem__(self, name: str) -> RankedColumn:
        if name not in self._columns:
            self._columns[name] = RankedColumn(self.sample.rows[name])
        return self._columns[name]

    def of_key(self, key: Key) -> str:
        """Return the name of a partition key's ranks. Those of Iceberg's numbers are made here."""
        is_number = pa.types.is_integer(self.sample.rows.schema.field(key.column).type)
        if not (key.size and (key.period == "bucket" or is_number)):
            return key.name
        if str(key) not in self._columns:
            parts = (
                self.hashed([key.column], key.size)
                if key.period == "bucket"
                else self.sample.rows[key.column].fill_null(0).to_numpy() // key.size
            )
            self._columns[str(key)] = RankedColumn(pa.chunked_array([parts]))
        return str(key)

    def hashed(self, names: list[str], parts: int) -> Numbers:
        return (self.joined(names).astype(np.int64) * SCATTER >> 16) % parts

    @cached_property
    def as_read(self) -> Ranks:
        """The rows in the order in which a build meets them. Tez reads the largest file first."""
        sizes = self.sample.file_sizes
        if sizes is None:
            return np.arange(self.size, dtype=np.int32)
        sizes = np.minimum(sizes, BLOCK_BYTES)  # larger files are read as splits of one size
        return np.argsort(-sizes[self.sample.stretches], kind="stable").astype(np.int32)

    @cached_property
    def positions(self) -> Ranks:
        """The place of each row in `as_read`."""
        return np.argsort(self.as_read, kind="stable").astype(np.int32)

    @cached_property
    def in_thinner_sample(self) -> Mask:
        return self.sample.stretches % THINNER == 0

    def is_sortable(self, name: str) -> bool:
        return not pa.types.is_nested(self.sample.rows.schema.field(name).type)

    def take(self, name: str, rows: Ranks) -> pa.Array:
        if self.is_sortable(name):
            return self[name].take(rows)
        return self.sample.rows[name].take(rows).combine_chunks()

    def joined(self, names: list[str]) -> Ranks:
        """Number the combinations of these columns' values, in their order."""
        if len(names) == 1:
            return self[names[0]].ranks
        numbers = np.zeros(self.size, np.int32)
        for name in names:
            pairs = numbers.astype(np.int64) * (self[name].null + 1) + self[name].ranks
            numbers = RankedColumn(pa.chunked_array([pairs])).ranks
        return numbers

    def distinct_in_table(self, names: list[str]) -> float:
        """Estimate the number of combinations of these columns' values in the whole table."""
        if not names:
            return 1
        if len(names) == 1 and (known := self.sample.distinct.get(names[0])):
            return known
        if (key := tuple(names)) not in self._distinct:
            self._distinct[key] = self._estimated(self.joined(names))
        return self._distinct[key]

    def _estimated(self, numbers: Ranks) -> float:
        stretches = self.sample.stretches
        first, last = np.full((2, numbers.max() + 1), -1)
        last[numbers], first[numbers[::-1]] = stretches, stretches[::-1]
        seen, once = np.count_nonzero(first >= 0), np.count_nonzero((first == last) & (first >= 0))
        # A value that only one stretch has suggests others like it in the stretches not taken.
        return float(seen + once * (1 / self.share - 1) * (once / seen) ** 2)

    @cached_property
    def text_widths(self) -> dict[str, float]:
        """The mean size of each column's values as text, with a separator."""
        some, widths = np.linspace(0, self.size - 1, 2000).astype(np.int32), {}
        for column in self.sample.definition.all_columns:
            values = self.sample.rows[column.name].take(some).to_pylist()
            widths[column.name] = 1 + sum(len(str(each).encode()) for each in values) / len(some)
        return widths
