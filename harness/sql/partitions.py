"""Identifying a partition by one string, in Python and in HiveQL."""

from collections.abc import Iterable, Mapping

from harness.sql.spec import quoted, text

GLUE = "\x01"
DEFAULT_PARTITION = "__HIVE_DEFAULT_PARTITION__"  # Hive's name for a NULL partition value


def name_of(values: Mapping[str, str]) -> str:
    return GLUE.join(values.values())


def name_sql(keys: Iterable[str]) -> str:
    texts = [
        f"coalesce(CAST({quoted([key])} AS STRING), {text(DEFAULT_PARTITION)})" for key in keys
    ]
    return f"concat_ws({text(GLUE)}, {', '.join(texts)})" if texts else "''"


def within(keys: Iterable[str], partitions: Iterable[Mapping[str, str]]) -> str:
    """Return a condition that prunes a table to exactly these partitions."""
    return f"{name_sql(keys)} IN ({', '.join(text(name_of(each)) for each in partitions)})"
