"""Defines the table through which Hive reads a user's unchanged Parquet, ORC or JSON Lines."""

from harness.formats.hive.file_formats import CODEC_PROPERTIES
from harness.sql.spec import SerDe, Spec
from harness.workload.table import TableDefinition

_IO = "org.apache.hadoop.hive.ql.io"
SERDES = {
    "parquet": SerDe(
        f"{_IO}.parquet.serde.ParquetHiveSerDe",
        {},
        f"{_IO}.parquet.MapredParquetInputFormat",
        f"{_IO}.parquet.MapredParquetOutputFormat",
    ),
    "orc": SerDe(
        f"{_IO}.orc.OrcSerde", {}, f"{_IO}.orc.OrcInputFormat", f"{_IO}.orc.OrcOutputFormat"
    ),
    "jsonl": SerDe(
        "org.apache.hadoop.hive.serde2.JsonSerDe",
        {},
        "org.apache.hadoop.mapred.TextInputFormat",
        f"{_IO}.HiveIgnoreKeyTextOutputFormat",
    ),
}
# Hive otherwise takes the old dates of a file that names no calendar for Julian ones.
GREGORIAN = {
    "hive.parquet.date.proleptic.gregorian.default": "true",
    "orc.proleptic.gregorian.default": "true",
}


def spec(table: TableDefinition, codec: str = "none") -> Spec:
    keys, format = {column.name: column.type for column in table.start_keys}, table.files.format
    return Spec(
        {column.name: column.type for column in table.columns if column.name not in keys},
        keys,
        format if format in CODEC_PROPERTIES else "text",
        codec,
        SERDES.get(format),
        is_external=True,
    )
