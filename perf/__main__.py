"""The commands behind `make perf` and the `perf-*` targets. Each writes one table."""

import sys
import tempfile
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Annotated, TextIO

import typer

from harness.cluster import manifest
from harness.run import folders
from perf import (
    advice,
    endurance,
    gate,
    maintenance,
    prediction,
    ratios,
    reading,
    rig,
    scale,
    settings,
    stopping,
    table,
    warehouse,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
Source = Annotated[Path, typer.Option(exists=True, help="Real twmask files: an archive or folder.")]
Only = Annotated[str, typer.Option(help="Measure only the rows whose names contain this text.")]


@app.command("ratios")
def measure_ratios(hourly: Source, full: Source, runs: int = 3) -> None:
    """Compare the harness with the same work done by hand, and with the stock profile."""
    _write("ratios", table.HEADER, lambda scratch: ratios.rows(hourly, full, runs, scratch))


@app.command("loading")
def measure_loading(full: Source, runs: int = 3) -> None:
    """Compare the time from files to a checked starting layout with that of a bare upload."""
    _write("loading", table.HEADER, lambda scratch: ratios.loading(full, runs, scratch))


@app.command("experiment")
def measure_experiment(hourly: Source, runs: int = 5) -> None:
    """Compare a whole benchmark run with the same one done by hand on MapReduce."""
    _write("experiment", table.HEADER, lambda scratch: ratios.experiment(hourly, runs, scratch))


@app.command("release")
def measure_release(hourly: Source, runs: int = 3) -> None:
    """Compare the time from a new cluster to the report with that of the last release."""
    _print(table.HEADER, [advice.against_release(hourly, runs)])


@app.command("clone")
def measure_clone(runs: int = 3) -> None:
    """Compare `make bench` from a clean clone with that of the last release."""
    _print(table.HEADER, [advice.from_a_clone(runs)])


@app.command("sample")
def measure_sample(full: Source, runs: int = 3) -> None:
    """Compare the time and the results of `--sample` with those of a full run."""
    _write("sample", table.HEADER, lambda scratch: advice.on_a_sample(full, scratch, runs))


@app.command("advise")
def measure_advise(hourly: Source, full: Source, only: Only = "") -> None:
    """Compare `advise` with building and timing every layout of a grid."""
    _write("advise", table.HEADER, lambda scratch: prediction.rows(hourly, full, scratch, only))


@app.command("stopping")
def measure_stopping() -> None:
    """Count wrong conclusions with and without stopping early. This needs no cluster."""
    _print(stopping.HEADER, stopping.rows())


@app.command("reading")
def measure_reading(runs: int = 3) -> None:
    """Compare the time to read files with that of DuckDB's parser. This needs no cluster."""
    with tempfile.TemporaryDirectory(prefix="harness-perf-") as name:
        _print(reading.HEADER, chain(reading.rows(Path(name), runs), reading.odd_rows(Path(name))))


@app.command("mending")
def measure_maintenance(hourly: Source, runs: int = 3) -> None:
    """Compare `compact` with a plain INSERT OVERWRITE, and time it on many partitions."""
    _write("maintenance", maintenance.HEADER, lambda folder: maintenance.rows(hourly, folder, runs))


@app.command("plan")
def measure_plan() -> None:
    """Compare planning from predictions with a survey, on a generated warehouse."""
    _write("plan", table.HEADER, warehouse.rows)


@app.command("settings")
def measure_settings(hourly: Source, only: Only = "") -> None:
    """Measure how much time each tuned setting saves."""
    _write("settings", settings.HEADER, lambda scratch: settings.rows(hourly, scratch, only))


@app.command("scale")
def measure_scale(only: Only = "") -> None:
    """Measure time and memory at two sizes of data."""
    _write("scale", scale.HEADER, lambda scratch: scale.rows(scratch, only))


@app.command("endurance")
def measure_endurance(hourly: Source) -> None:
    """Check whether a long-lived connection hangs or slows down."""
    _write("endurance", endurance.HEADER, lambda scratch: endurance.rows(hourly, scratch))


@app.command("gate")
def measure_gate(
    runs: Annotated[
        list[Path] | None, typer.Argument(help="Results that replace noise.csv first.")
    ] = None,
) -> None:
    """Measure how often a comparison raises a false alarm, and how often it finds a slowdown."""
    if runs:
        gate.record(runs)
    _print(gate.HEADER, gate.rows())


def _write(name: str, header: list[str], rows: Callable[[Path], Iterable[list[str]]]) -> None:
    """Write the table row by row, so that an interrupted run keeps what it has measured."""
    file = folders.default("perf") / f"{name}.md"
    file.parent.mkdir(parents=True)
    with rig.own_cluster() as scratch, file.open("w", encoding="utf-8") as out:
        machine = manifest.require().environment
        out.write(f"{machine.processor}, {machine.cores} cores, {machine.memory_mb} MB\n\n")
        _print(header, rows(scratch), out)
    print(file.read_text("utf-8"))
    print(f"The table is {file}", file=sys.stderr)


def _print(header: list[str], rows: Iterable[list[str]], out: TextIO = sys.stdout) -> None:
    for row in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(row)} |", file=out, flush=True)


app()
