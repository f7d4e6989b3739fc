import os
import re
import subprocess
import sys
from contextlib import suppress

import duckdb
import pytest

from harness import translation
from harness.errors import InputError
from harness.sources.types import arrow
from harness.sql import dialect
from harness.translation import PROVED, Relation, UnprovedError, chars
from harness.translation.table import Value
from harness.translation.trino import SPELLINGS
from harness.translation.types import named
from support import CHECKOUT
from verify import proof

COLUMNS = [(name, named(kind)) for name, kind in proof.TYPES.items()]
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
        translated(f"SELECT {expression} FROM {proof.SOURCE}")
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
    for query in [*(f"SELECT {x} FROM {proof.SOURCE}" for x in expressions), *proof.QUERIES]:
        used = set()
        with suppress(UnprovedError):
            proof.for_trino(query)
            unused -= used
    assert not unused


def test_the_proof_gives_a_char_to_everything_that_takes_one(monkeypatch):
    unused = chars.EQUALITIES | chars.INEQUALITIES | chars.GIVE_CHAR | chars.READ_TEXT
    unused |= chars.KEEP_CHAR - NOT_HIVES

    def noting(name, *arguments):
        if any(isinstance(each, Value) and each.type.is_char for each in arguments):
            unused.discard(name)
        return chars.apply(name, *arguments)

    monkeypatch.setattr("harness.translation.expressions.apply", noting)
    expressions = proof.SCALARS["chars"] + proof.AGGREGATES + proof.WINDOWS
    for query in [*(f"SELECT {x} FROM {proof.SOURCE}" for x in expressions), *proof.QUERIES]:
        translated(query)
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
        (f"SELECT hash(c) FROM {proof.SOURCE}", "hash() of a CHAR"),
        (f"SELECT array(c) FROM {proof.SOURCE}", "a CHAR inside a nested value"),
        (
            f"SELECT CASE c WHEN 'a ' THEN 1 END FROM {proof.SOURCE}",
            "a constant that ends in a space",
        ),
        (f"SELECT upper(c) = 'A ' FROM {proof.SOURCE}", "a constant that ends in a space"),
        (f"SELECT coalesce(c, 1) FROM {proof.SOURCE}", "mixing char and int"),
        ("SELECT k FROM proof ORDER BY 2", "ORDER BY the position 2"),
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


@pytest.mark.parametrize("kind", ["char(3)", "array<char(3)>"])
def test_a_file_cannot_have_a_char_column(kind):
    """The reference answers rely on a cast to take the padding off."""
    with pytest.raises(InputError, match="Files cannot have the type"):
        arrow(kind)


@pytest.mark.parametrize(
    ("kind", "values", "start"),
    [
        ("date", "DATE '2024-03-08', DATE '2100-01-02', NULL", "2024-03-01"),
        ("timestamp", "TIMESTAMP '2024-03-08 23:59:59', TIMESTAMP '2020-01-01'", "2024-03-01"),
        ("string", "'2024-03-08 10:00:00', 'soon', '2024-13-01', ''", "2024-03-01"),
        ("string", "'soon'", "2023-12-25"),
    ],
)
def test_the_start_of_a_columns_last_week(kind, values, start):
    query = dialect.parse(
        "SELECT CAST(date_sub(coalesce(max(CAST(c AS date)), DATE '2024-01-01'), 7) AS string) "
        "FROM t WHERE CAST(c AS date) <= DATE '2100-01-01'"
    )
    table = Relation(f"SELECT unnest([{values}]) AS c0", [("c", named(kind))])
    sql = translation.as_fetched(translation.translate(query, {"t": table}))
    assert duckdb.connect().execute(sql).fetchall() == [(start,)]
