"""`harness init` in this process, and what its workload then reads."""

from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from typer.testing import CliRunner

from harness.cli.main import app
from harness.history.warehouse import Warehouse
from harness.infer import from_tables, scripts, writing
from harness.infer.from_scripts import ScriptChooser
from harness.sources.reading import Reading
from harness.workload import catalog
from harness.workload.catalog import Workload
from support import only_table


class Drafted(NamedTuple):
    workload: Workload
    reading: Reading
    output: str

    @property
    def rows(self):
        assert not self.reading.tally.first_rejects
        return self.reading.head

    @property
    def types(self):
        return {column.name: column.type for column in self.workload.definition.tables[0].columns}


def run(*arguments):
    done = CliRunner().invoke(app, ["init", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def of_specs(specs, sql=None):
    """The workload that `init --table` writes for these definitions, with no cluster."""
    given = scripts.read(save({"q.sql": sql}), {}) if sql else scripts.Scripts()
    chooser, names = ScriptChooser(given, Warehouse()), [each.name for each in specs]
    database = next(iter(specs)).database
    outline = from_tables.of_specs(specs, chooser.for_tables(names, database), "own", database)
    folder = save({}) / "own"
    writing.write(outline.drafted(chooser.choose(outline.objection, names)), folder)
    return catalog.find(str(folder))


def save(files):
    """One file's text or bytes, or several by name."""
    folder = Path(mkdtemp(dir="."))
    for name, content in (files if isinstance(files, dict) else {"f.csv": files}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def init(files, *options, queries=None):
    source, out = files if isinstance(files, Path) else save(files), save({}) / "own"
    if queries:
        options += ("--queries", save({"q.sql": queries}) / "q.sql")
    output = run(source, "--out", out, *options)
    workload = catalog.find(str(out))
    reading = Reading(only_table(workload, Path(workload.definition.source)), None, head=9999)
    return Drafted(workload, reading, " ".join(output.split()))
