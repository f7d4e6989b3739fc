"""`harness report` and `harness compare`"""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness import api, outputs
from harness.errors import CheckFailedError, InputError

if TYPE_CHECKING:
    from harness.report.document import Report


class ReportFormat(StrEnum):
    html = "html"
    markdown = "markdown"
    csv = "csv"
    junit = "junit"


RESULT_HELP = "A result.json, or a run's folder."
FormatOption = Annotated[
    ReportFormat | None, typer.Option(help="By default, as --out's suffix says.")
]
OutOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="By default, standard output.")
]


def report(
    result: Annotated[Path | None, typer.Argument(help=RESULT_HELP)] = None,
    format: FormatOption = None,
    out: OutOption = None,
    history: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Draw trends over the results in a folder.")
    ] = None,
) -> None:
    """Make a result's report again. Needs no cluster."""
    from harness.report import benchmark
    from harness.report import history as trends
    from harness.results import storage

    _require_usable(out)
    if result and not history:
        _emit(
            benchmark.report(storage.read(result), _script_path(result, out)),
            format,
            out,
            ReportFormat.markdown,
        )
    elif history and not result:
        if format == ReportFormat.junit or (out and not format and out.suffix == ".xml"):
            raise InputError("A history has no checks for JUnit. Use `harness compare`.")
        _emit(trends.report(history), format, out, ReportFormat.html)
    else:
        raise InputError("Name either a result, or a folder of results with --history.")


def compare(
    base: Annotated[Path, typer.Argument(help=RESULT_HELP)],
    new: Annotated[Path, typer.Argument(help=RESULT_HELP)],
    format: FormatOption = None,
    out: OutOption = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit status 1 also where the samples cannot tell.")
    ] = False,
) -> None:
    """Compare a new run with a base. Exit status 1 for a regression. Needs no cluster."""
    from harness.report import gate, terminal
    from harness.report.gate.alarms import alarms
    from harness.results import comparison

    _require_usable(out)
    compared = api.compare(base, new)
    made = gate.report(compared, (_place(base), _place(new)), strict)
    if out or format:
        _emit(made, format, out, ReportFormat.markdown)
    if out or not format:
        terminal.show_summary(made)
    if found := alarms(compared):
        raise CheckFailedError("\n  ".join(["The gate fails:", *map(str, found)]))
    if strict and compared.outcome == comparison.GateOutcome.UNDECIDED:
        raise CheckFailedError(f"With --strict, the gate fails. {made.decision.headline}")


def _place(result: Path) -> Path:
    """A run's folder, or its file where that has a name of its own."""
    from harness.results import storage

    place = result.parent if result.name == storage.FILE_NAME else result
    return place if place.name else place.resolve()


def _script_path(result: Path, out: Path | None) -> str | None:
    """From the report to the script that the run wrote."""
    from harness.report import advice

    script = (result if result.is_dir() else result.parent) / advice.FILE_NAME
    return os.path.relpath(script, out.parent) if out and script.is_file() else None


def _require_usable(out: Path | None) -> None:
    if not out:
        return
    if out.suffix.lower() == ".json":
        raise InputError(f"No report is JSON, and {out} could be a result. Choose another --out.")
    outputs.require_file(out)


def _emit(
    made: "Report", format: ReportFormat | None, out: Path | None, default: ReportFormat
) -> None:
    from harness.report import formats

    if not out:
        sys.stdout.write(formats.render(made, format or default))
    else:
        formats.write(made, out, format or formats.SUFFIXES.get(out.suffix.lower(), default))
