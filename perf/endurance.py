"""Many queries on one connection, and more after it has stood idle."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from perf import data, rig

HEADER = ["Queries", "Median", "Slowest"]
BLOCKS, BLOCK = 6, 50
IDLE_MINUTES = 10


def rows(hourly_source: Path, scratch: Path) -> Iterator[list[str]]:
    hourly = data.Masks.named("hourly", hourly_source, scratch)
    rig.harness("load", *hourly.options, "--layouts", "partitioned")
    question = hourly.questions[0]
    sql = question.on(hourly.views("partitioned"))
    with rig.connect() as hive:

        def block(name: str) -> list[str]:
            seconds = [rig.timed_run(hive, question, sql) for _ in range(BLOCK)]
            return [name, rig.shown(median(seconds)), rig.shown(max(seconds))]

        for first in range(0, BLOCKS * BLOCK, BLOCK):
            yield block(f"{first + 1} to {first + BLOCK}")
        time.sleep(60 * IDLE_MINUTES + 20)  # past the time for which containers are held
        yield block(f"{BLOCK} more, after {IDLE_MINUTES} idle minutes")
