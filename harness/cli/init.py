"""`harness init` and `harness inspect`"""

import json
from pathlib import Path
from typing import Literal, TypedDict

from harness import api, outputs, progress
from harness.cli import options
from harness.cli.options import argument, flag, option
from harness.errors import InputError
from harness.report import terminal

Escapes = Literal["none", "quoted", "all"]


class DraftArguments(TypedDict):
    source: Path | None
    table: list[str] | None
    where: list[str] | None
    queries: Path | None
    query_log: list[Path] | None
    hivevars: dict[str, str]
    name: str | None
    reading: "api.ReadingOptions"
    max_rejects: float
    cluster: Path | None


def draft_options(
    source: list[Path] | None = argument("SOURCE", "A file, folder, archive or quoted glob.", None),
    table: list[str] | None = option("DB.TABLE", "Use this Hive table or view instead of files."),
    where: list[str] | None = option("[TABLE:]SQL", "Use only the partitions that match."),
    cluster: Path | None = options.CLUSTER,
    queries: Path | None = option("FILE|DIR", "Read the queries in these SQL files or scripts."),
    hivevar: list[str] | None = option("NAME=VALUE", "Set a variable of the scripts in --queries."),
    query_log: list[Path] | None = options.QUERY_LOG,
    name: str | None = option("TABLE", "Give the files this table name, as the queries use it."),
    encoding: str = option("NAME", "Decode the files with this encoding.", default="utf-8"),
    null: list[str] | None = option("[COLUMN=]TEXT", "Read this text, such as NA, as NULL."),
    text: list[str] | None = option("COLUMN", "Keep this column as a string, exactly as written."),
    day_first: bool | None = flag(
        "--day-first/--month-first", "Read 01/02/2024 as 1 February, or as January 2."
    ),
    decimal_comma: bool | None = flag(
        "--decimal-comma/--thousands-comma", "Read the comma in 1,234 as a decimal point, or not."
    ),
    rename: list[str] | None = option("OLD=NEW", "Read these two headers as the same column."),
    keep_apart: bool = flag("--keep-apart", "If files name a column differently, keep both."),
    header_line: int | None = option("N", "Read the column names from this line.", min=1, max=50),
    no_header: bool = flag("--no-header", "Read the first line as data, not as column names."),
    trim: bool = flag("--trim", "Remove the spaces around text values."),
    separator: str | None = option("TEXT", r"Split fields at this text, such as '|' or '\001'."),
    quotes: bool | None = flag(
        "--quotes/--no-quotes", "Read quotation marks as enclosing a value, or as part of it."
    ),
    escapes: Escapes | None = option(
        "none|quoted|all", "A backslash escapes nowhere, in quoted values, or everywhere."
    ),
    footer_lines: int | None = option("N", "Skip the last N lines of each file.", min=0, max=25),
    drop_totals: bool = flag("--drop-totals", "Skip a last row that is labelled as a total."),
    sheet: str | None = option("NAME", "Read this sheet of an Excel workbook."),
    schema: Path | None = option("FILE", "Take column names and types from this CREATE TABLE."),
    column_from_name: list[str] | None = option(
        "COLUMN[=REGEX]", "Add a column from the file's name: its date, or what REGEX captures."
    ),
    ignore_folders: bool = flag("--ignore-folders", "Do not turn key=value folders into columns."),
    leave_out: list[str] | None = option("COLUMN", "Do not read this column."),
    max_rejects: float = options.MAX_REJECTS,
) -> DraftArguments:
    """Declare the options that describe the data and its queries, and group them for the API."""
    from harness.infer.options import unescaped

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
        escapes=escapes,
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
    return DraftArguments(
        source=source[0] if source else None,
        table=table,
        where=where,
        queries=queries,
        query_log=query_log,
        hivevars=options.assignments("--hivevar", hivevar),
        name=name,
        reading=reading,
        max_rejects=max_rejects,
        cluster=cluster,
    )


@options.including(draft_options)
def init(
    given: DraftArguments,
    out: Path = option("DIR", "Write the workload into this new folder.", default=...),
) -> None:
    """Write a workload for your tables or files, as the input of `advise` or `bench`.

    Give either --table or a SOURCE of delimited text, Excel, Parquet, ORC or JSON Lines files. The
    data is only read. Give your queries with --queries or --query-log. Otherwise it guesses some.

    --name and the options below it are only for files, and are rarely needed. If the files can be
    read in two ways, the command stops and names the option to add.
    """
    from harness.cli import inspection

    written = api.init(**given, out=out, progress=progress.current())
    terminal.show(inspection.written(written, given["max_rejects"], given["cluster"]))


def inspect(
    dataset: str | None = options.DATASET,
    source: Path | None = options.SOURCE,
    scale: options.Scale | None = options.SCALE,
    as_json: bool = options.JSON,
    head: int = option("N", "Also show the first N rows.", default=0, min=0, max=100_000),
    rejects: Path | None = option("FILE", "Write all rejected rows into this new CSV file."),
) -> None:
    """Count the rows, headers and rejected rows in a workload's files. No cluster is needed."""
    from harness.cli import inspection
    from harness.run import folders
    from harness.sources import locations
    from harness.sources.reading import Reading
    from harness.workload import catalog

    workload = catalog.with_source(dataset, source, scale)
    if not (tables := locations.source_files(workload, source, scale)):
        raise InputError(f"{dataset} reads a table, so it has no files to inspect.")
    if rejects:
        folders.require_outside_sources(rejects, workload, source, scale)
        outputs.require_file(rejects, "--rejects")
        if rejects.exists():
            raise InputError(f"{rejects} exists. Name a new file for --rejects.")
    readings = [Reading(files, rejects, head=head) for files in tables]
    if as_json:
        facts = inspection.facts(workload.definition.name, readings, head)
        print(json.dumps(facts, indent=1, ensure_ascii=False, default=str))
    else:
        terminal.show(block for reading in readings for block in inspection.blocks(reading))
    for reading in readings:
        reading.require_usable(max_rejects=1)
