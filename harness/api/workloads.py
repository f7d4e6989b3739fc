"""Writes a workload for a user's own files or tables."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harness import outputs
from harness.api import calls
from harness.api.calls import AnyPath
from harness.cluster import target
from harness.cluster.file import ClusterFile
from harness.connect.hive import Hive
from harness.errors import InputError
from harness.history import query_log as logs
from harness.infer import from_files, from_log, from_tables, writing
from harness.infer import queries as user_queries
from harness.infer.options import ReadingOptions
from harness.progress import Progress
from harness.sources import locations
from harness.sources.locations import TableFiles
from harness.sources.tally import Tally
from harness.workload.catalog import Workload
from harness.workload.schema import Definition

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


def init(
    source: AnyPath | None = None,
    *,
    out: AnyPath,
    table: str | Iterable[str] | None = None,
    where: str | Iterable[str] | None = None,
    queries: AnyPath | None = None,
    query_log: AnyPath | Iterable[AnyPath] | None = None,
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
        given = user_queries.read(Path(queries)) if queries else []
        learned = from_log.WeightedQueries(given, {}, [])
        log = logs.read([Path(each) for each in calls.listed(query_log)]) if query_log else None
        checked = []
        if path:
            learned = from_log.of_files(log, path, name) if log else learned
            draft = from_files.draft_workload(
                path, folder.resolve(), name, reading, learned.queries
            )
            sources = locations.source_files(Workload(folder, draft.definition), path)
            for scan, files in zip(draft.scans, sources, strict=True):
                checked.append(CheckedFiles(files, *scan.checked(files, max_rejects)))
        else:
            database = ClusterFile.read(Path(cluster)).url.database if cluster else None
            named = from_tables.named(tables, calls.listed(where), database)
            with Hive(target.choose(calls.path(cluster)).found().hive) as hive:
                learned = from_log.of_tables(log, named, hive) if log else learned
                draft = from_tables.draft_workload(
                    hive, named, learned.queries, folder.resolve().name
                )
        draft = draft.weighted(learned.weights, learned.notes)
        writing.write(draft, folder)
        return NewWorkload(folder, draft.definition, draft.queries, draft.notes, checked)
