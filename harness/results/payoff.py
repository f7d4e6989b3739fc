"""When the recommended layout has saved the time that changing to it and writing to it cost."""

import math
from dataclasses import dataclass

from harness.results.choice import Recommendation
from harness.results.history import Writer
from harness.results.model import MeasuredLayout, Result, WriteCost
from harness.results.statistics import THRESHOLD

# `apply` reads the old files and the new files twice each. docs/reference/method.md has a check.
READS_OF_APPLY = 4
SWITCH_SECONDS, SECONDS_PER_PARTITION = 15, 0.1
RUNS_AFTER_APPLY = 4  # of each query, with its warm-up


@dataclass(frozen=True)
class Payoff:
    change_seconds: float
    is_applied: bool  # whether that is an estimate for `apply`, or else the measured build
    saved: float  # by each query
    writing: float | None  # what the writers lose for each query, if the log gives the rates
    queries_a_day: float | None

    @property
    def queries(self) -> int | None:
        """The number of queries after which the layout has paid off, or None if it never does."""
        gain = self.saved - (self.writing or 0)
        return math.ceil(self.change_seconds / gain) if gain > 0 else None

    @property
    def days(self) -> float | None:
        return self.queries / self.queries_a_day if self.queries and self.queries_a_day else None


def of(result: Result, choice: Recommendation) -> Payoff | None:
    if choice.keeps_base or not choice.compared:
        return None
    (before, after), dataset, history = choice.compared, result.dataset, result.history
    layout, writing, rate = after.layout, None, None
    seconds = layout.build_seconds
    is_by_script = dataset.filter or dataset.deltas or layout.has_iceberg or layout.is_compaction
    if is_applied := bool(dataset.table and not is_by_script):
        seconds = apply_seconds(result, layout)
        seconds += RUNS_AFTER_APPLY * sum(cell.median for cell in after.cells.values())
    if history and history.is_of_log and history.runs:
        rate = history.runs / history.days if history.days and history.days >= 1 else None
        losses = [
            writer.runs * lost_per_run(cost, writer, layout)
            for cost in layout.writes
            for writer in history.of(cost.table).writers
        ]
        writing = sum(losses) / history.runs if losses else None
    return Payoff(seconds, is_applied, before.seconds - after.seconds, writing, rate)


def apply_seconds(result: Result, layout: MeasuredLayout) -> float:
    """Estimate the audit, rewrite, proof, switch and statistics from the run's own times."""
    changed = {table.name for table in layout.tables if table.is_changed}
    size = sum(table.bytes for table in result.dataset.tables if table.name in changed)
    share = size / result.dataset.bytes if size else 1
    reading = READS_OF_APPLY * result.run.read_seconds * share
    tables, partitions = len(changed) or 1, layout.partitions or 0
    switching = SWITCH_SECONDS * tables + SECONDS_PER_PARTITION * partitions
    return layout.build_seconds + reading + switching


def overwrite_seconds(cost: WriteCost, layout: MeasuredLayout) -> float:
    """Estimate an overwrite that must also write the rows that share the batch's partitions."""
    return max(cost.after.seconds, layout.build_seconds * cost.overwritten_share)


def lost_per_run(cost: WriteCost, writer: Writer, layout: MeasuredLayout) -> float:
    """Return how much longer a run takes, if it writes one batch. Under 10% counts as noise."""
    if writer.action == "delete":
        return 0
    after = overwrite_seconds(cost, layout) if writer.action == "overwrite" else cost.after.seconds
    # A writer that only moves files takes next to no time now, and will have to write their rows.
    before = 0 if writer.action in ("load", "add partitions") else cost.before.seconds
    return after - before if max(after, before) > THRESHOLD * min(after, before) else 0
