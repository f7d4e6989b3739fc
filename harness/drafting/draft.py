"""A workload, from files or from a table's columns, before anything is written."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from harness.drafting import fitting, guesses, names, remarks
from harness.drafting.choices import Choices
from harness.drafting.queries import Query
from harness.drafting.survey import survey
from harness.errors import HarnessError, explain
from harness.layouts import current, inheritance
from harness.layouts.spec import Spec
from harness.workload.columns import Column
from harness.workload.schema import Definition, OwnTable

COLUMNAR = {
    "parquet": {"format": "parquet", "source_mb_per_file": 1024},
    "orc": {"format": "orc", "source_mb_per_file": 1024},
}
TEXT = {"text": {"format": "text"}, "compacted": {"format": "text", "source_mb_per_file": 128}}


@dataclass(frozen=True)
class Draft:
    definition: Definition
    queries: dict[str, str]  # by the names of their files, without `.sql`
    remarks: list[str] = field(default_factory=list)


def own_table(name: str, where: str | None) -> OwnTable:
    plain = name.replace("`", "").strip().lower()
    if not re.fullmatch(r"[a-z0-9_]+\.[a-z0-9_]+", plain):
        raise HarnessError(f"--table takes DB.TABLE, such as default.sales, not {name!r}.")
    return OwnTable(name=plain, where=where or None)


def of_table(table: OwnTable, spec: Spec, queries: list[Query]) -> Draft:
    """Each layout changes one thing: the size of the files, or that and their format."""
    database, short = table.name.split(".")
    columns = current.columns(table, spec)
    layouts: dict[str, object] = {"current": {"format": "table"}}
    said = []
    if inheritance.can_compact(spec):
        layouts["compacted"] = inheritance.arranged_like(spec, "table").choices
    else:
        said.append(f"Hive cannot write files like those of {table.name}, so none are compacted.")
    layouts |= {
        format: inheritance.arranged_like(spec, format).choices
        for format in COLUMNAR
        if format != spec.format
    }
    if spec.is_transactional:
        said.append(
            f"{table.name} is a transactional table. The layouts are measured without "
            "transactions, so try ALTER TABLE … COMPACT 'major' first."
        )
    keys = {"table": table, "layouts": layouts}
    draft = _draft(short, {table.name, short}, database, columns, queries, None, keys)
    return replace(draft, remarks=[*said, *draft.remarks])


def of_files(
    source: Path, folder: Path, name: str | None, choices: Choices, queries: list[Query]
) -> Draft:
    found = survey(source, choices)
    profiles = found.profiles
    columns = [profile.settled(choices) for profile in profiles]
    commas = any(h.separator == ";" for h in found.heads) or any(
        profile.has_decimal_comma for profile in profiles
    )
    questions = list(filter(None, (profile.question(choices, commas) for profile in profiles)))
    # A query would compare such numbers as text, and be wrong on every layout alike.
    used = {name for query in queries for name in fitting.used_columns(query, columns)}
    if questions or any(each.tokens for each in profiles if each.column.name in used):
        listing = "".join(f"\n  {each}" for each in [*questions, *remarks.on_tokens(profiles)])
        raise HarnessError(
            f"{source} can be read in more than one way, so nothing is written.{listing}\n"
            "To keep a column as it is written, add --text COLUMN."
        )
    if queries and not name:
        hints = [names.slug(folder.name), names.slug(source.name.partition(".")[0])]
        name = fitting.own_table(queries, columns, hints)
    name = (name or folder.name).lower()
    distinct = {profile.column.name: profile.distinct for profile in profiles}
    keys = {"source": str(source), "files": found.files, "layouts": TEXT | COLUMNAR}
    short = name.rpartition(".")[2] if queries else name
    draft = _draft(short, {name}, "default", columns, queries, distinct, keys)
    return replace(draft, remarks=[*remarks.on_files(found, columns), *draft.remarks])


def _draft(
    wanted: str,
    own: set[str],
    database: str,
    columns: list[Column],
    queries: list[Query],
    distinct: dict[str, int] | None,
    keys: dict[str, Any],
) -> Draft:
    name, said = fitting.workload_name(wanted, own, queries, columns), []
    texts, parameters = ({}, {}) if queries else guesses.guess(name, columns, distinct)
    by_name = {column.name: column for column in columns}
    for query in queries:
        texts[query.name] = fitting.fit(query, own, name, database, columns)
        if query.override:
            texts[f"{query.name}.duckdb"] = query.override
        for parameter, column in fitting.compared_columns(query, columns).items():
            parameters[parameter] = guesses.commonest(name, by_name[column])
            said.append(f"${{{parameter}}} is the commonest {column}, unless --param sets it.")
    if not queries:
        said.append("The queries are guesses. Put your own in their place, or give --queries.")
    elif name != wanted:
        said.append(f"The name {wanted} cannot be used, so the queries call the table {name}.")
    try:
        definition = Definition(format=1, name=name, columns=columns, parameters=parameters, **keys)
    except ValidationError as error:
        raise HarnessError(f"This cannot be made a workload:\n{explain(error)}") from None
    return Draft(definition, texts, list(dict.fromkeys(said)))
