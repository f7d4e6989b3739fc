"""Translating HiveQL into DuckDB's SQL, only where the meaning stays exactly the same.

Every expression gets Hive's type, since the meaning of `+`, `=` or `substr` depends on it.
`table.PROVED` holds each function, operator and cast that can be translated. A test compares every
entry with the real Hive. Anything else raises `UnprovedError`. `trino` spells a part of the same
table for Trino.
"""

from harness.translation import aggregates, dates, nested, numbers, operators, strings  # noqa: F401  # importing them fills the table
from harness.translation.queries import as_fetched, translate
from harness.translation.scope import Relation
from harness.translation.table import PROVED
from harness.translation.types import Type, UnprovedError

__all__ = ["PROVED", "Relation", "Type", "UnprovedError", "as_fetched", "translate"]
