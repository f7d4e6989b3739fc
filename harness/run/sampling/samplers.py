"""Chooses how each table is sampled, and fills in the queries' parameters from the samples."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from harness.cluster.target import Target
from harness.errors import InputError
from harness.needs import Need
from harness.predict.inputs import Inputs
from harness.predict.sample import SampleNeeds, Sampler, TableSample
from harness.run.job import parameter_values
from harness.run.sampling import local, remote
from harness.run.wiring import JobRequest, workspace_of
from harness.sources import locations
from harness.sources.sampling.probes import BUDGET
from harness.sources.sampling.thinning import thinned
from harness.sources.table import prepare
from harness.sql.spec import Spec
from harness.sql.statements import bind
from harness.verify.reference import HiveReference, Reference
from harness.workload import catalog
from harness.workload.schema import Definition


class BoundQuery(NamedTuple):
    name: str
    sql: str  # with its parameters filled in
    weight: float


@dataclass(frozen=True)
class SampledInputs:
    queries: list[BoundQuery]
    parameters: dict[str, str]
    sampler: Sampler
    originals: Mapping[str, Spec | None]
    reference: Reference  # it answers from the samples


@contextmanager
def sampled(request: JobRequest, target: Target | None) -> Iterator[SampledInputs]:
    """Read a part of each source. Only tables of the cluster need a target, and its lock."""
    workload = request.workload.definition
    given = catalog.given_parameters(workload, request.parameters)
    needed = catalog.needed_parameters(workload, request.queries)
    is_on_cluster = any(table.table for table in workload.tables)
    with _of_tables(workload, target) if is_on_cluster else _of_files(request) as found:
        values = parameter_values(workload, needed, given, found.reference)
        found.reference.close()
        queries = [
            BoundQuery(x.name, bind(x.sql, values), workload.weight(x.name))
            for x in request.queries
        ]
        yield replace(found, queries=queries, parameters=values)


def sampler_of(inputs: Inputs) -> Sampler:
    """Return the sampler of a job that has read its sources."""

    def sample(name: str, needs: SampleNeeds) -> TableSample:
        table = inputs.tables[name]
        if table.rows:
            with tempfile.TemporaryDirectory(prefix="harness-sample-") as folder:
                return local.sample(thinned(table.rows, Path(folder, "rows"), BUDGET), needs)
        assert table.workspace and table.original
        with remote.session(table.workspace) as hive:
            sampler = remote.RemoteSampler(table.definition, table.original, hive, table.workspace)
            found, read = sampler.sample(needs), table.dataset
        return replace(found, total_rows=read.rows, total_bytes=read.bytes, total_files=read.files)

    return sample


@contextmanager
def _of_files(request: JobRequest) -> Iterator[SampledInputs]:
    sources = locations.source_files(request.workload, request.source, request.scale)
    with tempfile.TemporaryDirectory(prefix="harness-sample-") as folder:
        read = local.read(sources, Path(folder), request.max_rejects, BUDGET)
        tables = {each.definition.name: each for each in read}
        originals = {name: each.original for name, each in tables.items()}
        with closing(local.reference_of(read)) as reference:
            yield SampledInputs(
                [], {}, lambda name, needs: local.sample(tables[name], needs), originals, reference
            )


@contextmanager
def _of_tables(workload: Definition, target: Target | None) -> Iterator[SampledInputs]:
    if not target:
        raise InputError(f"{workload.name} reads a table, so its prediction needs the cluster.")
    workspace, _ = workspace_of(target, lambda: target.started(target.needs | {Need.CLUSTER_TABLE}))
    with workspace.restored(), workspace.in_use():
        specs = [(x, prepare(x, x.table, workspace)[0]) for x in workload.tables if x.table]
        with remote.session(workspace) as hive:
            tables = {x.name: remote.RemoteSampler(x, spec, hive, workspace) for x, spec in specs}
            yield SampledInputs(
                queries=[],
                parameters={},
                sampler=lambda name, needs: tables[name].sample(needs),
                originals={table.name: spec for table, spec in specs},
                reference=HiveReference(
                    lambda: remote.with_copies(hive, tables.values()),
                    {name: each.name for name, each in tables.items()},
                ),
            )
