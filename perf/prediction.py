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
STANDARD = ("text", "compacted", "parquet", "partitioned")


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
        rig.harness("clean")
        advising = rig.harness("advise", *usual, "--out", folder / "advice")
        advice = recommend(storage.read(folder / "advice"))
        assert advice
        layouts = (
            grid.grid | grid.standard | {"advised": advice.chosen.layout.definition.model_dump()}
        )
        every = ["--dataset", grid.write(folder / "grid", layouts), *source]
        predicted = predict(every, folder / "predicted")
        rig.harness("bench", *every, "--runs", 3, "--out", folder / "measured")
        yield from against_grid(grid, predicted, storage.read(folder / "measured"))
        rig.harness("clean")
        exploring = explore(rig.release(RELEASE, folder / "release"), usual, folder / "explored")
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


def against_grid(grid: grids.GridSet, predicted: Predicted, result: Result) -> Iterator[list[str]]:
    forecast, choice = predicted.forecast, recommend(result)
    assert choice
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
    seconds = {option.layout.name: option.seconds for option in choice.options}
    best, standard = (min(seconds[x] for x in seconds if x in y) for y in (grid.grid, STANDARD))
    advised = f"{grid.name}: a query on the recommended layout, against the"
    yield table.at_most(f"{advised} grid's best", seconds["advised"], best, 1.1)
    yield table.faster(f"{advised} best standard one", seconds["advised"], standard, 2)
    # The checks of the rows and the sessions' starts are left out, in the grid's favour.
    trying = sum(each.build_seconds for each in result.layouts if each.name in grid.grid)
    trying += sum(run.seconds for each in cells for run in (*each.warmups, *each.samples))
    what = f"{grid.name}: `--predict-only` of {len(forecast.candidates)} layouts, against the grid"
    yield table.faster(what, predicted.seconds, trying, 30)
