"""The columns that the queries filter on, and what the data holds in them."""

from harness.predict.inputs import Inputs
from harness.sql import filters
from harness.sql.partitions import DEFAULT_PARTITION
from harness.workload.keys import DATE, Key

COLUMNS_TRIED = 3
RANGE_KEEPS = 1 / 3  # of the rows: a guess, which decides only what is tried first
NESTED_TYPES = ("array", "map", "struct", "uniontype", "binary")
MAY_SPELL_DATES = ("string", "varchar", "char", "int", "bigint")


class ColumnUse:
    def __init__(self, inputs: Inputs, table: str) -> None:
        source = inputs.tables[table]
        self._reference, self._types = source.reference, source.definition.types
        self._table = f"`{table}`"
        self._counts: dict[tuple[Key, ...], int] = {}
        schema = inputs.workload.column_names
        self._uses = [
            (column, kind, question.weight)
            for question in inputs.questions
            for column, kind in filters.filtered_columns(question.sql, schema, table).items()
            if not self._types[column].startswith(NESTED_TYPES)
        ]

    @property
    def filtered(self) -> list[str]:
        """The columns that queries filter on, directly or in an expression like `year(day)`."""
        return list(dict.fromkeys(column for column, _, _ in self._uses))

    def most_selective(self) -> list[str]:
        """Return the columns whose filters let the queries skip the most rows, best first."""
        skipped: dict[str, float] = {}
        for column, kind, weight in self._uses:
            if kind != "hidden" and (values := self.count(Key(column))) > 1:
                kept = 1 / values if kind == "equal" else RANGE_KEEPS
                skipped[column] = skipped.get(column, 0) + weight * (1 - kept)
        return sorted(skipped, key=lambda column: -skipped[column])[:COLUMNS_TRIED]

    def count(self, *keys: Key) -> int:
        """Count the partitions that these keys would make."""
        if keys not in self._counts:
            values = f"SELECT DISTINCT {', '.join(key.selected for key in keys)} FROM {self._table}"
            purpose = f"the values of {', '.join(map(str, keys))}"
            query = f"SELECT count(*) FROM ({values}) k"
            self._counts[keys] = self._reference.rows(query, purpose)[0][0]
        return self._counts[keys]

    def holds_dates(self, column: str) -> bool:
        """Tell whether the column has a date type, or its least and greatest values spell dates."""
        if not (type := self._types[column]).startswith(MAY_SPELL_DATES):
            return type in ("date", "timestamp")
        text = f"CAST(`{column}` AS STRING)"
        query = (
            f"SELECT min({text}), max({text}) FROM {self._table} "
            f"WHERE {text} <> '' AND {text} <> '{DEFAULT_PARTITION}'"
        )
        ends = self._reference.rows(query, f"the range of {column}")[0]
        return all(DATE.fullmatch(str(end)) for end in ends)
