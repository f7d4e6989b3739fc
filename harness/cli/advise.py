"""`harness advise`"""

from pathlib import Path

from harness import api, progress
from harness.cli import options
from harness.cli.bench import name_files, require_compared
from harness.cli.init import DraftArguments, draft_options
from harness.cli.options import duration, flag, option
from harness.errors import InputError
from harness.report import terminal


@options.including(draft_options)
def advise(
    given: DraftArguments,
    dataset: str | None = options.DATASET,
    files: Path | None = option("PATH", "With --dataset, read these files instead.", "--source"),
    scale: options.Scale | None = options.SCALE,
    param: list[str] | None = options.PARAM,
    engine: str | None = option("NAME", "Advise for tez (the usual default), mr, spark or trino."),
    predict_only: bool = flag("--predict-only", "Predict from a sample, and build nothing."),
    runs: int | None = option("N", "Time each query N times on each layout.", min=1, max=1000),
    timeout: float | None = duration("Cancel any query that takes longer (default: 30m)."),
    out: Path | None = options.OUT_FOLDER,
    as_json: bool = flag("--json", "Print the forecast as JSON instead of the report."),
) -> None:
    """Predict hundreds of layouts, and build and measure only the best.

    Give a SOURCE of files or a --table, with --queries or --query-log, as for `harness init`. Or
    give a workload with --dataset. Then --queries takes the names of its queries, as in a,b.

    The best layout is built as a copy, and timed against the present one with every answer checked.
    The report also says what each filter of your queries skips. To convert your table, pass the
    output folder to `harness apply`. With --predict-only, files need no cluster.

    --name and the options below it are only for files, and are rarely needed.
    """
    from harness.report import coverage
    from harness.results import history

    if files and not dataset:
        raise InputError("--source goes with --dataset. Name your files without that option.")
    if dataset and given["source"]:
        raise InputError("With --dataset, name the files with --source, and not as SOURCE.")
    given["source"] = files or given["source"]
    advice = api.advise(
        **given,
        dataset=dataset,
        scale=scale,
        param=options.assignments("--param", param),
        engine=engine,
        predict_only=predict_only,
        runs=runs,
        timeout=timeout,
        out=out,
        progress=progress.current(),
    )
    if as_json:
        print(advice.forecast.model_dump_json(indent=1))
    else:
        if learnt := history.read(advice.workload.folder):
            terminal.show(coverage.blocks(learnt))
        terminal.show_summary(advice.report())
    name_files(advice.folder, is_json=as_json)
    if advice.result:
        require_compared(advice.result)
