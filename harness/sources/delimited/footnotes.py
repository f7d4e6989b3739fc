"""Finds the footnotes and totals below a file's rows. A line that may be a row is kept as a row."""

import heapq
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from harness.sources.delimited import header
from harness.sources.delimited.records import Records
from harness.workload.columns import FileSettings

LINES_SEARCHED = 50
VALUES_COMPARED = 1_000
DAMAGE = re.compile("[\0\udc80-\udcff]")  # NUL bytes, and those that could not be decoded
LABEL = re.compile(
    r"^(\w*\s)?(sources?|notes?|quelle|fuente|fonte|說明|说明|備?註|注|資料來源|出典)\s*\d*[:：]"
    r"|^([#*]+ |※|©)|^\(?\d+ rows?( selected| affected)?\)?\.?$",
    re.IGNORECASE,
)
SENTENCE = re.compile(r"：|。|: |(\S+\s+){5}\S")
TOTAL = re.compile(r"\b(totals?|totale|sum|summe|gesamt)\b|[合總总][計计]", re.IGNORECASE)
TOTAL_CELL = re.compile(rf"(grand )?(?:{TOTAL.pattern}).{{0,10}}", re.IGNORECASE)


class TrailingLine(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        return [position for position, cell in enumerate(self.cells) if cell.strip()]

    @property
    def is_total(self) -> bool:
        return bool(TOTAL_CELL.fullmatch(self.cells[self.filled[0]].strip()))

    @property
    def following(self) -> int:
        return self.number + 1 + sum(cell.count("\n") for cell in self.cells)


class FootnoteFinder:
    def __init__(self, files: FileSettings, shape: header.Shape) -> None:
        self._files, self._width = files, len(shape.header) or shape.width
        # Programs that write no header, or no quotes, write no footnotes either.
        self._has_notes = files.header and shape.dialect.has_spacing and files.footer_lines is None
        self._end_mark = "." if files.escapes == "all" else "\\."  # of PostgreSQL's COPY
        self.last_row: TrailingLine | None = None  # known after the last chunk

    def mark(self, chunks: Iterable[Records]) -> Iterator[tuple[Records, set[int]]]:
        """Yield each chunk with its footnotes' line numbers, holding back the last 50 lines."""
        held: deque[Records] = deque()
        for records in chunks:
            if not _filled_lines(records):
                yield records, set()
                continue
            held.append(records)
            while sum(map(_filled_lines, held)) - _filled_lines(held[0]) > LINES_SEARCHED:
                yield held.popleft(), set()
        footnotes = self._footnotes(held)
        yield from ((records, footnotes) for records in held)

    @property
    def may_end_in_a_footnote(self) -> bool:
        if not self.last_row or len(self.last_row.filled) > 1 or self._width <= 2:
            return False
        return " " in self.last_row.cells[self.last_row.filled[0]].strip()

    def _footnotes(self, chunks: deque[Records]) -> set[int]:
        lines = (line for line in islice(_backwards(chunks), LINES_SEARCHED) if line.filled)
        dropped = {line.number for line in islice(lines, self._files.footer_lines or 0)}
        foot: list[TrailingLine] = []  # the last line with several values, and the lines below it
        for line in lines:
            if not (foot or dropped) and line.cells == [self._end_mark]:
                dropped.add(line.number)
                continue
            foot.insert(0, line)
            if len(line.filled) > 1:
                dropped |= self._notes(foot, chunks) if self._has_notes else set()
                break
        rows = [line for line in foot if line.number not in dropped]
        if rows and self._files.drop_totals and rows[-1].is_total:
            return dropped | {rows[-1].number}
        self.last_row = rows[-1] if rows else None
        return dropped

    def _notes(self, foot: list[TrailingLine], chunks: deque[Records]) -> set[int]:
        """Return the notes' line numbers. After a blank row, text below a clear note is one too."""
        notes, is_set_off = set[int](), False
        for before, line in pairwise(foot):
            position, is_set_off = line.filled[0], is_set_off or line.number > before.following
            text = line.cells[position].strip()
            if position >= self._width or self._may_be_a_row(text):
                continue
            above = [x.fields[position].filter(x.line_numbers <= foot[0].number) for x in chunks]
            if (notes and is_set_off) or self._starts_notes(text, above, is_set_off):
                notes.add(line.number)
            elif not is_set_off:
                notes.clear()  # a row follows, so these were not notes
        return notes

    def _may_be_a_row(self, text: str) -> bool:
        is_whole_row = any(len(text.split(x)) == self._width for x in self._files.separators)
        return is_whole_row or bool(DAMAGE.search(text)) or not any(map(str.isalpha, text))

    def _starts_notes(self, text: str, above: list[pa.Array], is_set_off: bool) -> bool:
        values = [x or "" for each in above for x in each[-VALUES_COMPARED:].to_pylist()]
        if LABEL.search(text) and (is_set_off or self._files.loose_notes):
            return not any(map(LABEL.search, values))
        longest = max(pc.max(pc.utf8_length(each)).as_py() or 0 for each in above)
        is_prose = bool(SENTENCE.search(text)) and not any(map(SENTENCE.search, values))
        return is_set_off and is_prose and len(text) > 2 * longest


def _filled_lines(records: Records) -> int:
    return len(records.line_numbers) + len(records.malformed_lines)


def _backwards(chunks: deque[Records]) -> Iterator[TrailingLine]:
    for records in reversed(chunks):
        # A line that could not be split is damaged. Two cells keep it from passing for a note.
        malformed = reversed(records.malformed_lines)
        others = (TrailingLine(each.line, each.fields or [each.text] * 2) for each in malformed)
        yield from heapq.merge(_whole_lines(records), others, reverse=True)


def _whole_lines(records: Records) -> Iterator[TrailingLine]:
    for index in reversed(range(len(records.line_numbers))):
        cells = [field[index].as_py() or "" for field in records.fields]
        yield TrailingLine(int(records.line_numbers[index]), cells)
