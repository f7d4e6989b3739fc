"""The queries of a run, each with the answer that it must give."""

import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import sqlglot

from harness import progress
from harness.clients.hive import Execution, Hive, QueryError
from harness.errors import HarnessError
from harness.layouts.table import view_name
from harness.verify.check import Check
from harness.verify.judge import Judge
from harness.verify.reference import UNANSWERABLE, HiveReference, Oracle, Reference, cause
from harness.workload import filters
from harness.workload.catalog import QueryFile
from harness.workload.sql import bind, retarget

# A thousand by a thousand: one long array would be built by the compiler, and not by the task.
CONTROL_SQL = (
    "SELECT sum(crc32(CAST(a * 1000 + b AS STRING))) "
    "FROM (SELECT posexplode(split(space(999), ' ')) AS (a, x)) thousands "
    "LATERAL VIEW posexplode(split(space(999), ' ')) units AS b, y"
)
# The control shows whether the cluster works at all, so a short --timeout does not apply to it.
CONTROL_LIMIT_SECONDS = 600


@dataclass
class Question:
    name: str
    sql: str
    judge: Judge
    columns: Sequence[str] = ()  # the table's
    derived_filters: frozenset[str] = frozenset()  # the derived columns that it filters on

    def on(self, dataset: str, layout: str, builder: str = "hive") -> str:
        return retarget(self.sql, dataset, view_name(dataset, layout, builder))

    def unpruned(self, dataset: str, layout: str, keys: Collection[str]) -> str:
        """The same query, with the partition keys hidden from the planner behind `rand`."""
        shown = (
            f"if(rand() < 2, `{x}`, NULL) AS `{x}`" if x in keys else f"`{x}`" for x in self.columns
        )
        table = f"WITH `{dataset}` AS (SELECT {', '.join(shown)} FROM {view_name(dataset, layout)})"
        rest, has_own = re.subn(r"(?i)^with\b", ",", self.sql)
        return f"{table}{'' if has_own else ' '}{rest}"


def ask(
    queries: list[QueryFile], parameters: Mapping[str, str], reference: Oracle
) -> list[Question]:
    with progress.step("Computing the reference answers"):
        return [_question(query, parameters, reference) for query in queries]


def _question(query: QueryFile, parameters: Mapping[str, str], reference: Oracle) -> Question:
    sql = bind(query.sql, parameters)
    judge = Judge(sql, reference.definition.name)
    try:
        if isinstance(reference, HiveReference):
            judge.start_from(reference.view, reference.answer(sql))
        elif isinstance(reference, Reference) and query.duckdb_sql:
            own = bind(query.duckdb_sql, parameters, "duckdb")
            tree, answer = sqlglot.parse_one(own, "duckdb"), reference.run(own)
            judge.trust(Check(tree, answer.columns, answer.whole()), reference.fetch_own)
        elif isinstance(reference, Reference):
            answer = reference.answer(sql)
            judge.trust(Check(judge.query, answer.columns, answer.whole()), reference.fetch)
    except UNANSWERABLE as error:
        judge.unverified = cause(error)
        progress.warn(
            f"{query.name} has no reference answer, so its layouts are only compared with each "
            f"other. The cause: {judge.unverified}"
        )
    definition = reference.definition
    derived = {each.name for each in definition.derived} & filters.of(sql, definition).keys()
    columns = [each.name for each in definition.all_columns]
    return Question(query.name, sql, judge, columns, frozenset(derived))


def run_control(hive: Hive) -> Execution:
    """Fixed work for the compiler, the engine and a core, whatever the data and its layout."""
    try:
        execution = hive.run(hive.spelled(CONTROL_SQL), CONTROL_LIMIT_SECONDS)
        is_right = execution.rows == [(_control_sum(),)]
        problem = None if is_right else f"Its answer is {execution.rows}."
    except QueryError as error:
        problem = str(error)
    if problem:
        raise HarnessError(
            f"The control query fails, so nothing can be measured: {problem}\n"
            "See `harness cluster status`."
        )
    return execution


@cache
def _control_sum() -> int:
    return sum(zlib.crc32(b"%d" % number) for number in range(1000 * 1000))
