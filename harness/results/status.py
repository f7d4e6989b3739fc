"""What `harness status --json` prints (format 1)."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field


class ChangeInProgress(BaseModel):
    table: str
    action: Literal["compact", "convert", "tier"]
    started: AwareDatetime | None = None
    held_by: str | None = Field(None, description="The running command. None if it was killed.")


class KeptCopy(BaseModel):
    table: str
    action: Literal["compact", "convert", "undo"]
    started: AwareDatetime
    folder: str
    files: int
    bytes: int = Field(description="Before replication.")
    expires: AwareDatetime
    is_expired: bool
    can_be_undone: bool
    plan: str | None = Field(None, description="The `id` of the plan that made the change.")


class MaintenanceStatus(BaseModel):
    format: Literal[1] = 1
    in_progress: list[ChangeInProgress] = []
    kept: list[KeptCopy] = Field([], description="For each table, the oldest first.")
    problems: dict[str, str] = Field({}, description="Why a table's changes cannot be listed.")
