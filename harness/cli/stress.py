"""`harness stress`"""

from pathlib import Path

from harness import outputs, progress
from harness.cli import options
from harness.cli.options import option
from harness.errors import CheckFailedError, InputError
from harness.report import formats, terminal

STRESS_REPORTS = ("stress.md", "stress.html")


def stress(
    dataset: str | None = options.DATASET,
    source: Path | None = options.SOURCE,
    scale: options.Scale | None = options.SCALE,
    layouts: str | None = options.LAYOUTS,
    queries: str | None = options.QUERIES,
    engine: str | None = option("trino", "Run the queries on Trino instead of Hive."),
    users: str = option("N,M", "Run one stage with each of these user counts.", default="1,2,4"),
    duration: float = options.duration("Run each stage for this long on each layout.", "60s"),
    param: list[str] | None = options.PARAM,
    out: Path | None = options.OUT_FOLDER,
    timeout: float = options.duration("Cancel any query that takes longer than this.", "5m"),
    max_rejects: float = options.MAX_REJECTS,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Query each layout with several concurrent users, and check every answer."""
    from harness.cluster import target
    from harness.report import stress
    from harness.results.stress import FILE_NAME
    from harness.run import folders, wiring
    from harness.run.stress import command
    from harness.workload import catalog

    counts = [int(each) if each.isdecimal() else 0 for each in options.names(users) or [""]]
    if not all(counts):
        raise InputError(f"--users takes numbers from 1 up, such as 1,2,4, not {users!r}.")
    workload = catalog.with_source(dataset, source, scale)
    folder = out or folders.default(f"stress-{workload.definition.name}")
    folders.require_outside_sources(folder, workload, source, scale)
    outputs.require_folder(folder, STRESS_REPORTS)
    if (folder / FILE_NAME).exists():
        raise InputError(f"{folder} already holds a stress result. Choose another --out.")
    where = target.choose(cluster)
    engines = dict.fromkeys([where.engine, "trino"])
    request = wiring.JobRequest(
        workload,
        source,
        scale,
        layouts=options.names(layouts),
        queries=workload.queries(options.names(queries), options.names(layouts)),
        parameters=param or [],
        max_rejects=max_rejects,
        engines=catalog.choose("engine", [engine or where.engine], engines),
    )
    job = wiring.wire(request, where)
    with where.exclusive("stress"):
        started = where.started(job.engines[0].needs)
        result = command.run(job, started, counts, duration, timeout, folder)

    report = stress.report(result)
    for name in STRESS_REPORTS:
        formats.write(report, folder / name)
    terminal.show_summary(report)
    progress.say(f"The report is {folder / 'stress.html'}")
    if errors := sum(len(stage.errors) for stage in result.stages):
        raise CheckFailedError(f"{errors} answers are wrong or failed.")
