"""Counts what became of each line of a source."""

import csv
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from harness.sources.listing import LeftOut

EXAMPLES_KEPT = 10
REJECT_TEXT_KEPT = 1000
RejectKind = Literal["encoding", "nul", "quote", "field count", "value"]


class Reject(NamedTuple):
    file: str
    line: int
    cause: str
    text: str
    kind: RejectKind = "value"  # not written to the file of rejected rows


class Footnote(NamedTuple):
    file: str
    line: int
    text: str


@dataclass
class Tally:
    """`lines` is the sum of `rows`, `rejected_rows` and the four other kinds of lines."""

    rejects_file: Path | None = None
    files: int = 0
    bytes: int = 0
    lines: int = 0
    header_lines: int = 0  # with the titles above them
    blank_lines: int = 0
    footnote_lines: int = 0
    continuation_lines: int = 0  # the further lines of a record with quoted line breaks
    rows: int = 0
    causes: Counter[str] = field(default_factory=Counter)
    kinds: dict[str, RejectKind] = field(default_factory=dict)  # of each cause
    first_rejects: list[Reject] = field(default_factory=list)
    first_footnotes: list[Footnote] = field(default_factory=list)
    files_without_header: list[str] = field(default_factory=list)
    skipped_files: list[str] = field(default_factory=list)
    left_out: LeftOut = field(default_factory=LeftOut)
    unused_columns: set[str] = field(default_factory=set)
    rows_of_separators: int = 0  # among the blank lines
    # Each of these names a file and a line.
    totals: list[str] = field(default_factory=list)  # last rows that may be a sum of the others
    sparse_ends: list[str] = field(default_factory=list)  # last rows that may be a footnote
    joined_rows: str | None = None  # a quote that joins lines which are whole rows
    repeated_header: str | None = None  # the first line that was skipped as a repeated header
    # These apply to files that the starting layout keeps as they are.
    rewritten_files: list[str] = field(default_factory=list)
    cut_columns: set[str] = field(default_factory=set)  # to microseconds
    has_unstated_gregorian: bool = False  # dates before 1582, which Hive would take for Julian

    @property
    def rejected_rows(self) -> int:
        return self.causes.total()

    @property
    def rejected_share(self) -> float:
        return self.rejected_rows / max(1, self.rows + self.rejected_rows)

    def footnote(self, note: Footnote) -> None:
        self.footnote_lines += 1
        if len(self.first_footnotes) < EXAMPLES_KEPT:
            self.first_footnotes.append(note)

    def reject(self, rejects: list[Reject]) -> None:
        if rejects and self.rejects_file:
            self.rejects_file.parent.mkdir(parents=True, exist_ok=True)
            with self.rejects_file.open("a", encoding="utf-8", newline="") as file:
                header = [] if file.tell() else [Reject._fields]
                csv.writer(file).writerows(row[:-1] for row in [*header, *rejects])
        self.causes.update(reject.cause for reject in rejects)
        self.kinds |= {reject.cause: reject.kind for reject in rejects}
        self.first_rejects += rejects[: EXAMPLES_KEPT - len(self.first_rejects)]


def printable(text: str) -> str:
    """Quote the text, so that it is safe in a terminal and is not a formula in a spreadsheet."""
    return repr(text[:REJECT_TEXT_KEPT])
