"""The one model of how long reading and writing take. docs/reference/prediction.md has its fit."""

from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from harness.connect.fair import EMPTY_SQL
from harness.engines.base import Session
from harness.measure import control

MILLION = 10**6
# In seconds of one core on the machine that the model was fitted to.
LATENCY, SHUFFLE = 0.34, 0.13  # of a query, and of each of its later stages
PER_FILE = {"text": 0.008, "orc": 0.01, "parquet": 0.016}
PER_MB = {"none": 0.003, "snappy": 0.01, "lz4": 0.01, "zstd": 0.014, "zlib": 0.02, "gzip": 0.02}
PER_MB_OF_TEXT = 0.006
PER_MILLION_VALUES = {"text": 0.04, "orc": 0.012, "parquet": 0.033}
PER_MILLION_CALLS, PER_MILLION_SHUFFLED = 0.033, 0.02
WRITING_PER_MB, SORTING_PER_MB, PER_FILE_WRITTEN, BUILD_LATENCY = 0.04, 0.04, 0.1, 2
CONTROL_SECONDS, EMPTY_SECONDS = 0.85, 0.34  # the two probes there

TASK_BYTES = 50 * MILLION  # Tez gives a task at least this much, so small tables use one core
COLUMNAR = ("orc", "parquet", "iceberg")
# What is assumed where only a table's size is known.
COLUMNS_READ, BYTES_PER_VALUE = 0.25, 2
PROBES = 3


class Work(NamedTuple):
    """What one scan of a table does."""

    format: str
    codec: str
    files: float
    bytes: float  # that are read
    values: float  # that are decoded: rows times columns
    calls: float = 0  # of functions, in derived columns and conditions
    passed: float = 0  # the rows that pass the conditions
    tasks: float = 1
    text_bytes: float = 0  # that are parsed, once they are decompressed


@dataclass(frozen=True)
class CostModel:
    latency: float = 1  # these two are relative to the machine that the model was fitted to
    slowness: float = 1
    cores: int = 2
    is_calibrated: bool = False

    def query_seconds(self, shuffles: int) -> float:
        """Return the part of a query's time that no layout changes."""
        return self.latency * (LATENCY + SHUFFLE * shuffles)

    def work_seconds(self, work: Work) -> float:
        kind = _kind(work.format)
        busy = (
            work.files * PER_FILE[kind]
            + (
                work.bytes * PER_MB.get(work.codec, PER_MB["zlib"])
                + work.text_bytes * PER_MB_OF_TEXT
                + work.values * PER_MILLION_VALUES[kind]
                + work.calls * PER_MILLION_CALLS
                + work.passed * PER_MILLION_SHUFFLED
            )
            / MILLION
        )
        return self._elapsed(busy, work.tasks)

    def scan_seconds(self, format: str, bytes: float, files: float) -> float:
        """Estimate a typical query on a table of which only the format and the size are known."""
        tasks = bytes / TASK_BYTES
        if format in COLUMNAR:
            read = bytes * COLUMNS_READ
            work = Work(format, "snappy", files, read, read / BYTES_PER_VALUE, tasks=tasks)
        else:
            work = Work(format, "none", files, bytes, 0, tasks=tasks, text_bytes=bytes)
        return self.query_seconds(1) + self.work_seconds(work)

    def build_seconds(
        self, text_bytes: float, files: float = 1, is_sorted: bool = False, writers: float = 1
    ) -> float:
        """Estimate writing rows that take `text_bytes` as text."""
        per_mb = WRITING_PER_MB + SORTING_PER_MB * is_sorted
        busy = text_bytes / MILLION * per_mb + files * PER_FILE_WRITTEN
        return self.latency * BUILD_LATENCY + self._elapsed(busy, writers)

    def _elapsed(self, busy_seconds: float, tasks: float) -> float:
        return self.slowness * busy_seconds / max(1, min(self.cores, tasks))


def calibrated(session: Session, cores: int | None) -> CostModel:
    """Scale the model by a query that does nothing, and by one that keeps a core busy."""
    control.run(session)  # it starts the engine's containers
    empty = median(session.run(EMPTY_SQL, control.LIMIT_SECONDS).seconds for _ in range(PROBES))
    busy = min(control.run(session).seconds for _ in range(PROBES))
    slowness = max(busy - empty, busy / 4) / (CONTROL_SECONDS - EMPTY_SECONDS)
    return CostModel(empty / EMPTY_SECONDS, slowness, cores or CostModel.cores, is_calibrated=True)


def _kind(format: str) -> str:
    return {"orc": "orc", "parquet": "parquet", "iceberg": "parquet"}.get(format, "text")
