from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.ingest.dataset import Source
from harness.ingest.prepared import prepare
from harness.verify.answers import Expected
from harness.workload import catalog
from support import workload

BY_SCORE = "SELECT who FROM scores ORDER BY score DESC"


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    (folder / "s.csv").write_text("who,score\na,3\nb,2\nc,2\nd,1\n")
    dataset = workload(folder / "scores", [{"name": "who"}, {"name": "score", "type": "int"}])
    source = Source(catalog.find(str(dataset)), folder / "s.csv", "small")
    with prepare(source, folder, 0) as prepared:
        yield prepared.reference


@pytest.mark.parametrize(
    ("sql", "right", "wrong"),
    [
        ("SELECT who FROM scores", ["abcd", "dcba"], ["abc", "abcc", "abcde", ""]),
        (BY_SCORE, ["abcd", "acbd"], ["bacd", "abdc"]),
        (f"{BY_SCORE} LIMIT 2", ["ab", "ac"], ["ad", "bc", "abc", "aa"]),
        (f"{BY_SCORE} LIMIT 2, 2", ["bd", "cd"], ["ad", "bc"]),
        (f"{BY_SCORE}, who LIMIT 2", ["ab"], ["ac"]),
        ("SELECT who FROM scores LIMIT 2", ["ab", "db"], ["aa", "ax"]),
        ("SELECT who AS score FROM scores ORDER BY score", ["abcd"], ["dbca"]),
        ("SELECT who FROM scores ORDER BY 1 DESC", ["dcba"], ["abcd"]),
    ],
)
def test_order_counts_only_where_the_query_fixes_it(reference, sql, right, wrong):
    expected = reference.expected(catalog.QueryFile("q", sql, None), {})
    verdicts = [expected.difference([(who,) for who in each]) is None for each in right + wrong]
    assert verdicts == [True] * len(right) + [False] * len(wrong)


@pytest.mark.parametrize(
    ("expected", "found", "same"),
    [
        (0.3, 0.1 + 0.2, True),
        (0.3, 0.3000001, False),
        (2**53, 2**53 + 1, False),
        (None, 0.0, False),
        ("", None, False),
        ("1", 1, False),
    ],
)
def test_only_floats_have_a_tolerance(expected, found, same):
    assert (Expected.in_any_order([(expected,)]).difference([(found,)]) is None) == same


@given(st.lists(st.tuples(st.integers(0, 2), st.floats(1, 1e6)), min_size=1), st.randoms())
def test_rounding_and_order_are_forgiven_and_a_changed_value_is_not(rows, chance):
    expected = Expected.in_any_order(rows)
    answer = [(key, value * (1 + 1e-13)) for key, value in chance.sample(rows, len(rows))]
    assert expected.difference(answer) is None
    assert expected.difference([(answer[0][0], answer[0][1] * 1.001), *answer[1:]])


def test_a_decimal_may_differ_from_a_float_by_its_own_rounding_alone():
    third = Expected.in_any_order([(1 / 3,)])
    assert third.difference([(Decimal("0.333333"),)]) is None
    assert third.difference([(Decimal("0.333334"),)])
    assert third.difference([(Decimal("0.33"),)])
