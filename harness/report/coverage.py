"""The logged statements that a drafted workload leaves out."""

from collections.abc import Iterator

from harness.report.document import Block, Paragraph, Table
from harness.results.history import FILE_NAME, History

MOST_SHOWN = 10


def blocks(history: History) -> Iterator[Block]:
    if not (left_out := history.left_out):
        return
    yield Paragraph("These statements were left out, the costliest first:")
    rows = [
        [f"{x.seconds / (history.seconds or 1):.1%}", f"{x.runs:,.0f}", x.origin, x.reason]
        for x in left_out[:MOST_SHOWN]
    ]
    yield Table(["Share", "Runs", "Statement", "Reason"], rows, ["Share", "Runs"], ["Reason"])
    if left_out[MOST_SHOWN:]:
        yield Paragraph(f"{FILE_NAME} lists all {len(left_out):,}.")
