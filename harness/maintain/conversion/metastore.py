"""Changes the definitions of tables in the metastore, through HiveServer2."""

import re
from contextlib import suppress
from dataclasses import replace

from harness.connect.catalog import HiveCatalog, Partition
from harness.connect.hive import Hive, QueryError
from harness.formats.hive import ddl
from harness.maintain import table as tables
from harness.maintain.files.listing import joined, relative
from harness.maintain.journal import Version
from harness.maintain.table import UserTable
from harness.sql.partitions import DEFAULT_PARTITION
from harness.sql.spec import Spec, pairs
from harness.workload.table import ClusterTable

# With these, Hive would move a table's files when it is renamed, or delete them when it is dropped.
OWNING = ("TRANSLATED_TO_EXTERNAL", "external.table.purge")
# ADD PARTITION would write `01` as `1`, and refuses the NULL key under its own name.
FOR_ANY_KEY = {"hive.typecheck.on.insert": "false"}
FOR_THE_NULL_KEY = {"hive.exec.default.partition.name": "__no_partition__"}


class HiveMetastore:
    def __init__(self, table: UserTable) -> None:
        self._table, self._hive = table, table.hive

    def exists(self, table: str) -> bool:
        return tables.exists(self._hive, table)

    def is_like(self, table: str, version: Version, folder: str) -> bool:
        catalog = HiveCatalog(self._hive, table)
        places = {(x.name, relative(x.location, folder)) for x in catalog.partitions()}
        return (
            catalog.location.rstrip("/") == folder
            and tables.spec_of(self._hive, table).digest == version.spec.digest
            and places == {(Partition(x.values, "").name, x.folder) for x in version.places}
        )

    def partition_names(self, table: str) -> list[str]:
        return [str(values) for values in HiveCatalog(self._hive, table).keys_where(None)]

    def create(self, table: str, version: Version, folder: str) -> None:
        spec = version.spec
        inert = {name: x for name, x in spec.properties.items() if name not in OWNING}
        self._hive.run(ddl.create_table(_quoted(table), replace(spec, properties=inert), folder))
        places = [(joined(folder, x.folder), x.values) for x in version.places if x.values]
        has_null = any(DEFAULT_PARTITION in values.values() for _, values in places)
        self._hive.prefer(FOR_ANY_KEY)
        with self._hive.changed(FOR_THE_NULL_KEY if has_null else {}):
            for statement in ddl.add_partitions(_quoted(table), places):
                self._hive.run(statement)
        self._give_access(table)

    def rename(self, table: str, new: str) -> None:
        self._disown(table)
        self._hive.run(f"ALTER TABLE {_quoted(table)} RENAME TO {_quoted(new)}")
        self._table.forget_definition()

    def restore(self, table: str, spec: Spec) -> None:
        now = tables.spec_of(self._hive, table).properties
        wanted = {name: spec.properties[name] for name in OWNING if name in spec.properties}
        self._set(table, {name: x for name, x in wanted.items() if x != now.get(name)})

    def drop(self, table: str) -> None:
        if self.exists(table):
            self._disown(table)
            self._hive.run(f"DROP TABLE {_quoted(table)}")

    def analyze(self, table: str, spec: Spec) -> None:
        self._hive.prefer(ddl.FOR_ANALYZING | {"hive.stats.estimate": "true"})
        self._hive.run(ddl.analyze(_quoted(table), spec))

    def _disown(self, table: str) -> None:
        found = tables.spec_of(self._hive, table).properties
        self._set(table, {x: "FALSE" for x in OWNING if found.get(x, "").lower() == "true"})

    def _set(self, table: str, properties: dict[str, str]) -> None:
        if properties:
            self._hive.run(f"ALTER TABLE {_quoted(table)} SET TBLPROPERTIES ({pairs(properties)})")

    def _give_access(self, new: str) -> None:
        """Copy the grants and the owner. Ranger's policies go by table name, and need no copy."""
        hive, owner = self._hive, self._table.catalog.owner
        grants = []
        with suppress(QueryError):  # a server with no authorization has none
            grants = hive.rows(f"SHOW GRANT ON TABLE {self._table.quoted}")
        for *_, principal, kind, privilege, may_grant, _, _ in (x for x in grants if x[4] != owner):
            option = " WITH GRANT OPTION" if may_grant else ""
            hive.run(f"GRANT {privilege} ON TABLE {_quoted(new)} TO {kind} `{principal}`{option}")
        if HiveCatalog(hive, new).owner != owner:
            hive.run(f"ALTER TABLE {_quoted(new)} SET OWNER USER `{owner}`")


def temporary_name(hive: Hive, table: str) -> str | None:
    """Return the table's temporary name if a conversion was killed during the switch."""
    spare = re.compile(rf"{re.escape(table)}__old_\d{{10}}")
    return next(filter(spare.fullmatch, tables.in_same_database(hive, table)), None)


def _quoted(table: str) -> str:
    return ClusterTable(name=table).quoted
