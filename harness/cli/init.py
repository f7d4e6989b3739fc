"""`harness init`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from harness import api, progress
from harness.cli import options
from harness.errors import InputError


class Escapes(StrEnum):
    none = "none"
    quoted = "quoted"
    all = "all"


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def _flag(name: str, help: str, *aliases: str) -> Any:
    return typer.Option(name, *aliases, help=help, show_default=False)


def init(
    out: Annotated[Path, _option("DIR", "The new workload's folder.")],
    source: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SOURCE", help="A file, folder, archive, or a glob in quotes."),
    ] = None,
    table: Annotated[
        list[str] | None, _option("DB.TABLE", "Start from a table, not from files. Repeatable.")
    ] = None,
    where: Annotated[
        list[str] | None, _option("[TABLE:]FILTER", "Take only these rows of the table.")
    ] = None,
    cluster: options.ClusterOption = None,
    queries: Annotated[Path | None, _option("FILE|DIR", "Your SELECTs. Else, guesses.")] = None,
    query_log: options.QueryLogOption = None,
    name: Annotated[str | None, _option("TABLE", "What the queries call the files.")] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Such as utf-16, big5.")] = "utf-8",
    null: Annotated[list[str] | None, _option("[COLUMN=]TOKEN", "It means missing.")] = None,
    text: Annotated[list[str] | None, _option("COLUMN", "Keep it as it is written.")] = None,
    day_first: Annotated[
        bool | None, _flag("--day-first/--month-first", "How to read 01/02/2024.")
    ] = None,
    decimal_comma: Annotated[
        bool | None,
        _flag("--decimal-comma/--thousands-comma", "How to read 1,234.", " /--decimal-point"),
    ] = None,
    rename: Annotated[list[str] | None, _option("OLD=NEW", "Two headers, one column.")] = None,
    keep_apart: Annotated[bool, _flag("--keep-apart", "No column was renamed.")] = False,
    header_line: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=50, help="The header's line in each file.")
    ] = None,
    no_header: Annotated[bool, _flag("--no-header", "The first line is a row.")] = False,
    trim: Annotated[bool, _flag("--trim", "Drop the spaces around text.")] = False,
    separator: Annotated[
        str | None, _option("TEXT", r"Between fields, such as '|+|' or '\001'.")
    ] = None,
    quotes: Annotated[
        bool | None, _flag("--quotes/--no-quotes", "Whether quotes enclose values.")
    ] = None,
    escapes: Annotated[
        Escapes | None, typer.Option(help="Where a backslash escapes.", show_default=False)
    ] = None,
    footer_lines: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=25, help="Leave out each file's last lines."),
    ] = None,
    drop_totals: Annotated[bool, _flag("--drop-totals", "Leave out a last row of totals.")] = False,
    sheet: Annotated[str | None, _option("NAME", "Of an Excel workbook.")] = None,
    schema: Annotated[Path | None, _option("FILE", "A CREATE TABLE with names and types.")] = None,
    column_from_name: Annotated[
        list[str] | None, _option("COLUMN[=PATTERN]", "Take it from the file's name, as its date.")
    ] = None,
    ignore_folders: Annotated[bool, _flag("--ignore-folders", "key=value is no column.")] = False,
    leave_out: Annotated[list[str] | None, _option("COLUMN", "Do not read it.")] = None,
    max_rejects: float = options.max_rejects(),
) -> None:
    """Write a workload for your own files or tables, ready for `harness bench`."""
    from harness.cli.shown import inspection
    from harness.infer.options import unescaped
    from harness.report import terminal

    reading = api.ReadingOptions(
        encoding=encoding,
        nulls=null or [],
        texts=text or [],
        renames=rename or [],
        keep_apart=keep_apart,
        day_first=day_first,
        decimal_comma=decimal_comma,
        header_line=0 if no_header else header_line,
        trim=trim,
        separator=separator and unescaped(separator),
        quotes=quotes,
        escapes=escapes.value if escapes else None,
        footer_lines=footer_lines,
        drop_totals=drop_totals,
        sheet=sheet,
        schema=schema,
        from_names=column_from_name or [],
        ignore_folders=ignore_folders,
        left_out=leave_out or [],
    )
    if query_log and source:  # the shell gives `--query-log *.log` as one option and more files
        query_log, source = [*query_log, *source[not table :]], source[: not table]
    if source and len(source) > 1:
        raise InputError("Name one SOURCE. Put a glob in quotes, as in 'data/*.csv'.")
    written = api.init(
        source[0] if source else None,
        out=out,
        table=table,
        where=where,
        queries=queries,
        query_log=query_log,
        name=name,
        reading=reading,
        max_rejects=max_rejects,
        cluster=cluster,
        progress=progress.current(),
    )
    terminal.show(inspection.written(written, max_rejects, cluster))
