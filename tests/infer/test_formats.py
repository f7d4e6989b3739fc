"""Codecs, columnar files, JSON Lines, workbooks, folders and schemas."""

import bz2
import gzip
import io
import lzma
import shutil
import zlib
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest

from harness.errors import HarnessError
from infer.drafted import init, run, save

TEXT, ROWS = b"id,item\n1,nut\n2,bolt\n", [[1, "nut"], [2, "bolt"]]
LINES = b'{"id": 1, "item": "nut"}\n{"id": 2, "item": "bolt"}\n'
CODECS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    ".deflate": zlib.compress,
}


def parquet(options=None, **columns):
    pyarrow.parquet.write_table(pa.table(columns), content := io.BytesIO(), **options or {})
    return content.getvalue()


def orc(**columns):
    pyarrow.orc.write_table(pa.table(columns), content := io.BytesIO())
    return content.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()  # its own first sheet stays empty
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def schema(statement):
    return "--schema", save({"t.sql": statement}) / "t.sql"


FORMS = {
    "text": TEXT,
    "json": LINES,
    "parquet": parquet(id=[1, 2], item=["nut", "bolt"]),
    "orc": orc(id=[1, 2], item=["nut", "bolt"]),
    "excel": workbook(one=[["id", "item"], *ROWS]),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_format_is_told_by_its_first_bytes_wherever_the_file_is(form):
    folder = save({"000000_0": FORMS[form], "000001_0": b""})
    archive = Path(shutil.make_archive("packed", "gztar", folder)).absolute()
    for source in (folder, archive, {"data": gzip.compress(FORMS[form])}):
        assert init(source).rows == ROWS


@pytest.mark.parametrize("suffix", CODECS)
def test_a_codec_is_read_to_its_end(suffix):
    packed = CODECS[suffix](TEXT[:14]) + CODECS[suffix](TEXT[14:])
    assert init({f"f.csv{suffix}": packed}).rows == init({"part-00000": packed}).rows == ROWS
    with pytest.raises(HarnessError, match=r"f\.csv.*copy it again"):
        init({f"f.csv{suffix}": packed[:-5]})


@pytest.mark.parametrize("suffix", CODECS)
def test_what_a_codec_expands_is_limited(suffix, monkeypatch):
    monkeypatch.setattr("harness.sources.limits.ANY_RATIO_BYTES", 10**6)
    with pytest.raises(HarnessError, match="unpacks to over"):
        init({f"f.csv{suffix}": CODECS[suffix](TEXT + b"\n" * 5 * 10**6)})


REFUSALS = [
    ({"000000_0.snappy": b"\0\0\0\x10abc"}, "compressed with Snappy"),
    ({"a.csv": TEXT, "b": pa.compress(TEXT, "lz4", asbytes=True)}, "b is compressed with LZ4"),
    ({"part-0": b"Obj\x01\x04\x16avro.schema"}, "part-0 is Avro"),
    ({"a": TEXT * 9, "b": b"SEQ\x06\x19org.apache"}, "b is a SequenceFile"),
    ({"a": TEXT * 99, "b": FORMS["orc"]}, "b is orc, but the table's files are delimited"),
    ({"f.json": '[{"a": 1}]'}, "a JSON document.*jq"),
    ({"f.log": TEXT}, r"not read.*f\.log.*glob"),
    ({"_f.csv": TEXT}, r"only hidden files.*: _f\.csv"),
    ({"a": FORMS["parquet"], "_delta_log/0.json": "{}"}, "Delta Lake"),
    ({"delta_0000001_0000001_0000/bucket_00000": FORMS["orc"]}, "transactional Hive table"),
    ({"f.parquet": FORMS["parquet"][:-9]}, r"f\.parquet.*copy it again"),
    ({"f.orc": FORMS["orc"][:-9]}, r"f\.orc.*copy it again"),
    ({"f.xlsx": FORMS["excel"][:-99]}, r"f\.xlsx.*copy it again"),
    ({"f": parquet({"compression": "brotli"}, n=[1])}, "compressed with brotli"),
    ({"f": parquet(n=[1], at=[time(7)])}, "the type time64.*--leave-out at"),
    ({"f": parquet(**{"Unit Price": [1]})}, "a space.*--leave-out 'Unit Price'"),
    ({"a": parquet(n=[1]), "b": parquet(n=["x"])}, "b: the column 'n'.*string, and bigint in a"),
    ({"f.xlsx": workbook(a=ROWS, b=ROWS)}, "several sheets.*--sheet.*'a', 'b'"),
    ({"f.jsonl": LINES + b'{"id": 3'}, "line 3: not one JSON object"),
    ({"f.jsonl": LINES + b'{"id": NaN}'}, "line 3: NaN"),
    ({"k=1/a.csv": TEXT, "b.csv": TEXT}, "b.csv is not in a folder k=.*--ignore-folders"),
    ({"id=1/a.csv": TEXT}, "the column id has 2, but the path says 1"),
    ("id\tpath\tn\n1\tC:\\new\t\\N\n", "backslash.*--escapes none"),
    ("Ann,NA\nBob,3\nCy,4\n", "looks like data"),
    ({"a": parquet(n=[1]), "b": parquet(m=[1])}, "b shares no column with a"),
    ({"f": parquet(day=pa.array([2**31 - 1], pa.date32()))}, "day has infinity.*--leave-out"),
    ("id\tpath\n1\tC:\\temp\n", r"line 2 .*backslash.*--escapes none"),
    ('id\ttitle\n1\t"Giliap"\n2\tCity\n3\tSun\n', "line 2 .*--no-quotes"),
]


@pytest.mark.parametrize(("files", "message"), REFUSALS, ids=range(len(REFUSALS)))
def test_a_refusal_names_the_file_the_cause_and_the_remedy(files, message):
    with pytest.raises(HarnessError, match=f"(?s){message}"):
        run(save(files), "--out", "own")
    assert not Path("own").exists()


@pytest.mark.parametrize(
    ("files", "rows"),
    [
        ({"part-m-00000": "Ann,null\nnull,1\n"}, [["Ann", None], [None, 1]]),
        ({"000000_0": "a\x01b\nNote: x\x01\nc\x01d\nNote: y\x01\n"}, 4),
        ({"000000_0": "a\x01NaN\nb\x011.5\n"}, 2),
        ({"t.txt": "1\ta\\tb\n2\t\\N\n\\.\n"}, [[1, "a\tb"], [2, None]]),
        ("comment,score\nok,1\nfine,2\nNotes: good,\nnice,\n", 4),
        ("name,n,d\nAnn,NaN,inf\nb,1.5,2\nc,2.5,3\n", 3),
        ({"f.xlsx": workbook(a=[["a", "b"], [1, 1.234], [2, "1,5"]])}, [[1, "1.234"], [2, "1,5"]]),
    ],
)
def test_no_row_is_taken_for_something_else(files, rows):
    found = init(files).rows
    assert (len(found) if isinstance(rows, int) else found) == rows


def test_text_that_only_starts_like_another_format():
    assert init({"f": "ORCID,n\na,1\n"}).rows == [["a", 1]]
    assert init(save({"f.log": TEXT}) / "*.log").rows == ROWS


def test_columns_and_fields_that_were_added_or_widened_over_time():
    old = parquet(ID=pa.array([1], pa.int32()), shop=[{"Town": "Bern"}], note=[None])
    new = parquet(id=[2**40], shop=[{"town": "Graz", "zip": 8010}], note=[1.5], added=[["x"]])
    drafted = init({"a.parquet": old, "b.parquet": new})
    assert drafted.rows == [
        [1, {"town": "Bern", "zip": None}, None, None],
        [2**40, {"town": "Graz", "zip": 8010}, 1.5, ["x"]],
    ]
    assert list(drafted.workload.definition.layouts) == ["current", "compacted", "orc"]


def test_parquets_times():
    end = datetime(9999, 12, 31, 23, 59, 59, 999_999)
    assert init({"f": parquet({"use_deprecated_int96_timestamps": True}, at=[end])}).rows == [[end]]
    zoned = pa.array([datetime(2024, 1, 1, 9, tzinfo=UTC)], pa.timestamp("ms", "Asia/Taipei"))
    drafted = init({"f": parquet(zoned=zoned, fine=pa.array([-1], pa.timestamp("ns")))})
    assert drafted.rows == [[datetime(2024, 1, 1, 9), datetime(1969, 12, 31, 23, 59, 59, 999_999)]]
    assert "times truncated to microseconds in: fine" in drafted.output


def test_json_keeps_every_value():
    lines = [
        '{"id": 1, "mixed": 1, "seen": {"/home": 2}, "big": 0.5}',
        "",
        '{"ID": 18446744073709551616, "mixed": {"a": [1]}, "big": 9007199254740993}',
    ]
    drafted = init({"f.jsonl": "\ufeff" + "\r\n".join(lines)})
    assert drafted.rows == [
        [1, "1", [("/home", 2)], "0.5"],
        [2**64, '{"a":[1]}', None, "9007199254740993"],
    ]


def test_a_sheet_is_read_like_its_csv():
    rows = [["Stock"], [], ["code", "day", "ok", "price"], ["007", date(2024, 1, 31), True, 1.5]]
    files = {"f.xlsx": workbook(Notes=[["x"]], Stock=[*rows, ["a,\nb", date(2024, 2, 1), False]])}
    assert init(files, "--sheet", "stock").rows == [
        ["007", date(2024, 1, 31), True, Decimal("1.5")],
        ["a,\nb", date(2024, 2, 1), False, None],
    ]


@pytest.mark.parametrize("content", ["n\n1\n", parquet(n=[1])], ids=["text", "parquet"])
def test_folders_become_typed_columns(content):
    folders = ["Year=2024/at=10%3A00%2Fa b", "Year=__HIVE_DEFAULT_PARTITION__/at=中"]
    drafted = init({f"{folder}/data": content for folder in folders})
    assert drafted.rows == [[1, 2024, "10:00/a b"], [1, None, "中"]]
    assert drafted.workload.definition.tables[0].start.partition_by == ["year", "at"]


def test_a_column_from_the_files_names():
    files = {"bern_20240131.csv": "n\n1\n", "graz_20240201.csv": "n\n2\n"}
    options = ["--column-from-name", "day", "--column-from-name", "shop=^[a-z]+"]
    assert init(files, *options).rows[1] == [2, date(2024, 2, 1), "graz"]
    dated = {"20240131.csv": "n,day\n1,2024-01-31\n", "20240201.csv": "n,day\n1,2024-02-01\n"}
    assert "--column-from-name" in init(files).output
    assert "--column-from-name" not in init(dated).output


STATEMENTS = [
    "CREATE EXTERNAL TABLE shop.t (code VARCHAR(3) COMMENT 'a; (b', n INT, `Day` DATE, ok BOOLEAN)"
    " PARTITIONED BY (k STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' STORED AS TEXTFILE",
    "DROP TABLE t; CREATE TABLE `t` (`code` char(3) NOT NULL, `n` int(11) DEFAULT NULL, `day` date,"
    " ok bool, PRIMARY KEY (`code`), KEY `i` (`n`)) ENGINE=InnoDB;",
    'CREATE TABLE public.t (code character varying(3), n integer, "day" date, ok boolean);',
]


@pytest.mark.parametrize("header", ["", "Code\tn\tday\tok\n", "a\tb\tc\td\n"])
@pytest.mark.parametrize("statement", STATEMENTS, ids=["hive", "mysql", "postgresql"])
def test_a_schema_gives_names_and_types(statement, header):
    drafted = init(f"{header}123\t007\t31.01.2024\t1\n456\t\\N\t\t0\n", *schema(statement))
    assert drafted.types == {"code": "string", "n": "int", "day": "date", "ok": "boolean"}
    assert drafted.rows == [["123", 7, date(2024, 1, 31), True], ["456", None, None, False]]


def test_a_schema_that_does_not_fit_is_refused():
    with pytest.raises(HarnessError, match="has 1 columns, which do not match the 2 columns of"):
        init("1,2\n", *schema("CREATE TABLE t (a INT)"))
    with pytest.raises(HarnessError, match="line 2: b is not a whole number"):
        init("1,2\n3,4.5\n", *schema("CREATE TABLE t (a INT, b INT)"))
    with pytest.raises(HarnessError, match="line 1: b is not a whole number"):
        init("x,unknown\ny,4\n", *schema("CREATE TABLE t (a STRING, b INT)"))
    with pytest.raises(HarnessError, match="line 1: b is not a time like 2020-02-17:"):
        init("1,2020-01-01 10:00:00\n", *schema("CREATE TABLE t (a INT, b DATE)"))


def test_a_schema_types_json_and_names_old_orc():
    statement = schema("CREATE TABLE t (day DATE, sum DECIMAL(5,2))")
    row = [date(2024, 1, 31), Decimal("1.10")]
    assert init({"f.json": '{"sum": 1.1, "day": "2024-01-31"}'}, *statement).rows == [row]
    drafted = init({"f": orc(_col0=row[:1], _col1=row[1:])}, *statement)
    assert (list(drafted.types), drafted.rows) == (["day", "sum"], [row])


def test_small_files_give_the_same_lines_together_as_alone():
    files = {f"{n:02d}.csv": f"id,item\n{n},nut\n{n},bolt\n" for n in range(60)}
    whole = init(files).reading
    assert (whole.tally.lines, whole.head[-1]) == (180, [59, "bolt"])
    files["30.csv"] = "id,item\n30,nut\n\ntorn\n30,bolt\n"
    torn = init(files).reading
    assert torn.dataset.fingerprint == whole.dataset.fingerprint
    assert [(each.file, each.line) for each in torn.tally.first_rejects] == [("30.csv", 4)]
