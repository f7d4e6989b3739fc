"""Stand-ins keep what a prediction needs of a column, at the limits of each type too."""

import numpy as np
import pyarrow as pa
import pytest

from harness.sources import types
from harness.sources.sampling.cluster.digests import NULL, Spread
from harness.sources.sampling.cluster.stand_ins import StandIn, parquet_bytes

RANDOM = np.random.default_rng(1)


def cells(count, length=0):
    return RANDOM.integers(0, 2**47, count).astype(np.uint64) << np.uint64(16) | np.uint64(length)


@pytest.mark.parametrize(
    ("type", "spread"),
    [
        ("tinyint", Spread(8, 6, 0, False)),
        ("bigint", Spread(64, 63, 0, False)),
        ("decimal(3,2)", Spread(3.3, 3, 2, False)),
        ("decimal(38,18)", Spread(60, 60, 18, False)),
        ("double", Spread(900, 900, 17, False)),
        ("date", Spread(21.8, 21, 0, False)),
        ("timestamp", Spread(37.9, 37, 9, False)),
    ],
)
def test_numbers_keep_their_type_their_order_and_their_nulls(type, spread):
    order, ranks = cells(256), RANDOM.permutation(256)
    made = StandIn(np.append(order[ranks], NULL), order).numbers(type, spread)
    *values, last = made.to_pylist()
    assert made.type == types.arrow(type) and last is None
    assert list(map(sorted(set(values)).index, values)) == list(ranks)


def test_a_column_of_nulls_has_nulls():
    column = StandIn(np.full(3, NULL), None)
    assert column.texts([], None).null_count == column.booleans().null_count == 3
    assert column.numbers("int", Spread(0, 0, 0, False)).null_count == 3


@pytest.mark.parametrize("noise", [6, 28])
def test_texts_compress_as_the_real_ones(noise):
    real = pa.array([RANDOM.bytes(noise).hex().rjust(60, "x") for _ in range(3000)])
    made = StandIn(cells(3000, 60), None).texts([np.arange(3000)], parquet_bytes(real))
    assert parquet_bytes(made) == pytest.approx(parquet_bytes(real), rel=0.1)
    assert {len(each) for each in made.to_pylist()} == {60}
