"""Lines that look like a header, a title or nothing, and are something else."""

import pytest

from harness.errors import HarnessError
from infer.drafted import init
from infer.test_formats import schema, workbook


@pytest.mark.parametrize("title", ["Weekly stock\n\n", "Weekly stock,,\n"])
def test_a_title_above_data_with_a_null_mark(title):
    text, rows = f"{title}id,note,n\n1,a,3\n2,b,\\N\n,,\n", [[1, "a", 3], [2, "b", None]]
    assert init(text).rows == rows
    assert init(text, *schema("CREATE TABLE t (id INT, note STRING, n INT)")).rows == rows


def test_a_title_above_text_with_a_null_mark():
    assert list(init("Staff\n\nname,town\nAnn,\\N\nBob,Graz\n").types) == ["name", "town"]


@pytest.mark.parametrize(
    "rows",
    [[["yes"], ["no"], ["yes"]], [["yes", "no"], ["yes", "yes"], ["no", "no"], ["yes", "no"]]],
)
def test_a_row_that_is_like_the_assumed_header_stays(rows):
    text = "".join(",".join(row) + "\n" for row in [rows[0], *rows])
    assert init(text).rows == init({"f.xlsx": workbook(one=[rows[0], *rows])}).rows == rows


def test_a_line_that_may_be_a_row_or_a_repeated_header_is_asked_about():
    text = "name,town\nAnn,Bern\n" * 2
    with pytest.raises(HarnessError, match=r"(?s)line 3 is the same.*--header-line 1.*--no-header"):
        init(text)
    assert init(text, "--header-line", 1).rows == [["Ann", "Bern"]] * 2
    assert init({"a.csv": text, "b.csv": text}).rows == [["Ann", "Bern"]] * 4


def test_text_above_nulls_is_no_header():
    assert init({"000000_0": "Ann\x01Bern\nBob\x01\\N\n"}).rows == [["Ann", "Bern"], ["Bob", None]]


def test_an_empty_line_is_a_row_of_hives_only_column():
    assert init({"000000_0": "\na\n\n\\N\n\n"}).rows == [[""], ["a"], [""], [None], [""]]
    tally = init({"000000_0": "a\n\n" * 99 + "\0\n\n"}).reading.tally
    assert (tally.rows, [each.line for each in tally.first_rejects]) == (199, [199])
