"""Makes up values that are equal, are ordered and compress as a column's real values do."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from numpy.typing import NDArray

from harness.sources import types
from harness.sources.sampling.cluster.digests import LENGTH_MASK, NULL, Cells, Spread

ASSUMED_RANDOM_SHARE, FITTING_STEPS = 0.5, 6
MOST_STEPS = 2**52
FIRST_DAY, MOST_DAYS = 18_000, 70_000  # times stay within the years that every writer takes
Rows = NDArray[np.int64]


class StandIn:
    """A column whose distinct values are numbered: in their order, or as they first appear."""

    def __init__(self, cells: Cells, order: Cells | None) -> None:
        self._is_null, self._is_ordered = cells == NULL, order is not None
        if order is None:
            order = cells[np.sort(np.unique(cells, return_index=True)[1])]
        order = order[order != NULL]
        by_hash = order.argsort()
        self._count, self._lengths = len(order), (order & LENGTH_MASK).astype(np.int64)
        self._numbers = np.zeros(len(cells), np.int64)
        self._numbers[~self._is_null] = by_hash[order[by_hash].searchsorted(cells[~self._is_null])]

    def booleans(self) -> pa.Array:
        return pa.array(self._numbers > 0, mask=self._is_null)

    def numbers(self, type: str, spread: Spread) -> pa.Array:
        """Return numbers or times that are spread over about the real span."""
        target, random = types.arrow(type), np.random.default_rng(self._count)
        scale = min(spread.scale, 6 if type == "timestamp" else 15)
        steps = int(min(2**spread.span_bits * 10**scale, MOST_STEPS, _most_steps(target, scale)))
        gaps = random.integers(0, max(1, steps + 2 - self._count), max(1, self._count))
        units = np.sort(gaps) + np.arange(len(gaps))
        if not (self._is_ordered or spread.is_clustered):
            random.shuffle(units)
        if pa.types.is_integer(target):
            most = 2 ** (target.bit_width - 1) - 1
            last = int(units.max())
            units += min(max(0, int(2**spread.size_bits) - last), most - last)
        return _typed(units, target, scale).take(pa.array(self._numbers, mask=self._is_null))

    def texts(self, files: Sequence[Rows], real_bytes: float | None) -> pa.Array:
        """Return texts of the real lengths, whose `files` take `real_bytes` as Parquet."""
        share, step = ASSUMED_RANDOM_SHARE, 0.25
        for _ in range(FITTING_STEPS if real_bytes and self._count else 0):
            size = sum(parquet_bytes(self._texts(rows, share)) for rows in files)
            share, step = share + (step if size < (real_bytes or 0) else -step), step / 2
        return self._texts(np.arange(len(self._numbers)), share)

    def _texts(self, rows: Rows, random_share: float) -> pa.Array:
        """Each text has its number, which keeps the order, then noise, and then padding."""
        if not self._count:
            return pa.nulls(len(rows), pa.string())
        numbers, indices = np.unique(self._numbers[rows], return_inverse=True)
        width, lengths = len(f"{self._count - 1:x}"), self._lengths[numbers]
        random = np.random.default_rng(self._count)
        noisy = (np.maximum(0, lengths - width) * random_share + random.random(len(numbers))) // 1
        ends = np.cumsum([0, *noisy.astype(np.int64)]).tolist()
        noise = random.bytes(ends[-1] // 2 + 1).hex()
        each = zip(numbers.tolist(), lengths.tolist(), ends, ends[1:], strict=False)
        values = [
            f"{number:0{width}x}{noise[start:end]}".ljust(length, "-") if length else ""
            for number, length, start, end in each
        ]
        indices = pa.array(indices, pa.int32(), mask=self._is_null[rows])
        return pa.DictionaryArray.from_arrays(indices, pa.array(values, pa.string()))


def parquet_bytes(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    pyarrow.parquet.write_table(pa.table([values], ["v"]), sink := pa.BufferOutputStream())
    footer = pyarrow.parquet.read_metadata(pa.BufferReader(sink.getvalue()))
    return footer.row_group(0).column(0).total_compressed_size


def _most_steps(type: pa.DataType, scale: int) -> int:
    if pa.types.is_integer(type):
        return 2**type.bit_width - 1
    if pa.types.is_decimal(type):
        return 10 ** (type.precision - type.scale + scale) - 1
    if pa.types.is_temporal(type):
        return MOST_DAYS * (1 if pa.types.is_date(type) else 86_400 * 10**scale)
    return MOST_STEPS


def _typed(units: Rows, type: pa.DataType, scale: int) -> pa.Array:
    if pa.types.is_decimal(type):
        unscaled = pa.array(units).cast(pa.decimal128(38, 0))
        return unscaled.view(pa.decimal128(38, scale)).cast(type, safe=False)
    if pa.types.is_date(type):
        return pa.array(FIRST_DAY + units, pa.int32()).cast(type)
    if pa.types.is_timestamp(type):
        return pa.array(FIRST_DAY * 86_400 * 10**6 + units * 10 ** (6 - scale)).cast(type)
    return pa.array(units / 10**scale if pa.types.is_floating(type) else units).cast(type, False)
