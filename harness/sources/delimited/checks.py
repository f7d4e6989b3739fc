"""Turns a chunk's fields into checked rows, and counts each line that gives no row."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError
from harness.sources import buffers, types
from harness.sources.delimited import values
from harness.sources.delimited.header import Headers, Shape
from harness.sources.delimited.records import MalformedLine, Records
from harness.sources.tally import Footnote, Reject, RejectKind, Tally, printable
from harness.workload.table import TableDefinition

# A splice joins two versions of a file. Earlier or more changes mean an export of many snapshots.
SPLICE_LEAST_ROWS = 100
SPLICE_MOST_CHANGES = 2
Causes = dict[int, tuple[str, RejectKind]]  # by the index of the row


class RowChecker:
    def __init__(self, table: TableDefinition, headers: Headers, shape: Shape) -> None:
        self._table, self._headers, self._shape = table, headers, shape
        self._placed = list(zip(table.columns, shape.positions, strict=True))
        self._schema = types.schema(table)
        self._may_repeat = table.files.header and table.files.header_repeats

    def rows(
        self, records: Records, footnotes: set[int], file: str, tally: Tally
    ) -> pa.RecordBatch:
        texts = records.fields
        if self._table.files.trim:
            texts = [pc.utf8_trim_whitespace(text) for text in texts]
        converted = [
            values.absent(each, len(texts[0])) if at is None else values.convert(each, texts[at])
            for each, at in self._placed
        ]
        is_blank = self._blank_rows(texts)
        causes = self._causes(records, converted, is_blank)
        if footnotes:
            indices = np.flatnonzero(np.isin(records.line_numbers, list(footnotes)))
            causes |= dict.fromkeys(indices.tolist(), ("a note", "value"))
        keep, bad_lines = ~is_blank, list(records.malformed_lines)
        for index in {*causes, *self._like_the_header(texts, is_blank)}:
            fields = [field[index].as_py() or "" for field in records.fields]
            if index in causes or self._is_header(fields):
                text, line = self._shape.dialect.separator.join(fields), records.line_numbers[index]
                bad_lines.append(MalformedLine(int(line), text, fields, *causes.get(index, ())))
                keep[index] = False
        rows, blank = int(keep.sum()), int(is_blank.sum()) + records.empty_lines
        self._account(bad_lines, footnotes, file, tally)
        tally.rows += rows
        tally.lines += records.lines
        tally.blank_lines += blank
        tally.rows_of_separators += blank - records.empty_lines
        tally.continuation_lines += records.lines - rows - blank - len(bad_lines)
        if records.joined_rows and self._table.files.quotes is None:
            tally.joined_rows = tally.joined_rows or f"{file}, line {records.joined_rows}"
        batch = pa.record_batch([each.values for each in converted], self._schema)
        return batch if rows == len(batch) else batch.filter(keep)

    def _causes(
        self, records: Records, converted: list[values.Converted], is_blank: np.ndarray
    ) -> Causes:
        """Return why each invalid row is rejected. The first invalid column decides."""
        causes: Causes = {}
        if self._shape.ends_in_separator:
            cause = f"field count is {self._shape.width}, not {self._shape.width - 1}"
            overfull = np.flatnonzero(buffers.lengths(records.fields[-1])).tolist()
            causes = dict.fromkeys(overfull, (cause, "field count"))
        fits = np.logical_and.reduce([each.fits for each in converted]) & ~is_blank
        for (column, _), each in reversed(list(zip(self._placed, converted, strict=True))):
            if column.one_value_per_file:
                cause = f"{column.name} changes here, where two versions of the file are spliced"
                spliced = _splice_rows(each.values, fits, records.line_numbers)
                causes |= dict.fromkeys(spliced, (cause, "value"))
            if not each.fits.all():
                cause = f"{column.name} is not {values.expectation(column)}"
                unfit = np.flatnonzero(~(each.fits | is_blank)).tolist()
                causes |= dict.fromkeys(unfit, (cause, "value"))
        return causes

    def _blank_rows(self, texts: list[pa.Array]) -> np.ndarray:
        is_blank = np.full(len(texts[0]), self._shape.dialect.has_spacing)
        for text in texts:
            if not is_blank.any():
                break
            is_blank &= (buffers.lengths(text) == 0) | buffers.is_true(pc.utf8_is_space(text))
        return is_blank

    def _like_the_header(self, texts: list[pa.Array], is_blank: np.ndarray) -> list[int]:
        """Return the rows that may repeat the header, which text columns would accept as values."""
        if not self._may_repeat:
            return []
        named = [(at, x) for x, at in self._placed if at is not None]
        at, column = min(named, key=lambda each: (each[1].headers == [""], each[0]))
        spellings = [cell.strip() for cell in [*self._shape.header[at : at + 1], *column.headers]]
        if not any(map(buffers.content(texts[at]).__contains__, map(str.encode, spellings))):
            return []
        is_alike = pc.is_in(pc.utf8_trim(texts[at], "\ufeff "), pa.array(spellings, pa.string()))
        return np.flatnonzero(buffers.is_true(is_alike) & ~is_blank).tolist()

    def _is_header(self, fields: list[str]) -> bool:
        names = set(self._headers.names(fields)) if self._may_repeat else set()
        return all(column.name in names for column, at in self._placed if at is not None)

    def _account(
        self, bad_lines: list[MalformedLine], footnotes: set[int], file: str, tally: Tally
    ) -> None:
        rejects, separator = [], self._shape.dialect.separator
        for bad in sorted(bad_lines):
            if not bad.text.replace(separator, "").replace('""', "").strip():
                tally.blank_lines += 1
            elif bad.line in footnotes:
                tally.footnote(Footnote(file, bad.line, printable(bad.text)))
            elif self._is_header(bad.fields):
                again = self._headers.shape(bad.text, file)
                if again and again.positions != self._shape.positions:
                    raise InputError(
                        f"{file}, line {bad.line}: a header puts the columns in another order than "
                        "the rows above it. Split the file at that line."
                    )
                tally.header_lines += 1
                tally.repeated_header = tally.repeated_header or f"{file}, line {bad.line}"
            else:
                rejects.append(Reject(file, bad.line, bad.cause, printable(bad.text), bad.kind))
        tally.reject(rejects)


def _splice_rows(column: pa.Array, fits: np.ndarray, line_numbers: np.ndarray) -> list[int]:
    """Return the rows that may join two versions of a file that was overwritten during a copy.

    Such a row may look valid, though it starts in one version and ends in the other. If the line
    above it is already rejected, the versions meet in that line instead.
    """
    good = np.flatnonzero(fits)
    kept = column if len(good) == len(fits) else column.take(good)
    changes = np.array(pc.indices_nonzero(pc.not_equal(kept[1:], kept[:-1])).to_pylist(), int)
    if not 0 < len(changes) <= SPLICE_MOST_CHANGES or changes[0] + 1 < SPLICE_LEAST_ROWS:
        return []
    before, after = good[changes], good[changes + 1]
    return after[line_numbers[after] - line_numbers[before] == 1].tolist()
