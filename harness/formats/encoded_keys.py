"""Partition keys that Hive would not keep apart.

Hive puts NULL and empty keys into one partition, and a metastore may ignore a trailing space.
Where the data has such a key, the table stores `(value)` or `null`, and its view decodes that.
Hive evaluates the decoding for each partition, so a filter still prunes.
"""

from harness.sql.partitions import DEFAULT_PARTITION


def is_needed_for(value: object) -> bool:
    return value in (None, "", DEFAULT_PARTITION) or str(value) != str(value).strip()


def stored_name(column: str) -> str:
    return f"{column}__key"


def encoded(text: str | None) -> str:
    return "null" if text is None else f"({text})"


def encoding(column: str) -> str:
    return f"coalesce(concat('(', CAST(`{column}` AS STRING), ')'), 'null')"


def decoding(column: str, type: str) -> str:
    key = f"`{stored_name(column)}`"
    inner = f"regexp_extract({key}, '(?s)^.(.*).$', 1)"
    return f"CAST(CASE WHEN {key} <> 'null' THEN {inner} END AS {type.upper()})"
