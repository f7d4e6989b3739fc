"""The interface of a builder, and what a build starts from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from harness.formats.base import BuiltTable
from harness.formats.table import TablePlan
from harness.needs import Lacks
from harness.results.model import Dataset
from harness.sql.spec import Spec
from harness.verify.reference import Reference
from harness.workload.layout import Storage
from harness.workload.table import TableDefinition

Progress = Callable[[str], None]


@dataclass(frozen=True)
class SourceTable:
    """A table whose source has been read and accepted."""

    definition: TableDefinition
    dataset: Dataset
    reference: Reference
    read_seconds: float
    original: Spec | None = None  # of the user's table or kept files
    plain_keys: frozenset[str] = (
        frozenset()
    )  # partition keys that a table of the user's has already
    settings: Mapping[str, object] = field(default_factory=dict)  # that Hive needs to read it
    compactions: Sequence[str] = ()  # the statements that merge a transactional table's deltas

    @cached_property
    def has_line_ends(self) -> bool:
        texts = (x for x in self.definition.columns if x.type.startswith(("string", "varchar")))
        tests = [rf"`{column.name}` RLIKE '[\\n\\r]'" for column in texts]
        query = f"SELECT 1 FROM `{self.definition.name}` WHERE {' OR '.join(tests)} LIMIT 1"
        return bool(tests and self.reference.row(query, "the line ends"))


@dataclass(frozen=True)
class Fill:
    """How one table gets its rows. The statements and settings count in its fingerprint."""

    run: Callable[[Progress], None]
    statements: Sequence[str] = ()
    settings: Mapping[str, object] = field(default_factory=dict)
    warm_up: Callable[[], object] = lambda: None  # work that is no part of the build's time


class Builder(Protocol):
    name: str
    lacks: Lacks
    builds: str  # in a few words, for a message

    def can_build(self, storage: Storage) -> bool: ...

    def adapted(self, table: TablePlan) -> TablePlan:
        """With the columns that this builder can write."""

    def fill(self, table: TablePlan, start: BuiltTable) -> Fill:
        """From the same table in the starting layout."""


class FormatBuilder(Builder, Protocol):
    """The one builder of a table format that Hive cannot write."""

    def cannot_start_from(self, source: SourceTable) -> str | None:
        """Why it would misread the starting layout."""

    def script(self, table: TablePlan, start: BuiltTable) -> str:
        """It builds the table for good, beside the original."""
