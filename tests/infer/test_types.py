import csv
import io
import math
import time
from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.errors import HarnessError
from harness.infer.delimited import scan
from infer.drafted import init


def column(texts, *options, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("n", "v"), *enumerate(texts)])
    drafted = init(text.getvalue(), *options)
    return drafted.types["v"], [value for _, value in drafted.rows], drafted.output


def decimals(*texts):
    return list(map(Decimal, texts))


@pytest.mark.parametrize(
    ("texts", "type", "values"),
    [
        (["1", "", " -2 ", "3.0"], "bigint", [1, None, -2, 3]),
        (["9007199254740993"], "bigint", [2**53 + 1]),
        (["1", str(2**64)], "decimal(20,0)", [1, 2**64]),
        (["0.10", "-19.9", "+3"], "decimal(18,2)", decimals("0.1", "-19.9", "3")),
        (["$1,234.50", "-$3"], "decimal(18,2)", decimals("1234.5", "-3")),
        (["1.234,5 €", "7 €"], "decimal(18,1)", decimals("1234.5", "7")),
        (["(1.50)", "2.25-", "−3"], "decimal(18,2)", decimals("-1.5", "-2.25", "-3")),
        (["1,234,567", "1,234"], "bigint", [1_234_567, 1_234]),
        (["1 234,50", "0,125"], "decimal(18,3)", decimals("1234.5", "0.125")),
        (["9007199254740993", "0.12345"], "decimal(21,5)", [2**53 + 1, Decimal("0.12345")]),
        (["42.35122196", "1e-05", "7"], "double", [42.35122196, 1e-5, 7]),
        (["31/01/2024", "1/2/2024"], "date", [date(2024, 1, 31), date(2024, 2, 1)]),
        (["01/31/2024", "1/2/2024"], "date", [date(2024, 1, 31), date(2024, 1, 2)]),
        (
            ["2024/2/1", "1 Feb 2024", "February 1, 2024", "2024年2月1日"],
            "date",
            [date(2024, 2, 1)] * 4,
        ),
        (
            ["2024-02-01", "2024-02-01T10:00:00.25", "13.02.2024 1:05 PM"],
            "timestamp",
            [
                datetime(2024, 2, 1),
                datetime(2024, 2, 1, 10, 0, 0, 250_000),
                datetime(2024, 2, 13, 13, 5),
            ],
        ),
        (
            ["2024-02-01T10:00:00Z", "2024-02-01T12:00:00+02:00"],
            "timestamp",
            [datetime(2024, 2, 1, 10)] * 2,
        ),
        (
            ["2024-02-01 10:00:00 UTC", "2024-02-01 05:00:00-05", "2024-02-01 10:00:00.0000000Z"],
            "timestamp",
            [datetime(2024, 2, 1, 10)] * 3,
        ),
        (["true", "FALSE", ""], "boolean", [True, False, None]),
        (["t", "f"], "boolean", [True, False]),
        (["1", "-Infinity", "inf"], "double", [1, -math.inf, math.inf]),
        (["000", "120"], "bigint", [0, 120]),
        (["1", r"\N"], "bigint", [1, None]),
        (["7:05", "23:00", ""], "string", ["07:05", "23:00", None]),
    ],
    ids=ascii,
)
def test_values_keep_their_meaning(texts, type, values):
    assert column(texts)[:2] == (type, values)


@pytest.mark.parametrize(
    "texts",
    [
        ["007", "12"],
        ["000", "010"],
        ["f", "f"],
        ["Nan", "Inf"],
        ["1.5e999"],
        ["+4915112345678"],
        ["912 345 678"],
        ["12E3", "100"],
        ["(1)", "(2)"],
        ["1" * 39],
        ["$1", "€1"],
        ["1.5", "1,5"],
        ["31/01/2024", "01/31/2024"],
        ["2024-02-01 10:00:00", "2024-02-01 10:00:00Z"],
        ["2024-02-01 10:00:00.123456789"],
        ["NA", r"\N", "NULL", "", " x ", 'a,"b"\nc'],
    ],
    ids=ascii,
)
def test_what_no_type_holds_exactly_stays_as_written(texts):
    assert column(texts)[:2] == ("string", texts)


@pytest.mark.parametrize(
    ("text", "separator", "readings"),
    [
        ("01/02/2024", ",", {"--day-first": date(2024, 2, 1), "--month-first": date(2024, 1, 2)}),
        ("24/02/13", ",", {"--day-first": date(2013, 2, 24)}),
        ("1,234", ",", {"--decimal-comma": Decimal("1.234"), "--thousands-comma": 1234}),
        ("1.234", ";", {"--decimal-comma": 1234, "--thousands-comma": Decimal("1.234")}),
    ],
)
def test_an_ambiguous_column_is_named_with_the_option_that_settles_it(text, separator, readings):
    for option, value in readings.items():
        with pytest.raises(HarnessError, match=f"v: '{text}' .* Add .*{option}"):
            column([text], separator=separator)
        assert column([text], option, separator=separator)[1] == [value]
    assert column([text], "--text", "v", separator=separator)[1] == [text]


def test_a_token_is_missing_only_where_an_option_says_so():
    content = "Code,n\nNA,NA\nRM,5\n"
    plain = init(content)
    assert plain.rows == [["NA", "NA"], ["RM", "5"]]
    assert "--null n=NA" in plain.output
    assert init(content, "--null", "N=NA").rows == [["NA", None], ["RM", 5]]
    assert init(content, "--null", "NA").rows == [[None, None], ["RM", 5]]
    with pytest.raises(HarnessError, match="no column 'm'"):
        init(content, "--null", "m=NA")


def test_the_last_row_of_the_last_file_still_decides_the_type(monkeypatch):
    monkeypatch.setattr(scan, "PROFILED_BATCHES", 1)
    drafted = init({"a.csv": "a,b\n" + "1,1\n" * 5000, "b.csv": "a,b\n01,0.25\n"})
    assert drafted.types == {"a": "string", "b": "decimal(18,2)"}


def test_an_hour_that_daylight_saving_skips_is_kept():
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
            time.tzset()
            assert column(["2024-03-10 02:30"])[1] == [datetime(2024, 3, 10, 2, 30)]
    finally:
        time.tzset()


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.integers(-(2**63), 2**63 - 1),
            st.text('a,;|\t"\\N\n\r 中\x01'),
            st.none() | st.decimals(-(10**20), 10**20, places=2),
            st.datetimes(datetime(1900, 1, 1)),
        ),
        min_size=1,
    ),
    st.sampled_from(",;\t|"),
)
def test_any_rows_come_back_as_they_were_saved(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "note", "sum", "at"), *rows])
    options = ["--null", "sum="]  # where all are empty, nothing shows that they are numbers
    options += ["--quotes", "--escapes", "none"]
    assert init(text.getvalue(), *options).rows == list(map(list, rows))
