"""A cluster of the benchmark's own, and ways to time work on it."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from harness.cluster import manifest
from harness.connect import fair
from harness.connect.hive import Hive
from harness.errors import CheckFailedError
from harness.measure.questions import Question
from harness.verify.answers import Expected, plain

PORT_OFFSET = 4400  # clear of a cluster that the user has up


@contextmanager
def own_cluster() -> Iterator[Path]:
    """Yields a scratch folder. It goes at the end, and so does the cluster."""
    with tempfile.TemporaryDirectory(prefix="harness-perf-") as scratch:
        os.environ["HARNESS_HOME"] = f"{scratch}/home"
        try:
            harness("cluster", "up", "--port-offset", PORT_OFFSET)
            yield Path(scratch)
        finally:
            harness("cluster", "destroy", "--yes")


def command(*arguments: object) -> list[str]:
    return [str(Path(sys.executable).with_name("harness")), *map(str, arguments)]


def harness(*arguments: object) -> float:
    """The seconds that the command takes."""
    return seconds(lambda: subprocess.run(command(*arguments), check=True, stdout=subprocess.PIPE))


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(
    one: Callable[[], float], other: Callable[[], float], runs: int
) -> tuple[float, float]:
    """Each side's median."""
    ones, others = zip(*((one(), other()) for _ in range(runs)), strict=True)
    return median(ones), median(others)


def connect(settings: dict[str, object] | None = None) -> Hive:
    return fair.connect(manifest.require().hive, settings or {})


def sample(hive: Hive, question: Question, sql: str) -> float:
    """No time counts without the right answer."""
    execution = hive.run(sql, limit_seconds=1800)
    require_right(question, execution.rows)
    return execution.seconds


def warm(hive: Hive, question: Question, sql: str, runs: int, warm_ups: int = 1) -> float:
    return median([sample(hive, question, sql) for _ in range(warm_ups + runs)][warm_ups:])


def require_right(question: Question, rows: list[tuple[object, ...]]) -> None:
    right = Expected.in_any_order(question.judge.reference_rows or [])
    if difference := right.difference(list(map(plain, rows))):
        raise CheckFailedError(f"{question.name} is wrong. {difference.text}")


def unpacked(source: Path, folder: Path) -> Path:
    """Both sides of a comparison get plain files, so that neither pays for unpacking."""
    if source.is_dir():
        return source
    shutil.unpack_archive(source, folder, filter="data")
    (inner,) = folder.iterdir()
    return inner


def shown(seconds: float) -> str:
    return f"{seconds:,.0f} s" if seconds >= 100 else f"{seconds:#.3g} s"
