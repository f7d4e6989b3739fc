"""Splits a file's text into fields, and keeps each record's line number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.sources import buffers, limits
from harness.sources.delimited.dialect import DAMAGED, ESCAPED_LINE_END, Dialect
from harness.sources.file import read_line
from harness.sources.tally import RejectKind

CHUNK_CHARACTERS = 2_000_000
MALFORMED_AT_ONCE = 20_000
LONGEST_TAIL = 20_000  # bytes. Further back, an odd quote is more likely a stray one
END = rb"(?:\r\n|\r|\n|\Z)"
LINE = re.compile(rb"[^\r\n]*+" + END)
EMPTY_LINES = re.compile(rb"[\r\n]++")
UNDECODED = re.compile(rb"(?=\xed[\xa0-\xbf])")  # a lone surrogate


class MalformedLine(NamedTuple):
    """A line that could not be split into the expected fields."""

    line: int
    text: str
    fields: list[str]
    cause: str = ""
    kind: RejectKind = "value"


@dataclass(frozen=True)
class Records:
    fields: list[pa.Array]  # one array of text for each position in the line
    line_numbers: np.ndarray
    lines: int  # more than the records, where values hold line breaks
    malformed_lines: list[MalformedLine] = field(default_factory=list)
    empty_lines: int = 0
    joined_rows: int | None = None  # the first line whose quote joins lines that are whole rows


class Grammar(NamedTuple):
    """The patterns that match records in masked text."""

    whole_records: re.Pattern[bytes]
    open_record: re.Pattern[bytes]  # a record whose quote is still open where the text ends
    any_record: re.Pattern[bytes]
    well_quoted: bytes  # for RE2, which is several times faster


@lru_cache(maxsize=64)
def grammar(dialect: Dialect, width: int) -> Grammar:
    mark, damage = dialect.mark_pattern, rb"\x00\xc1"
    bare, opened = rb"[^%b\r\n%b]*+" % (mark, damage), rb'"(?:[^"%b]++|"")*+' % damage
    one = rb'(?>%b"|(?!")%b)' % (opened, bare) if dialect.quotes else bare
    plain = rb'(?:"(?:[^"]|"")*"|[^"%b\r\n][^%b\r\n]*)?' % (mark, mark)
    start = rb"(?!\Z)" if dialect.has_empty_rows(width) else rb"(?![\r\n]|\Z)"
    return Grammar(
        re.compile(rb"(?:%b(?:%b%b){%d}+%b%b)++" % (start, one, mark, width - 1, one, END)),
        re.compile(rb"(?:%b%b){0,%d}+%b\Z" % (one, mark, width - 1, opened)),
        re.compile(rb"(?:%b%b)*+%b%b" % (one, mark, one, END)),
        rb"^%b(?:[%b\r\n]%b)*$" % (plain, mark, plain),
    )


class Splitter:
    def __init__(self, dialect: Dialect, width: int, name: str, encoding: str = "utf-8") -> None:
        self._dialect, self._width, self._name, self._encoding = dialect, width, name, encoding
        self._grammar = grammar(dialect, width)

    def split(self, start: str, text: TextIO, line: int) -> Iterator[Records]:
        """Yield the records of `start`, which begins at `line`, and then those of `text`."""
        rest, is_last = b"", False
        while not is_last:
            read = text.read(CHUNK_CHARACTERS)
            is_last = len(read) < CHUNK_CHARACTERS
            data = self._dialect.masked(rest + encoded(start + read + read_line(text, self._name)))
            end = len(data) if is_last else max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
            limits.check_line(len(data) - end, self._name)  # its line ends are all escaped
            start, position = "", 0
            while position < end:
                records, reached = self._next(data[:end], position, line, is_last)
                if reached == position:
                    break
                yield records
                position, line = reached, line + records.lines
            rest = data[position:]

    def parse_at_once(self, data: bytes, line: int = 1) -> Records | None:
        """Parse with Arrow alone, which is fastest. Return None unless all lines are records."""
        if b"\0" in data or DAMAGED in data:
            return None
        if self._dialect.quotes and b'"' in data:
            whole = pa.array([data], pa.binary())
            if not pc.match_substring_regex(whole, self._grammar.well_quoted)[0].as_py():
                return None
        try:
            records = self._parsed(data, line)
        except pa.ArrowInvalid:
            return None
        return records if records.lines == self._lines(data) else None

    def _next(self, data: bytes, start: int, line: int, is_last: bool) -> tuple[Records, int]:
        """Return records and the position after them. A stray quote rejects only its own line."""
        end = len(data) if is_last or start else self._end_of_closed_quotes(data)
        if end and not start and (records := self.parse_at_once(data[:end], line)):
            return records, end
        pieces, malformed_lines, position = [], list[MalformedLine](), start
        good_lines, other_lines, empty_lines = [0], [], 0  # before each piece
        while position < len(data) and len(malformed_lines) < MALFORMED_AT_ONCE:
            passed = good_lines[-1] + empty_lines + len(malformed_lines)
            if found := self._grammar.whole_records.match(data, position):
                pieces.append(found[0])
                other_lines.append(passed - good_lines[-1])
                good_lines.append(good_lines[-1] + self._lines(found[0]))
            elif found := EMPTY_LINES.match(data, position):
                empty_lines += self._lines(found[0])
            elif not is_last and self._is_unfinished(data, position):
                break
            else:
                found = next(LINE.finditer(data, position))
                malformed_lines.append(self._malformed(found[0], line + passed))
                empty_lines += self._lines(found[0]) - 1
            position = found.end()
        records = self._parsed(b"".join(pieces), 0)
        pieces_of = np.searchsorted(good_lines, records.line_numbers, "right") - 1
        numbers = line + records.line_numbers + np.array(other_lines, np.int64)[pieces_of]
        joined_rows = records.joined_rows
        if joined_rows is not None:
            joined_rows = int(numbers[np.searchsorted(records.line_numbers, joined_rows)])
        lines = good_lines[-1] + empty_lines + len(malformed_lines)
        whole = Records(records.fields, numbers, lines, malformed_lines, empty_lines, joined_rows)
        return whole, position

    def _end_of_closed_quotes(self, data: bytes) -> int:
        """Leave out a last record whose quoted value seems to go on in the next chunk."""
        end, is_open = len(data), self._dialect.quotes and data.count(b'"') % 2
        while is_open and end and len(data) - end < LONGEST_TAIL:
            start = data.rfind(b"\n", 0, end - 1) + 1
            is_open, end = not data.count(b'"', start, end) % 2, start
        return len(data) if is_open else end

    def _is_unfinished(self, data: bytes, position: int) -> bool:
        may_be_open = self._dialect.quotes and len(data) - position < limits.LINE_CHARACTERS
        return may_be_open and bool(self._grammar.open_record.match(data, position))

    def _malformed(self, line: bytes, number: int) -> MalformedLine:
        fields: list[str] = []
        cause: tuple[str, RejectKind]
        if b"\0" in line:
            cause = "NUL bytes", "nul"
        elif DAMAGED in line:
            cause = f"not valid {self._encoding.upper()}", "encoding"
        elif not self._grammar.any_record.fullmatch(line):
            cause = "a quote that is not closed, or that has text right behind it", "quote"
        else:
            fields = next(self._dialect.masked_rows(line))[1]
            cause = f"field count is {len(fields)}, not {self._width}", "field count"
        return MalformedLine(number, self._dialect.text(line.rstrip(b"\r\n")), fields, *cause)

    def _parsed(self, data: bytes, line: int) -> Records:
        fields = self._dialect.parse(data, self._width)
        rows = len(fields[0])
        records = Records(fields, line + np.arange(rows), rows)
        if (self._dialect.quotes and b'"' in data) or ESCAPED_LINE_END in data:
            records = self._with_line_breaks(records, line)
        return replace(records, fields=list(map(self._dialect.unmasked, fields)))

    def _with_line_breaks(self, records: Records, line: int) -> Records:
        def counts(*needles: bytes) -> np.ndarray:
            return np.sum([buffers.counts(x, needle) for x in broken for needle in needles], axis=0)

        marks = (b"\n", b"\r", ESCAPED_LINE_END)
        broken = [x for x in records.fields if any(map(buffers.content(x).__contains__, marks))]
        if not broken:
            return records
        lines = 1 + counts(*marks) - counts(b"\r\n")
        numbers = line + np.cumsum(lines) - lines
        held = counts(self._dialect.parsed_mark)
        suspects = np.flatnonzero((lines > 1) & (held == (lines - 1) * (self._width - 1))).tolist()
        joined = (int(numbers[at]) for at in suspects if self._joins_rows(records, at))
        return Records(records.fields, numbers, int(lines.sum()), joined_rows=next(joined, None))

    def _joins_rows(self, records: Records, row: int) -> bool:
        mark = self._dialect.parsed_mark
        joined = mark.join(each.view(pa.binary())[row].as_py() or b"" for each in records.fields)
        lines = (joined + b'"').splitlines()
        return len(lines) > 1 and all(line.count(mark) == self._width - 1 for line in lines)

    def _lines(self, data: bytes) -> int:
        ends = data.count(b"\n") + (not data.endswith((b"\n", b"\r")))
        if b"\r" in data:
            ends += data.count(b"\r") - data.count(b"\r\n")
        return ends + (data.count(ESCAPED_LINE_END) if self._dialect.escapes == "all" else 0)


def encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        return UNDECODED.sub(DAMAGED, text.encode(errors="surrogatepass"))
