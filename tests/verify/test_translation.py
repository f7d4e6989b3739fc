import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from harness import translation
from harness.sql import dialect
from harness.translation import PROVED, Relation, UnprovedError
from harness.translation.trino import SPELLINGS
from harness.translation.types import named
from support import CHECKOUT
from verify import proof

COLUMNS = [("id", named("int")), *((x, named(kind)) for x, (kind, _) in proof.COLUMNS.items())]
NOT_HIVES = {"tie_break", "nudge", "crc32"}  # the last is the control's, whose answer is checked


def translated(sql):
    rows = translation.translate(dialect.parse(sql), {"proof": Relation("FROM rows", COLUMNS)})
    return translation.as_fetched(rows)


def test_the_proof_uses_every_entry_of_the_table(monkeypatch):
    unused = set(PROVED) - NOT_HIVES

    class Noting(dict):
        def get(self, name):
            unused.discard(name)
            return PROVED.get(name)

    monkeypatch.setattr("harness.translation.table.PROVED", Noting())
    scalars = [each for kind in proof.SCALARS.values() for each in kind]
    for expression in scalars + proof.VECTORISED + proof.AGGREGATES + proof.WINDOWS:
        translated(f"SELECT {expression} FROM proof")
    for query in proof.QUERIES:
        translated(query)
    assert not unused


def test_the_proof_uses_every_spelling_for_trino(monkeypatch):
    unused = set(SPELLINGS) - NOT_HIVES

    class Noting(dict):
        def get(self, name):
            used.add(name)
            return SPELLINGS.get(name)

    monkeypatch.setattr("harness.translation.trino.SPELLINGS", Noting())
    expressions = [x for kind in proof.SCALARS.values() for x in kind]
    expressions += proof.AGGREGATES + proof.WINDOWS
    for query in [*(f"SELECT {x} FROM proof" for x in expressions), *proof.QUERIES]:
        used = set()
        with suppress(UnprovedError):
            proof.for_trino(query)
            unused -= used
    assert not unused


def test_the_manual_lists_every_function():
    manual = (CHECKOUT / "docs/reference/answers.md").read_text()
    functions = {name for name in PROVED if name.isidentifier() and name.islower()} - NOT_HIVES
    assert {name for name in functions if f"`{name}`" not in manual} == set()
    listed = re.search(
        r"Functions that are not translated.*", (CHECKOUT / "docs/reference/trino.md").read_text()
    )
    assert set(re.findall(r"`(\w+)`", listed[0])) == functions - SPELLINGS.keys()


@pytest.mark.parametrize(
    ("sql", "construct"),
    [
        ("SELECT soundex(s) FROM proof", "soundex()"),
        ("SELECT CAST(s AS BINARY) FROM proof", "the type BINARY"),
        ("SELECT CAST(d AS INT) FROM proof", "CAST(date AS integer)"),
        ("SELECT s RLIKE 'a(?=b)' FROM proof", "(? in a regular expression"),
        ("SELECT date_format(ts, 'G') FROM proof", "G in a date's pattern"),
        ("SELECT unix_timestamp(w, 'yyyy-MM') FROM proof", "reading a date as yyyy-MM"),
        ("SELECT unix_timestamp(w, 'yyyy-MM-dd hh:mm') FROM proof", "as yyyy-MM-dd hh:mm"),
        ("SELECT CAST(ts AS STRING FORMAT 'yyyy-mm') FROM proof", "FORMAT in CAST"),
        ("SELECT split(s, n) FROM proof", "a regular expression that is not a constant"),
        ("SELECT 1 FROM proof JOIN shop.items", "the table shop.items"),
        ("SELECT 1 FROM proof TABLESAMPLE (BUCKET 1 OUT OF 2 ON id)", "TABLESAMPLE"),
    ],
)
def test_what_is_not_proved_is_named(sql, construct):
    with pytest.raises(UnprovedError) as refusal:
        translated(sql)
    assert construct in str(refusal.value)


def test_nesting_does_not_multiply_the_sql():
    def length(depth):
        return len(translated(f"SELECT {'greatest(1, ' * depth}i{')' * depth} FROM proof"))

    assert length(40) < 3 * length(20)


@pytest.mark.thorough
def test_the_reference_does_not_follow_this_machines_zone_or_locale(tmp_path):
    script = """
import pathlib, types, pyarrow, pyarrow.parquet
from harness.verify.duckdb_reference import DuckDbReference, LocalTable
pyarrow.parquet.write_table(pyarrow.table({"n": [5]}), "n.parquet")
column = types.SimpleNamespace(name="n", type="bigint")
table = types.SimpleNamespace(name="t", columns=[column], derived=[])
reference = DuckDbReference([LocalTable(table, pathlib.Path("n.parquet"))])
sql = "SELECT from_unixtime(n), from_utc_timestamp(from_unixtime(n), 'Asia/Tokyo') FROM t"
print(*reference.row(sql, ""), *reference.run("SELECT year(to_timestamp(-1))").whole()[0])
"""
    elsewhere = os.environ | {"TZ": "Asia/Taipei", "LC_ALL": "th_TH.UTF-8"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=elsewhere, text=True)
    assert printed == "1970-01-01 00:00:05 1970-01-01 09:00:05 1969\n"
