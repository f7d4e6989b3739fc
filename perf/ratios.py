"""The harness beside its baselines. The tuned profile goes first, and then stock, on its data."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

from harness.cluster import manifest
from harness.connect.hive import Hive
from perf import by_hand, data, rig

HEADER = ["What", "Harness", "Baseline", "Ratio", "Aim", "Met"]
SHORT_RUNS = 30  # of a query that takes a fraction of a second
STARTS = 3


@dataclass(frozen=True)
class Warm:
    hourly: float
    one_row: float
    full_text: float
    full_partitioned: float


def rows(hourly_source: Path, full_source: Path, runs: int, scratch: Path) -> Iterator[list[str]]:
    hourly = data.Masks.named("hourly", hourly_source, scratch)
    full = data.Masks.named("whole", full_source, scratch)
    yield _at_most("`harness --help`", *_help(), 3)

    experiment = _experiment(hourly, runs, scratch)
    data.make_one_row()
    yield _at_most("A sample, against a bare PyHive loop", *_sample(hourly), 1.05)

    bare = rig.seconds(lambda: by_hand.upload(full.files))
    manifest.require().hdfs().delete("/bare")
    loading = rig.harness("load", *full.options, "--layouts", "text")
    yield _at_most("Full set, from files to `text`", loading, bare, 1.5)
    rig.harness("load", *full.options, "--layouts", "partitioned")
    tuned = _warm(hourly, full, runs)
    start = _restarts(lambda: rig.harness("cluster", "up"), min(runs, STARTS))

    rig.harness("cluster", "up", "--profile", "stock")
    one_by_one = _restarts(by_hand.start, min(runs, STARTS))
    yield faster("From `down` to the first answer", start, one_by_one, 2)
    stock = _warm(hourly, full, runs)
    yield faster("Hourly set, warm queries", tuned.hourly, stock.hourly, 2.5)
    yield faster("One row, warm", tuned.one_row, stock.one_row, 3)
    yield faster("Full set, `day_by_time` on `text`", tuned.full_text, stock.full_text, 2)
    yield faster("The same on `partitioned`", tuned.full_partitioned, stock.full_partitioned, 2)
    yield _against_by_hand(experiment, hourly, runs)


def experiment_alone(hourly_source: Path, runs: int, scratch: Path) -> Iterator[list[str]]:
    hourly = data.Masks.named("hourly", hourly_source, scratch)
    experiment = _experiment(hourly, runs, scratch)
    rig.harness("cluster", "up", "--profile", "stock")
    yield _against_by_hand(experiment, hourly, runs)


def _experiment(masks: data.Masks, runs: int, scratch: Path) -> float:
    chosen = ["--queries", ",".join(data.QUERIES), "--param", f"day={data.DAY}", "--runs", runs]
    return rig.harness("bench", *masks.options, *chosen, "--out", scratch / "run")


def _against_by_hand(ours: float, masks: data.Masks, runs: int) -> list[str]:
    questions = masks.questions  # reads the files, which must not count in the baseline's time
    theirs = rig.seconds(lambda: by_hand.experiment(masks, questions, runs))
    return faster("Hourly set, the whole experiment", ours, theirs, 10)


def _help() -> tuple[float, float]:
    def import_typer() -> None:
        subprocess.run([sys.executable, "-c", "import typer"], check=True)

    return _in_turns(lambda: rig.harness("--help"), lambda: rig.seconds(import_typer))


def _sample(masks: data.Masks) -> tuple[float, float]:
    """On one connection, so that both meet the same containers."""
    question = masks.questions[0]
    sql = question.on(masks.views("partitioned"))

    def bare(hive: Hive) -> float:
        with hive._connection.cursor() as cursor:
            started = time.perf_counter()
            cursor.execute(sql)
            rows = cursor.fetchall()
            seconds = time.perf_counter() - started
        rig.require_right(question, rows)
        return seconds

    with rig.connect() as hive:
        rig.warm(hive, question, sql, 10)
        return _in_turns(lambda: rig.sample(hive, question, sql), lambda: bare(hive))


def _in_turns(one: Callable[[], float], other: Callable[[], float]) -> tuple[float, float]:
    ones, others = zip(*((one(), other()) for _ in range(SHORT_RUNS)), strict=True)
    return median(ones), median(others)


def _warm(hourly: data.Masks, full: data.Masks, runs: int) -> Warm:
    day = full.questions[0]
    with rig.connect() as hive:
        cells = [
            rig.warm(hive, question, question.on(hourly.views(layout)), runs)
            for question in hourly.questions
            for layout in data.LAYOUTS
        ]
        return Warm(
            geometric_mean(cells),
            rig.warm(hive, data.ONE_ROW, data.ONE_ROW.sql, SHORT_RUNS),
            *(rig.warm(hive, day, day.on(full.views(x)), runs) for x in ("text", "partitioned")),
        )


def _restarts(start: Callable[[], object], times: int) -> float:
    def once() -> float:
        rig.harness("cluster", "down")
        return rig.seconds(start)

    return median(once() for _ in range(times))


def faster(what: str, ours: float, theirs: float, aim: float) -> list[str]:
    ratio = theirs / ours
    return _row(what, ours, theirs, f"{ratio:.2f}× faster", f"{aim}×", ratio >= aim)


def _at_most(what: str, ours: float, theirs: float, aim: float) -> list[str]:
    ratio = ours / theirs
    return _row(what, ours, theirs, f"{ratio:.2f}× as long", f"{aim}×", ratio <= aim)


def _row(what: str, ours: float, theirs: float, ratio: str, aim: str, is_met: bool) -> list[str]:
    return [what, rig.shown(ours), rig.shown(theirs), ratio, aim, "yes" if is_met else "no"]
