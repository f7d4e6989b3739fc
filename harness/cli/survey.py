"""`harness survey`"""

from pathlib import Path
from typing import Annotated

import typer

from harness import api, outputs, progress
from harness.cli import options
from harness.errors import InputError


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
    from harness.report import formats, survey, terminal

    if more_logs and not query_log:
        raise InputError("A database goes behind --database, and a log behind --query-log.")
    if out:
        out = out if out.suffix else out / "survey.html"
        if out.suffix not in (".html", ".htm", ".md", ".csv"):
            raise InputError(f"--out takes a file that ends in .html, .md or .csv, not {out}.")
        outputs.require_file(out, "--out")
    logs = [*(query_log or []), *(more_logs or [])]
    result = api.survey(database, query_log=logs, cluster=cluster, progress=progress.current())
    if out:
        formats.write(survey.report(result), out)
    if as_json:
        print(result.model_dump_json(indent=1))
    else:
        terminal.show_summary(survey.report(result))
