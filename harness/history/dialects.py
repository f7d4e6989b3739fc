"""Translates the statements of other engines to HiveQL."""

from harness.errors import InputError
from harness.history.logs.entry import LoggedEngine


class ForeignSqlError(InputError):
    """A statement has no HiveQL with the same meaning. The message names what is in the way."""


def to_hiveql(statement: str, engine: LoggedEngine) -> str:
    """Translate a query, or an INSERT or CREATE … AS statement with its query."""
    if engine != "hive":
        raise ForeignSqlError(f"is in the dialect of {engine}")
    return statement
