"""The statements that build a layout, and the fingerprint that follows from them."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace

from harness.layouts import pig, writers
from harness.layouts.table import Table


@dataclass(frozen=True)
class Steps:
    create_table: str
    settings: dict[str, object]
    fill: list[str]  # HiveQL, or one script for Pig. Nothing, where the files are uploaded
    create_view: str


def of(table: Table, base: Table, source_bytes: int) -> Steps:
    settings: dict[str, object] = {}
    fill = []
    if table.builder == "pig":
        fill = [pig.script(table, base)]
    elif not table.layout.is_staged:
        settings = writers.SETTINGS | writers.settings(table, source_bytes)
        fill = writers.inserts(table, table.name, base.view)
    return Steps(table.create_table(), settings, fill, table.create_view())


def fingerprinted(table: Table, base: Table, source_bytes: int, inputs: object) -> Table:
    """Whatever changes a statement or an input gives the table another name and folder."""
    made_of = [asdict(of(table, base, source_bytes)), base.fingerprint, inputs]
    return replace(table, fingerprint=digest(made_of))


def digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]
