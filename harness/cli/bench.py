"""`harness bench`"""

from pathlib import Path
from typing import TYPE_CHECKING

from harness import api, progress
from harness.cli import options
from harness.cli.options import duration, flag, option
from harness.errors import CheckFailedError, InputError
from harness.report import terminal

if TYPE_CHECKING:
    from harness.results.model import Result


def bench(
    dataset: str | None = options.DATASET,
    source: Path | None = options.SOURCE,
    scale: options.Scale | None = options.SCALE,
    layouts: str | None = options.LAYOUTS,
    queries: str | None = options.QUERIES,
    engine: str | None = option("A,B", "Run on tez, mr, spark or trino (default: the cluster's)."),
    builder: options.BuilderName = options.BUILDER,
    runs: int | None = option("N", "Time each query N times on each layout.", min=1, max=1000),
    for_gate: bool = flag("--for-gate", "Take at least 10 timed runs, for `harness compare`."),
    explore: bool = flag("--explore", "Also measure the layouts that are predicted to be best."),
    budget: float | None = duration("Let --explore add this much time (default: 15m)."),
    sample: float | None = option(
        "10%|1GB",
        "Measure a sample (up to 50%) of the largest table, and predict the times for the whole.",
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

    Each layout is built as a copy, so your table or files are only read. It must give the same
    answers as the original. By default, a query is timed 3 times, or up to 10 if layouts are tied.

    The output folder gets report.html and result.json. To convert your table to the recommended
    layout, pass that folder to `harness apply`. `harness clean` deletes the copies.
    """
    from harness.report import benchmark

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
    name_files(run.folder)
    require_compared(run.result)


def name_files(folder: Path, is_json: bool = False) -> None:
    from harness.report.advice import FILE_NAME

    if (script := folder / FILE_NAME).exists() and not is_json:
        print(f"  Script: {script}")
    progress.say(f"The report is {folder / 'report.html'}")


def require_compared(result: "Result") -> None:
    """Fail if an answer was wrong, or if the run has too few timed runs to compare two layouts."""
    from harness.report import decision, notes

    if wrong := sum(not cell.is_right for cell in result.measurements):
        total = len(result.measurements)
        raise CheckFailedError(f"{wrong} of {total} answers are wrong or failed.")
    if decision.is_unmeasured(result):
        raise InputError(
            "No two layouts were timed on every query, so nothing was compared. "
            f"{notes.how_to_add_rounds(result)}"
        )
