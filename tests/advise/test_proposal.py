import pytest

from harness.formats.table import TablePlan
from harness.run import proposal
from harness.workload import catalog
from harness.workload.layout import Storage

TWMASK = catalog.find("twmask")


@pytest.mark.parametrize(
    ("condition", "choices", "change"),
    [
        ("substr(dt, 1, 10) = 'a'", {"partition_by": ["day"]}, "Add a condition on day."),
        ("day = 'a'", {"partition_by": ["month"]}, "Add a condition on month."),
        ("dt > 'a'", {"partition_by": ["year(dt)"]}, "Add a condition on dt_year."),
        ("lower(code) = 'a'", {"sort_by": ["code"]}, "Compare the column itself."),
        ("day = 'a' AND dt > 'a'", {"partition_by": ["day"]}, ""),
        ("code = 'a'", {"partition_by": ["day"]}, ""),
    ],
)
def test_a_query_that_must_be_rewritten_is_told_how(condition, choices, change):
    definition, sql = TWMASK.definition, f"SELECT 1 FROM twmask WHERE {condition}"
    table = TablePlan(definition.tables[0], Storage(format="orc", **choices), None, "")
    found = proposal.rewrite(sql, definition.column_names, table) or ""
    assert found.partition(". ")[2] == change
