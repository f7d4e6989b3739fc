"""The command line's entry, and its one error handler."""

import io
import os
import signal
import sys

import typer

from harness import paths, progress
from harness.cli import (
    bench,
    change,
    children,
    cluster,
    init,
    inspect,
    load,
    report,
    sql,
    stress,
    survey,
    tier,
    tools,
)
from harness.cli.help import Commands
from harness.errors import HarnessError, exit_status, explain_os_error
from harness.terminal_progress import TerminalProgress

INTERRUPTED = 130
RECURSION_LIMIT = 8000  # enough for the most deeply nested query that is accepted

app = typer.Typer(
    help="Find out how to store your data in Hive, on a real cluster, with every answer checked.",
    no_args_is_help=True,
    cls=Commands,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(cluster.app, name="cluster")
app.add_typer(tier.app, name="tier")
for command in (
    survey.survey,
    init.init,
    bench.bench,
    change.compact,
    change.apply,
    change.undo,
    stress.stress,
    load.load,
    load.clean,
    inspect.inspect,
    report.report,
    report.compare,
    sql.sql,
):
    app.command()(command)
tools.register(app)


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
    # A CI job's cancellation then ends the query on the cluster, as Ctrl-C does.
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
