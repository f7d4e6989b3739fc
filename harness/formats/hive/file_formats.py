"""The clauses, properties and settings that give a Hive table its file format and codec."""

from harness.formats.hive import hivetext
from harness.sql.spec import Spec, pairs, text
from harness.workload.layout import Storage

# The class, and the ending that Hadoop gives a text file and later picks its decoder by.
HADOOP_CODECS = {
    "snappy": ("org.apache.hadoop.io.compress.SnappyCodec", ".snappy"),
    "zlib": ("org.apache.hadoop.io.compress.DefaultCodec", ".deflate"),
    "gzip": ("org.apache.hadoop.io.compress.GzipCodec", ".gz"),
    "bzip2": ("org.apache.hadoop.io.compress.BZip2Codec", ".bz2"),
    "zstd": ("org.apache.hadoop.io.compress.ZStandardCodec", ".zst"),
    "lz4": ("org.apache.hadoop.io.compress.Lz4Codec", ".lz4"),
}
PARQUET_NAMES = {"none": "uncompressed", "lz4": "lz4_raw"}
CODEC_PROPERTIES = {"orc": "orc.compress", "parquet": "parquet.compression"}
ROW_GROUP_PROPERTIES = {"orc": "orc.stripe.size", "parquet": "parquet.block.size"}


def clauses(spec: Spec) -> list[str]:
    if serde := spec.serde:
        return [
            f"ROW FORMAT SERDE {text(serde.library)}",
            *([f"WITH SERDEPROPERTIES ({pairs(serde.parameters)})"] if serde.parameters else []),
            f"STORED AS INPUTFORMAT {text(serde.input_format)}",
            f"OUTPUTFORMAT {text(serde.output_format)}",
        ]
    if spec.format in CODEC_PROPERTIES:
        return [f"STORED AS {spec.format.upper()}"]
    stored_as = "TEXTFILE" if spec.format == "text" else "SEQUENCEFILE"
    return [hivetext.ROW_FORMAT, f"STORED AS {stored_as}"]


def properties(storage: Storage, ends_empty: bool) -> dict[str, str]:
    if storage.is_columnar:
        blooms = ",".join(storage.bloom_filters)
        chosen = _codec_property(storage.format, storage.compression)
        if storage.row_group_mb:
            chosen[ROW_GROUP_PROPERTIES[storage.format]] = str(storage.row_group_mb * 2**20)
        return chosen | ({"orc.bloom.filter.columns": blooms} if blooms else {})
    if storage.format == "table":
        return {}
    return hivetext.PROPERTIES | (hivetext.FOR_AN_EMPTY_LAST_FIELD if ends_empty else {})


def settings(spec: Spec) -> dict[str, object]:
    """Return the session settings that choose the codec, unless a table property does."""
    if name := CODEC_PROPERTIES.get(spec.format):
        unnamed = {} if name in spec.properties else _codec_property(spec.format, spec.codec)
        return {"hive.exec.compress.output": "false", **unnamed}
    if spec.codec == "none":
        return {"hive.exec.compress.output": "false"}
    if spec.format == "avro":
        return {"hive.exec.compress.output": "true", "avro.output.codec": spec.codec}
    return {
        "hive.exec.compress.output": "true",
        "mapreduce.output.fileoutputformat.compress.codec": HADOOP_CODECS[spec.codec][0],
        "mapreduce.output.fileoutputformat.compress.type": "BLOCK",
        # Statistics pass through a SequenceFile in this codec, and gzip there needs native code.
        "hive.stats.column.autogather": "false",
    }


def needed_settings(source: Spec | None) -> dict[str, object]:
    """Return the settings without which Hive would write other values than the source holds.

    Hive 4.0.1's vectorised Parquet reader invents values in nested columns: `[]` becomes `[0]`.
    """
    is_nested = source and any("<" in type for type in source.columns.values())
    is_affected = source and is_nested and source.format == "parquet"
    return {"hive.vectorized.execution.enabled": "false"} if is_affected else {}


def row_group_mb(spec: Spec) -> float | None:
    """Return the size of the table's row groups or stripes, if a property sets it."""
    size = spec.properties.get(ROW_GROUP_PROPERTIES.get(spec.format, ""), "")
    return int(size) / 2**20 if size.isdecimal() else None


def plain_codec(name: str) -> str:
    """Return the codec's name as workload.yaml spells it."""
    return {theirs: ours for ours, theirs in PARQUET_NAMES.items()}.get(name.lower(), name.lower())


def _codec_property(format: str, codec: str) -> dict[str, str]:
    name = PARQUET_NAMES.get(codec, codec) if format == "parquet" else codec
    return {CODEC_PROPERTIES[format]: name.upper()}
