"""The interface by which a workload's queries come from scripts or from a log."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from harness.infer.queries import UserQuery
from harness.results.history import History

Objection = Callable[[UserQuery], str | None]  # why the workload cannot have this query


class ChosenQueries(NamedTuple):
    queries: list[UserQuery]
    keys: dict[str, Any]  # for workload.yaml
    notes: list[str]
    history: History


class QueryChooser(Protocol):
    """The tables are drafted for the candidates, and then decide which of these can be used."""

    def for_files(self, source: Path, name: str | None) -> list[UserQuery]: ...

    def for_tables(self, tables: list[str], database: str) -> list[UserQuery]: ...

    def choose(self, objection: Objection, tables: list[str]) -> ChosenQueries:
        """Choose among the candidates. `tables` has the names by which the queries know them."""
