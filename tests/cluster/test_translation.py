"""The proof of each entry in the translation's table: the real Hive gives the same values."""

from functools import partial

import duckdb
import pytest

from harness.connect import fair
from harness.engines.hive import HiveSession
from harness.sql.names import replace_tables
from harness.verify.answers import Expected, ask
from harness.verify.judge import UNOPTIMIZED, VECTORISATION
from harness.verify.values import same
from harness.workload import catalog
from support import loaded
from verify import proof

PER_QUERY = 60


@pytest.fixture(scope="module")
def engines(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("proof")
    dataset, file = proof.dataset(folder)
    # Hive's plain code is the measure: its vectorised code has faults that the harness must find.
    settings = UNOPTIMIZED | {"hive.fetch.task.conversion": "more"}
    with (
        loaded(catalog.find(str(dataset)), file, folder, layouts=["text"]) as ready,
        fair.connect(cluster.hive, settings) as hive,
    ):
        yield HiveSession(hive), ready.tables["proof"].reference


def in_hive(hive, sql):
    return ask(hive, replace_tables(sql, {"proof": "proof__text"})).whole()


def by_row(reference, expression):
    """Without the rows whose values the translation refuses."""
    query = f"SELECT id, {expression} FROM {proof.SOURCE}"
    try:
        return dict(reference.answer(query).rows)
    except duckdb.InvalidInputException:
        found = {}
        for number in range(proof.ROWS):
            try:
                found |= reference.answer(f"{query} WHERE id = {number}").rows
            except duckdb.InvalidInputException as error:
                assert "Invalid Input Error" in str(error)
        return found


def disagreements(hive, expressions, query, reference_values):
    for start in range(0, len(expressions), PER_QUERY):
        batch = expressions[start : start + PER_QUERY]
        rows = in_hive(hive, query.format(", ".join(batch)))
        for at, expression in enumerate(batch, 1):
            expected = reference_values(expression)
            assert len(expected) > len(rows) / 2, expression
            for row in rows:
                if row[0] in expected and not same(row[at], expected[row[0]]):
                    yield expression, row[0], row[at], expected[row[0]]


@pytest.mark.parametrize("kind", [*proof.SCALARS, "windows"])
def test_expressions_have_hives_values(engines, kind):
    hive, reference = engines
    expressions = proof.SCALARS.get(kind, proof.WINDOWS)
    query = f"SELECT id, {{}} FROM {proof.SOURCE}"
    assert not list(disagreements(hive, expressions, query, partial(by_row, reference)))


def test_vectorised_expressions_have_hives_values(engines):
    hive, reference = engines
    with hive.changed({VECTORISATION: "true"}):
        query = "SELECT id, {} FROM (SELECT DISTINCT id, s FROM proof) x"  # in a reducer
        assert not list(disagreements(hive, proof.VECTORISED, query, partial(by_row, reference)))


def test_aggregates_have_hives_values(engines):
    """In groups of many rows, of one row, and of NULL alone."""
    hive, reference = engines
    query = f"SELECT {proof.GROUP}, {{}} FROM {proof.SOURCE} GROUP BY {proof.GROUP}"

    def by_group(expression):
        return dict(reference.answer(query.format(expression)).rows)

    assert not list(disagreements(hive, proof.AGGREGATES, query, by_group))


@pytest.mark.parametrize("sql", proof.QUERIES, ids=range(len(proof.QUERIES)))
def test_clauses_give_hives_rows(engines, sql):
    hive, reference = engines
    with hive.changed({"hive.cbo.enable": "true"}):  # which subqueries and set operations need
        rows = in_hive(hive, sql)
    assert rows
    assert Expected.in_any_order(reference.answer(sql).whole()).difference(rows) is None
