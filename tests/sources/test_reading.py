import csv
import gzip
import io
import json
import shutil
import tarfile
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import HarnessError
from harness.sources import limits
from harness.sources.delimited import records
from harness.sources.delimited.dialect import Dialect
from harness.sources.reading import Reading
from harness.workload import catalog
from support import HEADER, in_process, mask_files, mask_row, only_table, shared, workload

CLEAN = "\n".join([HEADER, mask_row(1), mask_row(2)]) + "\n"
ROWS = [
    ["0000000001", "藥局1", "臺北市1號", "(02)1234", 1, 2, "2020/02/17 07:00:04"],
    ["0000000002", "藥局2", "臺北市2號", "(02)1234", 2, 4, "2020/02/17 07:00:04"],
]


def read(source, dataset="twmask"):
    reading = Reading(only_table(catalog.find(str(dataset)), source), None, head=10_000)
    tally = reading.tally
    kinds = (tally.header_lines, tally.blank_lines, tally.rows, tally.rejected_rows)
    assert sum(kinds) + tally.footnote_lines + tally.continuation_lines == tally.lines
    return reading


def read_text(folder, content, dataset="twmask"):
    (folder / "f.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read(folder / "f.csv", dataset)


def each_line(change):
    return "".join(",".join(change(line.split(","))) + "\n" for line in CLEAN.splitlines())


VARIANTS = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "excel's sep line": "sep=|\n" + CLEAN.replace(",", "|"),
    "titles": "Mask stock,,,,,,\nExported 2020-02-17\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "all quoted": each_line(lambda cells: [f'"{cell}"' for cell in cells]),
    "columns reversed": each_line(reversed),
    "an index column": each_line(lambda cells: ["", *cells]),
    "english capitals": CLEAN.replace(HEADER, "CODE,Name,Address,Tel.,ADULT,Child,DT"),
    "the early header": CLEAN.replace("成人口罩剩餘數", "成人口罩總剩餘數"),
    "the header again": CLEAN.replace(mask_row(2), f"\ufeff{HEADER}\n{mask_row(2)}"),
    "no header": CLEAN.partition("\n")[2],
    "iso times": CLEAN.replace("2020/02/17 ", "2020-02-17T"),
    "unpadded times": CLEAN.replace("2020/02/17 07", "2020/2/17 7"),
    "numbers from a data frame": CLEAN.replace(",1,2,", ",1.0,2.0,"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_gives_the_clean_rows(name, tmp_path):
    reading = read_text(tmp_path, VARIANTS[name])
    assert (reading.head, reading.tally.rejected_rows) == (ROWS, 0)
    assert reading.dataset.fingerprint == read_text(tmp_path, CLEAN).dataset.fingerprint


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (mask_row(3) + ",more", "field count is 8, not 7"),
        (mask_row(3).replace(",3,", ",many,"), "adult is not a whole number"),
        (mask_row(3).replace(",3,", ",,"), "adult is not a whole number"),
        (mask_row(3).replace(",3,", ",1.000,"), "adult is not a whole number"),
        (mask_row(3).replace(",6,", ",2147483648,"), "child is not a whole number"),
        (mask_row(3).replace("藥局", "藥\udce5"), "not valid UTF-8"),
        (mask_row(3).replace("藥局", "藥" + "\0" * 131_072), "NUL bytes"),
        (mask_row(3).replace("藥局", '"藥局'), "a quote that is not closed"),
        (mask_row(3)[1:], "code is not a value like 0145080011"),
        (mask_row(3, "2020/0"), "dt is not a time"),
        (mask_row(3, "2020/02/17 07:00:0"), "dt is not a time"),
        (mask_row(3, "2020/02/30 07:00:04"), "dt is not a time"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_a_row_that_does_not_fit_is_rejected_alone(line, cause, tmp_path):
    content = "\n".join([HEADER, mask_row(1), line, mask_row(2)])
    reading = read_text(tmp_path, content.encode(errors="surrogateescape"))
    (reject,) = reading.tally.first_rejects
    assert (reject.file, reject.line, reading.head) == ("f.csv", 3, ROWS)
    assert reject.cause.startswith(cause)


def test_the_row_where_two_snapshots_are_spliced_is_rejected(tmp_path):
    rows = [mask_row(n) for n in range(200)] + [mask_row(n, "2020/02/17 07:00:34") for n in (5, 6)]
    reading = read_text(tmp_path, "\n".join([HEADER, *rows]))
    assert [reject.line for reject in reading.tally.first_rejects] == [202]


def test_an_export_of_many_times_in_one_file_is_no_splice(tmp_path):
    rows = [mask_row(n, f"2020/02/17 07:00:{n // 100:02d}") for n in range(400)]
    assert read_text(tmp_path, "\n".join([HEADER, *rows])).tally.rows == 400


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("兒童口罩剩餘數", "kids"), "f.csv: the header has no column named child"),
        (CLEAN + each_line(reversed), "line 4: a header puts the columns in another order"),
        (CLEAN.encode("utf-16"), "save them as UTF-8"),
        (CLEAN.encode("big5"), "not valid UTF-8"),
        (HEADER, "has no rows"),
        ("x" * limits.LINE_CHARACTERS, "which is the limit"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_names_the_cause(content, message, tmp_path):
    with pytest.raises(HarnessError, match=message):
        read_text(tmp_path, content).require_usable(0.01)


def test_a_value_is_missing_only_where_the_workload_says_so(tmp_path):
    columns = [{"name": "code"}, {"name": "n", "type": "double", "missing": ["NA"]}]
    columns.append({"name": "on", "type": "date", "time_formats": ["%d.%m.%Y"]})
    dataset = workload(tmp_path / "own", columns)
    reading = read_text(tmp_path, "code,n,on\nNA,NA,1.2.2020\n,1e3,03.02.2020\n", dataset)
    assert reading.head == [["NA", None, date(2020, 2, 1)], ["", 1000.0, date(2020, 2, 3)]]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_an_archive_gives_the_rows_of_its_folder(kind, tmp_path):
    folder = mask_files(tmp_path / "masks", ["2020/02/17 07:00:04", "2020/02/18 07:00:04"])
    plain = read(folder).dataset
    (folder / "1.csv.gz").write_bytes(gzip.compress((folder / "1.csv").read_bytes()))
    (folder / "1.csv").unlink()
    for clutter in (".DS_Store", "README.md"):
        (folder / clutter).write_text("no data")
    archive = tmp_path / shutil.make_archive(str(folder), kind, folder)
    packed = read(archive).dataset
    assert (packed.fingerprint, packed.files, packed.rows) == (plain.fingerprint, 2, 40)

    archive.write_bytes(archive.read_bytes()[:-20] if kind != "tar" else cut_between(archive))
    with pytest.raises(HarnessError, match=r"masks.*copy it again"):
        read(archive)


def cut_between(archive):
    with tarfile.open(archive) as opened:
        return archive.read_bytes()[: opened.getmembers()[-1].offset]


@given(st.lists(st.lists(st.text('ab,"\n\r 中'), min_size=2, max_size=2)), st.integers(1, 30))
def test_any_quoted_text_survives_any_chunk_size(rows, chunk):
    text = io.StringIO(newline="")
    csv.writer(text).writerows(rows)
    text.seek(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "CHUNK_CHARACTERS", chunk)
        chunks = list(records.Splitter(Dialect(","), 2, "f").split("", text, 1))
    found = [row for c in chunks for row in zip(*(f.to_pylist() for f in c.fields), strict=True)]
    assert found == list(map(tuple, rows))
    assert sum(c.lines for c in chunks) == len(text.getvalue().splitlines())


def test_rows_print_in_any_locale(tmp_path):
    (tmp_path / "f.csv").write_text(CLEAN)
    inspect = ["inspect", "--dataset", "twmask", "--source", "f.csv", "--json", "--head", 5]
    assert json.loads(in_process(*inspect, PYTHONIOENCODING="ascii").stdout)["head"] == ROWS


@pytest.mark.thorough
def test_every_line_of_the_real_damaged_files_is_accounted_for(tmp_path):
    source = shared("twmask-damaged.tar.xz")
    inspect = ["inspect", "--dataset", "twmask", "--source", source, "--json"]
    found = json.loads(in_process(*inspect, "--rejects", "rejects.csv").stdout)
    with tarfile.open(source) as archive:
        contents = [archive.extractfile(member).read() for member in archive if member.isfile()]
    kinds = ("header_lines", "blank_lines", "rows", "rejected_rows")
    assert sum(found[kind] for kind in kinds) == sum(len(each.splitlines()) for each in contents)
    assert [name[-28:-12] for name in found["files_without_header"]] == [
        "06-02-2020-16-55",
        "18-02-2020-08-58",
    ]
    with (tmp_path / "rejects.csv").open() as file:
        rejects = {(row["file"][-28:-12], row["line"]) for row in csv.DictReader(file)}
    assert len(rejects) == found["rejected_rows"]
    cut_dt, joined_by_nuls = ("17-02-2020-16-32", "131"), ("15-02-2020-08-48", "4661")
    lost_house_number = ("16-02-2020-17-51", "3463")
    assert {cut_dt, joined_by_nuls, lost_house_number} <= rejects
