"""A draft as files. What comes from the user goes through the YAML writer, never into a comment."""

import sys
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml

from harness.errors import InputError
from harness.infer.draft import Draft
from harness.sources import streams
from harness.workload.catalog import FILE_NAME
from harness.workload.schema import Definition

COMMENTS = {
    "format": "Written by `harness init`. You may edit it: see docs/reference/workloads.md.",
    "table": "It is only read, and stands in reports as the layout `current`.",
    "tables": "Queries call each table by its `name`. An `unchanged` one is alike in all layouts.",
    "columns": "`headers` are a column's names in the files; `missing` texts mean NULL.",
    "parameters": "Each default is picked from the data. --param NAME=VALUE sets another.",
    "weights": "How often each query ran.",
    "layouts": "`harness bench --explore` also tries partitions and sort orders.",
}
KEY_ORDER = [
    *("format", "name", "source", "table", "files", "columns"),
    *("tables", "parameters", "weights", "layouts"),
]
OPTIONAL = "An `optional` column is NULL in the files that lack it."
TABLE_FORMAT = "The format `table` keeps the table's own format, SerDe and compression."


def require_free(folder: Path, source: Path | None) -> None:
    if source and streams.covers(source, folder / FILE_NAME):
        raise InputError(f"{folder} lies in the source, {source}. Write somewhere else.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new folder with --out.")
    for path in (folder / FILE_NAME, *folder.glob("queries/*")):
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} exists, and is kept. Name a new folder with --out.")


def write(draft: Draft, folder: Path) -> None:
    (folder / "queries").mkdir(parents=True, exist_ok=True)
    files = {f"queries/{name}.sql": f"{text.rstrip()}\n" for name, text in draft.queries.items()}
    for name, text in (files | {FILE_NAME: as_yaml(draft.definition)}).items():
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(text)


def as_yaml(definition: Definition) -> str:
    comments, document = dict(COMMENTS), definition.model_dump(exclude_defaults=True)
    if any(table.is_kept for table in definition.tables):
        comments["layouts"] += f"\n# {TABLE_FORMAT}"
    if definition.tables[0].table:
        del comments["columns"]
    elif any(column.optional for table in definition.tables for column in table.columns):
        comments["columns"] += f"\n# {OPTIONAL}"
    comments["tables"] += f"\n# {comments['columns']}" if "columns" in comments else ""
    parts = []
    for key in sorted(document, key=KEY_ORDER.index):
        body = _entry(key, document[key])
        parts.append(f"# {comments[key]}\n{body}" if key in comments else body)
    return "\n".join(parts)


def _entry(key: str, value: Any) -> str:
    if key == "columns":
        return "columns:\n" + "".join(f"  - {_dump(each, flow=True)}" for each in value)
    if key == "tables":
        bodies = ("".join(_entry(*each) for each in table.items()) for table in value)
        return "tables:\n" + "\n".join("  - " + indent(body, " " * 4).lstrip() for body in bodies)
    return _dump({key: value}, flow=None if key == "layouts" else False)


class _Dumper(yaml.SafeDumper):
    def represent_str(self, text: str) -> yaml.ScalarNode:
        """Only double quotes keep every line break and control character on one line."""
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
