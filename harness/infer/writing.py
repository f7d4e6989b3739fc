"""Writes a draft's files. Text from the user goes through the YAML writer, never into a comment."""

import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml

from harness.errors import InputError
from harness.infer.draft import Draft
from harness.results import history
from harness.sources import streams
from harness.workload.catalog import FILE_NAME
from harness.workload.schema import Definition
from harness.workload.table import TableDefinition

COMMENTS = {  # in the order in which the keys are written
    "format": "Written by `harness init`. docs/reference/workloads.md explains each key.",
    "name": "",
    "source": "",
    "tables": "The queries in queries/ refer to each table by its `name`.",
    "parameters": "Each default is a query on the data. Set another value with --param NAME=VALUE.",
    "weights": "How often each query ran, according to the query log.",
    "examples": "Runs with other literals, in queries/examples/, and their shares of the weight.",
    "layouts": "`harness bench --explore` also tries partitions and sort orders.",
}


def require_free(folder: Path, source: Path | None) -> None:
    if source and streams.covers(source, folder / FILE_NAME):
        raise InputError(f"{folder} is inside the source, {source}. Choose another --out.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Choose a new folder with --out.")
    for path in (folder / FILE_NAME, folder / history.FILE_NAME, *folder.glob("queries/*")):
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} already exists. Choose a new folder with --out.")


def write(draft: Draft, folder: Path) -> None:
    files = {f"queries/{name}.sql": f"{text.rstrip()}\n" for name, text in draft.queries.items()}
    if draft.history.seconds or any(x.views or x.writers for x in draft.history.tables.values()):
        files[history.FILE_NAME] = draft.history.model_dump_json(indent=1) + "\n"
    for name, text in (files | {FILE_NAME: as_yaml(draft.definition)}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(text)


def as_yaml(definition: Definition) -> str:
    document, tables = definition.model_dump(exclude_defaults=True), definition.tables
    comments = {key: [text] if text else [] for key, text in COMMENTS.items()}
    comments["tables"] += _table_comments(tables)
    if any(table.is_kept for table in tables):
        comments["layouts"].append("The format `table` keeps the format, SerDe and compression.")
    return "\n".join(
        "".join(f"# {line}\n" for line in comments[key]) + _entry(key, document[key])
        for key in sorted(document, key=list(COMMENTS).index)
    )


def _table_comments(tables: list[TableDefinition]) -> Iterator[str]:
    if tables[0].table:
        yield "A `table` of the cluster is only read. Reports show it as the layout `current`."
    else:
        yield "A table's `source` is relative to the `source` above, and `.` means all of it."
        yield "`headers` are a column's names in the files. `missing` lists texts that mean NULL."
    if any(column.optional for table in tables for column in table.columns):
        yield "An `optional` column is NULL in the files that lack it."
    if any(table.unchanged for table in tables):
        yield "An `unchanged` table is stored in the same way in every layout."


def _entry(key: str, value: Any) -> str:
    if key == "columns":
        return "columns:\n" + "".join(f"  - {_dump(each, flow=True)}" for each in value)
    if key == "tables":
        bodies = ("".join(_entry(*each) for each in table.items()) for table in value)
        return "tables:\n" + "\n".join("  - " + indent(body, " " * 4).lstrip() for body in bodies)
    return _dump({key: value}, flow=None if key == "layouts" else False)


class _Dumper(yaml.SafeDumper):
    def represent_str(self, text: str) -> yaml.ScalarNode:
        """Use double quotes where needed to keep line breaks and control characters on one line."""
        style = None if text.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def _dump(value: object, flow: bool | None) -> str:
    return yaml.dump(
        value,
        Dumper=_Dumper,
        default_flow_style=flow,
        allow_unicode=True,
        sort_keys=False,
        width=sys.maxsize,
    )
