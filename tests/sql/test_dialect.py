import pytest

from harness.sql import dialect


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("(d + 30 days)", "(d + INTERVAL '30' DAYS)"),
        ("d - '1' year AS x", "d - INTERVAL '1' YEAR AS x"),
        ("(3) hours + d", "INTERVAL '3' HOURS + d"),
        ("d + INTERVAL 3 DAY + 2 hours + k", "d + INTERVAL '3' DAY + INTERVAL '2' HOURS + k"),
        ("d + 30 `days`", "d + 30 AS `days`"),
        ("count(1) days", "COUNT(1) AS days"),
        ("DATE '2024-01-01' day", "CAST('2024-01-01' AS DATE) AS day"),
    ],
)
def test_a_constant_before_a_unit_of_time_is_an_interval(written, meant):
    assert dialect.to_spark(f"SELECT {written}") == f"SELECT {meant}"
    one, other = (dialect.write(dialect.parse(f"SELECT {x}")) for x in (written, meant))
    assert one.lower() == other.lower()
