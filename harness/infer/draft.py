"""A draft is a workload that is not yet written: its tables, and the queries fitted to them."""

from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError

from harness.errors import InputError, explain
from harness.infer import guesses
from harness.infer.queries import UserQuery
from harness.infer.renaming import DraftTable, Renaming
from harness.infer.scan import Scan
from harness.workload.schema import FORMAT, Definition, Parameter


@dataclass(frozen=True)
class Draft:
    definition: Definition
    queries: dict[str, str]  # by the names of their files, without `.sql`
    notes: list[str] = field(default_factory=list)
    scans: list[Scan] = field(default_factory=list)  # of each table's files

    def weighted(self, weights: dict[str, float], notes: list[str]) -> "Draft":
        definition = self.definition.model_copy(update={"weights": weights})
        return replace(self, definition=definition, notes=notes + self.notes)


def assemble(
    tables: list[DraftTable], queries: list[UserQuery], database: str, notes: list[str], **keys: Any
) -> Draft:
    """Build a draft with the top-level `keys`. Other tables of the queries are in `database`."""
    notes = list(notes)
    texts, parameters = _fitted(tables, queries, database, notes) if queries else _guessed(tables)
    if not queries:
        notes.append("The queries are guesses. Replace them with your own, or use --queries.")
    for table in tables if queries else []:
        if table.name not in {each.rpartition(".")[2] for each in table.spellings}:
            notes.append(f"In the queries, {min(table.spellings)} was renamed to {table.name}.")
    try:
        definition = Definition(
            format=FORMAT,
            tables=[{"name": x.name, "columns": x.columns, **x.keys} for x in tables],
            parameters=parameters,
            **keys,
        )
    except ValidationError as error:
        raise InputError(f"The drafted workload is not valid:\n{explain(error)}") from None
    return Draft(definition, texts, list(dict.fromkeys(notes)))


def _fitted(
    tables: list[DraftTable], queries: list[UserQuery], database: str, notes: list[str]
) -> tuple[dict[str, str], dict[str, Parameter]]:
    texts, parameters, compared = {}, {}, dict[str, tuple[str, str]]()
    columns = {(table.name, each.name): each for table in tables for each in table.columns}
    for query in queries:
        renaming = Renaming(query, tables)
        texts[query.name] = renaming.text(database)
        if query.override:
            texts[f"{query.name}.duckdb"] = query.override
        compared |= renaming.compared_columns()
    for parameter, (table, column) in compared.items():
        parameters[parameter] = guesses.commonest(table, columns[table, column])
        notes.append(
            f"${{{parameter}}} defaults to the most common {column}. --param changes this."
        )
    return texts, parameters


def _guessed(tables: list[DraftTable]) -> tuple[dict[str, str], dict[str, Parameter]]:
    texts, parameters = dict[str, str](), dict[str, Parameter]()
    for table in tables:
        prefix = f"{table.name}_" if len(tables) > 1 else ""
        queries, defaults = guesses.guess(table.name, table.columns, table.distinct, prefix)
        texts, parameters = texts | queries, parameters | defaults
    return texts, parameters
