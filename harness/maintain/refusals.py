"""The tables that are never changed, each refused by name before any work."""

from collections.abc import Iterable
from itertools import accumulate

from harness.errors import HarnessError
from harness.maintain.files.base import in_parallel
from harness.maintain.files.listing import Listing
from harness.maintain.files.web import path_of
from harness.maintain.table import DELIMITED, UserTable, serde_of, settings_of
from harness.sql.spec import Spec

HIVE = "org.apache.hadoop.hive"
READERS = {
    "org.apache.hadoop.mapred.TextInputFormat": "text",
    "org.apache.hadoop.mapred.SequenceFileInputFormat": "SequenceFile",
    f"{HIVE}.ql.io.orc.OrcInputFormat": "ORC",
    f"{HIVE}.ql.io.parquet.MapredParquetInputFormat": "Parquet",
    f"{HIVE}.ql.io.RCFileInputFormat": "RCFile",
    f"{HIVE}.ql.io.avro.AvroContainerInputFormat": "Avro",
}
# The SerDes whose lines the proof of a conversion can read without Hive.
LINE_SERDES = (
    DELIMITED,
    f"{HIVE}.serde2.OpenCSVSerde",
    f"{HIVE}.serde2.JsonSerDe",
    "org.apache.hive.hcatalog.data.JsonSerDe",
)
# Another engine's record of the files, by the name of its folder.
TRACKERS = {
    "_delta_log": "a Delta Lake table",
    ".hoodie": "a Hudi table",
    "_spark_metadata": "the sink of a Spark stream",
    "_symlink_format_manifest": "listed in a symlink manifest",
}
SPARK_PROVIDER, SPARK_BUCKETS = "spark.sql.sources.provider", "spark.sql.sources.schema.numBuckets"


def require_files(table: UserTable) -> None:
    if not table.folder.startswith("hdfs://"):
        _require_plain(table)  # which names a view or a storage handler
        _refuse(table, {"is not in HDFS": True})


def require_compactable(table: UserTable) -> None:
    _require_plain(table)
    require_untracked(table, [], [])
    spec, given = table.spec, settings_of(table.spec)
    encoding = given.get("serialization.encoding", "").upper()
    _refuse(
        table,
        {
            f"is stored as {_format(spec)}, and only text, ORC and Parquet can be copied exactly": (
                spec.format not in ("text", "orc", "parquet")
            ),
            f"is text in {encoding}, whose line ends are not single bytes": (
                encoding.replace("-", "").startswith(("UTF16", "UTF32"))
            ),
        },
    )


def require_convertible(table: UserTable) -> None:
    _require_plain(table)
    require_untracked(table, [], [])
    spec, serde = table.spec, serde_of(table.spec)
    unreadable = "which the proof of a conversion cannot read"
    _refuse(
        table,
        {
            f"is stored as {_format(spec)}, {unreadable}": (
                spec.format not in ("text", "sequencefile", "orc", "parquet")
            ),
            f"has the SerDe {serde}, {unreadable}": (
                spec.format in ("text", "sequencefile") and serde not in LINE_SERDES
            ),
            f"has a UNIONTYPE, {unreadable}": any("uniontype<" in x for x in spec.columns.values()),
            "has Spark's buckets, which Hive cannot write": SPARK_BUCKETS in spec.properties,
            "has constraints, which a new table would lack": spec.constraints,
            "is managed, so Hive would move its files under its readers": not spec.is_external,
            "has a folder that allows snapshots, and those could not follow its new files": (
                table.hdfs.allows_snapshots(path_of(table.folder))
            ),
        },
    )


def require_untracked(
    table: UserTable, folders: Iterable[str], listings: Iterable[Listing]
) -> None:
    """Look for another engine's record in the listings, and in all that lies above the folders."""
    inside = {part for listing in listings for name in listing for part in name.split("/")}
    above = {
        path
        for folder in [f"{table.folder}/", *folders]
        for path in accumulate(path_of(folder).split("/")[:-1], "{}/{}".format)
    }
    suspects = [(path, name) for path in sorted(above) for name in [*TRACKERS, "metadata"]]
    exist = in_parallel(lambda each: table.hdfs.exists("/".join(each)), suspects)
    found = [each for each, exists in zip(suspects, exist, strict=True) if exists]
    kinds = [TRACKERS[name] for name in [*inside, *(x for _, x in found)] if name in TRACKERS]
    catalogs = (table.hdfs.names(f"{path}/{name}") for path, name in found if name == "metadata")
    if any(name.endswith(".metadata.json") for names in catalogs for name in names):
        kinds.append("an Iceberg table")
    _refuse(table, {_tracked(kind): True for kind in kinds})


def _require_plain(table: UserTable) -> None:
    spec, given = table.spec, settings_of(table.spec)
    reader = spec.serde.input_format if spec.serde else ""
    provider = given.get(SPARK_PROVIDER, "hive").lower()
    signs = f"{reader} {provider} {given.get('table_type', '')} {given.get('storage_handler', '')}"
    kinds = {
        "hudi": TRACKERS[".hoodie"],
        "hoodie": TRACKERS[".hoodie"],
        "delta": TRACKERS["_delta_log"],
        "iceberg": "an Iceberg table",
        "symlink": TRACKERS["_symlink_format_manifest"],
    }
    _refuse(table, {_tracked(kind): True for sign, kind in kinds.items() if sign in signs.lower()})
    _refuse(
        table,
        {
            "is kept by a storage handler, which alone may move its files": (
                "storage_handler" in given
            ),
            f"is a Spark table of the kind {provider}, whose files Hive does not read": (
                provider not in ("hive", "parquet", "orc")
            ),
            f"has the input format {reader}, which is not known": reader not in READERS,
            "has a record delimiter of its own": "textinputformat.record.delimiter" in given,
            "is skewed, and Hive keeps its folders in a way of its own": spec.skewed_by,
        },
    )


def _format(spec: Spec) -> str:
    return READERS.get(spec.serde.input_format if spec.serde else "", spec.format)


def _tracked(kind: str) -> str:
    return f"is {kind}, so its files are tracked outside Hive and only that engine may move them"


def _refuse(table: UserTable, problems: dict[str, object]) -> None:
    if problem := next((text for text, holds in problems.items() if holds), None):
        raise HarnessError(f"{table.name} {problem}. Nothing was changed.")
