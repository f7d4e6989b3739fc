"""What the recommended layout costs the table's writers, and when it pays off."""

from collections.abc import Iterator

from harness.report import writers
from harness.report.document import Block, Fact, Heading, Paragraph, Table
from harness.report.wording import count, seconds
from harness.results import payoff, small_files
from harness.results.choice import Recommendation
from harness.results.model import MeasuredLayout, Result, TimedWrite
from harness.results.payoff import Payoff
from harness.results.survey import SMALL_BYTES


def facts(found: Payoff, layout: MeasuredLayout) -> Iterator[Fact]:
    if layout.writes:
        cost = max(layout.writes, key=lambda x: x.after.seconds - x.before.seconds)
        label = f"Writing a {'partition' if cost.partition else 'batch'}"
        yield Fact(label, seconds(cost.after.seconds), f"was {seconds(cost.before.seconds)}")
    if (queries := found.queries) is None:
        yield Fact("Break-even", "never", "the writers lose more than the queries gain")
        return
    after = f"after {queries:,} {'query' if queries == 1 else 'queries'}"
    if found.days:
        after += f", or {count(max(1, round(found.days)), 'day')}"
    time = seconds(found.change_seconds)
    why = f"`apply` takes an estimated {time}" if found.is_applied else f"the build takes {time}"
    yield Fact("Break-even", after, why)


def blocks(result: Result, choice: Recommendation | None) -> Iterator[Block]:
    found = payoff.of(result, choice) if choice and choice.can_tell else None
    shown = list(writers.blocks(result.history)) if result.history else []
    shown += _small_files(result)
    if choice and found:
        shown += _timed(choice.chosen.layout)
        shown += _pay_off(found, choice.chosen.layout)
    if shown:
        yield from (Heading("Writers and the cost of the change"), *shown)


def _small_files(result: Result) -> Iterator[Block]:
    start = next((each for each in result.layouts if each.name == result.base), None)
    dataset, history = result.dataset, result.history
    if start and history and history.is_of_log and dataset.table and not dataset.tables:
        surplus = start.files - max(start.partitions or 1, start.bytes // SMALL_BYTES)
        cause = small_files.cause(history.of(dataset.table).writers, surplus)
        if cause and 2 * surplus >= start.files:
            yield Paragraph(cause)


def _timed(layout: MeasuredLayout) -> Iterator[Block]:
    def shown(write: TimedWrite) -> str:
        return f"{seconds(write.seconds)}, {count(write.files, 'file')}"

    if not layout.writes:
        return
    header = ["Table", "Batch", "Rows", "Write now", f"Write to {layout.name}"]
    rows = [
        [x.table, x.partition or "an average file", f"{x.rows:,}", shown(x.before), shown(x.after)]
        for x in layout.writes
    ]
    yield Table(header, rows, numeric=header[2:])
    yield Paragraph(
        "Hive wrote each batch into an empty table of the workspace, and the faster of two writes "
        "counts. The times leave out the writers' own queries, and other engines may differ."
    )
    for cost in layout.writes:
        if cost.overwritten_share:
            yield Paragraph(
                f"The new partitions of {cost.table} mix the rows of the old ones. A writer that "
                f"overwrites must therefore write {cost.overwritten_share:.0%} of the table, in an "
                f"estimated {seconds(payoff.overwrite_seconds(cost, layout))}."
            )


def _pay_off(found: Payoff, layout: MeasuredLayout) -> Iterator[Block]:
    if not (found.is_applied or layout.writes):
        return
    text = f"Each query saves {seconds(found.saved)}. "
    if found.writing is None:
        lacking = "their rate, which a query log gives" if layout.writes else "a timed write"
        text += f"The break-even leaves out the writers, for lack of {lacking}."
    else:
        verb = "gain" if found.writing < 0 else "lose"
        text += (
            f"At the log's rates, the writers {verb} {seconds(abs(found.writing))} for each query, "
            "if each of their runs writes one such batch."
        )
    if found.is_applied:
        text += (
            f" The time of `apply` is estimated as {seconds(found.change_seconds)}: the measured "
            f"rewrite and statistics ({seconds(layout.build_seconds)}), and allowances for the "
            "audit, the proof, the switch and timing the queries again."
        )
    yield Paragraph(text)
