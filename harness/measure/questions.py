"""The queries of a run, each with the answer that it must give."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from harness import progress
from harness.clients.hive import Execution, Hive, QueryError
from harness.errors import HarnessError
from harness.layouts.table import view_name
from harness.results.model import Answer
from harness.verify.answers import Expected, Row
from harness.verify.reference import Oracle, Reference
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
    expected: Expected | None
    agreement: Answer = "verified"  # what an answer is called that equals `expected`
    _first_answer: Expected | None = None

    def on(self, dataset: str, layout: str, builder: str = "hive") -> str:
        return retarget(self.sql, dataset, view_name(dataset, layout, builder))

    def judge(self, rows: list[Row]) -> tuple[Answer, str | None]:
        """The answer's state and, if it is wrong, how."""
        if self.expected:
            difference = self.expected.difference(rows)
            return ("mismatch" if difference else self.agreement), difference
        self._first_answer = self._first_answer or Expected.in_any_order(rows)
        if difference := self._first_answer.difference(rows):
            return "mismatch", f"It differs from the first layout's answer. {difference}"
        return "consistent", None


def ask(
    queries: list[QueryFile], parameters: Mapping[str, str], reference: Oracle
) -> list[Question]:
    agreement: Answer = "verified" if isinstance(reference, Reference) else "consistent"
    with progress.step("Computing the reference answers"):
        return [
            Question(
                query.name,
                bind(query.sql, parameters),
                reference.expected(query, parameters),
                agreement,
            )
            for query in queries
        ]


def run_control(hive: Hive) -> Execution:
    """Fixed work for the compiler, the engine and a core, whatever the data and its layout."""
    try:
        execution = hive.run(hive.spelled(CONTROL_SQL), CONTROL_LIMIT_SECONDS)
        problem = Expected.in_any_order([(_control_sum(),)]).difference(execution.rows)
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
