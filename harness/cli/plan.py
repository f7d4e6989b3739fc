"""`harness plan` and `harness status`"""

from pathlib import Path

from harness import api, progress
from harness.cli import options
from harness.cli.options import argument, duration, flag, option
from harness.report import terminal


def plan(
    more_logs: list[Path] | None = argument("LOG", "Further logs, for --query-log *.log.", None),
    database: list[str] | None = option("NAME", "Plan only for this database (default: all)."),
    query_log: list[Path] | None = options.QUERY_LOG,
    policy: Path | None = option(
        "FILE", "Follow the tables, actions and limits in this YAML file."
    ),
    time_limit: float | None = duration(
        "Measure changes until this time has passed (default: 1h)."
    ),
    predict_only: bool = flag("--predict-only", "Measure nothing, and read no rows."),
    allow_predicted: bool = flag(
        "--allow-predicted", "Also plan conversions that are not measured."
    ),
    out: Path | None = option(
        "DIR", "Write the plan into this folder, in place of an earlier plan."
    ),
    as_json: bool = flag("--json", "Print the plan as JSON instead of the report."),
    wait: float | None = options.WAIT,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Choose for each table of a warehouse whether to compact it, convert it or leave it.

    The command predicts what each change would save, and measures the most valuable changes on
    copies. It changes none of your tables: pass its folder to `harness apply` for that. It also
    compares what earlier plans promised with the times in the query log.

    By default, partitions that changed in the last day are left. docs/guides/nightly.md describes
    the policy file.
    """
    from harness.report import plan as page

    saved = api.plan(
        database,
        query_log=options.logs(query_log, more_logs),
        policy=policy,
        time_limit=time_limit,
        predict_only=predict_only,
        allow_predicted=allow_predicted,
        out=out,
        wait=wait,
        cluster=cluster,
        progress=progress.current(),
    )
    if as_json:
        print(saved.plan.model_dump_json(indent=1))
    else:
        terminal.show_summary(page.report(saved.plan))
    progress.say(f"The plan, with the reason for each table, is {saved.folder / 'report.html'}")


def status(as_json: bool = options.JSON, cluster: Path | None = options.CLUSTER) -> None:
    """List the changes in progress, and the old files that are kept for `undo`.

    With --cluster, it lists the changes that were made with that file's `hdfs_folder`.
    """
    from harness.report import maintenance

    found = api.status(cluster=cluster, progress=progress.current())
    if as_json:
        print(found.model_dump_json(indent=1))
    else:
        terminal.show(maintenance.status(found))
