"""What `harness init` learnt from a query log or from scripts: `history.json`, format 1."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from harness.documents import read_text, validated
from harness.errors import InputError

FILE_NAME = "history.json"

Action = Literal[
    "append", "overwrite", "load", "add partitions", "merge", "update", "delete", "create"
]


class Writer(BaseModel):
    """The runs of one statement that writes a table. They may differ in their literals."""

    engine: str
    statement: str = Field(description="Of the latest run, without comments and likely secrets.")
    is_whole: bool = Field(True, description="Whether `statement` is all of the writer's SQL.")
    origin: str
    runs: float
    users: list[str] = []
    action: Action = "append"
    partitions: Literal["static", "dynamic"] | None = Field(None, description="By its clause.")
    files: int | None = Field(None, description="The files that it wrote, if the log counts them.")
    settings: dict[str, str] = Field({}, description="Those that decide the number of files.")


class TableHistory(BaseModel):
    views: list[str] = Field([], description="The views that read the table, at any depth.")
    writers: list[Writer] = []


class LeftOutStatement(BaseModel):
    """Logged statements that spent time on the tables, and that the workload does not measure."""

    origin: str
    statement: str = Field(description="The start of the statement, without its literals.")
    reason: str
    runs: float
    seconds: float


class History(BaseModel):
    format: Literal[1] = 1
    days: float | None = Field(None, description="The period of the log, if it has times.")
    runs: float = Field(0, description="The number of logged reads of the tables.")
    seconds: float = Field(0, description="All the time spent on the tables. 0 without a log.")
    covered_seconds: float = Field(0, description="The part that the workload's queries took.")
    engines: dict[str, float] = Field({}, description="Each engine's seconds of reading.")
    left_out: list[LeftOutStatement] = Field([], description="The costliest first.")
    tables: dict[str, TableHistory] = Field({}, description="By the tables' names in the log.")

    @property
    def is_of_log(self) -> bool:
        return self.seconds > 0

    def of(self, table: str) -> TableHistory:
        """Return what is known of DATABASE.TABLE, which a log may name without its database."""
        found = self.tables.get(table) or self.tables.get(table.rpartition(".")[2])
        return found or TableHistory()


def read(workload_folder: Path) -> History | None:
    if not (file := workload_folder / FILE_NAME).exists():
        return None
    try:
        return validated(json.loads(read_text(file)), History, file)
    except (ValueError, InputError) as error:
        raise InputError(
            f"{error}\n{file} is not what this release's `harness init` writes. Delete the file, "
            "or run that command again."
        ) from None
