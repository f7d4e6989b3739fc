"""`harness survey`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from harness.cli import options, outputs
from harness.errors import HarnessError


def survey(
    more_logs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="More logs, as a glob behind --query-log gives."),
    ] = None,
    database: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="By default, all. Repeatable.")
    ] = None,
    query_log: options.QueryLogOption = None,
    as_json: options.JsonOption = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A page (.html, .md) or a .csv.")
    ] = None,
    cluster: options.ClusterOption = None,
) -> None:
    """Rank tables by what mending would save. It reads no rows, and changes nothing."""
    from harness import query_log as logs
    from harness.cluster import client, target
    from harness.report import formats, survey, terminal
    from harness.results.survey import Survey
    from harness.survey import ranking, tables

    if more_logs and not query_log:
        raise HarnessError("A database goes behind --database, and a log behind --query-log.")
    if out:
        out = out if out.suffix else out / "survey.html"
        if out.suffix not in (".html", ".htm", ".md", ".csv"):
            raise HarnessError(f"--out takes a file that ends in .html, .md or .csv, not {out}.")
        outputs.require_file(out, "--out")
    log = logs.read([*query_log, *(more_logs or [])]) if query_log else None
    client.require_running(found := target.of(cluster).found())
    if not found.has_files:
        raise HarnessError(f"A survey lists files, so {cluster} needs `webhdfs`.")
    ending = f" --cluster {shlex.quote(str(cluster))}" if cluster else ""
    names = [name.lower() for name in database or []]
    result = Survey(tables=ranking.ranked(tables.of(found, names), log, ending))
    if out:
        formats.write(survey.report(result), out)
    if as_json:
        print(result.model_dump_json(indent=1))
    else:
        terminal.show_summary(survey.report(result))
