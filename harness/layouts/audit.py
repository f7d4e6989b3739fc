"""Checking a freshly built table against the source, before anything is measured on it."""

from harness.clients.hive import Hive
from harness.errors import FindingError
from harness.layouts.table import Table
from harness.verify.answers import plain
from harness.verify.reference import Oracle
from harness.workload.schema import Definition

SUMMARIES = {
    "string": ["sum(length({}))"],
    "int": ["sum({})"],
    "bigint": ["sum({} % 1000003)"],  # a plain sum could overflow
}
RANGE = ["min({})", "max({})"]
NESTED = ("array", "map", "struct", "uniontype", "binary")


class Audit:
    """The row count and, for each column, its count of values and their sum, length or range."""

    def __init__(self, definition: Definition, reference: Oracle) -> None:
        self._figures = ["count(*)"] + [
            figure.format(f"`{column.name}`")
            for column in definition.all_columns
            for figure in _figures(column.type)
        ]
        self._expected = reference.row(self._query(f"`{definition.name}`"), "the row checks") or ()

    def counted_rows(self, table: Table, hive: Hive) -> int:
        found = plain(hive.rows(self._query(f"({table.select_from(table.name)}) built"))[0])
        for figure, in_table, in_source in zip(self._figures, found, self._expected, strict=True):
            if in_table != in_source:
                raise FindingError(
                    f"The layout {table.label} does not hold the source's rows, and was not "
                    f"switched in: {figure} is {in_table} there, and {in_source} in the source. "
                    "Hive may compute a derived column differently, the source may have changed "
                    "meanwhile, or a text file's first value may start with a byte order mark, "
                    "which Hadoop drops."
                )
        return found[0]

    def _query(self, rows: str) -> str:
        return f"SELECT {', '.join(self._figures)} FROM {rows}"


def _figures(type: str) -> list[str]:
    if type.startswith(NESTED):
        return ["count(CASE WHEN {} IS NOT NULL THEN 1 END)"]
    return ["count({})", *SUMMARIES.get(type, RANGE)]
