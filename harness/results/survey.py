"""What `harness survey --json` prints (format 1)."""

import math
from itertools import pairwise
from typing import Literal

from pydantic import BaseModel, Field

from harness.results.history import Writer

SMALL_BYTES = 32 * 10**6
SIZE_CLASSES = list(pairwise([0, 10**4, 10**5, 10**6, 10**7, 10**8, math.inf]))


class TableFacts(BaseModel):
    name: str
    format: str | None = None
    is_transactional: bool = False
    partitions: int = 0
    files: int = 0
    bytes: int = 0
    median_file_bytes: int = 0
    small_files: int = 0
    files_after_compaction: int = 0
    empty_partitions: int = 0
    unknown_folders: int = Field(0, description="Folders with files that belong to no partition.")
    deltas: int = 0
    size_classes: list[int] = Field([], description="The number of files in each size class.")
    uses: float | None = Field(None, description="The table's number of reads in the query log.")
    saving_seconds: float = Field(0, description="The estimated saving per scan, on one core.")
    saving_bytes: int = Field(0, description="The bytes of text that a scan reads in that time.")
    reason: str = ""
    next: str | None = Field(None, description="The command to run next.")
    error: str | None = None
    refusal: str | None = Field(None, description="Why the harness changes nothing in the table.")
    compaction_refusal: str | None = Field(None, description="Why `compact` would refuse it.")
    views: list[str] = Field([], description="The views that read the table, at any depth.")
    writers: list[Writer] = Field([], description="The statements in the query log that write it.")
    small_files_cause: str | None = Field(None, description="Their writer, and what would stop it.")


class Survey(BaseModel):
    format: Literal[1] = 1
    tables: list[TableFacts]
    days: float | None = Field(None, description="The period of the query log, if it has times.")
