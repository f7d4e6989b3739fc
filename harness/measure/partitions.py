"""How many of a layout's partitions a query reads."""

import json
from dataclasses import dataclass, field

from harness.clients.hive import Hive, QueryError


@dataclass
class Partitions:
    """As Hive's planner tells it. Pruning that happens only while a join runs is not counted."""

    _of_view: dict[str, set[str] | None] = field(default_factory=dict)

    def of(self, hive: Hive, view: str) -> set[str] | None:
        if view not in self._of_view:
            self._of_view[view] = _needed(hive, f"SELECT * FROM {view}")
        return self._of_view[view]

    def read(self, hive: Hive, view: str, sql: str) -> int | None:
        """Those of other tables in a join are left out."""
        own = self.of(hive, view)
        needed = _needed(hive, sql) if own else None
        return None if own is None or needed is None else len(own & needed)


def _needed(hive: Hive, sql: str) -> set[str] | None:
    """None, where the engine does not tell."""
    try:
        plan = json.loads("".join(line for (line,) in hive.rows(f"EXPLAIN DEPENDENCY {sql}")))
    except (QueryError, ValueError):
        return None
    return {each["partitionName"] for each in plan["input_partitions"]}
