"""`plan.json`, format 1: one action for each table of a warehouse, and what it would save."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, Field, ValidationError, model_validator

from harness.documents import read_bytes
from harness.errors import InputError, explain
from harness.results.model import LayoutDefinition
from harness.results.policy import Policy

FILE_NAME = "plan.json"
MAX_BYTES = 500 * 10**6
PlanAction = Literal["compact", "convert", "none"]
Basis = Literal["predicted", "measured", "measured on a sample"]
ReviewVerdict = Literal["better", "unchanged", "worse", "unknown"]


class Saving(BaseModel):
    """A negative figure is a loss. The hours and the money are per month, at the log's rate."""

    seconds_per_query: float = 0
    query_hours: float | None = Field(None, description="None without a query log.")
    cpu_hours: float | None = None
    bytes: int = Field(0, description="Before replication, once the old files are deleted.")
    namenode_objects: int = 0
    money: float | None = Field(None, description="None without prices.")


class RewriteCost(BaseModel):
    """What the change itself is predicted to take."""

    bytes: int = Field(0, description="The size of the files that are rewritten.")
    seconds: float = 0
    cpu_hours: float = 0
    disk_bytes: int = Field(0, description="The new files with their replicas.")
    money: float | None = None


class LoggedTime(BaseModel):
    """The timed runs of one query in a log."""

    runs: float = 0
    seconds: float = Field(0, description="The total of all runs.")


class PlannedTable(BaseModel):
    name: str
    action: PlanAction = "none"
    reason: str = ""
    basis: Basis | None = Field(None, description="Where the saving in time comes from.")
    evidence: str | None = Field(None, description="The measurement's folder, within the plan's.")
    format: str | None = None
    files: int = 0
    bytes: int = 0
    files_afterwards: int | None = None
    logged_runs: float | None = None
    saving: Saving | None = None
    cost: RewriteCost | None = None
    definition: str | None = Field(None, description="A digest of the table's definition.")
    partitions: list[str] = Field([], description="Those to compact. '' is the whole table.")
    layout: LayoutDefinition | None = Field(None, description="To convert to, as in workload.yaml.")
    baseline: dict[str, LoggedTime] = Field({}, description="By a digest of each logged query.")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        details = self.layout if self.action == "convert" else self.partitions
        if self.action != "none" and not (details and self.definition):
            raise ValueError(
                f"{self.name} was not planned for `{self.action}`. Only `none` may be set by hand"
            )
        return self


class EarlierChange(BaseModel):
    """What an earlier plan promised for a table, and what the queries in a newer log got."""

    name: str
    action: PlanAction
    applied: AwareDatetime
    verdict: ReviewVerdict
    reason: str = Field("", description="Why the verdict is `unknown`.")
    runs: float = Field(0, description="The runs since the change, of queries that ran before it.")
    seconds_before: float | None = Field(None, description="The mean of the same queries.")
    seconds_promised: float | None = None
    seconds_now: float | None = None
    undo: str | None = Field(None, description="The command, if the change can still be undone.")
    later_changes: int = Field(0, description="Each takes one more run of that command.")


class WarehousePlan(BaseModel):
    format: Literal[1] = 1
    id: str
    created: AwareDatetime
    address: str | None = Field(None, description="An external cluster's HiveServer2.")
    policy: Policy = Policy()
    has_log: bool = False
    days: float | None = Field(None, description="The period of the query log, if it has times.")
    free_bytes: int | None = Field(None, description="The free space in HDFS, if it is shown.")
    tables: list[PlannedTable] = Field(description="The most valuable change first.")
    earlier: list[EarlierChange] = []

    @property
    def changes(self) -> list[PlannedTable]:
        return [table for table in self.tables if table.action != "none"]

    @property
    def saving(self) -> Saving:
        return Saving(**_totals(Saving, [x.saving for x in self.changes if x.saving]))

    @property
    def cost(self) -> RewriteCost:
        return RewriteCost(**_totals(RewriteCost, [x.cost for x in self.changes if x.cost]))


def _totals(model: type[BaseModel], parts: Iterable[BaseModel]) -> dict[str, Any]:
    known = {
        key: [value for part in parts if (value := getattr(part, key)) is not None]
        for key in model.model_fields
    }
    return {key: sum(values) for key, values in known.items() if values}


def file_at(path: Path) -> Path | None:
    """Return the plan's file, if `path` is a plan's folder or that file."""
    file = path / FILE_NAME if path.is_dir() else path
    return file if file.name == FILE_NAME and file.is_file() else None


def read(path: Path) -> WarehousePlan:
    if not (file := file_at(path)):
        raise InputError(f"{path} holds no {FILE_NAME}. Name the --out folder of `harness plan`.")
    try:
        return WarehousePlan.model_validate_json(read_bytes(file, MAX_BYTES))
    except ValidationError as error:
        raise InputError(
            f"{file} is damaged, or from a newer release:\n{explain(error)}\n"
            "Correct the file, or run `harness plan` again."
        ) from None
