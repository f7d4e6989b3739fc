"""The main job: from a source to a result."""

import shutil
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from harness import progress
from harness.cluster import other_work
from harness.measure import resume
from harness.measure.exploration import Explorer
from harness.measure.job import Job, Ready
from harness.measure.sampler import Sampler
from harness.results import storage
from harness.results.model import Query, Result, Run
from harness.workload import filters
from harness.workload.layout import Layout
from harness.workload.schema import Definition

SEED = 1


@dataclass(frozen=True)
class Sampling:
    engines: list[str]
    rounds: int
    timeout_seconds: float
    budget_seconds: float | None = None  # for exploring


def run(job: Job, sampling: Sampling, folder: Path, earlier: Result | None) -> Result:
    """The caller holds the cluster's lock."""
    started = datetime.now(UTC)
    explorer = None
    if sampling.budget_seconds:
        explorer = Explorer(sampling.budget_seconds, earlier.exploration if earlier else None)
    ready, definition = job.set_up(folder, explorer), job.source.workload.definition
    result = _unmeasured(ready, definition, sampling, started)
    yarn = ready.cluster.yarn()
    if explorer:
        with other_work.noted(yarn, result.run.other_work):
            result.layouts += explorer.finalists(result, ready.questions, ready.cluster)
        result.exploration = explorer.record
    for layout in result.layouts:
        layout.rewrites = _rewrites(
            result.queries, definition, Layout.model_validate(layout.definition)
        )
    if earlier:
        result = resume.continued(earlier, result)
    storage.write(result, folder)
    try:
        with other_work.noted(yarn, result.run.other_work):
            for engine in sampling.engines:
                sampler = Sampler(
                    result, engine, ready.questions, lambda: storage.write(result, folder)
                )
                sampler.run(ready.cluster)
    except BaseException:
        progress.say(f"The samples so far are in {folder}. Repeat the command with --resume.")
        raise
    result.run.complete = True
    storage.write(result, folder)
    return result


def _rewrites(queries: list[Query], definition: Definition, layout: Layout) -> dict[str, str]:
    changes = {query.name: filters.rewrite(query.sql, definition, layout) for query in queries}
    return {name: change for name, change in changes.items() if change}


def _commit() -> str | None:
    if not (git := shutil.which("git")):
        return None
    asked = [git, "rev-parse", "--quiet", "--verify", "--short=12", "HEAD"]
    return subprocess.run(asked, capture_output=True, text=True).stdout.strip() or None


def _unmeasured(
    ready: Ready, definition: Definition, sampling: Sampling, started: datetime
) -> Result:
    environment = ready.environment
    if "spark" in sampling.engines:
        environment.versions["spark"] = version("pyspark")
    return Result(
        format=1,
        run=Run(
            started=started,
            engines=sampling.engines,
            rounds=sampling.rounds,
            seed=SEED,
            timeout_seconds=sampling.timeout_seconds,
            read_seconds=ready.read_seconds,
            parameters_from_data=ready.parameters_from_data,
            commit=_commit(),
        ),
        dataset=ready.dataset,
        environment=environment,
        parameters=ready.parameters,
        queries=[
            Query(name=each.name, sql=each.sql, weight=definition.weights.get(each.name, 1))
            for each in ready.questions
        ],
        layouts=ready.layouts,
        measurements=[],
        answers={},
    )
