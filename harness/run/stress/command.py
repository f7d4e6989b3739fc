"""Runs a stress test: builds the layouts, and starts the process that simulates the users."""

import pickle
import subprocess
import sys
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from harness import progress
from harness.cluster import Cluster
from harness.connect.yarn import OWN_TAG
from harness.errors import UnavailableError
from harness.results import storage
from harness.results.stress import FILE_NAME, StressResult
from harness.run.job import Job
from harness.run.stress.plan import StressPlan, tasks_per_user

SESSION_END_SECONDS = 30


@dataclass(frozen=True)
class Assignment:
    """The input of the process that simulates the users."""

    plan: StressPlan
    users: list[int]  # ascending, since each stage keeps the connections of the one before
    result: StressResult
    folder: Path


def run(
    job: Job, cluster: Cluster, users: list[int], duration: float, timeout: float, folder: Path
) -> StressResult:
    """Run one stage for each layout and number of users. The caller holds the cluster's lock."""
    (engine,) = job.engines
    tasks = tasks_per_user(cluster, max(users)) if engine.runs_in_hive else None
    with job.workspace.in_use():
        ready = job.set_up(folder)
    ready.environment.versions |= engine.versions
    result = StressResult(
        format=1,
        started=datetime.now(UTC),
        engine=engine.name,
        dataset=ready.dataset,
        environment=ready.environment,
        parameters=ready.parameters,
        duration_seconds=duration,
        tasks_per_user=tasks,
    )
    plan = StressPlan.of(ready, cluster, tasks, timeout, engine)
    assignment = Assignment(plan, sorted(set(users)), result, folder)
    saved, found = folder / FILE_NAME, list[str]()
    try:
        swarm = [sys.executable, "-P", "-m", "harness.run.stress.swarm"]
        with job.workspace.noting_other_work(found):
            if subprocess.run(swarm, input=pickle.dumps(assignment)).returncode:
                kept = f" Its finished stages are in {folder}." if saved.exists() else ""
                raise UnavailableError(f"The stress test stopped early.{kept}")
    finally:
        if left := _wait_until_idle(cluster):
            progress.warn(f"These YARN applications still run: {', '.join(sorted(left))}")
    result = StressResult.model_validate_json(saved.read_bytes())
    result.other_work = found
    storage.write(result, folder, FILE_NAME)
    return result


def _wait_until_idle(cluster: Cluster) -> list[str]:
    """Wait for the harness's own YARN applications, and return any that still run."""
    deadline = time.monotonic() + SESSION_END_SECONDS
    while (left := cluster.running_applications(OWN_TAG)) and time.monotonic() < deadline:
        time.sleep(0.5)
    return left
