"""`harness advise` compared with building and timing a grid, and with the last release's search."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.results import storage
from harness.results.choice import recommend
from harness.results.forecast import Forecast
from harness.results.model import Result
from perf import grids, rig, table

RELEASE = "a084c70"
TOLERANCE, SHARE_WANTED = 0.15, 0.9
FINALISTS = 3  # of the grid, which is itself timed only once


@dataclass(frozen=True)
class Predicted:
    forecast: Forecast
    seconds: float
    peak_mb: float


def rows(hourly: Path, full: Path, scratch: Path, only: str) -> Iterator[list[str]]:
    masks = {x: rig.unpacked(y, scratch / x) for x, y in (("hourly", hourly), ("whole", full))}
    for grid in (each for each in (grids.HOURLY, grids.FULL, grids.TPCH) if only in each.name):
        folder, files = scratch / f"{grid.name}-runs", masks.get(grid.name)
        source = ["--source", files] if files else ["--scale", "full"]
        usual = ["--dataset", grid.write(folder / "usual"), *source]
        every = ["--dataset", grid.write(folder / "grid", grid.grid | grid.standard), *source]
        rig.harness("clean")
        advising = rig.harness("advise", *usual, "--out", folder / "advice")
        predicted = predict(every, folder / "predicted")
        rig.harness("bench", *every, "--runs", 1, "--out", folder / "measured")
        yield from accuracy(grid, predicted, storage.read(folder / "measured"))
        yield from final(grid, source, folder)
        if grid is grids.HOURLY:  # on the larger sets, that search ends at its budget
            rig.harness("clean")
            exploring = explore(rig.release(RELEASE, folder / "release"), usual, folder / "old")
            what = f"{grid.name}: `advise`, against `bench --explore` of {RELEASE}"
            yield table.faster(what, advising, exploring, 4)
    if only in "sizes":
        small, large = (
            predict(
                ["--dataset", x.write(scratch / x.name / "w"), "--source", masks[x.name]],
                scratch / x.name / "p",
            )
            for x in (grids.HOURLY, grids.FULL)
        )
        yield table.at_most(
            "`--predict-only`, full set against hourly", large.seconds, small.seconds, 2
        )
        peak = max(small.peak_mb, large.peak_mb)
        yield ["Its peak memory", f"{peak:,.0f} MB", "", "", "1,000 MB", table.yes(peak < 1000)]


def predict(options: list[Any], out: Path) -> Predicted:
    command, peak = rig.command("advise", *options, "--predict-only", "--out", out), []
    seconds = rig.seconds(lambda: peak.append(rig.usage(command)[1]))
    return Predicted(Forecast(**json.loads((out / "forecast.json").read_text())), seconds, peak[0])


def explore(code: Path, options: list[Any], out: Path) -> float:
    command = [sys.executable, "-P", "-m", "harness", "bench", "--explore", *options, "--out", out]
    environment = os.environ | {"PYTHONPATH": str(code)}
    return rig.seconds(
        lambda: subprocess.run(
            list(map(str, command)), env=environment, check=True, stdout=subprocess.PIPE
        )
    )


def accuracy(grid: grids.GridSet, predicted: Predicted, result: Result) -> Iterator[list[str]]:
    forecast = predicted.forecast
    cells = [each for each in result.measurements if each.layout in grid.grid]
    errors = [
        forecast.candidate(x.layout).queries[x.query].bytes_read / (x.bytes_read or 1) - 1
        for x in cells
    ]
    near = sum(abs(error) <= TOLERANCE for error in errors)
    yield [
        f"{grid.name}: bytes read within 15% of the prediction",
        *(str(near), str(len(cells)), f"{near / len(cells):.0%}", "90%"),
        table.yes(near >= SHARE_WANTED * len(cells)),
    ]
    # The checks of the rows and the sessions' starts are left out, in the grid's favour.
    trying = sum(each.build_seconds for each in result.layouts if each.name in grid.grid)
    trying += sum(run.seconds for each in cells for run in (*each.warmups, *each.samples))
    what = f"{grid.name}: `--predict-only` of {len(forecast.candidates)} layouts, against the grid"
    yield table.faster(what, predicted.seconds, trying, 30)


def final(grid: grids.GridSet, source: list[Any], folder: Path) -> Iterator[list[str]]:
    """Time the advised layout beside the fastest of the grid, and of the standard layouts."""
    advice, first = recommend(storage.read(folder / "advice")), _seconds(folder / "measured")
    assert advice
    own, ranked = advice.chosen.layout, sorted(first, key=first.__getitem__)
    of_grid = [name for name in ranked if name in grid.grid][:FINALISTS]
    standard = next(name for name in ranked if name in grid.standard)
    layouts = grid.grid | grid.standard | {own.name: own.definition.model_dump(exclude_unset=True)}
    chosen = ",".join(dict.fromkeys([own.name, standard, *of_grid]))
    options = ["--dataset", grid.write(folder / "finalists", layouts), *source, "--layouts", chosen]
    rig.harness("bench", *options, "--runs", 5, "--out", folder / "final")
    seconds = _seconds(folder / "final")
    best, what = min(of_grid, key=seconds.__getitem__), f"{grid.name}: a query on `{own.name}`"
    yield table.at_most(f"{what}, against `{best}`", seconds[own.name], seconds[best], 1.1)
    yield table.faster(f"{what}, against `{standard}`", seconds[own.name], seconds[standard], 2)


def _seconds(run: Path) -> dict[str, float]:
    choice = recommend(storage.read(run))
    assert choice
    return {option.layout.name: option.seconds for option in choice.options}
