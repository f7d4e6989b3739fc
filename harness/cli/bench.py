"""`harness bench`"""

import time
from pathlib import Path
from typing import Annotated

import typer

from harness.cli import options, outputs
from harness.errors import FindingError, HarnessError

REPORT_FILES = ("report.md", "report.html")
GATE_SAMPLES = 10  # docs/ci.md says what that many can tell


def bench(
    dataset: options.DatasetOption = None,
    source: options.SourceOption = None,
    scale: options.ScaleOption = None,
    layouts: options.LayoutsOption = None,
    queries: options.QueriesOption = None,
    engine: Annotated[
        str | None,
        typer.Option(metavar="tez,mr,spark,trino", help="By default, the cluster's own."),
    ] = None,
    builder: options.BuilderOption = options.Builder.hive,
    runs: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=1000,
            metavar="N",
            help="Samples a cell. By default 3, and up to 10 where the choice is still open.",
        ),
    ] = None,
    for_gate: Annotated[
        bool, typer.Option("--for-gate", help="Take enough samples for `harness compare`.")
    ] = False,
    explore: Annotated[
        bool, typer.Option("--explore", help="Also try layouts that suit the queries' filters.")
    ] = False,
    budget: float = options.duration("15m", "How long --explore may build and screen them."),
    sample: float | None = options.sample(),
    time_limit: float | None = options.optional_duration("Stop by then, with the samples so far."),
    param: options.ParamOption = None,
    out: options.OutFolderOption = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the run in --out, or the last unfinished.")
    ] = False,
    timeout: float = options.duration("30m", "Cancel a query that takes longer."),
    max_rejects: float = options.max_rejects(),
    cluster: options.ClusterOption = None,
) -> None:
    """Store a data set in several layouts, time its queries on each and check every answer."""
    deadline = time_limit and time.monotonic() + time_limit
    if sample and (resume or explore):
        raise HarnessError("--sample goes with neither --resume nor --explore.")
    from harness import bench, progress
    from harness.cluster import target
    from harness.measure import wiring
    from harness.report import advice, benchmark, decision, formats, notes, terminal
    from harness.report import engines as shown_engines
    from harness.results import statistics, storage
    from harness.results.choice import advise
    from harness.sources import locations

    workload = options.workload(dataset, source, scale)
    folder = _folder(out, workload.definition.name, resume)
    options.require_apart(folder, locations.of(workload, source, scale))
    outputs.require_folder(folder, [storage.FILE_NAME, *REPORT_FILES, advice.FILE_NAME])
    saved = folder / storage.FILE_NAME
    if saved.exists() and not resume:
        raise HarnessError(f"{folder} holds a result. Choose another --out, or add --resume.")
    asked, where = (
        workload.queries(options.names(queries), options.names(layouts)),
        target.of(cluster),
    )
    request = wiring.JobRequest(
        workload,
        source,
        scale,
        layouts=options.names(layouts),
        queries=asked,
        parameters=param or [],
        max_rejects=max_rejects,
        builder=builder,
        engines=options.names(engine) or [where.engine],
    )
    job = wiring.wire(request, where)
    rounds = max(runs or 0, GATE_SAMPLES if for_gate else 0) or statistics.MOST_ROUNDS
    sampling = bench.Sampling(
        job.engines, rounds, timeout, budget if explore else None, not (runs or for_gate), deadline
    )
    with where.exclusive("bench"):
        if sample:
            result = bench.run_on_samples(request, where, sample, sampling, folder)
        else:
            result = bench.run(
                job, sampling, folder, storage.read(saved) if saved.exists() else None
            )

    report = benchmark.report(result)
    for name in REPORT_FILES:
        formats.write(report, folder / name)
    if (advised := advise(result)) and advised.script:
        (folder / advice.FILE_NAME).write_text(advised.script, encoding="utf-8")
    for name, script in shown_engines.other_scripts(result).items():
        (folder / name).write_text(script, encoding="utf-8")
    terminal.show_summary(report)
    progress.say(f"The report is {folder / 'report.html'}")
    if wrong := sum(not cell.is_right for cell in result.measurements):
        raise FindingError(f"{wrong} of {len(result.measurements)} answers are wrong or failed.")
    if decision.is_unmeasured(result):
        raise HarnessError(
            "No two layouts were timed on every query, so nothing was compared. "
            f"{notes.more_samples(result)}"
        )


def _folder(out: Path | None, dataset: str, resume: bool) -> Path:
    from harness.results import storage

    if out:
        return out
    if resume:
        for file in sorted(options.REPORTS.glob(f"{dataset}-*/{storage.FILE_NAME}"), reverse=True):
            if not storage.read(file).run.complete:
                return file.parent
    return options.new_run_folder(dataset)
