"""What each engine can skip, as the harness's sessions configure it.

tests/cluster/test_pushdown.py holds these rules to the real engines.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from harness.sql.comparisons import NUMBERS, TEXTS, TIMES, Operator, Wrapper

COMPARISONS: frozenset[Operator] = frozenset({"=", "<>", "range", "null", "not null"})
WITH_PREFIX: frozenset[Operator] = COMPARISONS | {"prefix"}
ALL_TYPES = frozenset({*TEXTS, *NUMBERS, *TIMES, "boolean"})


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
    whole_stripes: bool = False  # it reads all of a column of an ORC stripe, or none of it
    bloom_filters: bool = False


@dataclass(frozen=True)
class Pushdown:
    formats: Mapping[str, FormatRules] = field(default_factory=dict)  # others are read whole
    bucket_columns: float = 0  # it prunes the buckets of a table with at most this many keys


# Hive turns `flag = TRUE` into `flag`, which it does not push down.
_HIVE = FormatRules(types=ALL_TYPES - {"boolean"}, unwraps=frozenset({"year"}))
_NOT_IN_PARQUET = frozenset({"decimal", "date", "timestamp"})
HIVE_ON_MAPREDUCE = Pushdown(
    {
        "orc": replace(_HIVE, bloom_filters=True),
        "parquet": replace(
            _HIVE, types=_HIVE.types - _NOT_IN_PARQUET, discarding_types=_NOT_IN_PARQUET
        ),
    }
)
HIVE_ON_TEZ = replace(HIVE_ON_MAPREDUCE, bucket_columns=1)

# The translation for Trino puts a cast around year(), which hides the column.
_TRINO = FormatRules(
    WITH_PREFIX, unwraps=frozenset({"widening", "midnight", "date"}), or_across_columns=False
)
TRINO = Pushdown(
    {
        "orc": replace(_TRINO, whole_stripes=True),
        # Hive's timestamps have no minimum and maximum there. Trino tests their dictionaries.
        "parquet": replace(_TRINO, types=ALL_TYPES - {"char"}, by_page=True),
        "iceberg": _TRINO,
    },
    bucket_columns=math.inf,
)

_SPARK = FormatRules(types=ALL_TYPES - {"char"}, unwraps=frozenset({"widening", "date"}))
SPARK = Pushdown(
    {
        "orc": replace(_SPARK, bloom_filters=True),
        "parquet": replace(
            _SPARK, operators=WITH_PREFIX, types=_SPARK.types - {"timestamp"}, by_page=True
        ),
        "iceberg": replace(_SPARK, operators=WITH_PREFIX),
    }
)
