"""Finding a workload by name or path, and choosing its layouts, queries and parameters."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import paths
from harness.documents import load_yaml, read_text, validated
from harness.errors import InputError
from harness.sql.statements import one_statement, parameter_names
from harness.workload.layout import Layout
from harness.workload.schema import FORMAT, Definition
from harness.workload.table import WHOLE_SOURCE, TableDefinition

FILE_NAME = "workload.yaml"
SAMPLE_SUFFIX = "_sample"  # ends the name under which a sample of a workload is stored
OVERRIDE_SUFFIX = ".duckdb.sql"
EXAMPLES = "examples"  # a folder in queries/


@dataclass(frozen=True)
class QueryFile:
    name: str
    sql: str
    duckdb_sql: str | None  # written by the user, for a query that cannot be translated


@dataclass(frozen=True)
class Workload:
    folder: Path
    definition: Definition

    def layouts(self, wanted: list[str] | None) -> dict[str, Layout]:
        layouts = self.definition.layouts
        usual = [name for name, layout in layouts.items() if not layout.on_request]
        return {name: layouts[name] for name in choose("layout", wanted or usual, layouts)}

    def queries(
        self, wanted: list[str] | None, layouts: list[str] | None = None
    ) -> list[QueryFile]:
        folder = self.folder / "queries"
        files = {
            file.stem: file
            for file in sorted(folder.glob("[!.]*.sql"))
            if not file.name.endswith(OVERRIDE_SUFFIX)
        }
        if not files:
            raise InputError(f"{folder} has no queries. Put a HiveQL file there, as NAME.sql.")
        choose("query to weigh", self.definition.weights, files)
        added = (x for each in self.definition.layouts.values() for x in each.adds_queries)
        optional = set(choose("query to add", list(added), files))
        optional -= {x for each in self.layouts(layouts).values() for x in each.adds_queries}
        usual = [name for name in files if name not in optional]
        examples = self.definition.examples
        choose("query for these examples", examples, files)
        further = {file.stem: file for file in (folder / EXAMPLES).glob("*.sql")}
        listed = [name for shares in examples.values() for name in shares]
        choose(f"file in {folder / EXAMPLES} for the example", listed, further)
        if twice := [name for name in listed if name in files or listed.count(name) > 1]:
            raise InputError(f"{twice[0]} names two queries or examples. Rename one of them.")
        return [
            _query(file)
            for name in choose("query", wanted or usual, files)
            for file in (files[name], *(further[each] for each in examples.get(name, ())))
        ]


def choose(kind: str, wanted: Iterable[str], known: Mapping[str, object]) -> list[str]:
    """Check the wanted names, and return each once, in the workload's order."""
    if unknown := [name for name in wanted if name not in known]:
        choices = ", ".join(known) or "none"
        raise InputError(f"There is no {kind} {unknown[0]!r}. Choose from: {choices}.")
    return [name for name in known if name in wanted]


def shipped() -> dict[str, Path]:
    files = sorted((paths.assets() / "workloads").glob(f"*/{FILE_NAME}"))
    return {file.parent.name: file.parent for file in files}


def find(name_or_folder: str | None) -> Workload:
    folders = shipped()
    if name_or_folder in folders:
        return _load(folders[name_or_folder])
    if name_or_folder and Path(name_or_folder, FILE_NAME).is_file():
        return _load(Path(name_or_folder))
    problem = f"There is no data set {name_or_folder!r}." if name_or_folder else "Name a data set."
    listing = "".join(
        f"\n  {name}: {_load(folder).definition.description}" for name, folder in folders.items()
    )
    raise InputError(f"{problem} --dataset takes a folder with a {FILE_NAME}, or:{listing}")


def _load(folder: Path) -> Workload:
    file = folder / FILE_NAME
    document = load_yaml(file)
    keys = document if isinstance(document, dict) else {}
    if isinstance(version := keys.get("format"), int) and version > FORMAT:
        raise InputError(
            f"{file} has format {version}, and this release reads up to {FORMAT}. Upgrade harness."
        )
    if version == 1:
        return Workload(folder, validated(_migrate_format_1(keys, file), Definition, file))
    definition = validated(document, Definition, file)
    is_here = any(table.has_whole_source for table in definition.tables)
    if is_here and not (definition.source or (folder / "generate.py").exists()):
        definition = definition.model_copy(update={"source": WHOLE_SOURCE})  # its own folder
    return Workload(folder, definition)


def _migrate_format_1(document: dict[str, Any], file: Path) -> dict[str, Any]:
    """Move the keys of the only table, which format 1 has at the top level, into `tables`."""
    if "tables" in document:
        raise InputError(f"{file} has `tables`, which needs `format: {FORMAT}`. Change `format`.")
    moved = TableDefinition.model_fields.keys() - Definition.model_fields.keys()
    table = {key: value for key, value in document.items() if key in moved or key == "name"}
    table["source"] = None if table.get("table") else WHOLE_SOURCE
    rest = {key: value for key, value in document.items() if key not in moved}
    # The table is validated first, so that an error names each key as the file spells it.
    return rest | {"format": FORMAT, "tables": [validated(table, TableDefinition, file)]}


def _query(file: Path) -> QueryFile:
    override = file.with_suffix(OVERRIDE_SUFFIX)
    by_hand = one_statement(read_text(override), override, "duckdb") if override.exists() else None
    return QueryFile(file.stem, one_statement(read_text(file), file), by_hand)


def with_source(dataset: str | None, source: Path | None, scale: str | None) -> Workload:
    """Find a workload, and refuse a source or a scale that it would ignore."""
    if source and scale:
        raise InputError("--scale sets the size of generated data, so it cannot go with --source.")
    found = find(dataset)
    if (source or scale) and any(table.table for table in found.definition.tables):
        raise InputError(f"{dataset} reads a table, so it takes neither --source nor --scale.")
    return found


def needed_parameters(definition: Definition, queries: Iterable[QueryFile]) -> list[str]:
    names: set[str] = set()
    for query in queries:
        used = parameter_names(query.sql + (query.duckdb_sql or ""))
        if unknown := used - set(definition.parameters):
            raise InputError(
                f"The query {query.name} uses ${{{min(unknown)}}}. "
                "Add it to `parameters` in workload.yaml."
            )
        names |= used
    return [name for name in definition.parameters if name in names]


def given_parameters(definition: Definition, assignments: Iterable[str]) -> dict[str, str]:
    """Parse and check each `name=value`."""
    values = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--param takes NAME=VALUE, not {assignment!r}.")
        choose("parameter", [name], definition.parameters)
        parameter = definition.parameters[name]
        if parameter.pattern and not re.fullmatch(parameter.pattern, value, re.ASCII):
            raise InputError(f"--param {name} takes a value {parameter.expectation}: {value!r}.")
        values[name] = value
    return values
