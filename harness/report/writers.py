"""A table's writers, and the views that depend on it."""

from collections.abc import Iterator

from harness.report.document import Block, Paragraph, Table
from harness.report.wording import ABSENT, count, some
from harness.results.history import History, TableHistory, Writer

MOST_SHOWN = 20
ACTIONS = {
    "append": "Appends",
    "overwrite": "Overwrites",
    "load": "LOAD DATA",
    "add partitions": "Adds partitions",
    "create": "Creates the table",
}


def blocks(history: History) -> Iterator[Block]:
    for name, table in history.tables.items():
        yield from of_table(name, table, history.days, history.is_of_log)


def of_table(
    name: str, table: TableHistory, days: float | None, is_of_log: bool = True
) -> Iterator[Block]:
    """Describe one table. `days` is the period of the log. Scripts do not tell their runs."""
    if table.views:
        yield Paragraph(f"These views depend on {name}: {some(table.views, MOST_SHOWN)}.")
    if table.writers:
        yield Paragraph(f"These statements write {name}:")
        rows = [
            [
                *(each.origin, each.engine, some(each.users) if each.users else ABSENT),
                *(_how(each), _how_often(each, days) if is_of_log else ABSENT),
            ]
            for each in table.writers[:MOST_SHOWN]
        ]
        yield Table(["Statement", "Engine", "User", "How it writes", "Runs"], rows)
    if more := table.writers[MOST_SHOWN:]:
        yield Paragraph(f"The table omits {count(len(more), 'rarer writer')}.")


def _how(writer: Writer) -> str:
    action = ACTIONS.get(writer.action, writer.action.upper())
    return f"{action}, {writer.partitions} partitions" if writer.partitions else action


def _how_often(writer: Writer, days: float | None) -> str:
    """Give the rate too, unless the log is too short or the writer too rare to show one."""
    runs = f"{writer.runs:,.0f}"
    if not days or days < 1 or writer.runs < 2:
        return runs
    if (daily := writer.runs / days) < 0.75:
        return f"{runs}, about every {1 / daily:.1f} days"
    return f"{runs}, about {daily:,.0f} a day"
