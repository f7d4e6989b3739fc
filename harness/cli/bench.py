"""`harness bench`, `harness stress`, `harness load` and `harness clean`"""

from pathlib import Path

from harness import api, outputs, progress
from harness.cli import change, options
from harness.cli.options import duration, flag, option
from harness.errors import CheckFailedError, InputError
from harness.report import formats, terminal
from harness.report.document import Paragraph

STRESS_REPORTS = ("stress.md", "stress.html")


def bench(
    dataset: str | None = options.DATASET,
    source: Path | None = options.SOURCE,
    scale: options.Scale | None = options.SCALE,
    layouts: str | None = options.LAYOUTS,
    queries: str | None = options.QUERIES,
    engine: str | None = option("A,B", "Run on tez, mr, spark or trino (default: the cluster's)."),
    builder: options.BuilderName = options.BUILDER,
    runs: int | None = option("N", "Time each query this often on each layout.", min=1, max=1000),
    for_gate: bool = flag("--for-gate", "Take at least 10 timed runs, for `harness compare`."),
    explore: bool = flag("--explore", "Also search for layouts that suit the queries' filters."),
    budget: float | None = duration("Let --explore search for this long (default: 15m)."),
    sample: float | None = option(
        "10%|1GB",
        "Measure a sample of the largest table, at most half, and predict the times for all of it.",
        parser=options.parse_share_or_size,
    ),
    time_limit: float | None = duration("Stop after this long, and report the timed runs so far."),
    param: list[str] | None = options.PARAM,
    out: Path | None = options.OUT_FOLDER,
    resume: bool = flag("--resume", "Continue the run in --out, or the last unfinished run."),
    timeout: float = duration("Cancel any query that takes longer than this.", "30m"),
    max_rejects: float = options.MAX_REJECTS,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Time a workload's queries on several layouts, and recommend the best layout.

    Each layout is built as a copy, so your table or files are only read. Every answer is checked.
    Without --runs, each query gets 3 timed runs per layout, or up to 10 if the choice is close.

    The output folder gets report.html and result.json. To convert your table to the recommended
    layout, pass that folder to `harness apply`. `harness clean` deletes the copies.
    """
    from harness.report import benchmark, decision, notes

    run = api.bench(
        dataset,
        source=source,
        scale=scale,
        layouts=options.names(layouts),
        queries=options.names(queries),
        engine=options.names(engine),
        builder=builder,
        runs=runs,
        for_gate=for_gate,
        explore=explore,
        budget=budget,
        sample=sample,
        time_limit=time_limit,
        param=options.assignments("--param", param),
        out=out,
        resume=resume,
        timeout=timeout,
        max_rejects=max_rejects,
        cluster=cluster,
        progress=progress.current(),
    )
    terminal.show_summary(benchmark.report(run.result))
    progress.say(f"The report is {run.folder / 'report.html'}")
    if run.wrong_answers:
        total = len(run.result.measurements)
        raise CheckFailedError(f"{run.wrong_answers} of {total} answers are wrong or failed.")
    if decision.is_unmeasured(run.result):
        raise InputError(
            "No two layouts were timed on every query, so nothing was compared. "
            f"{notes.how_to_add_rounds(run.result)}"
        )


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


def load(
    dataset: str | None = options.DATASET,
    source: Path | None = options.SOURCE,
    scale: options.Scale | None = options.SCALE,
    layouts: str | None = options.LAYOUTS,
    builder: options.BuilderName = options.BUILDER,
    max_rejects: float = options.MAX_REJECTS,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Build a workload's layouts on the cluster, without timing any query."""
    from harness.cluster import target
    from harness.report import benchmark
    from harness.run import folders, wiring
    from harness.workload import catalog

    workload = catalog.with_source(dataset, source, scale)
    name = workload.definition.name
    folder = folders.default(f"load-{name}")  # made only if rows are rejected
    folders.require_outside_sources(folder, workload, source, scale)
    request = wiring.JobRequest(
        workload, source, scale, options.names(layouts), max_rejects=max_rejects, builder=builder
    )
    job = wiring.wire(request, where := target.choose(cluster))
    with where.exclusive("load"), job.workspace.in_use():
        built = job.set_up(folder).built
    views = dict.fromkeys(view for layout in built for view in layout.views.values())
    listing = ", ".join(f"{job.workspace.database}.{view}" for view in views)
    table = benchmark.layouts_table([layout.record() for layout in built])
    terminal.show([table, Paragraph(f"Loaded {name}. Query its layouts through: {listing}")])


def clean(
    dataset: str | None = option("NAME|DIR", "Delete only the layouts of this workload."),
    cluster: Path | None = options.CLUSTER,
    table: str | None = option("DB.TABLE", "Delete this table's old files, and no layouts."),
    yes: bool = flag("--yes", "With --table, do not ask for confirmation."),
) -> None:
    """Delete the layouts that the harness built, or the old files of a changed table.

    Without --table, it deletes the copies that `bench`, `stress` and `load` made. With --table, it
    deletes the files that `compact` or `apply` replaced, so those changes can no longer be undone.
    """
    if table:
        change.clean(table, yes, cluster)
        return
    from harness.cluster import target
    from harness.run import wiring

    removed = wiring.delete_layouts(target.choose(cluster), dataset)
    print(f"Removed the layouts of {', '.join(removed)}." if removed else "There was no layout.")
