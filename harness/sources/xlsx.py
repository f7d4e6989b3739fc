"""What an .xlsx sheet says of its cells beyond the values that calamine gives.

calamine gives no number formats, makes a double of every number and midnight of every date
before 1900, and takes a formula that was never calculated for an empty cell.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from harness.errors import InputError
from harness.sources import limits

Cells = dict[int, dict[int, str]]  # texts by row and column, both from 0
EXACT_IN_A_DOUBLE = 2**53
PADDED = re.compile(r"0[0\\ -]*0")  # the format of a code, such as 00000 or 00000\-0000
LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
BUILT_IN_DATES = dict.fromkeys(["14", "15", "16", "17", "22"], "yyyy-mm-dd")


def is_xlsx(package: ZipFile) -> bool:
    return bool(_path(package, "workbook.xml"))


def has_values(package: ZipFile, sheet: str) -> bool:
    return any("".join(cell.itertext()).strip() for _, _, cell in _cells(package, sheet))


def exact_cells(package: ZipFile, sheet: str, file: str) -> Cells:
    """Return the cells that calamine would change, and refuse a sheet that it cannot read."""
    formats, exact = _formats(package), defaultdict[int, dict[int, str]](dict)
    options = _part(package, "workbook.xml").iterfind("{*}workbookPr")
    is_1904 = any(each.get("date1904") in ("1", "true") for each in options)
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
    filled = height = width = 0
    for row, column, cell in _cells(package, sheet):
        filled, height, width = filled + 1, max(height, row + 1), max(width, column + 1)
        namespace, kind = cell.tag[:-1], cell.get("t", "n")
        value = cell.findtext(f"{namespace}v")
        is_text = kind == "inlineStr" or (kind, value) == ("str", "")
        if value and kind == "n":
            if text := _exact(value, formats.get(cell.get("s", "0"), ""), epoch):
                exact[row][column] = text
        elif cell.find(f"{namespace}f") is not None and not (value or is_text):
            raise InputError(
                f"{file}: the formula in row {row + 1}, column {column + 1} has no saved value. "
                "Open the workbook in a spreadsheet program and save it, so that it is calculated."
            )
    limits.check_sheet(height, width, filled, file)
    return exact


def _exact(value: str, format: str, epoch: datetime) -> str | None:
    if value.isdecimal() and PADDED.fullmatch(format):
        digits = list(value.zfill(format.count("0")))
        marks = reversed(format.replace("\\", ""))
        shown = [digits.pop() if each == "0" else each for each in marks]
        return "".join(digits + shown[::-1])
    if value[0] == "-" and re.search("[dy]", LITERALS.sub("", format), re.IGNORECASE):
        if (days := float(value)) >= (datetime.min - epoch).days:
            time = epoch + timedelta(milliseconds=round(days * 86_400_000))
            return str(time).removesuffix(" 00:00:00")
        return value
    is_long = len(value) > 15 and value.removeprefix("-").isdecimal()
    return value if is_long else None


def _formats(package: ZipFile) -> dict[str, str]:
    """Return each style's number format."""
    if not _path(package, "styles.xml"):
        return {}
    styles = _part(package, "styles.xml")
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = BUILT_IN_DATES | {x.get("numFmtId", ""): x.get("formatCode", "") for x in own}
    used = styles.iterfind("{*}cellXfs/{*}xf")
    return {str(at): codes.get(each.get("numFmtId", ""), "") for at, each in enumerate(used)}


def _cells(package: ZipFile, sheet: str) -> Iterator[tuple[int, int, ElementTree.Element]]:
    """Yield each filled cell's row, column and XML. A cell without an address is the next one."""
    sheets = _part(package, "workbook.xml").iterfind("{*}sheets/{*}sheet")
    ids = {x.get("name"): y for x in sheets for key, y in x.items() if key.endswith("}id")}
    targets = {x.get("Id"): x.get("Target", "") for x in _part(package, "workbook.xml.rels")}
    row = -1
    with package.open(_path(package, PurePosixPath(targets[ids[sheet]]).name)) as content:
        for _, element in ElementTree.iterparse(content):
            if element.tag.endswith("}row"):
                row, column = int(element.get("r", row + 2)) - 1, -1
                for cell in element:
                    column = _column(cell.get("r", "")) if "r" in cell.attrib else column + 1
                    if len(cell):
                        yield row, column, cell
                element.clear()


def _column(address: str) -> int:
    number = 0
    for letter in address.rstrip("0123456789").upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _part(package: ZipFile, name: str) -> ElementTree.Element:
    return ElementTree.fromstring(package.read(_path(package, name)))


def _path(package: ZipFile, name: str) -> str:
    """Find a part by its last name, since writers differ in folders and in letter case."""
    paths = package.namelist()
    return next((x for x in paths if re.split(r"[/\\]", x)[-1].lower() == name.lower()), "")
