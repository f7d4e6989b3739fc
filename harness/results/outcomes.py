"""What a command did to each table (format 1). `--json` prints it, and a plan's folder keeps it."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

FILE_NAME = "outcomes.json"
ChangeAction = Literal["compact", "convert", "undo", "clean", "recover"]


class TableOutcome(BaseModel):
    name: str
    action: ChangeAction
    outcome: Literal["done", "skipped", "failed", "ready"] = Field(
        description="In a dry run, `ready` means that the change passed its checks."
    )
    reason: str = ""
    partitions: int = Field(0, description="The number that were changed, or would be.")
    bytes: int = Field(0, description="The size of the files to rewrite, or to delete.")
    left: dict[str, str] = Field({}, description="Why each of these partitions was not changed.")
    notes: list[str] = []
    until: AwareDatetime | None = Field(None, description="The end of the time for `undo`.")
    is_by_hive: bool = Field(False, description="Whether Hive compacts it in the background.")
    is_from_earlier_run: bool = False

    @property
    def is_complete(self) -> bool:
        return self.outcome in ("done", "ready") and not self.left


class Outcomes(BaseModel):
    format: Literal[1] = 1
    plan: str | None = Field(None, description="The `id` of the plan that was applied.")
    is_dry_run: bool = False
    tables: list[TableOutcome] = []

    @property
    def incomplete(self) -> list[TableOutcome]:
        return [table for table in self.tables if not table.is_complete]
