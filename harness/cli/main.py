"""The entry point of the command line, which registers the commands and reports errors."""

import io
import os
import signal
import sys
from collections.abc import Callable

import typer

from harness import paths, progress
from harness.cli import (
    advise,
    bench,
    change,
    children,
    clean,
    cluster,
    init,
    load,
    plan,
    report,
    sql,
    stress,
    survey,
    tier,
    tools,
)
from harness.cli.help import OVERVIEW, Command, CommandGroup
from harness.errors import HarnessError, exit_status, explain_os_error
from harness.terminal_progress import TerminalProgress

INTERRUPTED = 130
RECURSION_LIMIT = 8000  # enough for the most deeply nested query that is accepted


def _group(help: str, *commands: Callable[..., None]) -> typer.Typer:
    group = typer.Typer(help=help, no_args_is_help=True, cls=CommandGroup, rich_markup_mode=None)
    for command in commands:
        group.command(cls=Command)(command)
    return group


app = _group(
    OVERVIEW,
    *(survey.survey, advise.advise, init.init, init.inspect, bench.bench),
    *(stress.stress, load.load, clean.clean, plan.plan, plan.status),
    *(change.compact, change.apply, change.undo, report.report, report.compare, sql.sql),
)
app.pretty_exceptions_enable = False
app.add_typer(_group("Start, inspect and stop the cluster.", *cluster.COMMANDS), name="cluster")
app.add_typer(_group("Move partitions between HDFS and S3 storage.", *tier.COMMANDS), name="tier")
for tool in (tools.fs, tools.pig, tools.job):
    app.command(cls=Command, context_settings=tools.PASS_THROUGH)(tool)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"harness {version('harness')}")
        raise typer.Exit


@app.callback()
def _options(
    _: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
) -> None:
    pass


def main() -> None:
    # Treat SIGTERM like Ctrl-C, so that cancelling a CI job also cancels its query on the cluster.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the locale, rows may hold any text
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    os.environ.setdefault("MPLCONFIGDIR", str(paths.cache() / "matplotlib"))
    try:
        with children.guarded(), progress.sent_to(TerminalProgress()):
            app(prog_name="harness")
    except HarnessError as error:
        _fail(str(error), exit_status(error))
    except OSError as error:
        _fail(explain_os_error(error), 2)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):  # as DuckDB reports Ctrl-C
            sys.exit(INTERRUPTED)
        raise


def _fail(message: str, status: int) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)
