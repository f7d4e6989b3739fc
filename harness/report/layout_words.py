"""Says what a layout is, from its keys in workload.yaml."""

from collections import defaultdict

from harness.report.wording import listed
from harness.results.model import LayoutDefinition, MeasuredLayout

FORMATS = {"orc": "ORC", "parquet": "Parquet", "sequencefile": "SequenceFile", "iceberg": "Iceberg"}
USUAL_CODECS = {"orc": "zlib", "parquet": "snappy", "iceberg": "zstd"}


def of(layout: LayoutDefinition, in_full: bool = False) -> str:
    """Return words such as "Parquet with snappy, partitioned by day, sorted by code".

    `in_full` also says so if the layout has no partitions, or no order.
    """
    if not layout.format:  # a result need not have its layouts' definitions
        return ""
    parts = [_format(layout.format, layout)]
    descending = getattr(layout, "descending", ())
    order = [f"{x} descending" if x in descending else x for x in layout.sort_by]
    for words, columns, otherwise in (
        ("partitioned by", layout.partition_by, "unpartitioned"),
        (f"in {layout.buckets} buckets by", layout.bucket_by, ""),
        ("sorted by", order, "unsorted"),
        ("with bloom filters on", layout.bloom_filters, ""),
    ):
        parts.append(f"{words} {listed(columns)}" if columns else otherwise * in_full)
    if layout.file_mb:
        parts.append(f"in files of up to {layout.file_mb} MB")
    if megabytes := layout.row_group_mb:
        parts.append(
            f"with {'stripes' if layout.format == 'orc' else 'row groups'} of {megabytes} MB"
        )
    if (newest := layout.keep_newest) is not None:
        parts.append(f"with all but the newest {newest} partitions in the object store")
    return ", ".join(filter(None, parts))


def of_measured(layout: MeasuredLayout, in_full: bool = False) -> str:
    """Describe a layout. Of several tables, it names those that change, or else all."""
    if not layout.tables:
        own = layout.own_format.model_dump() if layout.own_format else {}
        words = of(layout.definition.model_copy(update=own), in_full)
        is_as_it_is = own and not layout.definition.source_mb_per_file
        return f"the table as it is, {words}" if is_as_it_is else words
    groups = defaultdict[str, list[str]](list)
    for table in [x for x in layout.tables if x.is_changed] or layout.tables:
        groups[of(table.definition, in_full)].append(table.name)
    if len(groups) == 1:
        return next(iter(groups))
    return "; ".join(f"{listed(names)} as {words}" for words, names in groups.items())


def _format(format: str, layout: LayoutDefinition) -> str:
    is_compacted = bool(layout.source_mb_per_file)
    if format == "table":
        return "its own format, compacted" if is_compacted else "the table as it is"
    name, codec = FORMATS.get(format, format), layout.codec or USUAL_CODECS.get(format, "none")
    if format == "text":
        name = "compacted text" if is_compacted else name
        return name if codec == "none" else f"{name} with {codec}"
    return f"uncompressed {name}" if codec == "none" else f"{name} with {codec}"
