"""What each engine can skip, as the harness's sessions configure it.

tests/cluster/test_pushdown.py holds these rules to the real engines.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from harness.sql.comparisons import Operator, Wrapper

COMPARISONS: frozenset[Operator] = frozenset({"=", "<>", "range", "null", "not null"})
WITH_PREFIX: frozenset[Operator] = COMPARISONS | {"prefix"}
PLAIN_TYPES = frozenset(
    {"string", "varchar", "boolean", "tinyint", "smallint", "int", "bigint", "float", "double"}
)
ALL_TYPES = PLAIN_TYPES | {"char", "decimal", "date", "timestamp"}


@dataclass(frozen=True)
class FormatRules:
    """The conditions that an engine tests against the minimums and maximums of one format."""

    operators: frozenset[Operator] = COMPARISONS
    types: frozenset[str] = ALL_TYPES
    unwraps: frozenset[Wrapper] = frozenset()  # it turns these into a range on the column itself
    or_across_columns: bool = True
    # One comparison on a column of these types makes it discard all the others.
    discarding_types: frozenset[str] = frozenset()
    by_page: bool = False  # it also skips inside a row group of Parquet
    bloom_filters: bool = False


@dataclass(frozen=True)
class Pushdown:
    formats: Mapping[str, FormatRules] = field(default_factory=dict)  # others are read whole
    bucket_columns: int = 0  # it prunes the buckets of a table with at most this many keys


_HIVE = FormatRules(unwraps=frozenset({"year"}))
HIVE_ON_MAPREDUCE = Pushdown(
    {
        "orc": replace(_HIVE, bloom_filters=True),
        "parquet": replace(
            _HIVE, types=PLAIN_TYPES, discarding_types=frozenset({"decimal", "date", "timestamp"})
        ),
    }
)
HIVE_ON_TEZ = replace(HIVE_ON_MAPREDUCE, bucket_columns=1)

_TRINO = FormatRules(
    WITH_PREFIX, unwraps=frozenset({"widening", "year", "date"}), or_across_columns=False
)
TRINO = Pushdown(
    {
        "orc": _TRINO,
        "parquet": replace(_TRINO, types=ALL_TYPES - {"timestamp"}, by_page=True),
        "iceberg": _TRINO,
    },
    bucket_columns=100,
)

_SPARK = FormatRules(unwraps=frozenset({"widening"}))
SPARK = Pushdown(
    {
        "orc": replace(_SPARK, bloom_filters=True),
        "parquet": replace(
            _SPARK, operators=WITH_PREFIX, types=ALL_TYPES - {"timestamp"}, by_page=True
        ),
        "iceberg": replace(_SPARK, operators=WITH_PREFIX),
    }
)
