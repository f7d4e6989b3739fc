"""The user's table that is about to be changed."""

from dataclasses import replace
from functools import cached_property

from harness.cluster import Cluster, Managed
from harness.connect import describe
from harness.connect.catalog import HiveCatalog, table_name
from harness.connect.hive import Hive
from harness.maintain.files.web import WebFiles
from harness.maintain.owners import Owners, TableOwners
from harness.maintain.readers import Readers
from harness.sql.spec import Spec
from harness.workload.table import ClusterTable

DELIMITED = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"


class UserTable:
    """Reads its definition lazily, since after a killed `apply` no table may have this name."""

    def __init__(
        self, cluster: Cluster, hive: Hive, name: str, others: TableOwners | None = None
    ) -> None:
        self.cluster, self.hive, self.own = cluster, hive, ClusterTable(name=table_name(name))
        self.name, self.quoted = self.own.name, self.own.quoted
        self.files, self.hdfs = WebFiles(cluster), cluster.hdfs()
        self._others = others or table_owners(cluster)
        self.readers = Readers(cluster, hive, self.name)

    @cached_property
    def catalog(self) -> HiveCatalog:
        return HiveCatalog(self.hive, self.name)

    @cached_property
    def spec(self) -> Spec:
        return spec_of(self.hive, self.name)

    @property
    def folder(self) -> str:
        return self.catalog.location.rstrip("/")

    def folder_owners(self) -> Owners:
        """Return the locations of all tables of the warehouse."""
        return self._others.current(self.hive)

    def forget_definition(self) -> None:
        for name in ("catalog", "spec"):
            vars(self).pop(name, None)


def table_owners(cluster: Cluster) -> TableOwners:
    return TableOwners(sees_all=isinstance(cluster, Managed))  # elsewhere, access may be restricted


def spec_of(hive: Hive, table: str) -> Spec:
    """Describe a table. Buckets from before Hive 3 get version 1, so a new table hashes alike."""
    spec = describe.describe(hive, ClusterTable(name=table))
    older = {"bucketing_version": "1"} if spec.buckets else {}
    return replace(spec, properties={**older, **spec.properties})


def exists(hive: Hive, table: str) -> bool:
    return table in in_same_database(hive, table)


def in_same_database(hive: Hive, table: str) -> list[str]:
    """Return the full names of all tables in the table's database."""
    database = table.partition(".")[0]
    if (database,) not in hive.rows("SHOW DATABASES"):
        return []
    return [f"{database}.{name}" for (name,) in hive.rows(f"SHOW TABLES IN `{database}`")]


def serde_of(spec: Spec) -> str:
    return spec.serde.library if spec.serde else DELIMITED


def settings_of(spec: Spec) -> dict[str, str]:
    """Return the settings that the SerDe receives. Table properties win, as they do in Hive."""
    return {**(spec.serde.parameters if spec.serde else {}), **spec.properties}


def skipped_lines(spec: Spec) -> tuple[int, int]:
    """Return the numbers of header and footer lines."""
    given = settings_of(spec)
    header, footer = (given.get(f"skip.{x}.line.count", "0") for x in ("header", "footer"))
    return int(header), int(footer)
