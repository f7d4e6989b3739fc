"""Says what a layout is, from its keys in workload.yaml."""

from harness.report.wording import listed
from harness.results.model import LayoutDefinition

FORMATS = {"orc": "ORC", "parquet": "Parquet", "sequencefile": "SequenceFile", "iceberg": "Iceberg"}
USUAL_CODECS = {"orc": "zlib", "parquet": "snappy", "iceberg": "zstd"}


def of(layout: LayoutDefinition) -> str:
    """Return words such as "Parquet with snappy, partitioned by day, sorted by code"."""
    format = layout.format or "table"
    name, codec = FORMATS.get(format, format), layout.codec or USUAL_CODECS.get(format, "none")
    parts = [f"uncompressed {name}" if codec == "none" else f"{name} with {codec}"]
    if format == "table":
        parts = ["the table's own format"]
    descending = getattr(layout, "descending", ())
    for words, columns in (
        ("partitioned by", layout.partition_by),
        (f"in {layout.buckets} buckets by", layout.bucket_by),
        ("sorted by", [f"{x} descending" if x in descending else x for x in layout.sort_by]),
        ("with bloom filters on", layout.bloom_filters),
    ):
        parts += [f"{words} {listed(columns)}"] if columns else []
    if megabytes := layout.row_group_mb:
        parts.append(f"with {'stripes' if format == 'orc' else 'row groups'} of {megabytes} MB")
    if (newest := layout.keep_newest) is not None:
        parts.append(f"with all but the newest {newest} partitions in the object store")
    return ", ".join(parts)
