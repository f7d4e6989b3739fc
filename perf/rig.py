"""A cluster of the benchmark's own, and ways to time work on it."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from statistics import median

from harness import paths
from harness.cluster import manifest
from harness.connect import fair
from harness.connect.hive import Hive
from harness.errors import CheckFailedError
from harness.measure.questions import Question
from harness.verify.answers import Expected
from harness.verify.values import plain

PORT_OFFSET = 4400  # clear of a cluster that the user has up


@contextmanager
def own_cluster() -> Iterator[Path]:
    """Start a cluster and yield a scratch folder. Both are deleted at the end."""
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
    """Run a harness command, and return the seconds that it took."""
    return seconds(lambda: subprocess.run(command(*arguments), check=True, stdout=subprocess.PIPE))


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def usage(command: list[str]) -> tuple[float, float]:
    """Run a command, and return its CPU seconds and its peak memory in megabytes."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def in_turns(
    one: Callable[[], float], other: Callable[[], float], runs: int
) -> tuple[float, float]:
    """Run two measurements alternately, print their times, and return the median of each."""
    ones, others = zip(*((one(), other()) for _ in range(runs)), strict=True)
    print(*(" ".join(map(shown, x)) for x in (ones, others)), sep=" against ", file=sys.stderr)
    return median(ones), median(others)


def connect(settings: dict[str, object] | None = None) -> Hive:
    return fair.connect(manifest.require().hive, settings or {})


def timed_run(hive: Hive, question: Question, sql: str) -> float:
    """Time one execution of a query, and check its answer."""
    execution = hive.run(sql, limit_seconds=1800)
    require_right(question, execution.rows)
    return execution.seconds


def warm(hive: Hive, question: Question, sql: str, runs: int, warm_ups: int = 1) -> float:
    return median([timed_run(hive, question, sql) for _ in range(warm_ups + runs)][warm_ups:])


def require_right(question: Question, rows: list[tuple[object, ...]]) -> None:
    right = Expected.in_any_order(question.judge.reference_rows or [])
    if difference := right.difference(list(map(plain, rows))):
        raise CheckFailedError(f"{question.name} is wrong. {difference.text}")


def unpacked(source: Path, folder: Path) -> Path:
    """Unpack an archive in advance, so that neither side of a comparison pays for that."""
    if source.is_dir():
        return source
    shutil.unpack_archive(source, folder, filter="data")
    (inner,) = folder.iterdir()
    return inner


def release(commit: str, folder: Path) -> Path:
    """Unpack a release from git's history, to be run with today's libraries."""
    packed = subprocess.check_output(["git", "-C", paths.assets(), "archive", commit])
    with tarfile.open(fileobj=BytesIO(packed)) as archive:
        archive.extractall(folder, filter="data")
    return folder


def shown(seconds: float) -> str:
    return f"{seconds:,.0f} s" if seconds >= 100 else f"{seconds:#.3g} s"
