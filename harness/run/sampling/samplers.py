"""Chooses how each table is sampled, and fills in the queries' parameters from the samples."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harness.cluster.target import Target
from harness.predict.inputs import Inputs
from harness.predict.sample import SampleNeeds, Sampler, TableSample
from harness.run.job import parameter_values
from harness.run.sampling import local
from harness.run.wiring import JobRequest
from harness.sources import locations
from harness.sources.sampling.probes import BUDGET
from harness.sources.sampling.thinning import thinned
from harness.sql.spec import Spec
from harness.sql.statements import bind
from harness.verify.reference import Reference
from harness.workload import catalog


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
    sources = locations.source_files(request.workload, request.source, request.scale)
    with tempfile.TemporaryDirectory(prefix="harness-sample-") as folder:
        read = local.read(sources, Path(folder), request.max_rejects, BUDGET)
        tables = {each.definition.name: each for each in read}
        with closing(local.reference_of(read)) as reference:
            values = parameter_values(workload, needed, given, reference)
            reference.close()
            yield SampledInputs(
                queries=[
                    BoundQuery(x.name, bind(x.sql, values), workload.weight(x.name))
                    for x in request.queries
                ],
                parameters=values,
                sampler=lambda name, needs: local.sample(tables[name], needs),
                originals={name: each.original for name, each in tables.items()},
                reference=reference,
            )


def sampler_of(inputs: Inputs) -> Sampler:
    """Return the sampler of a job that has read its sources."""

    def sample(name: str, needs: SampleNeeds) -> TableSample:
        rows = inputs.tables[name].rows
        assert rows
        with tempfile.TemporaryDirectory(prefix="harness-sample-") as folder:
            return local.sample(thinned(rows, Path(folder, "rows.parquet"), BUDGET), needs)

    return sample
