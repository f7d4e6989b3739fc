"""`harness bench`"""

from typing import Annotated

import typer

from harness import api, progress
from harness.cli import options
from harness.errors import CheckFailedError, InputError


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
    builder: options.BuilderOption = options.BuilderName.hive,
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
    budget: float | None = options.optional_duration(
        "Give --explore this long. The default is 15m."
    ),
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
    from harness.report import benchmark, decision, notes, terminal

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
        param=options.assignments(param),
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
