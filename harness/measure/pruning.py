"""What partitions do for a query: how many it reads, and how it runs without pruning."""

from harness.engines.base import Session
from harness.formats.base import BuiltTable
from harness.layouts.layouts import BuiltLayout
from harness.measure.questions import Question
from harness.results.model import MeasuredLayout, Measurement
from harness.sql import filters


class PartitionCounter:
    def __init__(self) -> None:
        self._of_view: dict[str, set[str] | None] = {}

    def count(
        self,
        cell: Measurement,
        sql: str,
        layout: BuiltLayout,
        record: MeasuredLayout,
        session: Session,
    ) -> None:
        """Writes the counts into `cell` and `record`. Only the workload's tables count."""
        own = {name: self._of(table, session) for name, table in layout.tables.items()}
        if None in own.values():
            return
        every = set[str]().union(*filter(None, own.values()))
        record.partitions = len(every)
        for table in record.tables:
            table.partitions = len(own[table.name] or ())
        if every and (needed := session.partitions(sql)) is not None:
            cell.partitions_read = len(every & needed)

    def _of(self, table: BuiltTable, session: Session) -> set[str] | None:
        if table.is_partitioned and table.view not in self._of_view:
            self._of_view[table.view] = session.partitions(f"SELECT * FROM {table.view}")
        return self._of_view.get(table.view, set())


def unpruned(question: Question, layout: BuiltLayout) -> str | None:
    """The query with its derived partition keys hidden from the planner, if it filters on any.

    Such a key saves computing a value as well as reading files. This tells the two gains apart.
    """
    schema = {name: table.plan.definition.types for name, table in layout.tables.items()}
    hidden = {}
    for name, table in layout.tables.items():
        derived = {each.name for each in table.plan.definition.derived}
        filtered = filters.filtered_columns(question.sql, schema, name)
        if keys := derived & set(filtered) & set(table.plan.storage.partition_by):
            items = (
                f"if(rand() < 2, `{x}`, NULL) AS `{x}`" if x in keys else f"`{x}`"
                for x in schema[name]
            )
            hidden[name] = f"(SELECT {', '.join(items)} FROM {table.view})"
    return question.on(layout.views | hidden) if hidden else None
