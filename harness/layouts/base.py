"""The interface of a builder, which fills a layout's tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from harness.formats.base import BuiltTable
from harness.formats.table import TablePlan
from harness.needs import Lacks
from harness.progress import Update
from harness.sources.base import SourceTable
from harness.workload.layout import Storage


@dataclass(frozen=True)
class Fill:
    """How one table gets its rows. The statements and settings count in its fingerprint."""

    run: Callable[[Update], None]
    statements: Sequence[str] = ()
    settings: Mapping[str, object] = field(default_factory=dict)
    warm_up: Callable[[], object] = lambda: None  # runs before the build is timed


class Builder(Protocol):
    name: str
    lacks: Lacks
    builds: str  # in a few words, for a message

    def can_build(self, storage: Storage) -> bool: ...

    def adapted(self, table: TablePlan) -> TablePlan:
        """Return the plan with the column names and types that this builder can write."""
        return table

    def fill(self, table: TablePlan, start: BuiltTable) -> Fill:
        """Plan how to fill the table from its copy in the starting layout."""


class FormatBuilder(Builder, Protocol):
    """The one builder of a table format that Hive cannot write."""

    def cannot_start_from(self, source: SourceTable) -> str | None:
        """Return the reason, if any, why the builder would misread the starting layout."""

    def script(self, table: TablePlan, start: BuiltTable) -> str:
        """Return a script that builds a permanent table beside the original."""
