"""Chooses a job's sources, formats, builders and engines, and deletes the layouts it built."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from harness import needs
from harness.cluster import Cluster, lock
from harness.cluster.sql_only import SqlOnlyWorkspace
from harness.cluster.target import Target
from harness.cluster.workspace import HadoopWorkspace
from harness.connect.trino import require_client
from harness.engines.base import Engine
from harness.engines.hive import HiveOnMapReduce, HiveOnTez
from harness.engines.spark import Spark
from harness.engines.trino import TrinoEngine
from harness.errors import InputError
from harness.formats.base import TableFormat
from harness.formats.hive.format import HiveFormat, SqlOnlyHiveFormat
from harness.formats.iceberg import IcebergFormat
from harness.layouts import clean
from harness.layouts.base import Builder
from harness.layouts.hive import HiveBuilder
from harness.layouts.pig import PigBuilder
from harness.layouts.trino import TrinoBuilder
from harness.maintain.tier.commands import TieredLayouts
from harness.needs import Need
from harness.results.model import DEFAULT_BUILDER
from harness.run import check
from harness.run.job import Job
from harness.sources import locations
from harness.sources.base import Source
from harness.sources.files import FileSource
from harness.sources.table import TableSource
from harness.workload import catalog
from harness.workload.catalog import SAMPLE_SUFFIX, QueryFile, Workload, choose, find
from harness.workload.schema import Definition

ENGINES: dict[str, type[Engine]] = {
    engine.name: engine for engine in (HiveOnTez, HiveOnMapReduce, Spark, TrinoEngine)
}
BUILDERS: dict[str, Callable[[HadoopWorkspace], Builder]] = {"hive": HiveBuilder, "pig": PigBuilder}
FORMATS: dict[str, Callable[[HadoopWorkspace], TableFormat]] = {
    name: partial(IcebergFormat if name == "iceberg" else HiveFormat, cold=TieredLayouts())
    for name in ("text", "sequencefile", "orc", "parquet", "table", "iceberg")
}


@dataclass(frozen=True)
class JobRequest:
    workload: Workload
    source: Path | None = None
    scale: str | None = None
    layouts: list[str] | None = None
    queries: Sequence[QueryFile] = ()
    parameters: Sequence[str] = ()  # NAME=VALUE
    max_rejects: float = 0.01
    builder: str = DEFAULT_BUILDER
    engines: Sequence[str] = ()
    shares: Mapping[str, float] = field(default_factory=dict)  # of files to read, by table


def wire(request: JobRequest, target: Target) -> Job:
    """Put a job together, and refuse parts that conflict. No row is read and nothing is started."""
    definition, layouts = request.workload.definition, request.workload.layouts(request.layouts)
    workspace, formats = workspace_of(target, lambda: target.started(needed))
    engines = [ENGINES[name](workspace) for name in choose("engine", request.engines, ENGINES)]
    builders, foreign = dict.fromkeys([DEFAULT_BUILDER, request.builder]), target.foreign
    job = Job(
        workload=definition,
        layouts=layouts,
        queries=list(request.queries),
        parameters=catalog.given_parameters(definition, request.parameters),
        max_rejects=request.max_rejects,
        sources=_sources(request, workspace),
        workspace=workspace,
        formats=formats,
        check=partial(check.require_passed, foreign) if foreign else lambda: None,
        builders=[BUILDERS[name](workspace) for name in builders],
        engines=engines,
        by_format={} if Need.ICEBERG in target.lacks else {"iceberg": TrinoBuilder(workspace)},
    )
    needed = target.needs.union(*(x.needs for x in job.sources), *(x.needs for x in engines))
    stored = [definition.storage(x, y.name) for x in layouts.values() for y in definition.tables]
    if any(storage.is_iceberg for storage in stored):
        require_client()
        needed |= {Need.TRINO, Need.ICEBERG}
    if any(storage.keep_newest is not None for storage in stored):
        needed.add(Need.OBJECT_STORE)
    lacking = [*(x.lacks for x in job.builders), *(x.lacks for x in engines)]
    needs.check(needed, [target.lacks, *lacking])
    for builder in job.builders[1:]:
        if not any(builder in job.builders_of(layout) for layout in layouts.values()):
            raise InputError(
                f"{builder.name.capitalize()} builds {builder.builds}, and there is none among "
                "these layouts. Add such a layout to --layouts, or leave --builder out."
            )
    return job


def workspace_of(
    target: Target, start: Callable[[], Cluster]
) -> tuple[HadoopWorkspace, dict[str, TableFormat]]:
    workspace = target.workspace_type(start)
    if isinstance(workspace, SqlOnlyWorkspace):
        return workspace, dict.fromkeys(FORMATS, SqlOnlyHiveFormat(workspace, TieredLayouts()))
    return workspace, {name: format(workspace) for name, format in FORMATS.items()}


def _sources(request: JobRequest, workspace: HadoopWorkspace) -> list[Source]:
    definition = request.workload.definition
    found = locations.source_files(request.workload, request.source, request.scale)
    files = {each.table.name: each for each in found}
    return [
        TableSource(table, table.table, definition.prefix(table.name), workspace)
        if table.table
        else FileSource(replace(files[table.name], share=request.shares.get(table.name, 1)))
        for table in definition.tables
    ]


def delete_layouts(
    target: Target, dataset: str | None, is_dry_run: bool = False, wait: float | None = None
) -> list[str]:
    """Delete the layouts, and return the names of the data sets that had any."""
    prefixes = _prefixes(find(dataset).definition) if dataset else None
    target.found()  # fails if there is no cluster, so that none is started only to be cleaned
    with lock.waited_for(partial(target.exclusive, "clean"), wait):
        started = target.started(set())
        workspace, formats = workspace_of(target, lambda: started)
        if is_dry_run:
            return clean.with_builds(workspace, started, prefixes)
        return clean.clear(workspace, formats["text"], started, prefixes)


def _prefixes(definition: Definition) -> set[str]:
    """Return the prefixes of the workload's tables, and of their samples."""
    name = definition.name
    whole = {name, *(definition.prefix(table.name) for table in definition.tables)}
    return whole | {each.replace(name, name + SAMPLE_SUFFIX, 1) for each in whole}
