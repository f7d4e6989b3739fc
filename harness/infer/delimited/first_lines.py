"""Finds the titles and the header in a file's first lines."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.errors import InputError
from harness.infer.delimited.excerpts import FileStart
from harness.infer.delimited.separators import commonest_width
from harness.sources import limits
from harness.sources.delimited.dialect import Dialect
from harness.sources.delimited.footnotes import DAMAGE
from harness.sources.delimited.header import EXCEL_HINT
from harness.sources.file import ENCODING_REMEDY

VALUE = re.compile(r"[-+$€£¥ ]*\.?\d[-+\d.,:/ TZeE]*[€%]?|\\N|true|false")  # or a date, or a time
# Above numbers or dates, these words are values and not headers.
NO_NUMBER = re.compile(r"(?i)null|none|nil|n/?a|#n/a|nan|[+-]?inf(inity)?")
YEAR = re.compile(r"(19|20)\d\d")
QUALIFIED = re.compile(r"(\w+\.)[^\W\d]\w*")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def empty(self) -> set[int]:
        return {at for at, cell in enumerate(self.cells) if not cell.strip()}

    def has_gaps_above(self, rows: list["Row"]) -> bool:
        gaps = {at for at, cell in enumerate(self.cells) if NO_NUMBER.fullmatch(cell.strip())}
        return any(gaps & row.values for row in rows)

    @property
    def values(self) -> set[int]:
        return {at for at, cell in enumerate(self.cells) if VALUE.fullmatch(cell.strip())}


@dataclass(frozen=True)
class FirstLines:
    file: str
    separator: str
    first: Row  # the header, or else the first row
    is_header: bool
    titles: list[Row] = field(default_factory=list)
    second: list[str] = field(default_factory=list)  # the header again, as in another language
    is_spaced: bool = False
    below: list[Row] = field(default_factory=list)

    @property
    def header(self) -> list[str]:
        return self.first.cells if self.is_header else []

    @property
    def headed_values(self) -> int:
        """Count the columns of numbers or dates below a first row that has only words."""
        if self.first.values or self.first.has_gaps_above(self.below) or not self.below:
            return 0
        always = set.intersection(*(row.values | row.empty for row in self.below))
        # A NULL may stand below text too.
        typed = {at for row in self.below for at in row.values if row.cells[at].strip() != r"\N"}
        return len(always & typed - self.first.empty)


def table_prefix(cells: list[str]) -> str:
    """Return the prefix `sales.` if every header is like `sales.item`, or else an empty string."""
    prefixes = {found and found[1] for found in map(QUALIFIED.fullmatch, cells)}
    return (prefixes.pop() or "") if len(prefixes) == 1 else ""


def read(
    start: FileStart, dialect: Dialect, encoding: str, header_line: int | None
) -> FirstLines | None:
    """Find the file's titles and header. Return None if it has no values."""
    name, lines, separator = start.file, start.lines, dialect.separator
    hint = int(bool(EXCEL_HINT.fullmatch(lines[0])))
    every = [row for row in map(Row._make, dialect.rows("".join(lines))) if row.filled]
    skipped = header_line - 1 if header_line else hint
    if not (rows := [row for row in every if row.line > skipped]):
        return None
    width = commonest_width([len(row.cells) for row in rows])[1]
    at = 0 if header_line is not None else _first_full(rows, width)
    first, rest = rows[at], [row for row in rows[at + 1 :] if len(row.cells) == width]
    limits.check_columns(len(first.cells), name)
    is_header = bool(header_line) or (header_line is None and not _is_data(first, rest))
    if DAMAGE.search("".join(first.cells)) and (is_header or not rest):
        raise InputError(f"{name}, line {first.line}, is not {encoding} text. {ENCODING_REMEDY}")
    titles = [row for row in every if hint < row.line < first.line]
    if is_header and not header_line and (title := _ambiguous_title(titles, first, rest)):
        raise InputError(
            f"{name}: line {title.line} may be a title or part of the table. Give the header's "
            "line number with --header-line N, or add --no-header."
        )
    second = rest[0].cells if is_header and _has_second_header(rest) else []
    text = lines[first.line - 1]
    is_spaced = is_header and 0 < text.count(separator) == text.count(f"{separator} ")
    return FirstLines(name, separator, first, is_header, titles, second, is_spaced, rest)


def _first_full(rows: list[Row], width: int) -> int:
    """Return the index of the first row that is not a title."""
    used = {at for row in rows for at, cell in enumerate(row.cells[:width]) if cell.strip()}
    for at, row in enumerate(rows):
        below = rows[at + 1] if at + 1 < len(rows) else row
        is_full = row.filled >= len(used) - (not row.cells[0].strip())
        is_nearly_full = 2 * row.filled > len(used) and (below.values or below.filled < len(used))
        is_wordy = row.filled > 2 and not row.values
        if len(row.cells) == width and (is_full or is_nearly_full or is_wordy):
            return at
        # Rows that end in a separator, below a header that does not.
        if row.filled == len(row.cells) == width - 1 > 1 and not (below.cells[-1] or row.values):
            return at
    return 0


def _ambiguous_title(titles: list[Row], header: Row, rest: list[Row]) -> Row | None:
    """Return a title that could be a row or, if all the values are text, the header itself."""
    is_all_text = not any(row.values for row in rest)
    for row in titles:
        may_be_header = len(row.cells) == len(header.cells) < 2 * row.filled and not row.values
        if len(row.values) == row.filled > 1 or (may_be_header and is_all_text):
            return row
    return None


def _is_data(row: Row, rest: list[Row]) -> bool:
    """Return whether the row is data. A header may hold years if the values below are not."""
    return row.has_gaps_above(rest) or any(
        not YEAR.fullmatch(row.cells[at].strip())
        or any(YEAR.fullmatch(cell.strip()) for each in rest[:1] for cell in each.cells[at:][:1])
        for at in row.values
    )


def _has_second_header(rows: list[Row]) -> bool:
    """Return whether the first row has only unique words, above two or more columns of values."""
    if len(rows) < 2 or rows[0].values or rows[0].has_gaps_above(rows):
        return False
    words = {cell.strip() for cell in rows[0].cells if any(map(str.isalpha, cell))}
    below = {cell.strip() for row in rows[1:] for cell in row.cells}
    return len(words - below) == len(rows[0].cells) and len(rows[1].values) >= 2
