"""Having Hive compile the queries before anything is built for them."""

from collections.abc import Mapping

import sqlglot
from sqlglot import exp

from harness.clients.hive import Hive, QueryError
from harness.cluster import Cluster
from harness.errors import HarnessError
from harness.layouts import session, workspace
from harness.layouts.spec import typed
from harness.layouts.table import view_name
from harness.measure.questions import Question
from harness.workload.schema import Definition

STAND_IN = "_planned"  # no layout can have this name


def check(asked: list[Question], definition: Definition, cluster: Cluster) -> None:
    """For each query that reads a table of the user's, which may have changed since `init`."""
    if not (wanted := [x for x in asked if definition.table or _joins(x.sql, definition.name)]):
        return
    workspace.claim(cluster)
    columns = typed({column.name: column.type for column in definition.all_columns})
    with session.connect(cluster.hive, {}) as hive:
        hive.run(f"CREATE TEMPORARY TABLE {view_name(definition.name, STAND_IN)} ({columns})")
        explain(hive, {each.name: each.on(definition.name, STAND_IN) for each in wanted})


def explain(hive: Hive, queries: Mapping[str, str]) -> None:
    """Names every query that Hive refuses, and not only the first."""
    refusals = []
    for name, sql in queries.items():
        try:
            hive.run(f"EXPLAIN {sql}")
        except QueryError as error:
            refusals.append(f"\n  {name}: {error}")
    if refusals:
        raise HarnessError(
            f"Hive cannot compile these queries:{''.join(refusals)}\n"
            "Correct them, or leave them out. Nothing was built."
        )


def _joins(sql: str, own_name: str) -> bool:
    try:
        tree = sqlglot.parse_one(sql, "hive")
    except (sqlglot.errors.SqlglotError, RecursionError):
        return False
    known = {own_name, *(cte.alias.lower() for cte in tree.find_all(exp.CTE))}
    return any(x.db or x.name.lower() not in known for x in tree.find_all(exp.Table))
