"""The model of `workload.yaml`, in the current format."""

from typing import Annotated, Final, Literal, Self

from pydantic import Field, model_validator

from harness.documents import Strict
from harness.workload.columns import Checked, Name
from harness.workload.layout import Layout, Storage
from harness.workload.table import TableDefinition

FORMAT: Final = 2


class Parameter(Checked):
    default: str  # a query that gives one value


class Definition(Strict):
    format: Literal[2]
    name: Name
    description: str = ""
    source: str | None = None  # like --source, but relative to the workload's folder
    parameters: dict[Name, Parameter] = {}
    weights: dict[str, Annotated[float, Field(gt=0, allow_inf_nan=False)]] = {}
    # By query: the same query with other literals, each with its share of the query's weight.
    examples: dict[str, dict[Name, Annotated[float, Field(gt=0, lt=1)]]] = {}
    layouts: dict[Name, Layout]
    tables: list[TableDefinition] = Field(min_length=1)

    @property
    def has_several_tables(self) -> bool:
        return len(self.tables) > 1

    @property
    def column_names(self) -> dict[str, list[str]]:
        return {table.name: list(table.types) for table in self.tables}

    @property
    def base(self) -> str:
        """Return the name of the starting layout, from which the others are built."""
        return max(self.tables, key=lambda table: table.is_kept).base

    def weight(self, name: str) -> float:
        """Return the weight of a query or of an example. A query keeps what its examples leave."""
        for query, shares in self.examples.items():
            if name in (query, *shares):
                return self.weights.get(query, 1) * shares.get(name, 1 - sum(shares.values()))
        return self.weights.get(name, 1)

    def table(self, name: str) -> TableDefinition:
        return next(table for table in self.tables if table.name == name)

    def prefix(self, table: str) -> str:
        """Return the prefix of the names of a table's views and folders on the cluster."""
        return f"{self.name}__{table}" if self.has_several_tables else self.name

    def storage(self, layout: Layout, table: str) -> Storage:
        own = self.table(table)
        return own.start if own.unchanged else own.meant_by(layout.storage(table))

    def varied(self, layout: Layout, changed: dict[str, Storage]) -> Layout:
        """Return a copy of the layout that stores these tables differently."""
        if self.has_several_tables:
            return layout.model_copy(update={"tables": layout.tables | changed})
        (storage,) = changed.values()
        return Layout.model_validate(storage.choices)

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        names = [table.name for table in self.tables]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"{min(twice)!r} names two tables")
        if len({bool(table.table) for table in self.tables}) > 1:
            raise ValueError(
                "either every table has files or every table is on the cluster. A query can "
                "still join a table of the cluster that is not listed here, as DATABASE.TABLE"
            )
        if full := [query for query, shares in self.examples.items() if sum(shares.values()) >= 1]:
            raise ValueError(f"the shares of the examples of {full[0]} must add up to less than 1")
        if self.source and self.tables[0].table:
            raise ValueError("name a `source` or a `table`, and not both")
        start = self.layouts.get(self.base)
        is_changed = start and any(self.storage(start, x.name) != x.start for x in self.tables)
        if not start or start.on_request or is_changed:
            format = "text" if self.base == "text" else "table"
            raise ValueError(f"add the starting layout, `{self.base}: {{format: {format}}}`")
        for name, layout in self.layouts.items():
            self._check_layout(name, layout)
        return self

    def _check_layout(self, name: str, layout: Layout) -> None:
        if "__" in name:
            raise ValueError(f"layout {name} has two underscores in a row. Rename the layout")
        if unknown := set(layout.tables) - {x.name for x in self.tables if not x.unchanged}:
            raise ValueError(
                f"layout {name} names {min(unknown)!r}, which is not a table or is `unchanged`"
            )
        stored = [(table, self.storage(layout, table.name)) for table in self.tables]
        if name != self.base and all(storage == table.start for table, storage in stored):
            raise ValueError(
                f"layout {name} changes no table. It needs `source_mb_per_file` and a file format"
            )
        for table, storage in stored:
            if problem := table.objection(storage):
                where = f", table {table.name}," if self.has_several_tables else ""
                raise ValueError(f"layout {name}{where} {problem}")
