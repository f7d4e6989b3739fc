"""One table of a workload, stored in one way: its names on the cluster, and its columns."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from harness.formats import encoded_keys
from harness.results.model import DEFAULT_BUILDER, USUAL_BUILDERS
from harness.sql.spec import Spec
from harness.workload.columns import Column, Derived
from harness.workload.layout import Storage
from harness.workload.table import TableDefinition


@dataclass(frozen=True)
class Place:
    """Queries read the view. Each build has a table and a folder of its own behind it."""

    root: str  # the harness's folder in HDFS
    prefix: str  # names the workload, and the table if there are several
    layout: str  # see `layout_key`
    fingerprint: str = ""  # of everything that the build depends on

    @property
    def view(self) -> str:
        return f"{self.prefix}__{self.layout}"

    @property
    def table(self) -> str:
        return f"{self.view}__{self.fingerprint}"

    @property
    def folder(self) -> str:
        return f"{self.root}/{self.prefix}/{self.layout}"

    @property
    def location(self) -> str:
        return f"{self.folder}/{self.fingerprint}"

    @property
    def receipt(self) -> str:
        return f"{self.location}.json"


def layout_key(layout: str, builder: str = DEFAULT_BUILDER) -> str:
    return layout if builder in USUAL_BUILDERS else f"{layout}__{builder}"


@dataclass(frozen=True)
class Partitions:
    values: tuple[tuple[object, ...], ...] = ()
    encoded: tuple[str, ...] = ()  # the keys that are stored as `encoded_keys` says


@dataclass(frozen=True)
class TablePlan:
    definition: TableDefinition
    storage: Storage
    place: Place
    label: str  # for messages
    partitions: Partitions = field(default_factory=Partitions)
    ends_empty: bool = False  # whether some row's last field in the files is an empty text
    original: Spec | None = None  # the definition of the user's table, or of files kept as they are
    # The files' columns, where those are not the workload's names or types.
    written_as: Mapping[str, str] = field(default_factory=dict)

    @property
    def file_columns(self) -> dict[str, str]:
        stored = filter(self._is_stored, self.definition.all_columns)
        columns = (x for x in stored if x.name not in self.storage.folder_columns)
        return dict(self.written_as) or {column.name: column.type for column in columns}

    @property
    def keys(self) -> dict[str, str]:
        """The names and types of the partition columns."""
        return dict(
            (encoded_keys.stored_name(each.name), "string")
            if each.name in self.partitions.encoded
            else (each.name, self.definition.types.get(each.name, "string"))
            for each in self.storage.keys
        )

    def with_fingerprint(self, parts: object) -> "TablePlan":
        digest = hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
        return replace(self, place=replace(self.place, fingerprint=digest[:12]))

    def create_view(self, rows: str | None = None) -> str:
        query = self.select_from(rows or self.place.table)
        return f"CREATE OR REPLACE VIEW {self.place.view} AS\n{query}"

    def select_from(self, table: str) -> str:
        """Select the same columns in every layout. Derived columns are computed unless stored."""
        if self.written_as:
            table = f"(SELECT {', '.join(self._renamed())} FROM {table}) typed"
        if self.partitions.encoded:  # in a query of its own, since derived columns may name them
            decoded = [
                f"{encoded_keys.decoding(each.name, each.type)} AS `{each.name}`"
                for each in self.definition.all_columns
                if each.name in self.partitions.encoded
            ]
            table = f"(SELECT *, {', '.join(decoded)} FROM {table}) decoded"
        items = ",\n  ".join(map(self._selected, self.definition.all_columns))
        return f"SELECT {items}\nFROM {table}"

    def _renamed(self) -> list[str]:
        stored = (x for x in self.definition.columns if x.name not in self.storage.partition_by)
        items = []
        for (name, type), column in zip(self.written_as.items(), stored, strict=True):
            cast = f"CAST(`{name}` AS {column.type.upper()})"
            items.append(f"{f'`{name}`' if type == column.type else cast} AS `{column.name}`")
        return items + [f"`{key}`" for key in self.keys]

    def _is_stored(self, column: Column | Derived) -> bool:
        return isinstance(column, Column) or column.name in self.storage.keyed_columns

    def _selected(self, column: Column | Derived) -> str:
        if isinstance(column, Derived) and not self._is_stored(column):
            return f"CAST({column.expression} AS {column.type.upper()}) AS `{column.name}`"
        return f"`{column.name}`"
