"""The control query: the same work for the compiler, the engine and a core on any layout."""

import zlib
from functools import cache

from harness.connect.hive import Execution, QueryError
from harness.engines.base import Session
from harness.errors import UnavailableError

# A thousand by a thousand: one long array would be built by the compiler, and not by the task.
SQL = (
    "SELECT sum(crc32(CAST(a * 1000 + b AS STRING))) "
    "FROM (SELECT posexplode(split(space(999), ' ')) AS (a, x)) thousands "
    "LATERAL VIEW posexplode(split(space(999), ' ')) units AS b, y"
)
# The control query shows whether the cluster works at all, so --timeout does not apply to it.
LIMIT_SECONDS = 600


def run(session: Session) -> Execution:
    try:
        execution = session.run(SQL, LIMIT_SECONDS)
        problem = None if execution.rows == [(answer(),)] else f"Its answer is {execution.rows}."
    except QueryError as error:
        problem = str(error)
    if problem:
        raise UnavailableError(
            f"The control query failed, so nothing can be measured: {problem}\nRun `harness "
            "cluster status` to check the cluster."
        )
    return execution


@cache
def answer() -> int:
    return sum(zlib.crc32(b"%d" % number) for number in range(1000 * 1000))
