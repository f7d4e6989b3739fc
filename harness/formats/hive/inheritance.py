"""Decides which properties a layout inherits from the user's table."""

from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

from harness.formats import encoded_keys
from harness.formats.hive import file_formats
from harness.sql.spec import Spec
from harness.workload.layout import Storage

# These describe the old files. Hive applies the first two when it reads and not when it writes,
# so a copy that kept them would lose rows.
OF_OLD_FILES = (
    *("skip.*.line.count", "textinputformat.record.delimiter", "path", "last_modified_*"),
    *("spark.sql.statistics.*", "impala.lastComputeStatsTime"),
)
OF_THE_SERDE = (
    *("orc.*", "parquet.*", "avro.*", "serialization.*", "*.delim", "timestamp.formats"),
    *("separatorChar", "quoteChar", "escapeChar", "input.regex*"),
)
# Spark's own record of the format, columns, partitions and buckets. It trusts that over Hive's.
OF_THE_SHAPE = ("spark.sql.sources.*",)
READ_ONLY_SERDES = ("RegexSerDe",)
# Megabytes of source data. Rows shrink about fourfold or more when they become columns.
MB_PER_FILE, MB_OF_ROWS_PER_FILE = 256, 1024


def can_compact(original: Spec) -> bool:
    """Tell whether Hive can write files in the table's own format."""
    is_read_only = original.serde and original.serde.library.endswith(READ_ONLY_SERDES)
    return not is_read_only and "storage_handler" not in original.properties


def arranged_like(original: Spec, format: str) -> Storage:
    """Keep the table's partitions, buckets and order. The format `table` only compacts."""
    shrinks = format != "table" and original.format not in file_formats.CODEC_PROPERTIES
    return Storage(
        format=format,
        source_mb_per_file=MB_OF_ROWS_PER_FILE if shrinks else MB_PER_FILE,
        partition_by=list(original.keys),
        bucket_by=original.bucket_by,
        buckets=original.buckets,
        sort_by=original.sort_by,
        descending=original.descending,
    )


def only_compacts(storage: Storage, original: Spec) -> bool:
    """Tell whether a layout differs from the table in nothing but the size of its files."""
    size = {"source_mb_per_file": storage.source_mb_per_file}
    return storage == arranged_like(original, "table").model_copy(update=size)


def inherit(spec: Spec, storage: Storage, original: Spec) -> Spec:
    """Combine the layout's own choices with everything else from the original table."""
    assert original.serde
    dropped: tuple[str, ...] = OF_OLD_FILES
    if storage.format == "table":
        named = original.properties.get(file_formats.CODEC_PROPERTIES.get(original.format, ""))
        codec = file_formats.plain_codec(named) if named else original.codec
        spec = replace(spec, format=original.format, codec=codec)
    if storage.format == "table" or (storage.is_columnar and storage.format == original.format):
        parameters = _without(original.serde.parameters, OF_OLD_FILES)
        spec = replace(spec, serde=replace(original.serde, parameters=parameters))
    else:
        dropped += OF_THE_SERDE
    if _shape(spec) != _shape(original):
        dropped += OF_THE_SHAPE
    properties = _without(original.properties, dropped) | dict(spec.properties)
    if original.is_transactional and spec.format != "orc":  # only ORC can be updated
        properties["transactional_properties"] = "insert_only"
    return replace(
        spec,
        properties=properties,
        comment=original.comment,
        column_comments={
            name if name in spec.types else encoded_keys.stored_name(name): words
            for name, words in original.column_comments.items()
        },
        is_external=original.is_external,
    )


def for_measuring(spec: Spec) -> Spec:
    """Keep only what shapes the files: a measured copy needs no purge, retention or comment."""
    shaping = (*OF_THE_SERDE, "bucketing_version")
    properties = {name: x for name, x in spec.properties.items() if _matches(name, shaping)}
    return replace(spec, properties=properties, comment=None, column_comments={}, is_external=True)


def as_created(spec: Spec, hive_version: str) -> Spec:
    """Return what Hive creates: from version 4, a table is external unless it is transactional."""
    return spec if hive_version.startswith(("1.", "2.", "3.")) else not_made_transactional(spec)


def not_made_transactional(spec: Spec) -> Spec:
    """Replace a plain managed table by the nearest kind: an external table that owns its files."""
    if spec.is_external or spec.is_transactional:
        return spec
    purged = {"TRANSLATED_TO_EXTERNAL": "TRUE", "external.table.purge": "TRUE"}
    return replace(spec, is_external=True, properties={**spec.properties, **purged})


def _shape(spec: Spec) -> tuple[object, ...]:
    return spec.format, [*spec.columns], [*spec.keys], spec.bucket_by, spec.buckets, spec.sort_by


def _without(values: Mapping[str, str], patterns: tuple[str, ...]) -> dict[str, str]:
    return {name: value for name, value in values.items() if not _matches(name, patterns)}


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
