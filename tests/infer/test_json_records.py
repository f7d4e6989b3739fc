"""JSON objects that do not stand one on each line."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from harness.errors import HarnessError
from harness.sources import readers, streams
from harness.sources.parts import Piece
from harness.sources.tally import Tally
from infer.drafted import init
from infer.test_formats import LINES, ROWS, TEXT, schema

OBJECTS = [{"id": n, "note": '}{ "\n', "parts": [{"n": n}, {"n": 0}]} for n in range(5)]


@pytest.mark.parametrize("piece", [7, 64_000])
@pytest.mark.parametrize(("between", "indent"), [("", None), (" ", 0), ("", 2), ("\r\n", 2)])
def test_hive_gets_each_object_on_a_line_of_its_own(between, indent, piece, monkeypatch):
    monkeypatch.setattr("harness.sources.json_records.PIECE_CHARACTERS", piece)
    drafted = init({"f.json": between.join(json.dumps(x, indent=indent) for x in OBJECTS)})
    assert drafted.rows == [list(each.values()) for each in OBJECTS]
    files = streams.stored(Path(drafted.workload.definition.source))
    parts = readers.parts(drafted.reading.source.table, files, Tally())
    stored = b"".join(each.content for each in parts if isinstance(each, Piece))
    assert list(map(json.loads, stored.splitlines())) == OBJECTS


def test_the_limit_is_for_an_object_and_not_for_its_line(monkeypatch):
    monkeypatch.setattr("harness.sources.json_records.PIECE_CHARACTERS", 20)
    monkeypatch.setattr("harness.sources.limits.LINE_CHARACTERS", 100)
    assert len(init({"f": '{"id": 1}' * 50}).rows) == 50
    with pytest.raises(HarnessError, match="over 100 characters"):
        init({"f": json.dumps({"id": "x" * 500})})


def test_a_broken_object_is_one_reject_with_its_line():
    broken = '{\n "id": 1,,\n "parts": [\n  {"id": 2}\n ]\n}\n'
    tally = init(
        {"f.json": '{\n "id": 0\n}\n' * 200 + broken + '{"id":\n{"id": 3}\n'}
    ).reading.tally
    assert (tally.rows, [each.line for each in tally.first_rejects]) == (201, [601, 607])


def test_an_indented_file_holds_rows_unless_it_describes_the_others():
    manifest = json.dumps({"columns": {"id": "int"}, "about": "x" * 999}, indent=1)
    row = json.dumps({"id": 3, "item": "pin"}, indent=1)
    drafted = init({"a.json": manifest, "b.json": LINES, "c.json": row})
    assert (drafted.rows, drafted.reading.tally.skipped_files) == ([*ROWS, [3, "pin"]], ["a.json"])
    assert init({"a.json": manifest, "b.csv": TEXT}).rows == ROWS


def test_a_schema_changes_no_value():
    exact = init({"f.json": '{"N": 12345678901234567.89}'}, *schema("CREATE TABLE t (n DEC(20,2))"))
    assert exact.rows == [[Decimal("12345678901234567.89")]]
    with pytest.raises(HarnessError, match="line 1: at has a value that is no timestamp"):
        init({"f.json": '{"at": "0000-01-01 00:00:00"}'}, *schema("CREATE TABLE t (at TIMESTAMP)"))
