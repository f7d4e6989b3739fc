"""`make perf` and its kin. Each writes one table."""

import sys
import tempfile
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from harness.cluster import manifest
from harness.run import folders
from perf import (
    advice,
    endurance,
    exploring,
    gate,
    maintenance,
    ratios,
    reading,
    rig,
    scale,
    settings,
    stopping,
    table,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
Source = Annotated[Path, typer.Option(exists=True, help="Real twmask files: an archive or folder.")]
Only = Annotated[str, typer.Option(help="Measure only the rows whose names hold this text.")]


@app.command("ratios")
def measure_ratios(hourly: Source, full: Source, runs: int = 3) -> None:
    """The harness beside the same work by hand, and on the stock profile."""
    _write("ratios", table.HEADER, lambda scratch: ratios.rows(hourly, full, runs, scratch))


@app.command("experiment")
def measure_experiment(hourly: Source, runs: int = 5) -> None:
    """A whole benchmark beside the same one by hand, on MapReduce."""
    _write("experiment", table.HEADER, lambda scratch: ratios.experiment(hourly, runs, scratch))


@app.command("release")
def measure_release(hourly: Source, runs: int = 3) -> None:
    """From a new cluster to the report, beside the last release."""
    sys.stdout.writelines(map(_line, [table.HEADER, advice.against_release(hourly, runs)]))


@app.command("sample")
def measure_sample(full: Source, runs: int = 3) -> None:
    """`--sample` beside the full run, and its error."""
    _write("sample", table.HEADER, lambda scratch: advice.on_a_sample(full, scratch, runs))


@app.command("explore")
def measure_explore(
    data: Annotated[Path, typer.Option(exists=True, help="The folder of the real archives.")],
    runs: int = 3,
    only: Only = "",
) -> None:
    """`--explore` beside a grid of layouts."""
    _write("explore", table.HEADER, lambda scratch: exploring.rows(data, scratch, runs, only))


@app.command("stopping")
def measure_stopping() -> None:
    """Wrong calls with and without stopping early. It needs no cluster."""
    rule = ["---"] * len(stopping.HEADER)
    sys.stdout.writelines(map(_line, chain([stopping.HEADER, rule], stopping.rows())))


@app.command("reading")
def measure_reading(runs: int = 3) -> None:
    """Reading files, beside DuckDB's parser. It needs no cluster."""
    sys.stdout.writelines(map(_line, [reading.HEADER, ["---"] * len(reading.HEADER)]))
    with tempfile.TemporaryDirectory(prefix="harness-perf-") as scratch:
        for row in chain(reading.rows(Path(scratch), runs), reading.odd_rows(Path(scratch))):
            print(_line(row), end="", flush=True)


@app.command("maintenance")
def measure_maintenance(hourly: Source, runs: int = 3) -> None:
    """`compact` beside a bare INSERT OVERWRITE, and a survey of many partitions."""
    _write(
        "maintenance", maintenance.HEADER, lambda scratch: maintenance.rows(hourly, scratch, runs)
    )


@app.command("settings")
def measure_settings(hourly: Source, only: Only = "") -> None:
    """What each tuned setting is worth."""
    _write("settings", settings.HEADER, lambda scratch: settings.rows(hourly, scratch, only))


@app.command("scale")
def measure_scale(only: Only = "") -> None:
    """Time and memory at two sizes."""
    _write("scale", scale.HEADER, lambda scratch: scale.rows(scratch, only))


@app.command("endurance")
def measure_endurance(hourly: Source) -> None:
    """Whether a connection hangs or drifts."""
    _write("endurance", endurance.HEADER, lambda scratch: endurance.rows(hourly, scratch))


@app.command("gate")
def measure_gate(
    runs: Annotated[
        list[Path] | None, typer.Argument(help="Results to keep as the noise, first.")
    ] = None,
) -> None:
    """The gate's false alarms and its power."""
    if runs:
        gate.record(runs)
    sys.stdout.writelines(map(_line, [gate.HEADER, ["---"] * len(gate.HEADER), *gate.rows()]))


def _write(name: str, header: list[str], rows: Callable[[Path], Iterable[list[str]]]) -> None:
    """Row by row, so that a run that is cut short keeps what it has measured."""
    file = folders.default("perf") / f"{name}.md"
    file.parent.mkdir(parents=True)
    with rig.own_cluster() as scratch, file.open("w", encoding="utf-8", buffering=1) as out:
        machine = manifest.require().environment
        out.write(f"{machine.processor}, {machine.cores} cores, {machine.memory_mb} MB\n\n")
        out.writelines(map(_line, [header, ["---"] * len(header)]))
        for row in rows(scratch):
            out.write(_line(row))
    print(file.read_text("utf-8"))
    print(f"The table is {file}", file=sys.stderr)


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


app()
