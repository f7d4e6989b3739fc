"""What later plans need to know of a table: what was promised, and what was tried in vain.

The record (format 1) lies in the harness's own folder on the cluster, since each night's plan may
be made on another machine. It holds nothing that a table's data depends on.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from harness import progress
from harness.cluster import Cluster, workspace
from harness.errors import UnavailableError
from harness.maintain.files.base import in_parallel
from harness.results.plan import LoggedTime, PlanAction, PlannedTable, WarehousePlan

SUFFIX = ".record"
LIFE = timedelta(days=30)


class Dated(BaseModel):
    at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def is_current(self) -> bool:
        return datetime.now(UTC) < self.at + LIFE


class AppliedChange(Dated):
    plan: str
    seconds_per_query: float  # the promised saving
    baseline: dict[str, LoggedTime]
    is_undone: bool = False
    is_pending: bool = False  # it was begun, and only the journal shows how far it got

    @classmethod
    def of(cls, plan: WarehousePlan, table: PlannedTable, is_pending: bool = False) -> Self:
        saved = table.saving.seconds_per_query if table.saving else 0
        return cls(
            plan=plan.id, seconds_per_query=saved, baseline=table.baseline, is_pending=is_pending
        )


class FruitlessTrial(Dated):
    """A measurement, or a check of the files, that leaves no conversion to be made."""

    question: str | None  # a digest of the definition and the allowed actions; None for any
    bytes: int
    reason: str
    needs_seconds: float | None = None  # set if it only ran out of time


class TableRecord(Dated):
    format: Literal[1] = 1
    applied: dict[PlanAction, AppliedChange] = {}  # the latest of each action
    trial: FruitlessTrial | None = None
    apart: dict[str, AwareDatetime] = {}  # by their digests, the files that could not be merged


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:12]


def read_all(cluster: Cluster) -> dict[str, TableRecord]:
    def readable(table: str) -> TableRecord:
        try:
            return read(cluster, table)
        except UnavailableError as error:
            progress.warn(f"What earlier plans found out about {table} is ignored. {error}")
            return TableRecord()

    tables = _tables(cluster)
    return dict(zip(tables, in_parallel(readable, tables), strict=True))


@contextmanager
def edited(cluster: Cluster, table: str) -> Iterator[TableRecord]:
    yield (record := read(cluster, table))
    record.at = datetime.now(UTC)
    workspace.claim_folder(cluster)
    cluster.hdfs().replace(_path(cluster, table), record.model_dump_json().encode())


def note_undo(cluster: Cluster, table: str, plan: str) -> None:
    """Keep later plans from making the same change again."""
    with edited(cluster, table) as record:
        for change in record.applied.values():
            if change.plan == plan:
                change.is_undone, change.at = True, datetime.now(UTC)


def delete_expired(cluster: Cluster) -> None:
    hdfs = cluster.hdfs()
    for name, changed in hdfs.changed(cluster.journals).items():
        if name.endswith(SUFFIX) and not Dated(at=datetime.fromtimestamp(changed, UTC)).is_current:
            hdfs.delete(f"{cluster.journals}/{name}")


def _tables(cluster: Cluster) -> list[str]:
    names = cluster.hdfs().names(cluster.journals)
    return [name.removesuffix(SUFFIX) for name in names if name.endswith(SUFFIX)]


def read(cluster: Cluster, table: str) -> TableRecord:
    hdfs, path = cluster.hdfs(), _path(cluster, table)
    if not hdfs.exists(path):
        return TableRecord()
    with suppress(ValidationError):
        record = TableRecord.model_validate_json(hdfs.read(path))
        record.applied = {action: x for action, x in record.applied.items() if x.is_current}
        record.trial = record.trial if record.trial and record.trial.is_current else None
        record.apart = {file: at for file, at in record.apart.items() if Dated(at=at).is_current}
        return record
    progress.warn(f"{path} in HDFS is damaged or from a newer release, and is ignored.")
    return TableRecord()


def _path(cluster: Cluster, table: str) -> str:
    return f"{cluster.journals}/{table}{SUFFIX}"
