"""A query of the user's, before it is fitted to a workload."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path

import sqlglot
from sqlglot import exp

from harness.errors import InputError
from harness.sql import dialect
from harness.sql.names import replace_tables, stored_tables
from harness.sql.statements import bind, one_statement, parameter_names


@dataclass(frozen=True)
class UserQuery:
    name: str
    origin: str
    text: str  # with its comments
    override: str | None = None
    is_learnt: bool = False  # from a log or a script, so a flaw leaves it out and stops nothing
    ran_on: date | None = None

    @cached_property
    def tree(self) -> exp.Expr:
        """The parsed query, in which each identifier has its position in `text`."""
        one_statement(self.text, Path(self.origin))
        try:
            return dialect.parse(self.text)
        except sqlglot.ParseError as error:
            first = error.errors[0] if error.errors else {}
            raise InputError(
                f"{self.origin} cannot be read as HiveQL, near {first.get('highlight', '')!r} on "
                f"line {first.get('line', 1)}. Correct the query, or add it to the workload's "
                "queries/ later."
            ) from None

    @cached_property
    def tables(self) -> list[exp.Table]:
        return stored_tables(self.tree)

    def with_text(self, text: str) -> "UserQuery":
        return replace(self, text=text)

    def for_explain(self, fitted: str, originals: Mapping[str, str]) -> str:
        """Return the fitted query on the user's own tables, with a dummy value per parameter."""
        sql = one_statement(fitted, Path(self.origin))
        values = {x: "2000-01-01" if x.startswith("today") else "1" for x in parameter_names(sql)}
        return replace_tables(bind(sql, values), originals)
