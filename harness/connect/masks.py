"""Finds out whether an authorizer, such as Ranger, filters or masks the rows of a table."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from harness.connect.hive import Hive

# So that a row filter stays in the plan, also where it only prunes partitions.
PLAIN_PLAN = {
    "hive.optimize.ppd": "false",
    "hive.fetch.task.conversion": "more",
    "hive.strict.checks.no.partition.filter": "false",
}
PLAIN_OPERATORS = {"Fetch Operator", "Select Operator"}


def has_authorizer(hive: Hive) -> bool:
    return hive.is_on("hive.security.authorization.enabled")


def is_filtered_or_masked(hive: Hive, table: str, columns: Iterable[str]) -> bool:
    """Look for filters and masks in the plan of `SELECT *`, since no statement lists them."""
    with hive.changed(PLAIN_PLAN):
        plan = "".join(line for (line,) in hive.rows(f"EXPLAIN FORMATTED SELECT * FROM {table}"))
    parts = list(_plan_parts(json.loads(plan)["STAGE PLANS"]))
    if any(name.endswith(" Operator") and name not in PLAIN_OPERATORS for name, _ in parts):
        return True
    selected = [f", {value}" for name, value in parts if name == "expressions:"]
    return any(f", {name} (type: " not in each for name in columns for each in selected)


def _plan_parts(plan: Any) -> Iterator[tuple[str, Any]]:
    for name, value in plan.items() if isinstance(plan, dict) else ():
        yield name, value
        for each in value if isinstance(value, list) else [value]:
            yield from _plan_parts(each)
