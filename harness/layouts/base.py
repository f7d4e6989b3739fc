"""The interface of a builder, which fills a layout's tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from harness.cluster.workspace import HadoopWorkspace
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


class Builder:
    name: str
    lacks: Lacks = {}
    builds = "every layout"  # in a few words, for a message

    def __init__(self, workspace: HadoopWorkspace) -> None:
        self._workspace = workspace

    def can_build(self, storage: Storage) -> bool:
        return True

    def adapted(self, table: TablePlan) -> TablePlan:
        """Return the plan with the column names and types that this builder can write."""
        return table

    def fill(self, table: TablePlan, start: BuiltTable) -> Fill:
        """Plan how to fill the table from its copy in the starting layout."""
        raise NotImplementedError

    def fill_from(self, table: TablePlan, rows: str, source_bytes: int) -> Fill:
        """Plan how to fill the table from `rows`, which is what follows FROM in HiveQL."""
        raise NotImplementedError


class FormatBuilder(Builder):
    """The one builder of a table format that Hive cannot write. It builds nothing else."""

    def cannot_start_from(self, source: SourceTable) -> str | None:
        """Return the reason, if any, why the builder would misread the starting layout."""
        return None

    def script(self, table: TablePlan, start: BuiltTable) -> str:
        """Return a script that builds a permanent table beside the original."""
        raise NotImplementedError
