"""Checks a newly built table against its source, before anything is measured on the table."""

from harness.errors import CheckFailedError
from harness.formats.base import TableFormat
from harness.formats.table import TablePlan
from harness.sources.base import SourceTable
from harness.verify.values import plain

FINITE = "CASE WHEN abs({0}) < 1.7E308 THEN {0} END"  # engines differ on where NaN sorts
FRACTIONS = [f"{function}({FINITE})" for function in ("count", "min", "max")]
SUMMARIES = {
    "double": FRACTIONS,
    "float": [each.replace("{0}", "CAST({0} AS DOUBLE)") for each in FRACTIONS],
    "boolean": ["count(CASE WHEN {} THEN 1 END)"],
    "string": ["sum(length({}))"],
    "int": ["sum({})"],
    "bigint": ["sum({} % 1000003)"],  # a plain sum could overflow
}
RANGE = ["min({})", "max({})"]
NESTED = ("struct", "uniontype", "binary")


class RowCheck:
    """Compares the row count, and each column's count of values and their sum, length or range."""

    def __init__(self, source: SourceTable) -> None:
        self._figures = ["count(*)"] + [
            figure.format(f"`{name}`")
            for name, type in source.definition.types.items()
            for figure in _figures(type)
        ]
        query = f"SELECT {', '.join(self._figures)} FROM `{source.definition.name}`"
        self._expected = source.reference.row(query, "the row checks") or ()

    def counted_rows(self, table: TablePlan, format: TableFormat) -> int:
        found = plain(format.aggregate(table, self._figures))
        for figure, in_table, in_source in zip(self._figures, found, self._expected, strict=True):
            if in_table != in_source:
                raise CheckFailedError(
                    f"The layout {table.label} does not hold the source's rows, and was not "
                    f"published: {figure} is {in_table} there, and {in_source} in the source. "
                    "Hive may compute a derived column differently, the source may have changed "
                    "meanwhile, or a text file's first value may start with a byte order mark, "
                    "which Hadoop drops."
                )
        return found[0]


def _figures(type: str) -> list[str]:
    if type.startswith(("array", "map")):
        return ["sum(size({}))"]  # which counts a NULL as -1
    if type.startswith(NESTED):
        return ["count(CASE WHEN {} IS NOT NULL THEN 1 END)"]
    return ["count({})", *SUMMARIES.get(type, RANGE)]
