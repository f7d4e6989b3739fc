import csv
import io
import json
import re
from itertools import islice, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.connect.hive import ResultColumn, RowStream
from harness.shell.output import render

TEXTS = [ResultColumn("a", "string"), ResultColumn("b", "string")]
awkward = st.text('\t\n\r\\,"tn 表\x1b')
batches = st.lists(st.lists(st.tuples(awkward, awkward), min_size=1, max_size=3), max_size=3)


def shown(format, columns, *batches):
    return "".join(render(RowStream(columns, iter(batches)), format))


@given(batches)
def test_any_text_can_be_read_back(batches):
    def unescaped(field):
        return re.sub(r"\\(.)", lambda m: {"t": "\t", "n": "\n", "r": "\r"}.get(m[1], m[1]), field)

    rows = [list(row) for batch in batches for row in batch]
    tsv = shown("tsv", TEXTS, *batches).split("\n")[:-1]
    assert [list(map(unescaped, line.split("\t"))) for line in tsv] == rows
    read = csv.reader(io.StringIO(shown("csv", TEXTS, *batches), newline=""))
    assert list(read) == [["a", "b"], *rows]
    assert json.loads(shown("json", TEXTS, *batches)) == [{"a": a, "b": b} for a, b in rows]


def test_null_is_not_empty():
    assert shown("tsv with header", TEXTS, [(None, "")]) == "a\tb\nNULL\t\n"
    assert shown("csv", TEXTS, [(None, "")]) == 'a,b\n,""\n'


@pytest.mark.parametrize(
    ("type", "value", "expected"),
    [
        ("string", None, "null"),
        ("boolean", True, "true"),
        ("decimal", "12345678901234567890.10", "12345678901234567890.10"),
        ("double", float("-inf"), '"-Infinity"'),
        ("binary", b"\xff", '"/w=="'),
        ("map", '{1:"{2:NaN",-3:null}', '{"1":"{2:NaN","-3":null}'),
        ("array", '[{"a":NaN},{"a":1.5}]', '[{"a":"NaN"},{"a":1.5}]'),
    ],
)
def test_json_values(type, value, expected):
    assert shown("json", [ResultColumn("a", type)], [(value,)]) == f'[\n{{"a": {expected}}}\n]\n'


def test_json_keeps_columns_of_one_name():
    assert json.loads(shown("json", TEXTS[:1] * 2, [("x", "y")])) == [{"a": "x", "a_": "y"}]


def test_table():
    columns = [ResultColumn("town", "string"), ResultColumn("n", "int")]
    assert shown("table", columns, [("臺北市", 1), ("a\x1b\n", 200)]).splitlines() == [
        "town       n",
        "───────  ───",
        "臺北市     1",
        r"a\x1b\n  200",
    ]
    assert shown("table", columns) == "town  n\n────  ─\n"


@pytest.mark.parametrize("format", ["table", "tsv", "csv", "json"])
def test_rows_show_before_the_result_ends(format):
    endless = RowStream(TEXTS, repeat([("x", "y")]))
    assert "x" in "".join(islice(render(endless, format), 2))
