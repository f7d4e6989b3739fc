"""What a logged statement reads and writes, and the query by which its reading is measured."""

from pathlib import Path
from typing import NamedTuple

import sqlglot

from harness.errors import InputError
from harness.history import dialects, shapes
from harness.history.dialects import ForeignSqlError
from harness.history.logs.entry import LoggedEngine
from harness.history.query_log import Logged
from harness.sql import dialect, selects
from harness.sql.names import tables_in
from harness.sql.statements import one_statement


class UnmeasurableError(InputError):
    """A statement gives no query. The message completes the sentence "It …"."""


class Meaning(NamedTuple):
    reads: frozenset[str]  # as the statement spells them
    writes: frozenset[str]
    obstacle: str | None  # why it cannot be measured, as the end of the sentence "It …"


def of(logged: Logged) -> Meaning:
    obstacle = logged.obstacle
    try:
        reads = tables_in(query_of(logged.text, logged.engine)) or set()
    except UnmeasurableError as error:
        named = dialects.tables_named(logged.text, logged.engine)
        reads = (named and named[0]) or shapes.possible_sources(logged.shape)
        obstacle = obstacle or str(error)
    if temporary := reads & logged.temporary:
        obstacle = f"reads the temporary table {min(temporary)}"
    writes = shapes.targets(logged.shape) - logged.temporary
    return Meaning(frozenset(reads - temporary), frozenset(writes), obstacle)


def query_of(statement: str, engine: LoggedEngine) -> str:
    """Return the HiveQL query that does the statement's reading, and that cannot write."""
    try:
        queries = selects.selects_in(dialects.to_hiveql(statement, engine))
        if len(queries) != 1:
            several = "fills several tables from one scan, which no single query does"
            raise UnmeasurableError(several if queries else "is not a query")
        dialect.parse(query := one_statement(queries[0], Path()))
    except (ForeignSqlError, UnmeasurableError) as error:
        raise UnmeasurableError(str(error)) from None
    except (InputError, sqlglot.errors.SqlglotError, RecursionError):
        raise UnmeasurableError("cannot be read as a HiveQL query") from None
    if hazard := selects.hazard(query):
        raise UnmeasurableError(hazard)
    if "input__file__name" in query.lower():
        raise UnmeasurableError("reads the names of the files, which differ between layouts")
    return query
