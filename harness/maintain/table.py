"""A table of the user's that is about to be changed."""

import re
from dataclasses import replace
from functools import cached_property

from harness.cluster import Cluster, Managed
from harness.connect import describe
from harness.connect.catalog import HiveCatalog
from harness.connect.hive import Hive
from harness.errors import HarnessError
from harness.maintain.files.web import WebFiles
from harness.maintain.readers import Readers
from harness.sql.spec import Spec
from harness.workload.table import ClusterTable

DELIMITED = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"


class UserTable:
    """It asks Hive only when it must, since a killed `apply` may have left the name free."""

    def __init__(self, cluster: Cluster, hive: Hive, name: str) -> None:
        if not re.fullmatch(r"\w+\.\w+", name, re.ASCII):
            raise HarnessError(f"--table takes DATABASE.TABLE, not {name!r}.")
        self.cluster, self.hive, self.own = cluster, hive, ClusterTable(name=name.lower())
        self.name, self.quoted = self.own.name, self.own.quoted
        self.files, self.hdfs = WebFiles(cluster), cluster.hdfs()
        self.sees_all = isinstance(cluster, Managed)  # elsewhere, other tables may be barred
        self.readers = Readers(cluster, hive, self.name)

    @cached_property
    def catalog(self) -> HiveCatalog:
        return HiveCatalog(self.hive, self.name, self.sees_all)

    @cached_property
    def spec(self) -> Spec:
        return spec_of(self.hive, self.name)

    @property
    def folder(self) -> str:
        return self.catalog.location.rstrip("/")

    def forget_definition(self) -> None:
        for name in ("catalog", "spec"):
            vars(self).pop(name, None)


def spec_of(hive: Hive, table: str) -> Spec:
    """Buckets from before Hive 3 have no version, and a new table would hash them otherwise."""
    spec = describe.describe(hive, ClusterTable(name=table))
    older = {"bucketing_version": "1"} if spec.buckets else {}
    return replace(spec, properties={**older, **spec.properties})


def exists(hive: Hive, table: str) -> bool:
    return table in beside(hive, table)


def beside(hive: Hive, table: str) -> list[str]:
    """Return the full names of all tables in its database."""
    database = table.partition(".")[0]
    if (database,) not in hive.rows("SHOW DATABASES"):
        return []
    return [f"{database}.{name}" for (name,) in hive.rows(f"SHOW TABLES IN `{database}`")]


def serde_of(spec: Spec) -> str:
    return spec.serde.library if spec.serde else DELIMITED


def settings_of(spec: Spec) -> dict[str, str]:
    """Return all that its SerDe is told. Table properties win, as they do in Hive."""
    return {**(spec.serde.parameters if spec.serde else {}), **spec.properties}


def skipped_lines(spec: Spec) -> tuple[int, int]:
    """Return the numbers of header and footer lines."""
    given = settings_of(spec)
    header, footer = (given.get(f"skip.{x}.line.count", "0") for x in ("header", "footer"))
    return int(header), int(footer)
