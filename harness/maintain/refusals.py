"""Refuses, before any work starts, the tables that cannot be changed safely."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate

from harness.connect.hive import UnreachableError
from harness.errors import HarnessError, TableRefusedError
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
# The folders in which other engines track a table's files, and what each says about the table.
TRACKERS = {
    "_delta_log": "a Delta Lake table",
    ".hoodie": "a Hudi table",
    "_spark_metadata": "the sink of a Spark stream",
    "_symlink_format_manifest": "listed in a symlink manifest",
}
SPARK_PROVIDER, SPARK_BUCKETS = "spark.sql.sources.provider", "spark.sql.sources.schema.numBuckets"
# The names of a conversion's spare definitions, and of a benchmark's copies with their folders.
OWN_NAME = re.compile(r".*__(old|new|before)_\d{10}")
OWN_COPY = re.compile(r".*_([0-9a-f]{12}) .*/\1")
NOTHING_CHANGED = re.compile(r" Nothing was changed\.|, so nothing was changed")


def reason(check: Callable[[], object]) -> str | None:
    """Return why the check refuses a table, for a command that only looks ahead."""
    try:
        check()
    except UnreachableError:
        raise
    except HarnessError as error:
        return in_one_line(error)
    return None


def in_one_line(error: BaseException) -> str:
    if not isinstance(error, HarnessError):
        return f"An unexpected error occurred: {error!r}"
    text = NOTHING_CHANGED.sub("", " ".join(str(error).split()))
    return text.replace(" was not changed, because ", " cannot be changed, because ")


def require_users_own(table: UserTable) -> None:
    is_own = OWN_NAME.fullmatch(table.name) or OWN_COPY.fullmatch(f"{table.name} {table.folder}")
    _refuse(table, {"is a copy that the harness made": is_own or "/.harness-" in table.folder})


def require_files(table: UserTable) -> None:
    if not table.folder.startswith("hdfs://"):
        _require_plain(table)  # a view or a storage handler gets a more exact message
        _refuse(table, {"is not in HDFS": True})


def require_changeable(table: UserTable) -> None:
    """Refuse a table that allows neither a compaction nor a conversion."""
    _require_plain(table)
    _require_untracked_in(table, _ancestors(f"{table.folder}/"))


def require_compactable(table: UserTable) -> None:
    require_changeable(table)
    require_mergeable_format(table)


def require_mergeable_format(table: UserTable) -> None:
    spec, encoding = table.spec, settings_of(table.spec).get("serialization.encoding", "").upper()
    problems = {
        f"is stored as {_format(spec)}, and only text, ORC and Parquet files can be compacted": (
            spec.format not in ("text", "orc", "parquet")
        ),
        f"is text in {encoding}, whose line endings are not single bytes": (
            encoding.replace("-", "").startswith(("UTF16", "UTF32"))
        ),
    }
    _refuse(table, problems)


def require_convertible(table: UserTable) -> None:
    require_changeable(table)
    require_rewritable(table)


def require_rewritable(table: UserTable) -> None:
    spec, serde = table.spec, serde_of(table.spec)
    unreadable = "which the harness cannot read to verify a conversion"
    problems = {
        "is transactional, so it cannot be converted in place": spec.is_transactional,
        f"is stored as {_format(spec)}, {unreadable}": (
            spec.format not in ("text", "sequencefile", "orc", "parquet")
        ),
        f"has the SerDe {serde}, {unreadable}": (
            spec.format in ("text", "sequencefile") and serde not in LINE_SERDES
        ),
        f"has a UNIONTYPE, {unreadable}": any("uniontype<" in x for x in spec.columns.values()),
        "has Spark's buckets, which Hive cannot write": SPARK_BUCKETS in spec.properties,
        "has constraints, which the converted table would lose": spec.constraints,
        "is a managed table, so Hive would move its files during queries": not spec.is_external,
        "has a folder that allows snapshots, which would not cover the new files": (
            table.hdfs.allows_snapshots(path_of(table.folder))
        ),
    }
    _refuse(table, problems)


def require_untracked(
    table: UserTable, folders: Iterable[str], listings: Iterable[Listing]
) -> None:
    """Look for another engine's metadata in the listings, and above the partitions' `folders`.

    The table's own folder and its ancestors were checked before anything was listed.
    """
    inside = {part for listing in listings for name in listing for part in name.split("/")}
    above = {path for folder in folders for path in _ancestors(folder)}
    _require_untracked_in(table, above - _ancestors(f"{table.folder}/"), inside)


def _ancestors(url: str) -> set[str]:
    return set(accumulate(path_of(url).split("/")[:-1], "{}/{}".format))


def _require_untracked_in(table: UserTable, paths: set[str], inside: Iterable[str] = ()) -> None:
    suspects = [(path, name) for path in sorted(paths) for name in [*TRACKERS, "metadata"]]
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
    problems = {
        "has a storage handler, which manages its files": ("storage_handler" in given),
        f"is a Spark table of the kind {provider}, whose files Hive does not read": (
            provider not in ("hive", "parquet", "orc")
        ),
        f"has the input format {reader}, which is not supported": reader not in READERS,
        "has a custom record delimiter": "textinputformat.record.delimiter" in given,
        "is a skewed table, whose folders Hive arranges in a special way": spec.skewed_by,
    }
    _refuse(table, problems)


def _format(spec: Spec) -> str:
    return READERS.get(spec.serde.input_format if spec.serde else "", spec.format)


def _tracked(kind: str) -> str:
    return f"is {kind}, so another engine tracks its files, and only that engine may move them"


def _refuse(table: UserTable, problems: Mapping[str, object]) -> None:
    if problem := next((text for text, holds in problems.items() if holds), None):
        raise TableRefusedError(f"{table.name} {problem}. Nothing was changed.")
