"""`harness stress`"""

from typing import Annotated

import typer

from harness import outputs
from harness.cli import options
from harness.errors import CheckFailedError, InputError

REPORT_FILES = ("stress.md", "stress.html")


def stress(
    dataset: options.DatasetOption = None,
    source: options.SourceOption = None,
    scale: options.ScaleOption = None,
    layouts: options.LayoutsOption = None,
    queries: options.QueriesOption = None,
    engine: Annotated[str | None, typer.Option(metavar="trino", help="By default, Hive.")] = None,
    users: Annotated[str, typer.Option(metavar="N,M", help="A stage for each number.")] = "1,2,4",
    duration: float = options.duration("60s", "How long each stage lasts on each layout."),
    param: options.ParamOption = None,
    out: options.OutFolderOption = None,
    timeout: float = options.duration("5m", "Cancel a query that takes longer."),
    max_rejects: float = options.max_rejects(),
    cluster: options.ClusterOption = None,
) -> None:
    """Query each layout with several users at once, and check every answer."""
    from harness import progress
    from harness.cluster import target
    from harness.report import formats, stress, terminal
    from harness.results.stress import FILE_NAME
    from harness.run import folders, wiring
    from harness.run.stress import command
    from harness.workload import catalog
    from harness.workload.catalog import choose

    counts = [int(each) if each.isdecimal() else 0 for each in options.names(users) or [""]]
    if not all(counts):
        raise InputError(f"--users takes numbers from 1 up, such as 1,2,4, not {users!r}.")
    workload = catalog.with_source(dataset, source, scale)
    folder = out or folders.default(f"stress-{workload.definition.name}")
    folders.require_outside_sources(folder, workload, source, scale)
    outputs.require_folder(folder, REPORT_FILES)
    if (folder / FILE_NAME).exists():
        raise InputError(f"{folder} holds a stress result. Choose another --out.")
    where = target.choose(cluster)
    request = wiring.JobRequest(
        workload,
        source,
        scale,
        layouts=options.names(layouts),
        queries=workload.queries(options.names(queries), options.names(layouts)),
        parameters=param or [],
        max_rejects=max_rejects,
        engines=choose("engine", [engine or where.engine], dict.fromkeys([where.engine, "trino"])),
    )
    job = wiring.wire(request, where)
    with where.exclusive("stress"):
        started = where.started(job.engines[0].needs)
        result = command.run(job, started, counts, duration, timeout, folder)

    report = stress.report(result)
    for name in REPORT_FILES:
        formats.write(report, folder / name)
    terminal.show_summary(report)
    progress.say(f"The report is {folder / 'stress.html'}")
    if errors := sum(len(stage.errors) for stage in result.stages):
        raise CheckFailedError(f"{errors} answers are wrong or failed.")
