"""Finds a file's header, and from it the separator and the order of the columns."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace

from harness.errors import InputError
from harness.sources import limits
from harness.sources.delimited.dialect import Dialect
from harness.workload.table import TableDefinition

LINES_SEARCHED = 50
EXCEL_HINT = re.compile(r'"?sep=([\t !#-~])"?[,;\t]*\s*', re.IGNORECASE)


@dataclass(frozen=True)
class Shape:
    dialect: Dialect
    width: int  # one more than the header's, where a separator ends each row
    positions: list[int | None]  # of each of the workload's columns; None where the file lacks it
    header: list[str]  # empty where the file has none
    ends_in_separator: bool = False

    @property
    def unused(self) -> list[str]:
        used, cells = set(self.positions), enumerate(self.header)
        return [cell for position, cell in cells if position not in used and cell.strip()]

    def with_closing_separator(self, lines: list[str]) -> "Shape":
        """Allow a separator at the end of each row, if no line has the header's field count."""
        rows = [cells for _, cells in self.dialect.rows("".join(lines)) if any(cells)]
        closed = sum(len(cells) == self.width + 1 and not cells[-1] for cells in rows)
        if 2 * closed > len(rows) and all(len(cells) != self.width for cells in rows):
            return replace(self, width=self.width + 1, ends_in_separator=True)
        return self


class Headers:
    def __init__(self, definition: TableDefinition) -> None:
        self._columns, files = definition.columns, definition.files
        style = files.quotes is not False, files.escapes, files.bare_empty_is_null, files.trim
        self._dialects = [Dialect(separator, *style) for separator in files.separators]
        self._required = {column.name for column in self._columns if not column.may_be_absent}
        self._exact: defaultdict[str, list[str]] = defaultdict(list)
        self._folded: defaultdict[str, list[str]] = defaultdict(list)
        headers = [(text, each.name) for each in self._columns for text in each.headers]
        for text, name in [*headers, *((each.name, each.name) for each in self._columns)]:
            self._exact[text.strip()].append(name)
            self._folded[folded(text)].append(name)

    def names(self, cells: list[str]) -> list[str | None]:
        """Return the column that each cell names. Columns with equal headers are taken in order."""
        names: list[str | None] = [None] * len(cells)
        taken: set[str | None] = {None}
        # Exact spellings go first, so that `price $` and `price %` are not confused.
        for known, spelling in ((self._exact, str.strip), (self._folded, folded)):
            for position, cell in enumerate(cells):
                if not names[position]:
                    free = (name for name in known.get(spelling(cell), []) if name not in taken)
                    names[position] = next(free, None)
                    taken.add(names[position])
        return names

    def shape(self, line: str, origin: str, may_be_title: bool = False) -> Shape | None:
        """Return the file's shape, if this line names at least half of the required columns."""
        for dialect in self._dialects:
            cells = dialect.cells(line)
            if not cells or cells[-1].endswith(("\n", "\r")):  # a quote is still open
                continue
            limits.check_columns(len(cells), origin)
            names = self.names(cells)
            named = sum(bool(n and cell.strip()) for n, cell in zip(names, cells, strict=True))
            is_whole = self._required <= set(names)
            if named and (is_whole or (2 * named >= len(self._required) and not may_be_title)):
                return Shape(dialect, len(cells), self._positions(names, cells, origin), cells)
        return None

    def assumed_shape(self, lines: list[str]) -> Shape:
        """Return the shape of a file without a header. Its columns are in the workload's order."""
        stored = [column.name for column in self._columns if not column.is_from_path]
        at, width = {name: position for position, name in enumerate(stored)}, len(stored)

        def fitting(dialect: Dialect) -> int:
            return sum(len(row) in (width, width + 1) for _, row in dialect.rows("".join(lines)))

        dialect = max(self._dialects, key=fitting) if self._dialects[1:] else self._dialects[0]
        return Shape(dialect, width, [at.get(column.name) for column in self._columns], [])

    def _positions(self, names: list[str | None], cells: list[str], file: str) -> list[int | None]:
        positions = {name: position for position, name in enumerate(names)}
        spare = [c for name, c in zip(names, cells, strict=True) if not name and c.strip()]
        doubled = {name for cell in spare for name in self._folded.get(folded(cell), [])}
        for column in self._columns:
            known = " or ".join([column.name, *column.headers])
            if column.name in doubled:
                problem, remedy = f"too many columns named {known}", "add a column for each of them"
            elif column.name not in positions and not column.may_be_absent:
                problem = f"no column named {known}"
                remedy = "add its name to the column's `headers`, or mark the column `optional`"
            else:
                continue
            raise InputError(
                f"{file}: the header has {problem}. It reads: {', '.join(cells)[:300]}\nCorrect "
                f"the header. Or, in workload.yaml, {remedy}."
            )
        return [positions.get(column.name) for column in self._columns]


def folded(cell: str) -> str:
    """Normalize a header, ignoring letter case, character width, spaces, punctuation and a BOM."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", cell).casefold()))
    return letters or cell.replace("\ufeff", "").strip()
