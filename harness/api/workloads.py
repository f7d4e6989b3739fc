"""Writes a workload for a user's own files or tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from harness import outputs
from harness.api import calls
from harness.api.calls import AnyPath
from harness.cluster import target
from harness.cluster.file import ClusterFile
from harness.connect.hive import Hive
from harness.errors import InputError
from harness.history import query_log as query_logs
from harness.history.warehouse import Warehouse
from harness.infer import from_files, from_tables, scripts, writing
from harness.infer.choosing import QueryChooser
from harness.infer.draft import Draft, Outline
from harness.infer.from_log import LogChooser
from harness.infer.from_scripts import ScriptChooser
from harness.infer.options import ReadingOptions
from harness.progress import Progress
from harness.results.history import History
from harness.sources import locations
from harness.sources.locations import TableFiles
from harness.sources.table import readable_spec
from harness.sources.tally import Tally
from harness.workload.catalog import Workload
from harness.workload.schema import Definition
from harness.workload.table import ClusterTable

__all__ = ["NewWorkload", "ReadingOptions", "init"]


class CheckedFiles(NamedTuple):
    files: TableFiles
    tally: Tally
    nulls: Counter[str]  # by column


@dataclass(frozen=True)
class NewWorkload:
    folder: Path
    definition: Definition
    queries: dict[str, str]  # the SQL of each query, by its name
    notes: list[str]
    checked: list[CheckedFiles]  # for each table that comes from files
    history: History  # the log's coverage, and the tables' writers and views


def init(
    source: AnyPath | None = None,
    *,
    out: AnyPath,
    table: str | Iterable[str] | None = None,
    where: str | Iterable[str] | None = None,
    queries: AnyPath | None = None,
    query_log: AnyPath | Iterable[AnyPath] | None = None,
    hivevars: Mapping[str, str] | None = None,
    name: str | None = None,
    reading: ReadingOptions | None = None,
    max_rejects: float = 0.01,
    cluster: AnyPath | None = None,
    progress: Progress | None = None,
) -> NewWorkload:
    """Write a workload into the folder `out`, from source files or from tables of the cluster."""
    tables, reading = calls.listed(table), reading or ReadingOptions()
    calls.require_share(max_rejects)
    if queries and query_log:
        raise InputError("The queries come from --queries or from --query-log. Give only one.")
    if hivevars and not queries:
        raise InputError("--hivevar sets a variable of the scripts in --queries. Leave it out.")
    if bool(source) == bool(tables):
        raise InputError("Name either a SOURCE of files or a --table DB.TABLE.")
    if source and (where or cluster):
        raise InputError("--where and --cluster go with --table, not with files.")
    if tables and (name or reading != ReadingOptions() or max_rejects != 0.01):
        raise InputError("The options for reading files do not go with --table. Leave them out.")
    with calls.job(progress):
        folder, path = Path(out), Path(source).expanduser().absolute() if source else None
        writing.require_free(folder, path)
        outputs.require_folder(folder)
        outputs.require_folder(folder / "queries")
        logs = [Path(each) for each in calls.listed(query_log)]
        chooser = _chooser(logs, calls.path(queries), hivevars or {})
        checked = []
        if path:
            outline, draft = _from_files(chooser(Warehouse()), path, folder, name, reading)
            sources = locations.source_files(Workload(folder, draft.definition), path)
            for scan, files in zip(outline.scans, sources, strict=True):
                checked.append(CheckedFiles(files, *scan.checked(files, max_rejects)))
        else:
            database = ClusterFile.read(Path(cluster)).url.database if cluster else None
            named = from_tables.named(tables, calls.listed(where), database)
            with Hive(target.choose(calls.path(cluster)).found().hive) as hive:
                draft = _from_tables(chooser, hive, named, folder)
        writing.write(draft, folder)
        return NewWorkload(
            folder, draft.definition, draft.queries, draft.notes, checked, draft.history
        )


def _chooser(
    logs: list[Path], queries: Path | None, hivevars: Mapping[str, str]
) -> Callable[[Warehouse], QueryChooser]:
    """Read the log or the scripts, so that a mistake in them shows before anything slow is done."""
    if logs:
        return partial(LogChooser, query_logs.read(logs))
    return partial(ScriptChooser, scripts.read(queries, hivevars) if queries else scripts.Scripts())


def _from_files(
    chooser: QueryChooser, source: Path, folder: Path, name: str | None, reading: ReadingOptions
) -> tuple[Outline, Draft]:
    candidates = chooser.for_files(source, name)
    outline = from_files.outline(source, folder.resolve(), name, reading, candidates)
    names = [min(table.spellings) for table in outline.tables]
    return outline, outline.drafted(chooser.choose(outline.objection, names))


def _from_tables(
    chooser: Callable[[Warehouse], QueryChooser],
    hive: Hive,
    named: list[ClusterTable],
    folder: Path,
) -> Draft:
    tables = from_tables.without_views(named, warehouse := Warehouse.on(hive))
    specs = {table: readable_spec(hive, table)[0] for table in tables}
    names, database, queries = [x.name for x in tables], named[0].database, chooser(warehouse)
    candidates = queries.for_tables(names, database)
    outline = from_tables.of_specs(specs, candidates, folder.resolve().name, database)
    if views := [x.name for x in named if x.name in warehouse.views]:
        outline.notes.append(f"The layouts change the tables under {', '.join(views)}.")
    return outline.drafted(queries.choose(partial(from_tables.objection, hive, outline), names))
