"""Translates the statements of Trino and Spark to HiveQL that reads and filters the same rows.

sqlglot parses a statement. Only the syntax and the functions that this package lists are written
as HiveQL, and anything else is refused by name. The types of columns are not known, so where a
meaning depends on one, as in Trino's `a / b`, the expression may only be a column of the answer.
A translation is therefore fit to be measured, and not to replace the statement in a user's job.
"""

from typing import TYPE_CHECKING

from sqlglot.errors import SqlglotError

from harness.history.dialects.parsing import parse, tables_named
from harness.history.dialects.queries import write_statement
from harness.history.dialects.terms import ForeignSqlError
from harness.sql import dialect

if TYPE_CHECKING:  # the reader of Spark's logs imports this package
    from harness.history.logs.entry import LoggedEngine

__all__ = ["ForeignSqlError", "tables_named", "to_hiveql"]


def to_hiveql(statement: str, engine: "LoggedEngine") -> str:
    """Translate a query, or the target and the query of an INSERT or CREATE … AS statement."""
    if engine == "hive":
        return statement
    if (tree := parse(statement, engine)) is None:
        raise ForeignSqlError(f"cannot be parsed as one statement of {engine.title()}")
    try:
        hiveql = write_statement(tree, engine)
        dialect.parse(hiveql)
    except RecursionError:
        raise ForeignSqlError(f"has {dialect.TOO_DEEP}") from None
    except SqlglotError:
        raise ForeignSqlError("cannot be parsed once it is translated to HiveQL") from None
    return hiveql
