"""The part of `workload.yaml` that describes one table: its source and its columns."""

from typing import Self

from pydantic import Field, model_validator

from harness.documents import Strict
from harness.workload.columns import TEXT_TYPES, Column, Derived, FileSettings, Name
from harness.workload.keys import TRANSFORMS
from harness.workload.layout import Storage

# As a table's `source`: all of the workload's source, which may then be a file or a glob too.
WHOLE_SOURCE = "."


class ClusterTable(Strict):
    """A user's table on the cluster, which is read instead of source files."""

    name: str = Field(pattern=r"^[a-z0-9_]+\.[a-z0-9_]+$")
    where: str | None = None

    @property
    def database(self) -> str:
        return self.name.partition(".")[0]

    @property
    def short_name(self) -> str:
        return self.name.partition(".")[2]

    @property
    def quoted(self) -> str:
        return f"`{self.database}`.`{self.short_name}`"

    @property
    def rows(self) -> str:
        """Return the text after FROM. The line break ends any comment in the filter."""
        return self.quoted + (f" WHERE ({self.where}\n)" if self.where else "")


class TableDefinition(Strict):
    name: Name
    source: str | None = None  # relative to the workload's source
    table: ClusterTable | None = None
    unchanged: bool = False  # every layout stores the table as the starting layout does
    files: FileSettings = FileSettings()
    columns: list[Column] = Field(min_length=1)
    derived: list[Derived] = []

    @property
    def has_whole_source(self) -> bool:
        return self.source == WHOLE_SOURCE

    @property
    def all_columns(self) -> list[Column | Derived]:
        return [*self.columns, *self.derived]

    @property
    def types(self) -> dict[str, str]:
        return {column.name: column.type for column in self.all_columns}

    @property
    def is_kept(self) -> bool:
        """Tell whether the starting layout is the user's own data, not a copy as text."""
        return bool(self.table) or self.files.are_kept

    @property
    def base(self) -> str:
        """Return the name of the starting layout."""
        return "current" if self.is_kept else "text"

    @property
    def start_keys(self) -> list[Column]:
        """Return the starting partition keys. Kept files can gain a column only as such a key."""
        return [x for x in self.columns if x.from_folder or (x.from_name and self.files.are_kept)]

    @property
    def start(self) -> Storage:
        """Return how the starting layout stores the table."""
        keys = [column.name for column in self.start_keys]
        return Storage(format="table" if self.is_kept else "text", partition_by=keys)

    def meant_by(self, storage: Storage) -> Storage:
        """Resolve the format `table`. The starting format alone means the starting layout."""
        if storage in (Storage(format="table"), Storage(format=self.start.format)):
            return self.start
        if storage.format == "table" and not self.is_kept:
            return storage.model_copy(update={"format": "text"})
        return storage

    def objection(self, storage: Storage) -> str | None:
        """Return the reason why the table cannot be stored this way, if there is one."""
        stored = {column.name for column in self.columns} - set(storage.folder_columns)
        if unknown := {key.column for key in storage.keys} - self.types.keys():
            return f"is partitioned by {min(unknown)!r}, which is not a column"
        if taken := {key.name for key in storage.keys if key.period} & self.types.keys():
            return f"would add the partition column {min(taken)!r}, but a column has that name"
        for key in storage.keys if storage.is_iceberg else []:
            kinds = TRANSFORMS.get(key.period or "")
            if kinds and not self.types[key.column].startswith(kinds):
                return f"has {key}, which needs a column of one of these types: {', '.join(kinds)}"
        if not stored:
            return "needs at least one column that is not a partition key"
        if unknown := set(storage.arranged_by) - stored:
            return (
                f"names {min(unknown)!r}. Sorting, buckets and bloom filters "
                "take a column that is neither derived nor a partition key"
            )
        if self.table and storage.keep_newest is not None:
            return "has `keep_newest`, which works only for source files"
        if storage != self.start and not (storage.source_mb_per_file or storage.is_iceberg):
            return "needs `source_mb_per_file` and a file format"
        return None

    @model_validator(mode="after")
    def _columns_fit(self) -> Self:
        names = [column.name for column in self.all_columns]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"{min(twice)!r} names two columns")
        if self.table and self.source:
            raise ValueError("name a `source` or a `table`, and not both")
        for column in [] if self.table else self.all_columns:
            is_text = isinstance(column, Derived) or column.is_from_path or not self.files.are_kept
            if is_text and not TEXT_TYPES.fullmatch(column.type):
                raise ValueError(
                    f"{column.name} has the type {column.type}. Use string, boolean, tinyint, "
                    "smallint, int, bigint, float, double, decimal(P,S), date or timestamp"
                )
        if all(column.is_from_path for column in self.columns):
            raise ValueError("at least one column must come from the files' contents")
        return self
