"""Names a predicted layout after what it changes."""

from collections.abc import Container

from harness.formats.hive.inheritance import MB_PER_FILE
from harness.workload.layout import Storage
from harness.workload.names import unique

LONGEST_NAME = 56  # leaves room for a numeric suffix


def layout_name(
    table: str | None, storage: Storage, is_partitioned_now: bool, taken: Container[str]
) -> str:
    """Name a layout after the first table that it changes. `table` is None for the only one."""
    is_compaction = storage.format in ("table", "text")
    words = [
        table or "",
        "compacted" if is_compaction else storage.format,
        storage.codec or "",
        *(["by", *(key.name for key in storage.keys)] if storage.keys else []),
        "unpartitioned" if is_partitioned_now and not storage.keys else "",
        *(["buckets", *storage.bucket_by] if storage.buckets else []),
        *(["sorted", *storage.sort_by] if storage.sort_by else []),
        "bloom" if storage.bloom_filters else "",
        f"{storage.row_group_mb}mb" if storage.row_group_mb else "",
        "more_files" if 0 < (storage.source_mb_per_file or 0) < MB_PER_FILE else "",
    ]
    name = "_".join(filter(None, "_".join(words)[:LONGEST_NAME].split("_")))
    return unique(name, taken.__contains__)
