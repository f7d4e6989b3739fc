"""The interface of a source."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from harness.formats.base import BuiltTable
from harness.layouts.base import SourceTable
from harness.layouts.store import Store
from harness.needs import Need


@dataclass(frozen=True)
class ReadOptions:
    scratch: Path  # a folder that lasts until the starting layout is stored
    rejects_file: Path  # shared by all tables
    max_rejects: float


class Source(Protocol):
    """Where one table's rows come from."""

    needs: set[Need]

    def read(self, options: ReadOptions) -> SourceTable:
        """Raises HarnessError, if the rows cannot be used."""

    def start(self, store: Store) -> BuiltTable:
        """The table in the starting layout. `read` comes first."""
