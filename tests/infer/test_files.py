import gzip
import shutil
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from harness.errors import HarnessError
from infer.drafted import init, run, save
from support import in_process

HEADER, ONE, TWO = "code,shop,day,price", "007,許功蓋,2024-01-31,12.50", "010,Cafe,2024-02-01,3.05"
CLEAN = f"{HEADER}\n{ONE}\n{TWO}\n"
ROWS = [
    ["007", "許功蓋", date(2024, 1, 31), Decimal("12.50")],
    ["010", "Cafe", date(2024, 2, 1), Decimal("3.05")],
]
FIRST = {"a.csv": f"{HEADER}\n{ONE}\n"}

FORMS = {
    "clean": [CLEAN],
    "semicolons and decimal commas": [CLEAN.replace(",", ";").replace(".", ",")],
    "tabs": [{"f.tsv": CLEAN.replace(",", "\t")}],
    "bars": [CLEAN.replace(",", "|")],
    "spaces after commas": [CLEAN.replace(",", ", ").replace("Cafe", '"Cafe"')],
    "bom and crlf": ["\ufeff" + CLEAN.replace("\n", "\r\n")],
    "no last newline": [CLEAN.rstrip()],
    "separators at the ends": [CLEAN.replace("\n", ",,\n")],
    "a separator after each row": [f"{HEADER}\n{ONE},\n{TWO},\n"],
    "two colons": [CLEAN.replace(",", "::")],
    "two bars": [CLEAN.replace(",", "||")],
    "a tilde": [CLEAN.replace(",", "~")],
    "a broken bar": [CLEAN.replace(",", "¦")],
    "ctrl-a with a header": [CLEAN.replace(",", "\x01")],
    "a named separator": [CLEAN.replace(",", " and "), "--separator", " and "],
    "totals": [CLEAN + "Total,,,15.55\n", "--drop-totals"],
    "a footer": [CLEAN + ",,,15.55\n\nthe end\n", "--footer-lines", 2],
    "empty rows": [CLEAN.replace("\n", "\n\n,,,\n")],
    "titles": ["price,,,\nSales, by shop, 2024\nSaved,2024-03-01,,\n\n" + CLEAN],
    "notes": [CLEAN + "\nSource: the tills\n"],
    "notes with no gap": [CLEAN + "Source: the tills,,,\n"],
    "excel's sep line": ["sep=^\n" + CLEAN.replace(",", "^")],
    "a second header": [CLEAN.replace(HEADER, f"{HEADER}\n代碼,店,日,價")],
    "the header again": [CLEAN.replace(TWO, f"{HEADER}\n{TWO}")],
    "a wrapped header": [CLEAN.replace("price", '"net\nprice"')],
    "no header": [f"sep=,\n{ONE}\n{TWO}\n", "--no-header"],
    "a full title": ["a,b,c,d\n" + CLEAN, "--header-line", 2],
    "utf-16": [CLEAN.encode("utf-16"), "--encoding", "utf-16"],
    "big5, whose second bytes are backslashes": [CLEAN.encode("big5"), "--encoding", "big5"],
    "gzip": [{"f.csv.gz": gzip.compress(CLEAN.encode())}],
    "case and order": [FIRST | {"b.csv": "Price;DAY;Shop.;code\n3.05;2024-02-01;Cafe;010\n"}],
    "one file with no header": [FIRST | {"b.csv": TWO}],
    "renamed": [FIRST | {"b.csv": f"code,shop,day,cost\n{TWO}"}, "--rename", "price=cost"],
    "empty and header-only files": [{"a.csv": "", "b.csv": HEADER, "c.csv": CLEAN}],
    "clutter": [{"f.csv": CLEAN, ".DS_Store": "\0", "__MACOSX/f.csv": "\0", "README.txt": "Hi"}],
}


@pytest.mark.parametrize("name", FORMS)
def test_a_file_as_people_save_it_gives_the_clean_rows(name):
    assert init(*FORMS[name]).rows == ROWS


MESSAGES = [
    (CLEAN.encode("utf-16"), "f.csv, line 1, is not utf-8.*--encoding"),
    (CLEAN.encode("big5"), "not valid UTF-8.*--encoding"),
    (("a,b\n" + "x,y\n" * 500 + "é,z\n").encode("latin-1"), "--encoding"),
    (f"{ONE}\n{TWO}\n", "looks like data.*--no-header"),
    (FIRST | {"b.csv": f"code,shop,day,cost\n{TWO}"}, "a.csv has 'price'.*--rename OLD=NEW"),
    (FIRST | {"b.csv": f"code,town,day,net price\n{TWO}"}, "add --rename 'price=net price'\n"),
    (FIRST | {"b.csv": "code,shop,day,price tag\n010,Cafe,2024-02-01,red"}, "--rename OLD=NEW"),
    (FIRST | {"b.csv": "x,y\n1,2\n"}, "different tables"),
    (f"{HEADER}\n{ONE}\n{TWO},\n{TWO}\n", "field count is 5, not 4"),
    (CLEAN + "011,torn", "line 4: field count.*--max-rejects"),
    ("a,,c\nx,y,z\nu,v,w\n", "line 1 may be a title.*--header-line"),
    ("a,b\n1,2\na,b,c\n3,4,5\n", "line 2 may be a title"),
    ("", "has no rows"),
    (HEADER, "has no rows"),
    (",".join(f"c{n}" for n in range(5001)), "over 5,000 columns"),
]


@pytest.mark.parametrize(("files", "message"), MESSAGES, ids=range(len(MESSAGES)))
def test_files_that_cannot_be_read_name_the_cause_and_leave_nothing(files, message):
    with pytest.raises(HarnessError, match=f"(?s){message}"):
        run(save(files), "--out", "own")
    assert not Path("own").exists()


def test_latin_1():
    assert init("a,b\né,1\n".encode("latin-1"), "--encoding", "latin-1").rows == [["é", 1]]


def test_headers_become_names_that_hive_takes():
    header = ",Unit Price,a.b,店名,select,id,id,id_2,2024 total,Größe,#,own,x: y # z"
    drafted = init(f"{header}\n{','.join(map(str, range(13)))}\n")
    assert list(drafted.types) == [
        *("column_1", "unit_price", "a_b", "column_4", "select_", "id", "id_3", "id_2"),
        *("c_2024_total", "grosse", "column_11", "own", "x_y_z"),
    ]
    assert drafted.rows == [list(range(13))]
    assert drafted.workload.definition.tables[0].columns[3].headers == ["店名"]
    assert drafted.workload.definition.name == "own"


def test_headers_that_differ_only_in_signs_keep_apart_in_any_order():
    files = {"a.csv": "up $,up %\n1,2\n", "b.csv": "up %,up $\n4,3\n"}
    assert init(files).rows == [[1, 2], [3, 4]]


def test_headers_that_differ_only_in_case_keep_apart():
    assert init("Up,up\n1,2\n").rows == [[1, 2]]


def test_a_sparse_last_row_of_prose_is_no_note():
    assert init("text,n\nRe: a longer one,1\nRe: hello,\n").rows[-1] == ["Re: hello", None]


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("last", ["United States of America", "Note", "Re: the long answer"])
def test_a_last_row_with_one_value_is_a_row(gap, last):
    drafted = init(f"country,n,m\nCote d'Ivoire,1,2\nPeru,3,4\n{gap}{last},,\n")
    assert drafted.rows[-1] == [last, None, None]
    assert init(f"name\nPeru\n{gap}{last}\n").rows == [["Peru"], [last]]


def test_a_header_above_nothing_but_text_is_said_to_be_assumed():
    assert "--no-header" in init("red,apple\ngreen,pear\n").output
    assert "--no-header" in init("apple,red,\npear,green,2\n").output
    assert "--no-header" not in init("fruit,n\npear,2\n").output


def test_years_may_be_headers():
    assert init("town,2019,2020\nA,5,6\n").types["c_2019"] == "bigint"


def test_a_first_row_of_missing_values_is_no_second_header():
    assert init("a,b,c\nx,NA,NA\ny,1,2\n", "--null", "NA").rows == [["x", None, None], ["y", 1, 2]]


def test_a_column_is_null_in_the_files_that_lack_it():
    files = {"a.csv": "a,b\n1,x\n", "b.csv": "a,new,b\n2,,y\n"}
    drafted = init(files)
    assert drafted.rows == [[1, "x", None], [2, "y", ""]]
    assert [each.optional for each in drafted.workload.definition.tables[0].columns] == [
        False,
        False,
        True,
    ]
    files["b.csv"] = "a,new\n2,5\n"
    assert init(files, "--keep-apart").rows == [[1, "x", None], [2, None, 5]]


@pytest.mark.parametrize("pattern", ["*.csv", "**/[ab].csv", "../*.zip"])
def test_a_glob_takes_the_files_that_match(pattern):
    folder = save(FIRST | {"b.csv": f"{HEADER}\n{TWO}"})
    shutil.make_archive("packed", "zip", folder)
    (folder / "other.txt").write_text("x,y\n1,2\n")
    assert init(folder / pattern).rows == ROWS


def test_nothing_is_overwritten_or_written_into_the_source():
    source = save(CLEAN)
    for inside in (source, source / "*"):
        with pytest.raises(HarnessError, match="is inside the source"):
            run(inside, "--out", source / "own")
    assert "harness bench --dataset own" in in_process("init", source, "--out", "own").stdout
    Path("own/workload.yaml").write_text("mine")
    assert "exists" in in_process("init", source, "--out", "own", status=2).stderr
    assert Path("own/workload.yaml").read_text() == "mine"
    assert [each.name for each in source.iterdir()] == ["f.csv"]
