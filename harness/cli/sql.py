"""`harness sql`"""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from harness.cli import options
from harness.errors import InputError

CLOSED_PIPE = 141  # as for a program that SIGPIPE ended


class RowFormat(StrEnum):
    table = "table"
    tsv = "tsv"
    csv = "csv"
    json = "json"


def _assignments(*names: str, help: str) -> Any:
    return typer.Option(*names, metavar="NAME=VALUE", help=help)


def sql(
    text: Annotated[str | None, typer.Option("-e", metavar="SQL", help="Run this text.")] = None,
    file: Annotated[Path | None, typer.Option("-f", metavar="FILE", help="Run this file.")] = None,
    hivevar: Annotated[
        list[str] | None,
        _assignments("--hivevar", "-hivevar", "--define", "-d", help="A value for ${NAME}."),
    ] = None,
    hiveconf: Annotated[
        list[str] | None, _assignments("--hiveconf", "-hiveconf", help="A setting.")
    ] = None,
    database: Annotated[
        str | None, typer.Option("--database", "-database", metavar="NAME", help="Start in it.")
    ] = None,
    init: Annotated[
        list[Path] | None,
        typer.Option("-i", metavar="FILE", help="Run this first, instead of ~/.hiverc."),
    ] = None,
    silent: Annotated[bool, typer.Option("-S", "--silent", help="Print no times.")] = False,
    format: Annotated[
        RowFormat | None, typer.Option(help="By default, a table on a terminal and tsv in a pipe.")
    ] = None,
    cluster: options.ClusterOption = None,
) -> None:
    """Run HiveQL from -e, -f or standard input, or at a prompt."""
    from harness.cluster import target
    from harness.shell import script, session

    if text is not None and file:
        raise InputError("-e and -f cannot go together. To run a file first, name it with -i.")
    variables, settings = _pairs("--hivevar", hivevar), _pairs("--hiveconf", hiveconf)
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

    format = format or (RowFormat.table if sys.stdout.isatty() else RowFormat.tsv)
    try:
        with session.connect(target.choose(cluster), format) as shell:
            shell.prepare(variables, settings, database)
            for each in first:
                shell.run(each)
            shell.silent = silent
            if statements is None:
                from harness.shell import prompt

                prompt.converse(shell)
            else:
                shell.run(statements)
    except session.Quit:
        pass
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the last flush
        raise typer.Exit(CLOSED_PIPE) from None


def _pairs(option: str, given: list[str] | None) -> dict[str, str]:
    pairs = {}
    for each in given or []:
        name, equals, value = each.partition("=")
        if not (name.strip() and equals):
            raise InputError(f"{option} takes NAME=VALUE, not {each!r}.")
        pairs[name.strip()] = value
    return pairs
