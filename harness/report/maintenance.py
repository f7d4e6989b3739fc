"""What the terminal shows of `harness status`, and of a command that went through many tables."""

from collections import Counter
from collections.abc import Iterator

from harness.report.document import Block, Heading, Note, Paragraph, Table
from harness.report.wording import ABSENT, count, listed, minute, size
from harness.results.outcomes import Outcomes
from harness.results.status import ChangeInProgress, KeptCopy, MaintenanceStatus


def outcomes(found: Outcomes) -> Iterator[Block]:
    if not (tables := [each for each in found.tables if not each.is_from_earlier_run]):
        earlier = (
            f": {count(len(found.tables), 'table')} changed in an earlier run"
            if found.tables
            else ""
        )
        yield Paragraph(f"There is nothing to do{earlier}.")
        return
    header = ["Table", "Action", "Outcome", "Size", "Reason"]
    rows = [[x.name, x.action, x.outcome, size(x.bytes or None), x.reason] for x in tables]
    yield Table(header, rows, ["Size"], ["Reason"])
    yield from (Note(f"{each.name}: {note}") for each in tables for note in each.notes)
    totals = listed(f"{n:,} {x}" for x, n in Counter(x.outcome for x in found.tables).items())
    dry = " This was a dry run, so nothing was changed." if found.is_dry_run else ""
    yield Paragraph(f"Tables: {totals}.{dry}")


def status(found: MaintenanceStatus) -> Iterator[Block]:
    if found.in_progress:
        rows = [
            [x.table, x.action, minute(x.started) if x.started else ABSENT, _state(x)]
            for x in found.in_progress
        ]
        yield Heading("Changes in progress")
        yield Table(["Table", "Action", "Started", "State"], rows, sentences=["State"])
    else:
        yield Paragraph("No change is in progress.")
    if found.kept:
        yield Heading("Old files")
        yield kept(found.kept)
        expired = sum(each.bytes for each in found.kept if each.is_expired)
        ending = f" `harness clean --expired` deletes {size(expired)} of them." if expired else ""
        yield Paragraph(f"The old files take {size(sum(x.bytes for x in found.kept))}.{ending}")
    else:
        yield Paragraph("No old files are kept.")
    yield from (Note(f"{table}: {problem}") for table, problem in found.problems.items())


def kept(copies: list[KeptCopy]) -> Table:
    header = ["Table", "Action", "Started", "Files", "Size", "Expires", "Can be undone"]
    rows = [
        [
            *(x.table, x.action, minute(x.started), f"{x.files:,}", size(x.bytes)),
            "expired" if x.is_expired else minute(x.expires),
            "yes" if x.can_be_undone else "no",
        ]
        for x in copies
    ]
    return Table(header, rows, ["Files", "Size"])


def _state(change: ChangeInProgress) -> str:
    if change.action == "tier":
        return f"`harness tier status --table {change.table}` shows the moves."
    if change.held_by:
        return f"It is being made by {change.held_by}."
    return "It was interrupted. The next change of the table finishes it or rolls it back."
