"""Chooses a workload's queries from the files of `--queries`."""

from collections.abc import Callable
from pathlib import Path

from harness.errors import InputError
from harness.history import shapes, writers
from harness.history.meaning import UnmeasurableError
from harness.history.query_log import Log
from harness.history.usage import LogUsage
from harness.history.warehouse import Warehouse
from harness.infer.choosing import ChosenQueries, Objection
from harness.infer.queries import UserQuery
from harness.infer.scripts import GivenQuery, Scripts
from harness.results.history import History
from harness.sql import selects
from harness.sql.names import full_name, replace_tables
from harness.sql.statements import parameter_names

MOST_NOTES = 10


class ScriptChooser:
    """A flaw in a file of plain queries is an error. A script's query is left out, with a note."""

    def __init__(self, scripts: Scripts, warehouse: Warehouse) -> None:
        self._scripts, self._warehouse = scripts, warehouse
        self._usage = LogUsage(Log(scripts.entries), warehouse)
        self._candidates: list[UserQuery] = []
        self._left_out: list[str] = []
        self._made_here: set[str] = set()

    def for_files(self, source: Path, name: str | None) -> list[UserQuery]:
        def fitted(given: GivenQuery) -> UserQuery:
            query, own = self._expanded(given, None), (name or "").lower()
            if not given.database or not own or "." in own:
                return query
            return query.with_text(replace_tables(query.text, {f"{given.database}.{own}": own}))

        # Nothing is run, so the tables that the scripts create will not be on the cluster.
        for each in self._usage.log.statements:
            created = shapes.targets(each.shape) if each.shape.startswith("create") else set()
            self._made_here |= set(self._warehouse.resolved(created, each.database).values())
        return self._gather(fitted)

    def for_tables(self, tables: list[str], database: str) -> list[UserQuery]:
        return self._gather(lambda given: self._expanded(given, database))

    def choose(self, objection: Objection, tables: list[str]) -> ChosenQueries:
        kept, errors = [], list[str]()
        for query in self._candidates:
            made = self._made_here.difference(tables).intersection(map(full_name, query.tables))
            reason = objection(query)
            if made and not reason:
                reason = f"{query.origin} reads {min(made)}, which only the script would create."
            if not reason:
                kept.append(query)
            else:
                (self._left_out if query.is_learnt else errors).append(reason)
        if self._scripts.queries and (errors or not kept):
            listing = "".join(f"\n  {each}" for each in (errors or self._left_out)[:MOST_NOTES])
            remedy = "Correct them, or leave them out." if errors else "Nothing is left to measure."
            raise InputError(f"These queries cannot be used:{listing}\n{remedy}")
        notes = [f"Left out: {each}" for each in self._left_out[:MOST_NOTES]]
        if more := len(self._left_out[MOST_NOTES:]):
            notes.append(f"Further queries that were left out: {more:,}.")
        known = {name: writers.table_history(self._usage, name) for name in tables}
        return ChosenQueries(kept, {}, self._scripts.notes + notes, History(tables=known))

    def _gather(self, fitted: Callable[[GivenQuery], UserQuery]) -> list[UserQuery]:
        for given in self._scripts.queries:
            try:
                self._candidates.append(fitted(given))
            except InputError as error:
                if not given.query.is_learnt:
                    raise
                self._left_out.append(str(error))
        return self._candidates

    def _expanded(self, given: GivenQuery, default: str | None) -> UserQuery:
        """Replace the views. A query with neither a view nor a USE above it stays as it is."""
        query, database = given.query, given.database or default
        created = given.views.items()
        views = {x if "." in x or not default else f"{default}.{x}": y for x, y in created}
        warehouse = self._warehouse.with_views(views)
        try:
            names = warehouse.resolved(list(map(full_name, query.tables)), database).values()
        except InputError as error:
            raise InputError(f"{error}{_unset(query) if query.is_learnt else ''}") from None
        if not names and query.is_learnt:
            raise InputError(f"{query.origin} reads no table.{_unset(query)}")
        if query.is_learnt and (hazard := selects.hazard(query.text)):
            raise InputError(f"{query.origin} {hazard}.")
        if temporary := given.temporary.intersection(map(full_name, query.tables)):
            raise InputError(f"{query.origin} reads the temporary table {min(temporary)}.")
        if not (given.database or warehouse.views.keys() & names):
            return query
        try:
            return query.with_text(warehouse.expanded(query.text, database))
        except UnmeasurableError as error:
            raise InputError(f"{query.origin} {error}.") from None


def _unset(query: UserQuery) -> str:
    names = sorted(parameter_names(query.text))
    return f" It has no value for {', '.join(names)}: add --hivevar NAME=VALUE." if names else ""
