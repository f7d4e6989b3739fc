"""`harness survey`"""

from pathlib import Path

from harness import api, outputs, progress
from harness.cli import options
from harness.cli.options import argument, option
from harness.errors import InputError
from harness.report import formats, terminal


def survey(
    more_logs: list[Path] | None = argument("LOG", "Further logs, for --query-log *.log.", None),
    database: list[str] | None = option("NAME", "Survey only this database (default: all)."),
    query_log: list[Path] | None = options.QUERY_LOG,
    as_json: bool = options.JSON,
    out: Path | None = option("FILE", "Also write the report into this .html, .md or .csv file."),
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Rank tables by the query time that compaction or a better layout would save.

    The survey reads only metadata and file listings, and changes nothing. With --query-log, tables
    that are queried often rank higher. It suggests the next command: `harness compact` to merge
    small files, or `harness advise` to find a better layout.
    """
    from harness.report import survey

    logs = options.logs(query_log, more_logs)
    if out:
        out = out if out.suffix else out / "survey.html"
        if out.suffix not in (".html", ".htm", ".md", ".csv"):
            raise InputError(f"--out takes a file that ends in .html, .md or .csv, not {out}.")
        outputs.require_file(out, "--out")
    result = api.survey(database, query_log=logs, cluster=cluster, progress=progress.current())
    if out:
        formats.write(survey.report(result), out)
    if as_json:
        print(result.model_dump_json(indent=1))
    else:
        terminal.show_summary(survey.report(result))
