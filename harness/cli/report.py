"""`harness report` and `harness compare`"""

import os
import sys
from pathlib import Path
from typing import Literal

from harness import api, outputs
from harness.cli.options import argument, flag, option
from harness.errors import CheckFailedError, InputError
from harness.report import formats, terminal
from harness.report.document import Report

ReportFormat = Literal["html", "markdown", "csv", "junit"]
FORMAT = option("html|markdown|csv|junit", "Write this format (default: by the suffix of --out).")
OUT = option("FILE", "Write the report into this file instead of standard output.")


def report(
    result: Path | None = argument("RUN", "The folder of a run or a plan, or a result.json.", None),
    format: ReportFormat | None = FORMAT,
    out: Path | None = OUT,
    history: Path | None = option("DIR", "Report trends over all the runs in this folder instead."),
) -> None:
    """Write the report of a saved benchmark run or plan. No cluster is needed."""
    from harness.report import benchmark, forecast
    from harness.report import history as trends
    from harness.report import plan as plan_page
    from harness.results import advice, plan, storage

    _require_usable(out)
    wanted = format or (out and formats.SUFFIXES.get(out.suffix.lower()))
    if result and not history and plan.file_at(result):
        if wanted == "junit":
            raise InputError("A plan has no checks for JUnit. Choose html, markdown or csv.")
        _emit(plan_page.report(plan.read(result)), format, out, "markdown")
    elif result and not history and (predicted := advice.unmeasured(result)):
        if wanted in ("csv", "junit"):
            raise InputError(
                f"{result} has no timed runs for that format. Choose html or markdown."
            )
        _emit(forecast.report(predicted), format, out, "markdown")
    elif result and not history:
        made = benchmark.report(storage.read(result), _script_path(result, out))
        _emit(made, format, out, "markdown")
    elif history and not result:
        if format == "junit" or (out and not format and out.suffix == ".xml"):
            raise InputError("A history has no checks for JUnit. Use `harness compare`.")
        _emit(trends.report(history), format, out, "html")
    else:
        raise InputError("Name either one run, or a folder of runs with --history.")


def compare(
    base: Path = argument("BASE", "The folder of the base run, or its result.json."),
    new: Path = argument("NEW", "The folder of the new run, or its result.json."),
    format: ReportFormat | None = FORMAT,
    out: Path | None = OUT,
    strict: bool = flag("--strict", "Also fail if the timed runs are too few or noisy to decide."),
) -> None:
    """Compare a new benchmark run with a base run, to find regressions.

    The exit status is 1 if there is a regression. Make both runs with `harness bench --for-gate`.
    """
    from harness.report import gate
    from harness.report.gate.alarms import alarms
    from harness.results import comparison

    _require_usable(out)
    compared = api.compare(base, new)
    made = gate.report(compared, (_place(base), _place(new)), strict)
    if out or format:
        _emit(made, format, out, "markdown")
    if out or not format:
        terminal.show_summary(made)
    if found := alarms(compared):
        raise CheckFailedError("\n  ".join(["The gate fails:", *map(str, found)]))
    if strict and compared.outcome == comparison.GateOutcome.UNDECIDED:
        raise CheckFailedError(f"With --strict, the gate fails. {made.decision.headline}")


def _place(result: Path) -> Path:
    """Return the run's folder, or the result file if it is not called result.json."""
    from harness.results import storage

    place = result.parent if result.name == storage.FILE_NAME else result
    return place if place.name else place.resolve()


def _script_path(result: Path, out: Path | None) -> str | None:
    """Return the path of the run's advice.sql, relative to the report."""
    from harness.report import advice

    script = (result if result.is_dir() else result.parent) / advice.FILE_NAME
    return os.path.relpath(script, out.parent) if out and script.is_file() else None


def _require_usable(out: Path | None) -> None:
    if not out:
        return
    if out.suffix.lower() == ".json":
        raise InputError(f"A report is not JSON, and {out} may be a result. Choose another --out.")
    outputs.require_file(out)


def _emit(made: Report, format: ReportFormat | None, out: Path | None, default: str) -> None:
    if not out:
        sys.stdout.write(formats.render(made, format or default))
    else:
        formats.write(made, out, format or formats.SUFFIXES.get(out.suffix.lower(), default))
