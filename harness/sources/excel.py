"""Converts a workbook's sheet to CSV, so that it is read by the same rules as a CSV file."""

import csv
import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import chain, islice
from typing import IO, Any, TextIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum

from harness.errors import InputError
from harness.sources import limits, xlsx
from harness.sources.delimited.header import LINES_SEARCHED
from harness.sources.file import SourceFile
from harness.workload.columns import FileSettings

TEXT_BYTES = 150 * 10**6  # of the workbook's shared texts, which are all held in memory


@contextmanager
def as_text(file: SourceFile, files: FileSettings) -> Iterator[TextIO]:
    with file.seekable() as content, _workbook_errors(file.name):
        package = _package(content, file)
        content.seek(0)
        with CalamineWorkbook.from_filelike(content) as book:
            name = _sheet_name(book, package, files.sheet, file.name)
            exact = xlsx.exact_cells(package, name, file.name) if package else {}
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    lines = _Lines(_lines(_rows(sheet, exact)))
    yield io.TextIOWrapper(io.BufferedReader(lines), "utf-8", newline="")


def _package(content: IO[bytes], file: SourceFile) -> zipfile.ZipFile | None:
    """Check the size of a zipped workbook, and return its parts if it is an .xlsx file."""
    if content.read(2) != b"PK":
        return None
    package = zipfile.ZipFile(content)
    members = package.infolist()
    limits.check_unpacked(sum(each.file_size for each in members), file.size, file.name)
    if any("sharedStrings" in x.filename and x.file_size > TEXT_BYTES for x in members):
        raise InputError(
            f"{file.name} has over {TEXT_BYTES // 10**6} MB of text, which is the limit. "
            "Save the sheet as CSV."
        )
    return package if xlsx.is_xlsx(package) else None


def _sheet_name(
    book: CalamineWorkbook, package: zipfile.ZipFile | None, wanted: str | None, file: str
) -> str:
    def has_values(name: str) -> bool:
        if package:
            return xlsx.has_values(package, name)
        return book.get_sheet_by_name(name, load_merged_cells=False).start is not None

    if not (names := [x.name for x in book.sheets_metadata if x.typ == SheetTypeEnum.WorkSheet]):
        raise InputError(f"{file} has no worksheet. Choose files that contain rows.")
    if wanted is not None:
        fitting = [name for name in names if name.casefold() == wanted.casefold()]
    else:
        fitting = list(filter(has_values, names if names[1:] else [])) or names[:1]
    if len(fitting) != 1:
        problem = "several sheets" if fitting else f"no sheet {wanted!r}"
        raise InputError(
            f"{file} has {problem}. Run `harness init` with --sheet and one of these names: "
            + ", ".join(map(repr, names))
        )
    return fitting[0]


def _rows(sheet: CalamineSheet, exact: xlsx.Cells) -> Iterator[list[str]]:
    """Yield each row from column A to its last value."""
    if not sheet.start:
        return
    margin = [""] * sheet.start[1]
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for number, cells in enumerate(rows):
        texts = [*margin, *map(_text, cells)]
        for at, text in exact.get(number, {}).items():
            texts[at : at + 1] = [text]
        while texts and not texts[-1]:
            texts.pop()
        yield texts


def _lines(rows: Iterator[list[str]]) -> Iterator[bytes]:
    """Yield CSV lines as wide as the first rows, so that a stray cell widens only its own row."""
    first = list(islice(rows, LINES_SEARCHED))
    width = max(map(len, first), default=0)
    for row in chain(first, rows):
        csv.writer(line := io.StringIO()).writerow(row and row + [""] * (width - len(row)))
        yield line.getvalue().encode(errors="replace")


def _text(value: object) -> str:
    match value:
        case str():
            return value
        case float() if value.is_integer() and abs(value) <= xlsx.EXACT_IN_A_DOUBLE:
            return str(int(value))
        case bool():
            return str(value).lower()
        case CellError():
            return value.value
        case timedelta():
            minutes, seconds = divmod(abs(value), timedelta(minutes=1))
            fraction = f".{seconds.microseconds:06d}".rstrip(".0")
            sign = "-" if value < timedelta() else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02d}:{seconds.seconds:02d}{fraction}"
    return str(value)


@contextmanager
def _workbook_errors(file: str) -> Iterator[None]:
    try:
        yield
    # zipfile raises RuntimeError at a password, and ElementTree a SyntaxError at damage.
    except (CalamineError, LookupError, ValueError, SyntaxError, RuntimeError) as error:
        raise InputError(
            f"Cannot read {file} as a workbook: {error}. If the file is encrypted, save it without "
            "a password. If it is truncated or damaged, copy it again."
        ) from None


class _Lines(io.RawIOBase):
    def __init__(self, lines: Iterator[bytes]) -> None:
        self._lines, self._line = lines, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._line.readinto(buffer):
            return size
        self._line = io.BytesIO(next(self._lines, b""))
        return self._line.readinto(buffer)
