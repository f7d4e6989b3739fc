"""The library leaves Python's recursion limit alone, so a long or deep query must not hit it."""

import sys
from pathlib import Path

import pytest

from harness.errors import InputError
from harness.history import meaning, query_log
from harness.measure import questions
from harness.sources.base import ReadOptions
from harness.sources.files import FileSource
from harness.sql import dialect, filters
from harness.sql.statements import one_statement
from harness.workload import catalog
from support import only_table, workload

DEFAULT_LIMIT, LINKS = 1000, 1100
NEGATED = f"SELECT n FROM own WHERE {'NOT ' * LINKS}n = 1"


@pytest.fixture(autouse=True)
def default_limit():
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(DEFAULT_LIMIT)
    yield
    sys.setrecursionlimit(before)


def test_deep_parentheses_are_refused():
    with pytest.raises(InputError, match="over 25 levels deep"):
        one_statement(f"SELECT {'(' * 26}1{')' * 26}", Path("q.sql"))


@pytest.mark.parametrize("sql", [NEGATED, f"SELECT {'+'.join('n' * LINKS)} FROM own"], ids=len)
def test_a_long_query_is_left_unverified(sql, tmp_path):
    (tmp_path / "rows.csv").write_text("n\n1\n")
    own = catalog.find(str(workload(tmp_path / "own", [{"name": "n", "type": "int"}], {"q": sql})))
    source = FileSource(only_table(own, tmp_path / "rows.csv"))
    (scratch := tmp_path / "scratch").mkdir()
    reference = source.read(ReadOptions(scratch, tmp_path / "rejects.csv", 0)).reference
    (question,) = questions.ask(own.queries(None), {}, own.definition, reference)
    assert question.judge.unverified == dialect.TOO_DEEP
    assert "FROM other" in question.on({"own": "other"})


def test_the_filters_of_a_long_condition_are_found():
    sql = f"SELECT n FROM own WHERE {' OR '.join(f'n = {x}' for x in range(LINKS))}"
    assert filters.filtered_columns(sql, {"own": ["n"]}, "own") == {"n": "equal"}


def test_a_query_that_is_too_deep_to_parse_is_passed_on_or_skipped():
    assert dialect.to_spark(NEGATED) == NEGATED
    Path("log.csv").write_text(f"statement,count\n{NEGATED},1\n")
    (logged,) = query_log.read([Path("log.csv")]).statements
    assert meaning.of(logged).obstacle == "cannot be read as a HiveQL query"
