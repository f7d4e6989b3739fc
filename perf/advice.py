"""The time to a recommendation, compared with the last release and with a run on a sample."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import paths
from harness.results import prediction, storage
from harness.results.choice import recommend
from perf import data, rig, table

RELEASE = "a084c70"
SAMPLE = "10%"


def against_release(hourly: Path, runs: int) -> list[str]:
    """Time both releases in turn. Each run makes a new cluster, and only the first may download."""
    with tempfile.TemporaryDirectory(prefix="harness-perf-") as name:
        scratch, today = Path(name), paths.assets()
        release = rig.release(RELEASE, scratch / "release")
        files = rig.unpacked(hourly, scratch / "files")
        ours, theirs = rig.in_turns(
            lambda: _to_report(today, files), lambda: _to_report(release, files), runs
        )
    return table.faster(f"A new cluster to the report, against {RELEASE}", ours, theirs, 1.7)


def from_a_clone(runs: int) -> list[str]:
    """Time `make bench` of the last commit and of the release in turn, each with empty caches."""
    ours, theirs = rig.in_turns(lambda: _make_bench("HEAD"), lambda: _make_bench(RELEASE), runs)
    return table.faster(f"`make bench` from a clean clone, against {RELEASE}", ours, theirs, 1.5)


def on_a_sample(full: Path, scratch: Path, runs: int) -> Iterator[list[str]]:
    """Yield the speed-up of a run on a sample, and then the error of each prediction."""
    files = rig.unpacked(full, scratch / "files")

    def timed(out: str, *options: str) -> float:
        rig.harness("clean")
        common = ["--dataset", "twmask", "--source", files, "--param", f"day={data.DAY}"]
        return rig.harness("bench", *common, "--out", scratch / out, *options)

    pairs = [(timed(f"part{x}", "--sample", SAMPLE), timed(f"whole{x}")) for x in range(runs)]
    ours, theirs = map(median, zip(*pairs, strict=True))
    yield table.faster(f"The full set with `--sample {SAMPLE}`", ours, theirs, 5)
    part, advice = storage.read(scratch / "part0"), recommend(storage.read(scratch / "whole0"))
    predicted = prediction.chosen(part)
    assert part.prediction and advice and predicted
    names = predicted.name, advice.chosen.layout.name
    yield ["Recommendation", *names, "", "the same", table.yes(names[0] == names[1])]
    for guess, option in zip(part.prediction.layouts, advice.options, strict=True):
        time, true = guess.seconds, option.seconds
        figures = rig.shown(time.value), rig.shown(true), f"{time.value / true - 1:+.0%}"
        is_inside = time.low <= true <= time.high
        yield [
            f"Predicted time of `{guess.name}`",
            *figures,
            "in its interval",
            table.yes(is_inside),
        ]


def _make_bench(commit: str) -> float:
    with tempfile.TemporaryDirectory(prefix="harness-perf-") as scratch:
        clone = rig.release(commit, Path(scratch, "clone"))
        folders = ("HARNESS_HOME", "HARNESS_CACHE", "PIP_CACHE_DIR", "UV_CACHE_DIR")
        environment = os.environ | {name: f"{scratch}/{name.lower()}" for name in folders}
        environment |= dict.fromkeys(("MAKEFLAGS", "ARGS"), "")  # those of `make perf-clone`

        def make(*arguments: str) -> None:
            command = ["make", *arguments]
            subprocess.run(command, env=environment, cwd=clone, check=True, stdout=subprocess.PIPE)

        try:
            return rig.seconds(lambda: make("bench"))
        finally:
            make("cluster-destroy", "ARGS=--yes")


def _to_report(code: Path, files: Path) -> float:
    with tempfile.TemporaryDirectory(prefix="harness-perf-") as scratch:
        environment = os.environ | {"PYTHONPATH": str(code), "HARNESS_HOME": f"{scratch}/home"}

        def run(*arguments: object) -> None:
            command = [sys.executable, "-P", "-m", "harness", *map(str, arguments)]
            subprocess.run(
                command, env=environment, cwd=scratch, check=True, stdout=subprocess.PIPE
            )

        try:
            return rig.seconds(lambda: run("bench", "--dataset", "twmask", "--source", files))
        finally:
            run("cluster", "destroy", "--yes")
