"""The harness compared with its baselines: first on the tuned profile, then on the stock one."""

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
from perf.table import at_most, faster

SHORT_RUNS = 30  # of a query that takes a fraction of a second


@dataclass(frozen=True)
class Warm:
    hourly: float
    one_row: float
    full_text: float
    full_partitioned: float


def rows(hourly_source: Path, full_source: Path, runs: int, scratch: Path) -> Iterator[list[str]]:
    hourly = data.Masks.named("hourly", hourly_source, scratch)
    full = data.Masks.named("whole", full_source, scratch)
    yield at_most("`harness --help`", *_help(), 3)

    rig.harness("load", *hourly.options)
    data.make_one_row()
    yield at_most("A timed run, against a bare PyHive loop", *_timed_run(hourly), 1.05)

    rig.harness("load", *full.options, "--layouts", "partitioned")
    tuned = _warm(hourly, full, runs)
    start = _restarts(lambda: rig.harness("cluster", "up"), runs)

    rig.harness("cluster", "up", "--profile", "stock")
    one_by_one = _restarts(by_hand.start, runs)
    yield faster("From `down` to the first answer", start, one_by_one, 2)
    stock = _warm(hourly, full, runs)
    yield faster("Hourly set, warm queries", tuned.hourly, stock.hourly, 2.5)
    yield faster("One row, warm", tuned.one_row, stock.one_row, 3)
    yield faster("Full set, `day_by_time` on `text`", tuned.full_text, stock.full_text, 2)
    yield faster("The same on `partitioned`", tuned.full_partitioned, stock.full_partitioned, 2)


def experiment(hourly_source: Path, runs: int, scratch: Path) -> Iterator[list[str]]:
    hourly = data.Masks.named("hourly", hourly_source, scratch)
    chosen = ["--queries", ",".join(data.QUERIES), "--param", f"day={data.DAY}", "--runs", runs]
    ours = rig.harness("bench", *hourly.options, *chosen, "--out", scratch / "run")
    rig.harness("cluster", "up", "--profile", "stock")
    questions = hourly.questions  # reads the files, which must not count in the baseline's time
    theirs = rig.seconds(lambda: by_hand.experiment(hourly, questions, runs))
    yield faster("Hourly set, the whole experiment", ours, theirs, 10)


def loading(full_source: Path, runs: int, scratch: Path) -> Iterator[list[str]]:
    masks = data.Masks.named("whole", full_source, scratch)

    def bare() -> float:
        seconds = rig.seconds(lambda: by_hand.upload(masks.files))
        manifest.require().hdfs().delete("/bare")
        return seconds

    def checked() -> float:
        rig.harness("clean", "--dataset", masks.workload)
        return rig.harness("load", *masks.options, "--layouts", "text")

    yield at_most("Full set, from files to `text`", *rig.in_turns(checked, bare, runs), 2)


def _help() -> tuple[float, float]:
    def import_typer() -> None:
        subprocess.run([sys.executable, "-c", "import typer"], check=True)

    return rig.in_turns(
        lambda: rig.harness("--help"), lambda: rig.seconds(import_typer), SHORT_RUNS
    )


def _timed_run(masks: data.Masks) -> tuple[float, float]:
    """Time the harness and plain PyHive on one connection, so that both use the same containers."""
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
        return rig.in_turns(
            lambda: rig.timed_run(hive, question, sql), lambda: bare(hive), SHORT_RUNS
        )


def _warm(hourly: data.Masks, full: data.Masks, runs: int) -> Warm:
    day = full.questions[0]
    with rig.connect() as hive:
        medians = [
            rig.warm(hive, question, question.on(hourly.views(layout)), runs)
            for question in hourly.questions
            for layout in data.LAYOUTS
        ]
        return Warm(
            geometric_mean(medians),
            rig.warm(hive, data.ONE_ROW, data.ONE_ROW.sql, SHORT_RUNS),
            *(rig.warm(hive, day, day.on(full.views(x)), runs) for x in ("text", "partitioned")),
        )


def _restarts(start: Callable[[], object], times: int) -> float:
    def once() -> float:
        rig.harness("cluster", "down")
        return rig.seconds(start)

    return median(once() for _ in range(times))
