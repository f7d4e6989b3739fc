"""The main job, from sources to a result: set up, explore, and take the samples."""

import shutil
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from harness import progress
from harness.advise import exploration, proposal
from harness.engines.base import Engine
from harness.measure import resume
from harness.measure.job import Job, LoadedJob
from harness.measure.sampler import Sampler
from harness.results import storage
from harness.results.model import Query, Result, Run

SEED = 1


@dataclass(frozen=True)
class Sampling:
    engines: list[Engine]
    rounds: int
    timeout_seconds: float
    budget_seconds: float | None = None  # for exploring


def run(job: Job, sampling: Sampling, folder: Path, earlier: Result | None = None) -> Result:
    """With an `earlier` result, it takes only the missing samples. The caller holds the lock."""
    started, workspace = datetime.now(UTC), job.workspace
    with workspace.in_use():
        ready = job.set_up(folder)
        result, layouts = _without_samples(ready, sampling, started), list(ready.built)
        if sampling.budget_seconds:
            result.exploration = (earlier and earlier.exploration) or exploration.search(
                job, ready, result, sampling.engines, sampling.budget_seconds
            )
            layouts += (finalists := exploration.finalists(result.exploration, job, ready))
            result.unsupported += ready.unsupported_of(finalists, sampling.engines)
        result.layouts = [proposal.record(layout, ready, workspace) for layout in layouts]
    if earlier:
        result = resume.continued(earlier, result)

    def save() -> None:
        storage.write(result, folder)

    save()
    try:
        with workspace.noting_other_work(result.run.other_work):
            for engine in sampling.engines:
                Sampler(result, engine, ready.questions, layouts, save).run()
    except BaseException:
        progress.say(f"The samples so far are in {folder}. Repeat the command with --resume.")
        raise
    result.run.complete = True
    save()
    return result


def _without_samples(ready: LoadedJob, sampling: Sampling, started: datetime) -> Result:
    for engine in sampling.engines:
        ready.environment.versions |= engine.versions
    return Result(
        format=1,
        run=Run(
            started=started,
            engines=[engine.name for engine in sampling.engines],
            rounds=sampling.rounds,
            seed=SEED,
            timeout_seconds=sampling.timeout_seconds,
            read_seconds=sum(table.read_seconds for table in ready.tables.values()),
            parameters_from_data=ready.parameters_from_data,
            commit=_commit(),
        ),
        dataset=ready.dataset,
        environment=ready.environment,
        parameters=ready.parameters,
        queries=[
            Query(name=each.name, sql=each.sql, weight=each.weight, tables=each.tables)
            for each in ready.questions
        ],
        layouts=[],
        measurements=[],
        unsupported=list(ready.unsupported),
        answers={},
    )


def _commit() -> str | None:
    if not (git := shutil.which("git")):
        return None
    asked = [git, "rev-parse", "--quiet", "--verify", "--short=12", "HEAD"]
    return subprocess.run(asked, capture_output=True, text=True).stdout.strip() or None
