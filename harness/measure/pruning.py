"""Measures partition pruning: the partitions that a query reads, and its time without pruning."""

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
        measurement: Measurement,
        sql: str,
        layout: BuiltLayout,
        record: MeasuredLayout,
        session: Session,
    ) -> None:
        """Count the partitions of the workload's tables, and store the counts in both records."""
        own = {name: self._of(table, session) for name, table in layout.tables.items()}
        if None in own.values():
            return
        every = set[str]().union(*filter(None, own.values()))
        record.partitions = len(every)
        for table in record.tables:
            table.partitions = len(own[table.name] or ())
        if every and (needed := session.partitions(sql)) is not None:
            measurement.partitions_read = len(every & needed)

    def _of(self, table: BuiltTable, session: Session) -> set[str] | None:
        if table.is_partitioned and table.view not in self._of_view:
            self._of_view[table.view] = session.partitions(f"SELECT * FROM {table.view}")
        return self._of_view.get(table.view, set())


def unpruned(question: Question, layout: BuiltLayout) -> str | None:
    """Return the query with pruning on its derived partition keys disabled, if it uses any.

    A derived key saves computing a value as well as reading files. This separates the two gains.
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
