"""`harness sql`"""

import os
import sys
from pathlib import Path
from typing import Literal

import typer

from harness.cli import options
from harness.cli.options import assignments, flag, option

CLOSED_PIPE = 141  # the exit status of a program that SIGPIPE ended


RowFormat = Literal["table", "tsv", "csv", "json"]


def sql(
    text: str | None = option("SQL", "Run these statements.", "-e"),
    file: Path | None = option("FILE", "Run the statements in this file.", "-f"),
    hivevar: list[str] | None = option(
        "NAME=VALUE", "Replace ${NAME} with VALUE.", "--hivevar", "-hivevar", "--define", "-d"
    ),
    hiveconf: list[str] | None = option(
        "NAME=VALUE", "Set a Hive configuration property.", "--hiveconf", "-hiveconf"
    ),
    database: str | None = option("NAME", "Start in this database.", "--database", "-database"),
    init: list[Path] | None = option("FILE", "Run this file first, instead of ~/.hiverc.", "-i"),
    silent: bool = flag("-S --silent", "Do not print row counts and times."),
    format: RowFormat | None = option(
        "table|tsv|csv|json", "Print rows in this format (default: table, or tsv in a pipe)."
    ),
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Run HiveQL from -e, -f or standard input, or at an interactive prompt."""
    from harness.cluster import target
    from harness.shell import session
    from harness.sql import script

    variables, settings = assignments("--hivevar", hivevar), assignments("--hiveconf", hiveconf)
    hiverc = Path.home() / ".hiverc"
    first = [script.read(each) for each in init or filter(Path.exists, [hiverc])]
    if text is not None:
        statements = script.decode(os.fsencode(text), "-e")
    elif file:
        statements = script.read(file)
    elif not sys.stdin.isatty():
        statements = script.decode(sys.stdin.buffer.read(), "standard input")
    else:
        statements = None

    format = format or ("table" if sys.stdout.isatty() else "tsv")
    try:
        with session.connect(target.choose(cluster), format) as shell:
            shell.prepare(variables, settings, database)
            for each in first:
                shell.run(each)
            shell.silent = silent
            if statements is None:
                from harness.shell import prompt

                prompt.run(shell)
            else:
                shell.run(statements)
    except session.Quit:
        pass
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the last flush
        raise typer.Exit(CLOSED_PIPE) from None
