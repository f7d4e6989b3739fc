"""`workload.yaml`, format 1."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from harness.documents import Strict
from harness.workload.columns import FILE_TYPES, Checked, Column, Derived, Files, Name
from harness.workload.layout import Layout


class Parameter(Checked):
    default: str  # a query that gives one value


class OwnTable(Strict):
    """A table on the cluster, which takes the place of source files."""

    name: str = Field(pattern=r"^[a-z0-9_]+\.[a-z0-9_]+$")
    where: str | None = None

    @property
    def database(self) -> str:
        return self.name.partition(".")[0]

    @property
    def quoted(self) -> str:
        return ".".join(f"`{part}`" for part in self.name.split("."))

    @property
    def rows(self) -> str:
        """What follows FROM. The line break ends a comment in the filter."""
        return self.quoted + (f" WHERE ({self.where}\n)" if self.where else "")


class Definition(Strict):
    format: Literal[1]
    name: Name
    description: str = ""
    source: str | None = None  # as for --source, from the workload's folder
    table: OwnTable | None = None
    files: Files = Files()
    columns: list[Column] = Field(min_length=1)
    derived: list[Derived] = []
    parameters: dict[Name, Parameter] = {}
    weights: dict[str, Annotated[float, Field(gt=0, allow_inf_nan=False)]] = {}
    layouts: dict[Name, Layout]

    @property
    def all_columns(self) -> list[Column | Derived]:
        return [*self.columns, *self.derived]

    @property
    def base(self) -> str:
        """The layout that the others are built from, and compared with."""
        return "current" if self.table else "text"

    @model_validator(mode="after")
    def _columns_fit(self) -> Self:
        names = [self.name, *(column.name for column in self.all_columns)]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"{min(twice)!r} names two columns, or a column and the table")
        if self.table and self.source:
            raise ValueError("name a `source` or a `table`, and not both")
        for column in [] if self.table else self.all_columns:
            if not FILE_TYPES.fullmatch(column.type):
                raise ValueError(
                    f"{column.name} has the type {column.type}. Take string, int, bigint, double, "
                    "decimal(P,S), date or timestamp"
                )
        return self

    @model_validator(mode="after")
    def _layouts_fit(self) -> Self:
        base = Layout(format="table" if self.table else "text")
        if self.layouts.get(self.base) != base:
            raise ValueError(
                f"layouts must have `{self.base}: {{format: {base.format}}}`, the others' source"
            )
        names = {column.name for column in self.all_columns}
        for name, layout in self.layouts.items():
            stored = {column.name for column in self.columns} - set(layout.partition_by)
            if unknown := {key.column for key in layout.keys} - names:
                raise ValueError(f"layout {name} is partitioned by {min(unknown)!r}, not a column")
            if taken := {key.name for key in layout.keys if key.period} & names:
                raise ValueError(f"layout {name} would add {min(taken)!r}, which is a column")
            if not stored:
                raise ValueError(f"layout {name} needs a column that is no partition key")
            if unknown := set(layout.arranged_by) - stored:
                raise ValueError(
                    f"layout {name} names {min(unknown)!r}. Sorting, buckets and bloom filters "
                    "take a column that is neither derived nor a partition key"
                )
            if self.table and layout.keep_newest is not None:
                raise ValueError(f"layout {name} has `keep_newest`, which takes source files")
            if "__" in name:
                raise ValueError(f"layout {name} has two underscores in a row. Use one")
            if name != self.base and (
                layout.is_staged or (layout.format == "table" and not self.table)
            ):
                raise ValueError(f"layout {name} needs `source_mb_per_file` and a file format")
        return self
