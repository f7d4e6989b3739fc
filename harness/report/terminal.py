"""A report on standard output."""

from collections.abc import Iterable

import rich.table
from rich import box
from rich.console import Console

from harness.report.document import Block, Code, Heading, Note, Paragraph, Report, ScriptFile, Table
from harness.report.wording import visible

PIPE_WIDTH = 200


def show_summary(report: Report) -> None:
    """Print the summary, with the decision last, where it stays on the screen."""
    decision = report.decision
    facts = (f"  {x.label}: {x.text}" for x in decision.facts)
    blocks = report.summary if report.brief is None else report.brief
    show([*blocks, Heading(f"Summary ({report.title})", 1), *map(Note, report.notes)])
    show([Heading(decision.headline), *map(Paragraph, facts)])


def show(blocks: Iterable[Block]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = PIPE_WIDTH
    for block in blocks:
        match block:
            case Heading():
                console.print(f"\n{visible(block.text)}", style="bold")
            case Paragraph() | Code() | ScriptFile():
                console.print(visible(block.text), soft_wrap=True)
            case Note():
                console.print(f"Note: {visible(block.text)}", style="yellow", soft_wrap=True)
            case Table():
                console.print(_table(block))


def _table(block: Table) -> rich.table.Table:
    table = rich.table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1)
    )
    for name in block.header:
        table.add_column(
            visible(name), justify="right" if name in block.numeric else "left", overflow="fold"
        )
    for row in block.rows:
        table.add_row(*map(visible, row))
    return table
