"""Declares the cluster's tables in Spark's private metastore, or says why Spark would misread one.

Spark 3.5 cannot talk to the metastore of Hive 4, and so it can never change the user's metadata.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.connect import describe
from harness.connect.catalog import HiveCatalog, Partition
from harness.connect.hdfs import Hdfs
from harness.connect.hive import Hive, QueryError
from harness.errors import InputError
from harness.formats.hive import ddl, inheritance, spark_tables
from harness.sql.dialect import to_spark
from harness.sql.names import tables_in
from harness.sql.spec import Spec, pairs, quoted, text, typed

FORMATS = describe.FORMATS.values()
PROVIDERS = (None, "orc", "parquet")
# Those of Hive 2.3, whose jars Spark has, under `org.apache.hadoop.hive`.
SERDES = (
    *("serde2.lazy.LazySimpleSerDe", "serde2.lazybinary.LazyBinarySerDe", "serde2.OpenCSVSerde"),
    *("serde2.RegexSerDe", "serde2.avro.AvroSerDe", "serde2.columnar.ColumnarSerDe"),
    *("serde2.columnar.LazyBinaryColumnarSerDe", "ql.io.orc.OrcSerde"),
    "ql.io.parquet.serde.ParquetHiveSerDe",
)
MISSING_TYPES = ("uniontype<", "timestamp with local time zone")


class SparkCatalog:
    """Yields the statements that one Spark still needs, or raises `QueryError` with the reason."""

    def __init__(self, hive: Hive, hdfs: Hdfs, empty: Path) -> None:
        """`empty` is a local folder in which Spark may make the folders that HDFS lacks."""
        self._hive, self._hdfs, self._empty = hive, hdfs, empty
        self._root = f"{str(hive.setting('fs.defaultFS')).rstrip('/')}/"
        self._whole: set[str] = set()
        self._partitions: dict[str, set[str]] = {}  # by table, those that are declared

    def for_query(self, hiveql: str) -> Iterator[str]:
        for name in sorted(tables_in(hiveql) or ()):
            if "." in name:  # the other names are those of the workload's tables
                yield from self.for_table(name)

    def for_table(self, name: str, where: str | None = None) -> Iterator[str]:
        """Declare a view, or a table with those of its partitions that pass the filter."""
        if name in self._whole:
            return
        try:
            catalog = HiveCatalog(self._hive, name)
        except InputError as error:
            raise QueryError(str(error)) from None
        database, table = (quoted([part]) for part in name.split("."))
        described = describe.document(self._hive, name)
        yield f"CREATE DATABASE IF NOT EXISTS {database}"
        if described["tableInfo"]["tableType"] == "VIRTUAL_VIEW":
            yield from self._view(f"{database}.{table}", described)
        else:
            yield from self._table(f"{database}.{table}", describe.parse(described), catalog, where)
        if not where:
            self._whole.add(name)

    def _view(self, target: str, described: Mapping[str, Any]) -> Iterator[str]:
        query = described["tableInfo"]["viewExpandedText"]
        yield from self.for_query(query)
        columns = quoted(column["name"] for column in described["columns"])
        yield f"CREATE VIEW {target} ({columns}) AS {to_spark(query)}"

    def _table(
        self, target: str, spec: Spec, catalog: HiveCatalog, where: str | None
    ) -> Iterator[str]:
        name = catalog.name
        if problem := misread_format(spec) or _misread_table(spec, catalog.location, self._root):
            raise QueryError(f"{name} {problem}.")
        partitions = catalog.partitions()
        if where:
            wanted = {frozenset(values.items()) for values in catalog.keys_where(where)}
            partitions = [x for x in partitions if frozenset(x.values.items()) in wanted]
        # A metastore makes each folder that is missing, so Spark is told only of those that exist.
        known = self._partitions.get(name, set())
        new = [x for x in partitions if x.name not in known and self._has_files(name, x)]
        if name not in self._partitions:
            path = self._path(catalog.location)
            exists = path and self._hdfs.exists(path)
            yield _create(
                target, spec, catalog.location if exists else f"file:{self._empty}/{name}"
            )
        if spec.keys:
            yield from ddl.add_partitions(target, ((x.location, x.values) for x in new))
        self._partitions[name] = known | {x.name for x in new}

    def _has_files(self, table: str, partition: Partition) -> bool:
        what = f"The partition {partition.name} of {table}" if partition.values else table
        if not (path := self._path(partition.location)):
            raise QueryError(f"{what} is outside the cluster's HDFS, where Spark has no access.")
        if not partition.is_like_its_table:
            raise QueryError(f"{what} is stored differently from the rest of its table.")
        entries = self._hdfs.statuses(path)
        kinds = {x["type"] for name, x in entries.items() if not name.startswith(("_", "."))}
        if "DIRECTORY" in kinds:
            raise QueryError(f"{what} has subfolders, whose files Hive reads and Spark does not.")
        return bool(kinds)

    def _path(self, url: str) -> str | None:
        return f"/{url.removeprefix(self._root)}" if url.startswith(self._root) else None


def misread_format(spec: Spec) -> str | None:
    """Say what is wrong with the table's format, and so with a copy that keeps the format."""
    assert spec.serde
    problems = {
        f"has the input format {spec.serde.input_format}, which Spark lacks": (
            spec.format not in FORMATS
        ),
        f"has the SerDe {spec.serde.library}, which Spark lacks": (
            spec.serde.library.removeprefix("org.apache.hadoop.hive.") not in SERDES
        ),
        "has its Avro schema outside HDFS, where Spark has no access": (
            not _settings(spec).get("avro.schema.url", "/").startswith(("/", "hdfs:"))
        ),
    }
    return _first(problems)


def missing_type(types: Mapping[str, str]) -> str | None:
    problems = {
        f"has the column {name} of the type {type}, which Spark lacks": (
            any(missing in type for missing in MISSING_TYPES)
        )
        for name, type in types.items()
    }
    return _first(problems)


def _misread_table(spec: Spec, location: str, root: str) -> str | None:
    given, provider = _settings(spec), spark_tables.provider(spec)
    path = given.get("path", location)
    skipped = (given.get(f"skip.{end}.line.count", "0") for end in ("header", "footer"))
    problems = {
        "is a transactional table, whose deltas Spark does not apply": spec.is_transactional,
        "has a storage handler, which Spark lacks": "storage_handler" in given,
        "has header or footer lines, which Spark reads as rows": set(skipped) != {"0"},
        "has a custom record delimiter, which Spark ignores": (
            "textinputformat.record.delimiter" in given
        ),
        f"is a Spark table of the kind {provider}, and only ORC and Parquet can be checked": (
            provider not in PROVIDERS
        ),
        "has other columns in Spark's schema than in Hive's": (
            provider and not spark_tables.has_hives_columns(spec)
        ),
        "has its partitions in its folders for Spark, and in the metastore for Hive": (
            provider and spec.keys and given.get("spark.sql.partitionProvider") != "catalog"
        ),
        f"is read from {path} by Spark, and from {location} by Hive": (
            provider and not spec.keys and _folder(path, root) != _folder(location, root)
        ),
    }
    return _first(problems) or missing_type(spec.types)


def _create(name: str, spec: Spec, location: str) -> str:
    spec = spark_tables.with_sparks_buckets(spec)
    assert spec.serde
    options = {key: value for key, value in spec.serde.parameters.items() if key != "path"}
    if not (provider := spark_tables.provider(spec)):
        spec = replace(spec, serde=replace(spec.serde, parameters=options))
        return ddl.create_table(name, inheritance.for_measuring(spec), location)
    order = f" SORTED BY ({spec.order})" if spec.sort_by else ""
    clauses = {
        f"OPTIONS ({pairs(options)})": options,
        f"PARTITIONED BY ({quoted(spec.keys)})": spec.keys,
        f"CLUSTERED BY ({quoted(spec.bucket_by)}){order} INTO {spec.buckets} BUCKETS": spec.buckets,
    }
    present = " ".join(clause for clause, applies in clauses.items() if applies)
    columns = typed(spec.types)
    return f"CREATE TABLE {name} ({columns}) USING {provider} {present} LOCATION {text(location)}"


def _settings(spec: Spec) -> dict[str, str]:
    return {**(spec.serde.parameters if spec.serde else {}), **spec.properties}


def _folder(url: str, root: str) -> str:
    return url.removeprefix(root).removeprefix("hdfs:").strip("/")


def _first(problems: Mapping[str, object]) -> str | None:
    return next((problem for problem, holds in problems.items() if holds), None)
