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
from harness.infer import from_files, from_tables, scanning, scripts, writing
from harness.infer.choosing import QueryChooser
from harness.infer.draft import Draft
from harness.infer.from_log import LogChooser
from harness.infer.from_scripts import ScriptChooser
from harness.infer.options import ReadingOptions
from harness.infer.scan import Scan
from harness.progress import Progress
from harness.results.history import History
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
    history: History  # the log's coverage, and the tables' writers and views


@dataclass(frozen=True)
class DraftRequest:
    """What a workload is drafted from. Options that would be ignored are refused."""

    source: Path | None  # absolute
    tables: list[str]
    where: list[str]
    queries: Path | None
    logs: list[Path]
    hivevars: Mapping[str, str]
    name: str | None
    reading: ReadingOptions
    max_rejects: float
    cluster: Path | None

    def __post_init__(self) -> None:
        calls.require_share(self.max_rejects)
        if self.queries and self.logs:
            raise InputError("The queries come from --queries or from --query-log. Give only one.")
        if self.hivevars and not self.queries:
            raise InputError("--hivevar sets a variable of the scripts in --queries. Leave it out.")
        if bool(self.source) == bool(self.tables):
            raise InputError("Name either a SOURCE of files or a --table DB.TABLE.")
        if self.source and (self.where or self.cluster):
            option = "--where goes" if self.where else "--cluster goes"
            raise InputError(f"{option} with --table, not with files.")
        is_for_files = self.name or self.reading != ReadingOptions() or self.max_rejects != 0.01
        if self.tables and is_for_files:
            raise InputError(
                "The options for reading files do not go with --table. Leave them out."
            )

    def drafted(self, folder: Path, from_sample: bool = False) -> tuple[Draft, list[Scan]]:
        """Return the draft, which may be named after `folder`, and the scans of its files."""
        chooser = _chooser(self.logs, self.queries, self.hivevars)
        if self.source:
            return self._from_files(chooser(Warehouse()), self.source, folder, from_sample)
        database = ClusterFile.read(self.cluster).url.database if self.cluster else None
        named = from_tables.named(self.tables, self.where, database)
        with Hive(target.choose(self.cluster).found().hive) as hive:
            return from_tables.drafted(chooser, hive, named, folder), []

    def _from_files(
        self, chooser: QueryChooser, source: Path, folder: Path, from_sample: bool
    ) -> tuple[Draft, list[Scan]]:
        scanner = scanning.samples if from_sample else scanning.tables
        wanted = chooser.for_files(source, self.name)
        found = from_files.outline(
            source, folder.resolve(), self.name, self.reading, wanted, scanner
        )
        names = [min(table.spellings) for table in found.tables]
        return found.drafted(chooser.choose(found.objection, names)), found.scans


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
    wanted = DraftRequest(
        source=Path(source).expanduser().absolute() if source else None,
        tables=calls.listed(table),
        where=calls.listed(where),
        queries=calls.path(queries),
        logs=[Path(each) for each in calls.listed(query_log)],
        hivevars=hivevars or {},
        name=name,
        reading=reading or ReadingOptions(),
        max_rejects=max_rejects,
        cluster=calls.path(cluster),
    )
    with calls.job(progress):
        folder = Path(out)
        writing.require_free(folder, wanted.source)
        outputs.require_folder(folder)
        outputs.require_folder(folder / "queries")
        draft, scans = wanted.drafted(folder)
        sources = locations.source_files(Workload(folder, draft.definition), wanted.source)
        checked = [
            CheckedFiles(files, *scan.checked(files, max_rejects))
            for scan, files in zip(scans, sources, strict=True)
        ]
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
