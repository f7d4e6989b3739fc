"""Chooses the folder of a run."""

from datetime import datetime
from pathlib import Path

from harness.errors import InputError
from harness.results import storage
from harness.sources import locations
from harness.sources.streams import covers
from harness.workload.catalog import Workload

REPORTS = Path("reports")


def default(name: str, resume: bool = False) -> Path:
    """Return a new folder or, to resume, that of the latest unfinished run."""
    earlier = sorted(REPORTS.glob(f"{name}-*/{storage.FILE_NAME}"), reverse=True) if resume else []
    unfinished = (x.parent for x in earlier if not storage.read(x).run.complete)
    return next(unfinished, REPORTS / f"{name}-{datetime.now():%Y%m%d-%H%M%S}")


def require_outside_sources(
    output: Path, workload: Workload, source: Path | None, scale: str | None
) -> None:
    """Refuse an output folder inside a source, where the next run would read it as data."""
    for path in (each.path for each in locations.source_files(workload, source, scale)):
        if path and covers(path, output):
            raise InputError(f"{output} lies in the source, {path}. Choose another folder.")
