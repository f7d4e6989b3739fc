from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.verify.answers import Expected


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
