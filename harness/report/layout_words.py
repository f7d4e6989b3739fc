"""Says what a layout is, from its keys in workload.yaml."""

from collections.abc import Mapping
from typing import Any

from harness.report.wording import listed

FORMATS = {"orc": "ORC", "parquet": "Parquet", "sequencefile": "SequenceFile", "iceberg": "Iceberg"}
USUAL_CODECS = {"orc": "zlib", "parquet": "snappy", "iceberg": "zstd"}


def of(keys: Mapping[str, Any]) -> str:
    """Return words such as "Parquet with snappy, partitioned by day, sorted by code"."""
    format = keys.get("format") or "table"
    codec = keys.get("codec") or USUAL_CODECS.get(format, "none")
    name = FORMATS.get(format, format)
    parts = [f"uncompressed {name}" if codec == "none" else f"{name} with {codec}"]
    if format == "table":
        parts = ["the table's own format"]
    order = [
        f"{x} descending" if x in keys.get("descending", ()) else x for x in keys.get("sort_by", ())
    ]
    for words, columns in (
        ("partitioned by", keys.get("partition_by")),
        (f"in {keys.get('buckets')} buckets by", keys.get("bucket_by")),
        ("sorted by", order),
        ("with bloom filters on", keys.get("bloom_filters")),
    ):
        parts += [f"{words} {listed(columns)}"] if columns else []
    if megabytes := keys.get("row_group_mb"):
        parts.append(f"with {'stripes' if format == 'orc' else 'row groups'} of {megabytes} MB")
    if (newest := keys.get("keep_newest")) is not None:
        parts.append(f"with all but the newest {newest} partitions in the object store")
    return ", ".join(parts)
