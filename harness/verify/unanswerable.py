"""The ways in which a reference can fail to answer a query."""

import re

import duckdb
import sqlglot

from harness.connect.hive import QueryError
from harness.sql.dialect import TOO_DEEP
from harness.translation import UnprovedError
from harness.verify.answers import TooLargeError

UNANSWERABLE = (
    *(sqlglot.errors.SqlglotError, duckdb.Error, QueryError),
    *(UnprovedError, TooLargeError, RecursionError),
)


def cause(error: BaseException) -> str:
    """Describe the cause as a short phrase."""
    if isinstance(error, RecursionError) or isinstance(error.__cause__, RecursionError):
        return TOO_DEEP
    if isinstance(error, sqlglot.ParseError) and error.errors:
        return f"the syntax near {error.errors[0].get('highlight', '')!r}"
    return re.sub("^Invalid Input Error: ", "", str(error).partition("\n")[0])[:200]
