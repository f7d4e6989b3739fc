"""Reads delimited text, and workbook sheets that were converted to it."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import TextIO

from harness.errors import InputError
from harness.sources.delimited import footnotes, header, records
from harness.sources.delimited.checks import RowChecker
from harness.sources.delimited.records import Splitter
from harness.sources.file import SourceFile, read_line
from harness.sources.parts import FileId, Part
from harness.sources.tally import Reject, Tally, printable
from harness.workload.columns import FileSettings
from harness.workload.table import TableDefinition

SMALL_CHARACTERS = 200_000
TextOf = Callable[[SourceFile, FileSettings], AbstractContextManager[TextIO]]


def decoded(file: SourceFile, files: FileSettings) -> AbstractContextManager[TextIO]:
    return file.text(files.encoding)


@dataclass
class SmallFileGroup:
    """Small files with the same header. Parsing them together is many times faster."""

    header_line: str
    shape: header.Shape
    files: list[FileId] = field(default_factory=list)
    bodies: list[str] = field(default_factory=list)
    characters: int = 0


class DelimitedReader:
    def __init__(self, table: TableDefinition, tally: Tally, text_of: TextOf = decoded) -> None:
        self._table, self._files, self._tally, self._text_of = table, table.files, tally, text_of
        self._headers = header.Headers(table)
        self._group: SmallFileGroup | None = None
        is_checked_by_file = any(column.one_value_per_file for column in table.columns)
        self._may_group = not (is_checked_by_file or table.files.footer_lines)

    def parts(self, files: Iterable[tuple[FileId, SourceFile]]) -> Iterator[Part]:
        for id, file in files:
            with self._text_of(file, self._files) as text:
                ahead = ""
                if file.size < SMALL_CHARACTERS:
                    start = text.read(SMALL_CHARACTERS)
                    if len(start) < SMALL_CHARACTERS and self._add_to_group(id, start):
                        if self._group and self._group.characters > records.CHUNK_CHARACTERS:
                            yield from self._read_group()
                        continue
                    ahead = start + read_line(text, id.name)
                yield from self._read_group()
                yield from self._read_file(id, ahead, text)
        yield from self._read_group()

    def _read_file(self, id: FileId, ahead: str, text: TextIO) -> Iterator[Part]:
        start = io.StringIO(ahead, newline="")
        lines = iter(lambda: start.readline() or read_line(text, id.name), "")
        first = list(islice(lines, header.LINES_SEARCHED))
        shape, above = self._find_header(first, id.name)
        shape = shape.with_closing_separator(first[above:])
        if self._may_group and above == int(self._files.header) == bool(shape.header):
            self._group = SmallFileGroup("".join(first[:above]), shape)
        splitter = Splitter(shape.dialect, shape.width, id.name, self._files.encoding)
        chunks = splitter.split("".join(first[above:]) + start.read(), text, above + 1)
        foot = footnotes.FootnoteFinder(self._files, shape)
        checks = RowChecker(self._table, self._headers, shape)
        for chunk, notes in foot.mark(chunks):
            yield Part.from_file(id, checks.rows(chunk, notes, id.name, self._tally))
        if (last := foot.last_row) and last.is_total:
            self._tally.totals.append(f"{id.name}, line {last.number}")
        elif last and foot.may_end_in_a_footnote:
            self._tally.sparse_ends.append(f"{id.name}, line {last.number}")

    def _add_to_group(self, id: FileId, text: str) -> bool:
        """Add the file to the group if it has the group's header and clearly ends in a row."""
        if not (group := self._group) or not text.startswith(group.header_line):
            return False
        body = text[len(group.header_line) :]
        body += "" if body.endswith("\n") else "\n"
        last, separator = body[body.rfind("\n", 0, -1) + 1 :], group.shape.dialect.separator
        if separator not in last.strip(f'{separator}" \r\n') or footnotes.TOTAL.search(last):
            return False
        group.files.append(id)
        group.bodies.append(body)
        group.characters += len(body)
        return True

    def _read_group(self) -> Iterator[Part]:
        """Parse the files together if every line is a row. Otherwise read them one at a time."""
        if not (group := self._group) or not group.files:
            return
        shape, counts, trial = group.shape, [body.count("\n") for body in group.bodies], Tally()
        data = shape.dialect.masked(records.encoded("".join(group.bodies)))
        chunk = Splitter(shape.dialect, shape.width, "").parse_at_once(data)
        if chunk and len(chunk.line_numbers) == chunk.lines == sum(counts):
            with suppress(InputError):
                rows = RowChecker(self._table, self._headers, shape).rows(chunk, set(), "", trial)
        self._group = SmallFileGroup(group.header_line, shape)
        if trial.rows == sum(counts):
            headers = len(counts) if group.header_line else 0
            self._tally.rows += trial.rows
            self._tally.header_lines += headers
            self._tally.lines += trial.rows + headers
            yield Part(rows, group.files, counts)
        else:
            for id, body in zip(group.files, group.bodies, strict=True):
                yield from self._read_file(id, group.header_line + body, io.StringIO())

    def _find_header(self, lines: list[str], file: str) -> tuple[header.Shape, int]:
        """Return the file's shape, and the number of lines above its first row."""
        quote_opened = None  # a header's cell may be wrapped over several lines
        for last, line in enumerate(lines if self._files.header else []):
            for first in [last] if quote_opened is None else [quote_opened, last]:
                text = "".join(lines[first : last + 1])
                if shape := self._headers.shape(text, file, first < self._files.title_lines):
                    self._account_for_titles(lines[:first], last + 1 - first, shape, file)
                    self._tally.unused_columns.update(shape.unused)
                    return shape, last + 1
            if line.count('"') % 2:
                quote_opened = last if quote_opened is None else None
        if self._files.header:
            self._tally.files_without_header.append(file)
        shape = self._headers.assumed_shape(lines)
        hints = [line for line in lines[:1] if header.EXCEL_HINT.fullmatch(line)]
        self._account_for_titles(hints, 0, shape, file)
        return shape, len(hints)

    def _account_for_titles(
        self, above: list[str], header_lines: int, shape: header.Shape, file: str
    ) -> None:
        self._tally.lines += len(above) + header_lines
        self._tally.header_lines += header_lines
        for number, line in enumerate(above, 1):
            filled = sum(bool(cell.strip()) for cell in shape.dialect.cells(line))
            is_sparse = filled <= max(1, len(shape.positions) // 2)
            if not filled:
                self._tally.blank_lines += 1
            elif is_sparse or number <= self._files.title_lines:
                self._tally.header_lines += 1
            else:
                cause = "a row above the header"
                self._tally.reject([Reject(file, number, cause, printable(line.rstrip()))])
