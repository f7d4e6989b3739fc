"""A draft is a workload that is not yet written: its tables, and the queries fitted to them."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from harness.errors import InputError, explain
from harness.infer import guesses, today
from harness.infer.choosing import ChosenQueries
from harness.infer.queries import UserQuery
from harness.infer.renaming import DraftTable, Renaming
from harness.infer.scan import Scan
from harness.results.history import History
from harness.sql.statements import parameter_names
from harness.workload.catalog import EXAMPLES
from harness.workload.schema import FORMAT, Definition, Parameter


@dataclass(frozen=True)
class Draft:
    definition: Definition
    queries: dict[str, str]  # by the paths of their files in queries/, without `.sql`
    notes: list[str]
    history: History


@dataclass
class _Fitted:
    texts: dict[str, str] = field(default_factory=dict)
    parameters: dict[str, Parameter] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Outline:
    """A workload's tables and layouts, before its queries are chosen."""

    tables: list[DraftTable]
    database: str  # of the queries' other tables
    notes: list[str]
    keys: dict[str, Any]  # the top-level keys of workload.yaml
    scans: list[Scan] = field(default_factory=list)  # of each table's files

    def fitted(self, query: UserQuery) -> str:
        """Return the query as the workload would have it, or raise `InputError`."""
        return self._fitted([query]).texts[query.name]

    def objection(self, query: UserQuery) -> str | None:
        try:
            self.fitted(query)
        except InputError as error:
            return str(error)
        return None

    def drafted(self, chosen: ChosenQueries) -> Draft:
        found = self._fitted(chosen.queries) if chosen.queries else self._guessed()
        try:
            definition = Definition(
                format=FORMAT,
                tables=[{"name": x.name, "columns": x.columns, **x.keys} for x in self.tables],
                parameters=found.parameters,
                **self.keys,
                **chosen.keys,
            )
        except ValidationError as error:
            raise InputError(f"The drafted workload is not valid:\n{explain(error)}") from None
        further = {name for each in definition.examples.values() for name in each}
        texts = {f"{EXAMPLES}/{x}" if x in further else x: sql for x, sql in found.texts.items()}
        notes = dict.fromkeys([*chosen.notes, *self.notes, *found.notes])
        return Draft(definition, texts, list(notes), chosen.history)

    def _fitted(self, queries: list[UserQuery]) -> _Fitted:
        found, compared = _Fitted(), dict[str, tuple[str, str]]()
        columns = {(x.name, each.name): each for x in self.tables for each in x.columns}
        for query in queries:
            if query.is_learnt:
                query = query.with_text(today.with_pinned_clock(query.text, query.tree))
            renaming = Renaming(query, self.tables)
            found.texts[query.name] = renaming.text(self.database)
            if query.override:
                found.texts[f"{query.name}.duckdb"] = query.override
            named = parameter_names(query.text) if query.is_learnt else set()
            days = sorted(filter(today.PARAMETER.fullmatch, named))
            compared |= renaming.compared_columns(optional=days)
            for name in (each for each in days if each not in found.parameters):
                source = renaming.column_beside(name)
                beside = source and (source[0], columns[source])
                found.parameters[name] = today.default(name, beside, query.ran_on)
                found.notes.append(
                    "Dates that follow the clock count back from the last day in the data, so that "
                    "their filters still select rows. `parameters` in workload.yaml has them."
                )
        for name, (table, column) in compared.items():
            if name not in found.parameters:
                found.parameters[name] = guesses.commonest(table, columns[table, column])
                found.notes.append(
                    f"${{{name}}} defaults to the most common {column}. --param changes this."
                )
        for each in self.tables:
            if each.name not in {spelling.rpartition(".")[2] for spelling in each.spellings}:
                old = min(each.spellings)
                found.notes.append(f"In the queries, {old} was renamed to {each.name}.")
        return found

    def _guessed(self) -> _Fitted:
        note = "The queries are guesses. Replace them with your own, or use --queries."
        found = _Fitted(notes=[note])
        for table in self.tables:
            prefix = f"{table.name}_" if len(self.tables) > 1 else ""
            queries, defaults = guesses.guess(table.name, table.columns, table.distinct, prefix)
            found.texts |= queries
            found.parameters |= defaults
        return found
