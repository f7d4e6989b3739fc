"""Workbooks as other programs write them."""

import io
import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal

import openpyxl
import pytest

from harness.errors import HarnessError
from infer.drafted import init
from infer.test_formats import ROWS, workbook

PLAIN = workbook(one=[["id", "item"], *ROWS])


def zipped(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as package:
        for name, text in parts.items():
            package.writestr(name, text)
    return content.getvalue()


def edited(*changes, book=PLAIN):
    package = zipfile.ZipFile(io.BytesIO(book))
    parts = {name: package.read(name).decode() for name in package.namelist()}
    for old, new in changes:
        assert any(old in text for text in parts.values())
        parts = {name: text.replace(old, new) for name, text in parts.items()}
    return {"f.xlsx": zipped(parts)}


def column(*values, format=None):
    sheet = (book := openpyxl.Workbook()).active
    sheet["C2"] = "x"
    for row, value in enumerate(values, 3):
        cell = sheet.cell(row, 3, value)
        cell.number_format = format or cell.number_format
    sheet["B2"], sheet["B3"] = "n", 1
    book.save(content := io.BytesIO())
    return [row[-1] for row in init({"f.xlsx": content.getvalue()}).rows]


def test_strict_open_xml():
    usual, strict = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    files = edited(
        (usual + "spreadsheetml/2006/", strict + "spreadsheetml/"),
        (usual + "officeDocument/2006/", strict + "officeDocument/"),
    )
    assert init(files).rows == ROWS


@pytest.mark.parametrize("name", ["f.ods", "f"])
def test_an_opendocument_spreadsheet(name):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = (f"{cell.format(x)}{cell.format(y)}" for x, y in [["id", "item"], *ROWS])
    table = "".join(f"<table:table-row>{each}</table:table-row>" for each in rows)
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f'<table:table table:name="one">{table}</table:table>',
    }
    assert init({name: zipped(parts)}).rows == ROWS


def test_an_escape_is_decoded_once():
    files = edited(("nut", "_x005F_x000D_"), ("bolt", "a_x000D_b"))
    assert init(files).rows == [[1, "_x000D_"], [2, "a\rb"]]


def test_text_cells_are_numbers_only_if_that_keeps_them_as_they_are():
    assert column("1.1", "1.10") == ["1.1", "1.10"]
    assert column("1.", "2.5") == ["1.", "2.5"]
    assert column("2.50", "3.25") == [Decimal("2.50"), Decimal("3.25")]


def test_cells_keep_their_values():
    assert column(501, 123456, format="00000") == ["00501", "123456"]
    assert column(5011234, format=r"00000\-0000") == ["00501-1234"]
    assert column(date(1850, 5, 5), date(2024, 1, 1)) == [date(1850, 5, 5), date(2024, 1, 1)]
    assert column(time := datetime(2024, 1, 1, 9, 0, 0, 125_000)) == [time]
    spans = timedelta(hours=30, seconds=0.5), timedelta(minutes=-90)
    assert column(*spans) == ["30:00:00.5", "-1:30:00"]
    assert column("#N/A", "a", 1.5) == ["#N/A", "a", "1.5"]
    assert init(edited(("<v>2</v>", f"<v>{2**53 + 1}</v>"))).rows[1][0] == 2**53 + 1


def test_a_formula_needs_its_saved_value():
    assert init(edited(("<v>2</v>", "<f>A2+1</f><v>2</v>"))).rows == ROWS
    with pytest.raises(HarnessError, match="formula in row 3, column 1 has no saved value"):
        init({"f.xlsx": workbook(one=[["id"], [1], ["=A2+1"]])})


def test_a_far_cell_counts_only_if_it_has_a_value():
    def ending_in(cell):
        return edited(("</row></sheetData>", f'</row><row r="5000">{cell}</row></sheetData>'))

    drafted = init(ending_in('<c r="XFD5000" s="0"/>'))
    assert (drafted.rows, drafted.reading.tally.lines) == (ROWS, 3)
    with pytest.raises(HarnessError, match="7 values, spread over 5,000 rows and 16,384 columns"):
        init(ending_in('<c r="XFD5000"><v>1</v></c>'))


def test_an_encrypted_workbook_is_refused():
    with pytest.raises(HarnessError, match=r"f\.xlsx as a workbook.*without a password"):
        init({"f.xlsx": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)})
