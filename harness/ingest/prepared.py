"""A source that is read, accepted and ready to load."""

import atexit
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import psutil

from harness import paths
from harness.ingest.dataset import Reading, Source
from harness.ingest.reader import arrow_schema
from harness.ingest.spool import Spool
from harness.results.model import Dataset
from harness.verify.reference import Oracle, Reference
from harness.workload.schema import Definition

REJECTS_FILE = "rejects.csv"
KEPT_ROWS = ".rows.{}.parquet"  # named after the process that needs them


@dataclass(frozen=True)
class Prepared:
    definition: Definition
    dataset: Dataset
    spool: Spool | None  # a table on the cluster has none
    reference: Oracle
    read_seconds: float


@contextmanager
def prepare(source: Source, out: Path, max_rejects: float) -> Iterator[Prepared]:
    """The caller holds the cluster's lock, which makes the spool's folder its own."""
    definition, folder = source.workload.definition, paths.home() / ".spool"
    rejects_file = out / REJECTS_FILE
    shutil.rmtree(folder, ignore_errors=True)  # left by a run that was killed
    folder.mkdir(mode=0o700)
    rejects_file.unlink(missing_ok=True)  # an earlier attempt's would pass for this one's
    try:
        started = time.perf_counter()
        with closing(Spool(folder, arrow_schema(definition))) as spool:
            reading = Reading(source, rejects_file, spool)
        seconds = time.perf_counter() - started
        reading.require_usable(max_rejects)
        with closing(Reference(definition, _kept(spool.parquet))) as reference:
            yield Prepared(definition, reading.dataset, spool, reference, seconds)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _kept(parquet: Path) -> Path:
    """The rows outlast the spool, since an answer that differs is looked up in them."""
    for stale in paths.home().glob(KEPT_ROWS.format("*")):
        if not psutil.pid_exists(int(stale.suffixes[0][1:].partition("-")[0])):
            stale.unlink()
    parquet.chmod(0o600)
    kept = parquet.rename(paths.home() / KEPT_ROWS.format(f"{os.getpid()}-{uuid4().hex}"))
    atexit.register(kept.unlink, missing_ok=True)
    return kept
