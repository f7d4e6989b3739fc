"""How a file writes its fields, and turning that into the one kind of CSV that Arrow parses.

Masking puts a byte that UTF-8 never uses in the place of each escaped character, and of a
separator that is not one ASCII character. After parsing, the values get their characters back.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from harness.sources import buffers, long_csv
from harness.workload.columns import Escapes

SEPARATOR, ESCAPED_SEPARATOR, NULL, DAMAGED = b"\xf5", b"\xf6", b"\xc0", b"\xc1"
BACKSLASH, QUOTE, ESCAPED_LINE_END = b"\xf7", b"\xf8", b"\xf9"
LINE_FEED, RETURN, TAB, NUL, UNIT = b"\xfa", b"\xfb", b"\xfc", b"\xfd", b"\xfe"
STAND_IN = b"\x1f"  # what Arrow splits at, where it cannot take the separator itself
# The backslash comes first. Any other character that follows one stands for itself.
ESCAPES = {
    **{b"\\": BACKSLASH, b'"': QUOTE, b"\n": ESCAPED_LINE_END, b"\r": RETURN, b"N": NULL},
    **{b"n": LINE_FEED, b"r": RETURN, b"t": TAB, b"0": NUL},
    **{b"b": b"\b", b"f": b"\f", b"v": b"\v", b"Z": b"\x1a"},
}
_UNMASKED = bytes.maketrans(
    BACKSLASH + QUOTE + ESCAPED_LINE_END + LINE_FEED + RETURN + TAB + NUL + UNIT + NULL,
    b'\\"\n\n\r\t\0' + STAND_IN + b"N",
)
_FOR_ARROW = bytes.maketrans(SEPARATOR + STAND_IN, STAND_IN + UNIT)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quotes: bool = True
    escapes: Escapes = "none"
    bare_empty_is_null: bool = False
    trim: bool = False

    @property
    def has_spacing(self) -> bool:
        """Return whether blank rows may be spacing. Dumps never have such rows."""
        return self.quotes and not self.bare_empty_is_null

    def has_empty_rows(self, width: int) -> bool:
        """Return whether an empty line is a row, as it is in a dump of a single column."""
        return width == 1 and not self.has_spacing

    @cached_property
    def mark(self) -> bytes:
        """Return the single byte that separates masked fields."""
        return encoded if len(encoded := self.separator.encode()) == 1 else SEPARATOR

    @cached_property
    def mark_pattern(self) -> bytes:
        return rb"\x%02x" % self.mark[0]

    @property
    def parsed_mark(self) -> bytes:
        """Return the separator as it appears in a parsed value that is still masked."""
        return STAND_IN if self.mark == SEPARATOR else self.mark

    def masked(self, data: bytes) -> bytes:
        """Mask the escapes and separators. Data that is already masked does not change."""
        separator = self.separator.encode()
        if self.escapes == "all":
            data = self._without_escapes(data) if b"\\" in data else data
            # MySQL leaves a carriage return as it is.
            data = re.sub(rb"\r(?!\n)", RETURN, data) if b"\r" in data else data
        if self.mark != separator:
            data = data.replace(separator, self.mark)
        if self.escapes == "quoted" and b"\\" in data:
            data = self._escaped_field.sub(_without_quoted_escapes, data)
        if self.quotes and self.trim and self.mark != b" " and b' "' in data:
            data = self._spaced_field.sub(rb"\1", data)
        return data

    def parse(self, masked: bytes, width: int) -> list[pa.Array]:
        """Return the columns, still masked. Raise ArrowInvalid if a field count is wrong."""
        if self.mark == SEPARATOR:
            masked = masked.translate(_FOR_ARROW)
        names = [str(position) for position in range(width)]
        copy = pa.BufferOutputStream()  # so that Arrow's threads never hold a Python object
        copy.write(b"\n")  # Arrow would drop a BOM at the very start
        copy.write(masked)
        # read_csv sets a signal handler in each call, which takes longer than a small file does.
        table = pyarrow.csv.open_csv(
            copy.getvalue(),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(masked) + 2
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.parsed_mark.decode(),
                quote_char='"' if self.quotes else False,
                ignore_empty_lines=not self.has_empty_rows(width),
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=[NULL, *([b""] if self.bare_empty_is_null else [])],
                strings_can_be_null=self.bare_empty_is_null or self.escapes == "all",
                quoted_strings_can_be_null=False,
            ),
        ).read_all()
        added = int(self.has_empty_rows(width))  # the line before the text
        return [column.combine_chunks() for column in table.slice(added).columns]

    def unmasked(self, values: pa.Array) -> pa.Array:
        if self.escapes == "none" and self.mark != SEPARATOR:
            return values
        raw, separator = values.view(pa.binary()), self.separator.encode()
        marks = {STAND_IN: separator} if self.mark == SEPARATOR else {}
        for mark, text in (marks | {ESCAPED_SEPARATOR: self._escapable}).items():
            if mark in buffers.content(raw):
                raw = pc.replace_substring(raw, mark, text)
        return buffers.translated(raw, _UNMASKED).view(pa.string())

    def text(self, masked: bytes) -> str:
        masked = masked.replace(SEPARATOR, self.separator.encode())
        masked = masked.replace(ESCAPED_SEPARATOR, self._escapable)
        return masked.translate(_UNMASKED, DAMAGED).decode(errors="surrogatepass")

    def rows(self, text: str) -> Iterator[tuple[int, list[str]]]:
        """Yield each row's line number and cells, even if malformed. Use only on a few lines."""
        masked = self.masked(text.encode(errors="surrogatepass"))
        return self.masked_rows(masked.replace(NULL, BACKSLASH + b"N"))

    def masked_rows(self, masked: bytes) -> Iterator[tuple[int, list[str]]]:
        reader = long_csv.reader(
            io.StringIO(masked.decode("latin-1"), newline=""),
            delimiter=self.mark.decode("latin-1"),
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
            skipinitialspace=self.mark != b" ",
        )
        line = 1
        try:
            for cells in reader:
                yield line, [self.text(cell.encode("latin-1")) for cell in cells]
                line = reader.line_num + 1
        except long_csv.Error:  # an overlong field, which is reported when the rows are read
            return

    def cells(self, line: str) -> list[str]:
        return next(self.rows(line), (0, []))[1]

    @property
    def _escapable(self) -> bytes:
        return self.separator[0].encode()

    def _without_escapes(self, data: bytes) -> bytes:
        for character, mask in (ESCAPES | {self._escapable: ESCAPED_SEPARATOR}).items():
            data = data.replace(b"\\" + character, mask)
        return data.replace(b"\\", b"")

    @cached_property
    def _escaped_field(self) -> re.Pattern[bytes]:
        start = rb"(?<![^%b\r\n])" % self.mark_pattern
        return re.compile(start + rb'"(?:[^"\\]++|\\.|"")*+"?', re.DOTALL)

    @cached_property
    def _spaced_field(self) -> re.Pattern[bytes]:
        return re.compile(rb'(?<![^%b\r\n]) *+("(?:[^"]++|"")*+"?)' % self.mark_pattern)


def _without_quoted_escapes(field: re.Match[bytes]) -> bytes:
    return field[0].replace(b"\\\\", BACKSLASH).replace(b'\\"', QUOTE)
