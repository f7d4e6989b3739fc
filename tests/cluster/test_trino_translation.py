"""A query that is translated for Trino gives Hive's answer, or is refused.

These tests share a Tez session. Beside Trino, YARN has room for no second one, so a test that
starts a job of its own belongs in another file.
"""

import re

import pytest

from harness.connect import fair
from harness.connect.hive import QueryError
from harness.connect.trino_catalog import TrinoCatalog, fair_trino
from harness.engines.hive import HiveSession
from harness.engines.trino import TrinoSession
from harness.sql.names import replace_tables
from harness.translation import PROVED, chars
from harness.translation.trino import SPELLINGS
from harness.verify.answers import Expected, ask
from harness.verify.judge import UNOPTIMIZED
from harness.verify.values import same
from support import harness
from verify import proof

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def sessions(with_trino, tmp_path_factory):
    """Hive and Trino on the same table of awkward values."""
    dataset, file = proof.dataset(tmp_path_factory.mktemp("proof"), {"parquet": proof.PARQUET})
    harness("load", "--dataset", dataset, "--source", file)
    with (
        fair.connect(with_trino.hive, UNOPTIMIZED | {"hive.fetch.task.conversion": "more"}) as hive,
        fair_trino(with_trino.trino) as connection,
    ):
        (table,) = (x for (x,) in hive.rows("SHOW TABLES") if x.startswith("proof__parquet__"))
        catalog = TrinoCatalog(connection, {"proof": f"SELECT * FROM harness.{table}"})
        yield HiveSession(hive), TrinoSession(connection, catalog, list)


def in_hive(hive, sql):
    return ask(hive, replace_tables(sql, {"proof": "proof__text"})).whole()


@pytest.mark.parametrize("kind", [*proof.SCALARS, "windows", "aggregates"])
def test_expressions_have_hives_values_or_are_an_error(sessions, kind, monkeypatch):
    """A row on which Trino stops, as at an overflow, is no silent difference."""
    hive, trino = sessions
    monkeypatch.setitem(PROVED, "attempt", lambda value: value)
    monkeypatch.setattr(chars, "KEEP_CHAR", chars.KEEP_CHAR | {"attempt"})
    monkeypatch.setitem(SPELLINGS, "attempt", lambda _, value: f"try({value})")
    query, attempt = f"SELECT id, {{}} FROM {proof.SOURCE}", "attempt({0}), attempt(({0}) IS NULL)"
    expressions = proof.SCALARS.get(kind, proof.WINDOWS)
    if kind == "aggregates":
        query = f"SELECT {proof.GROUP}, {{}} FROM {proof.SOURCE} GROUP BY {proof.GROUP}"
        expressions = proof.AGGREGATES
    if kind not in proof.SCALARS:
        attempt = "{0}, true"
    expressions = [x for x in expressions if proof.is_for_trino(x) and x not in proof.NOT_ON_TRINO]
    wrong = []
    for start in range(0, len(expressions), 30):
        batch = expressions[start : start + 30]
        right = {x[0]: x for x in in_hive(hive, query.format(", ".join(batch)))}
        rows = ask(trino, query.format(", ".join(map(attempt.format, batch)))).whole()
        assert len(rows) == len(right)
        for at, expression in enumerate(batch, 1):
            found = {row[0]: row[2 * at - 1] for row in rows if row[2 * at] is not None}
            assert len(found) > len(rows) / 2, expression
            differing = ((key, x, right[key][at]) for key, x in found.items())
            wrong += [(expression, *x) for x in differing if not same(*x[1:])][:3]
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize("number", range(len(proof.QUERIES)))
def test_clauses_give_hives_rows_or_are_refused(sessions, number):
    (hive, trino), sql = sessions, proof.QUERIES[number]
    if re.search(r"sign\(f|json_tuple|parse_url_tuple|QUALIFY|SEMI JOIN proof q ON q.n", sql):
        with pytest.raises(QueryError, match="no exact translation"):
            trino.run(sql)
        return
    with hive.changed({"hive.cbo.enable": "true"}):
        rows = in_hive(hive, sql)
    assert rows
    assert Expected.in_any_order(rows).difference(ask(trino, sql).whole()) is None


@pytest.mark.parametrize(
    ("expression", "plain", "answer", "odd"),
    [
        ("upper({})", "aß", "ASS", "\N{LATIN SMALL LIGATURE FI}n"),
        ("lower({})", "ÉA", "éa", "ΟΔΟΣ"),
        ("regexp_replace({}, '(?i)ss', '-')", "éSs", "é-", "Maß"),
    ],
)
def test_a_letter_whose_case_differs_stops_the_query(sessions, expression, plain, answer, odd):
    _, trino = sessions
    query = f"SELECT {expression} FROM proof LIMIT 1"
    assert trino.run(query.format(f"'{plain}'")).rows == [(answer,)]
    with pytest.raises(QueryError, match="Hive differs"):
        trino.run(query.format(f"'{odd}'"))
