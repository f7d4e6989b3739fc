"""Runs a benchmark, and writes its folder."""

import shlex
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from harness import outputs
from harness.api import calls
from harness.api.calls import AnyPath
from harness.cluster import target
from harness.errors import InputError
from harness.progress import Progress
from harness.report import advice, engines, formats
from harness.report import benchmark as reporting
from harness.results import history, prediction, statistics, storage
from harness.results.model import DEFAULT_BUILDER, Result
from harness.run import benchmark, folders, wiring
from harness.run.benchmark import RunSettings
from harness.workload import catalog

REPORT_FILES = ("report.md", "report.html")
GATE_RUNS = 10  # docs/reference/comparison.md says what that many can tell
EXPLORING_SECONDS = 15 * 60
TIMEOUT_SECONDS = 30 * 60


@dataclass(frozen=True)
class Benchmark:
    folder: Path
    result: Result

    @property
    def recommended(self) -> str | None:
        """The name of the layout to use, which may be the starting one, or else None."""
        if not ((found := prediction.recommend(self.result)) and found.can_tell):
            return None
        return found.chosen.layout.name

    @property
    def wrong_answers(self) -> int:
        """The number of measurements whose query failed or gave a wrong answer."""
        return sum(not cell.is_right for cell in self.result.measurements)


def bench(
    dataset: AnyPath | None = None,
    *,
    source: AnyPath | None = None,
    scale: str | None = None,
    layouts: str | Iterable[str] | None = None,
    queries: str | Iterable[str] | None = None,
    engine: str | Iterable[str] | None = None,
    builder: str = DEFAULT_BUILDER,
    runs: int | None = None,
    for_gate: bool = False,
    explore: bool = False,
    budget: float | None = None,
    sample: float | None = None,
    time_limit: float | None = None,
    param: Mapping[str, str] | None = None,
    out: AnyPath | None = None,
    resume: bool = False,
    timeout: float = TIMEOUT_SECONDS,
    max_rejects: float = 0.01,
    cluster: AnyPath | None = None,
    progress: Progress | None = None,
) -> Benchmark:
    """Store a data set in several layouts, time its queries on each, and check every answer.

    Times are in seconds. `sample` is a share of the table or, from 1 on, a number of bytes.
    A wrong answer raises no error: read `wrong_answers`.
    """
    calls.require_positive(budget=budget, sample=sample, time_limit=time_limit)
    require_valid(runs, timeout, scale, max_rejects)
    catalog.choose("builder", [builder], wiring.BUILDERS)
    if sample and (resume or explore):
        raise InputError("--sample cannot be combined with --resume or --explore. Leave one out.")
    if for_gate and runs and runs < GATE_RUNS:
        raise InputError(f"--for-gate takes at least {GATE_RUNS} timed runs. Leave out --runs.")
    if budget and not explore:
        raise InputError("--budget is the time for --explore. Add --explore, or leave it out.")
    deadline = time_limit and time.monotonic() + time_limit
    with calls.job(progress):
        files, named = calls.path(source), calls.listed(layouts) or None
        workload = catalog.with_source(str(dataset) if dataset else None, files, scale)
        folder = calls.path(out) or folders.default(workload.definition.name, resume)
        folders.require_outside_sources(folder, workload, files, scale)
        outputs.require_folder(folder, [storage.FILE_NAME, *REPORT_FILES, advice.FILE_NAME])
        if (saved := folder / storage.FILE_NAME).exists() and not resume:
            raise InputError(f"{folder} holds a result. Choose another --out, or add --resume.")
        asked = workload.queries(calls.listed(queries) or None, named)
        where = target.choose(calls.path(cluster))
        request = wiring.JobRequest(
            workload,
            files,
            scale,
            layouts=named,
            queries=asked,
            parameters=[f"{name}={value}" for name, value in (param or {}).items()],
            max_rejects=max_rejects,
            builder=builder,
            engines=calls.listed(engine) or [where.engine],
        )
        job, fixed = wiring.wire(request, where), runs or (GATE_RUNS if for_gate else 0)
        exploring = (budget or EXPLORING_SECONDS) if explore else None
        rounds = fixed or statistics.MOST_ROUNDS
        settings = RunSettings(job.engines, rounds, timeout, exploring, not fixed, deadline)
        if learnt := history.read(workload.folder):
            given = {"--dataset": dataset, "--source": source, "--cluster": cluster}
            words = [str(word) for option in given.items() if option[1] for word in option]
            command = shlex.join(["harness", "bench", *words])
            settings = replace(settings, history=learnt, command=command)
        with where.exclusive("bench"):
            if sample:
                result = benchmark.run_on_sample(request, where, sample, settings, folder)
            else:
                earlier = storage.read(saved) if saved.exists() else None
                settings = replace(settings, shares_session=not fixed)
                with job.workspace.in_use():
                    result = benchmark.run(job, settings, folder, earlier)
        write_report(result, folder)
        return Benchmark(folder, result)


def require_valid(
    runs: int | None, timeout: float | None, scale: str | None, max_rejects: float
) -> None:
    calls.require_positive(runs=runs, timeout=timeout)
    if not isinstance(runs, int | None):
        raise InputError(f"`runs` must be a whole number, but it is {runs!r}.")
    calls.require_share(max_rejects)
    catalog.choose("scale", [scale or "small"], dict.fromkeys(["small", "full"]))


def write_report(result: Result, folder: Path) -> None:
    report, scripts = reporting.report(result), engines.other_scripts(result)
    for name in REPORT_FILES:
        formats.write(report, folder / name)
    if (advised := prediction.recommend(result)) and advised.script:
        scripts[advice.FILE_NAME] = advised.script
    for name, script in scripts.items():
        (folder / name).write_text(script, encoding="utf-8")
