"""`--explore` compared with trying every layout of a grid."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import median

import yaml

from harness.results import storage
from harness.results.choice import Recommendation, recommend
from harness.workload import catalog
from perf import rig, table

FORMATS = ("orc", "parquet")
SOURCE_MB_PER_FILE = 1024


@dataclass(frozen=True)
class Grid:
    """Every combination of a format, an optional partition key and an optional sort column."""

    workload: str
    archive: str
    keys: list[str]
    orders: list[str]

    @property
    def layouts(self) -> dict[str, dict[str, object]]:
        every = product(FORMATS, ["", *self.keys], ["", *self.orders])
        return {
            "_".join(filter(None, [format, key and f"by_{key}", order and f"sorted_{order}"])): {
                "format": format,
                "source_mb_per_file": SOURCE_MB_PER_FILE,
                **({"partition_by": [key]} if key else {}),
                **({"sort_by": [order]} if order else {}),
            }
            for format, key, order in every
        }


# Columns that the queries use, and dates. Keys with thousands of values are left out.
GRIDS = [
    Grid("airline", "airline.tar.xz", ["year", "month"], ["arr_delay", "dep_delay"]),
    Grid("nycrash", "nycrash.tar.xz", ["month", "borough"], ["crash_date", "crash_time"]),
    Grid("twmask", "twmask-hourly.tar.xz", ["day", "month"], ["code", "dt"]),
]


def rows(data: Path, scratch: Path, runs: int, only: str) -> Iterator[list[str]]:
    for grid in (each for each in GRIDS if only in each.workload):
        files = rig.unpacked(data / grid.archive, scratch / f"{grid.workload}-files")
        trials = [_trial(grid, files, scratch / f"{grid.workload}{x}") for x in range(runs)]
        chosen, best, exploring, trying_all = map(median, zip(*trials, strict=True))
        name, count = f"`{grid.workload}`", len(grid.layouts)
        yield table.at_most(f"{name}: a query on the recommended layout", chosen, best, 1.1)
        yield table.at_most(f"{name}: the search, against {count}", exploring, trying_all, 0.25)


def _trial(grid: Grid, files: Path, folder: Path) -> tuple[float, float, float, float]:
    """Add the recommended layout to the grid, so that one run times both it and the best layout."""
    exploring, advice = _bench(grid, files, folder / "explore", {}, "--explore")
    chosen, layouts = advice.chosen.layout.definition.model_dump(), grid.layouts
    name = next((name for name, each in layouts.items() if each == chosen), "chosen")
    if advice.keeps_base:
        name = "text"
    else:
        layouts[name] = chosen
    trying_all, every = _bench(grid, files, folder / "grid", layouts)
    seconds = {option.layout.name: option.seconds for option in every.options}
    return seconds[name], every.fastest.seconds, exploring, trying_all


def _bench(
    grid: Grid, files: Path, folder: Path, layouts: dict[str, dict[str, object]], *options: str
) -> tuple[float, Recommendation]:
    """Run a benchmark of `text` and these layouts, starting from an empty cluster."""
    shipped = catalog.find(grid.workload)
    workload = shutil.copytree(shipped.folder, folder / grid.workload)
    definition = yaml.safe_load((file := workload / catalog.FILE_NAME).read_text("utf-8"))
    asked = ",".join(each.name for each in shipped.queries(None))
    definition["layouts"] = {"text": {"format": "text"}, **layouts}
    file.write_text(yaml.safe_dump(definition, sort_keys=False), "utf-8")
    rig.harness("clean")
    chosen = ["--dataset", workload, "--source", files, "--queries", asked, *options]
    seconds = rig.harness("bench", *chosen, "--out", folder / "out")
    advice = recommend(storage.read(folder / "out"))
    assert advice
    return seconds, advice
