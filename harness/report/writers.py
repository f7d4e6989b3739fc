"""A table's writers, and the views that depend on it."""

from collections.abc import Iterator

from harness.report.document import Block, Paragraph, Table
from harness.results.history import History


def blocks(history: History) -> Iterator[Block]:
    for name, table in history.tables.items():
        if table.views:
            yield Paragraph(f"These views depend on {name}: {', '.join(table.views)}.")
        if table.writers:
            yield Paragraph(f"These statements write {name}:")
            rows = [[each.origin, each.engine, f"{each.runs:,.0f}"] for each in table.writers]
            yield Table(["Statement", "Engine", "Runs"], rows, ["Runs"])
