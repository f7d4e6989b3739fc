"""One layout of one set of rows: its names in Hive and HDFS, and its SQL."""

from dataclasses import dataclass, field

from harness.layouts import ddl, formats, inheritance, partitions
from harness.layouts.partitions import Partitions
from harness.layouts.spec import Spec
from harness.results.model import label
from harness.workload.columns import Column, Derived
from harness.workload.layout import Layout
from harness.workload.schema import Definition

# Pig writes no other type to Parquet. The rest it stores as text, which the view casts.
PIG_TYPES = {"string": "chararray", "int": "int", "bigint": "long", "double": "double"}


def key(layout: str, builder: str = "hive") -> str:
    return layout if builder == "hive" else f"{layout}__{builder}"


def view_name(dataset: str, layout: str, builder: str = "hive") -> str:
    return f"{dataset}__{key(layout, builder)}"


@dataclass(frozen=True)
class Table:
    definition: Definition
    layout_name: str
    layout: Layout
    root: str  # the harness's folder in HDFS
    builder: str = "hive"
    partitions: Partitions = field(default_factory=Partitions)
    ends_empty: bool = False  # whether some row's last field in the files is an empty text
    original: Spec | None = None  # the user's table, where that is the source
    fingerprint: str = ""  # of all that makes the table, once that is known

    @property
    def label(self) -> str:
        return label(self.layout_name, self.builder)

    @property
    def view(self) -> str:
        return view_name(self.definition.name, self.layout_name, self.builder)

    @property
    def name(self) -> str:
        return f"{self.view}__{self.fingerprint}"

    @property
    def folder(self) -> str:
        return f"{self.root}/{self.definition.name}/{key(self.layout_name, self.builder)}"

    @property
    def location(self) -> str:
        return f"{self.folder}/{self.fingerprint}"

    def create_table(self) -> str:
        return ddl.create_table(self.name, inheritance.for_measuring(self.spec), self.location)

    def create_view(self, rows: str | None = None) -> str:
        return f"CREATE OR REPLACE VIEW {self.view} AS\n{self.select_from(rows or self.name)}"

    def select_from(self, table: str) -> str:
        """The same columns for every layout. A derived one is stored only as a partition key."""
        if self._is_parquet_by_pig:
            pairs = zip(self.stored.keys(), self.definition.columns, strict=True)
            casts = (f"CAST(`{x}` AS {y.type.upper()}) AS `{y.name}`" for x, y in pairs)
            table = f"(SELECT {', '.join(casts)} FROM {table}) typed"
        elif self.partitions.encoded:  # in a query of its own, since derived columns may name them
            decoded = [
                f"{partitions.decoding(each.name, each.type)} AS `{each.name}`"
                for each in self.definition.all_columns
                if each.name in self.partitions.encoded
            ]
            table = f"(SELECT *, {', '.join(decoded)} FROM {table}) decoded"
        return (
            "SELECT "
            + ",\n  ".join(map(self._shown, self.definition.all_columns))
            + f"\nFROM {table}"
        )

    @property
    def stored(self) -> dict[str, str]:
        """The names and types of the columns in the files."""
        columns = [c for c in self.definition.columns if c.name not in self.layout.partition_by]
        if self._is_parquet_by_pig:  # Pig cannot quote a name: a prefix keeps it off its keywords
            return {f"c_{c.name}": c.type if c.type in PIG_TYPES else "string" for c in columns}
        return {column.name: column.type for column in columns}

    @property
    def keys(self) -> dict[str, str]:
        """The names and types of the partition columns."""
        types = {column.name: column.type for column in self.definition.all_columns}
        return dict(
            (partitions.stored_name(each.name), "string")
            if each.name in self.partitions.encoded
            else (each.name, types.get(each.name, "string"))
            for each in self.layout.keys
        )

    @property
    def spec(self) -> Spec:
        """The table as a user would keep it."""
        layout = self.layout
        spec = Spec(
            self.stored,
            self.keys,
            layout.format,
            layout.compression,
            bucket_by=layout.bucket_by,
            buckets=layout.buckets,
            sort_by=layout.sort_by,
            descending=layout.descending,
            properties=formats.properties(layout, self.ends_empty),
        )
        return inheritance.inherit(spec, layout, self.original) if self.original else spec

    def _shown(self, column: Column | Derived) -> str:
        if isinstance(column, Derived) and column.name not in self.layout.partition_by:
            return f"CAST({column.expression} AS {column.type.upper()}) AS `{column.name}`"
        return f"`{column.name}`"

    @property
    def _is_parquet_by_pig(self) -> bool:
        return (self.builder, self.layout.format) == ("pig", "parquet")
