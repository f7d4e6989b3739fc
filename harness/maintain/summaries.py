"""Sums up a table's change as the `TableOutcome` that a scheduler reads."""

from collections.abc import Callable

from harness.errors import (
    CheckFailedError,
    HarnessError,
    UnavailableError,
    UnfinishedChangeError,
)
from harness.maintain import refusals
from harness.maintain.changes import Plan
from harness.maintain.compaction.plan import CompactionPlan, TransactionalPlan
from harness.maintain.compaction.undo import UndoPlan
from harness.maintain.conversion.plan import ConversionPlan
from harness.maintain.expiry import Cleaning
from harness.maintain.outcome import Outcome
from harness.maintain.status import moment
from harness.results.outcomes import ChangeAction, TableOutcome

NOTHING_TO_DO = "There was nothing to change."


def of_plan(table: str, plan: Plan) -> TableOutcome:
    """Sum up a change that has passed its checks, and has not been made."""
    found = TableOutcome(name=table, action="compact", outcome="ready")
    if isinstance(plan, CompactionPlan):
        found.partitions, found.bytes, found.left = len(plan.listings), plan.bytes, plan.skipped
    elif isinstance(plan, TransactionalPlan):
        found.partitions, found.is_by_hive = len(plan.statements), True
    elif isinstance(plan, UndoPlan):
        found.action, found.partitions = "undo", len({x.partition for x in plan.exchanges})
        found.left, found.notes = plan.outcome.left, plan.outcome.notes
    else:
        found.action = "convert" if isinstance(plan, ConversionPlan) else "undo"
        found.partitions = max(1, len(plan.before.places))
        found.bytes = plan.rewrite.bytes if plan.rewrite else 0
    return _explained(found)


def of_change(table: str, plan: Plan, outcome: Outcome) -> TableOutcome:
    found = of_plan(table, plan)
    found.outcome, found.reason, found.left, found.notes = "done", "", outcome.left, outcome.notes
    found.until = moment(outcome.until) if outcome.until and found.action != "undo" else None
    if isinstance(plan, CompactionPlan | UndoPlan):
        found.partitions = len(outcome.done)
    elif isinstance(plan, TransactionalPlan) and plan.statements:
        found.reason = "Hive was asked to compact the table. SHOW COMPACTIONS shows the progress."
    found = _explained(found)
    return found.model_copy(update={"outcome": "failed"}) if outcome.has_fault else found


def _explained(found: TableOutcome) -> TableOutcome:
    if found.left:
        (name, why), others = min(found.left.items()), len(found.left) - 1
        found.reason = f"The partition {name} was left. {why}" if name else why
        found.reason += f" In all, {others + 1:,} partitions were left." if others else ""
        found.outcome = found.outcome if found.partitions else "skipped"
    elif not found.partitions:
        found.reason = NOTHING_TO_DO
    return found


def of_cleaning(table: str, cleaning: Cleaning, is_dry_run: bool) -> TableOutcome:
    reason = " ".join(cleaning.kept)
    return TableOutcome(
        name=table,
        action="clean",
        outcome="skipped" if reason and not cleaning.deleted else "ready" if is_dry_run else "done",
        reason=reason,
        bytes=sum(entry.size for entry in cleaning.deleted.values()),
        left={"": reason} if reason else {},
    )


def guarded(table: str, action: ChangeAction, work: Callable[[], TableOutcome]) -> TableOutcome:
    """Turn any error into the table's outcome, so that it stops no other table."""
    try:
        return work()
    except Exception as error:
        is_fault = isinstance(error, CheckFailedError | UnfinishedChangeError)
        is_known = isinstance(error, HarnessError)
        can_wait = isinstance(error, UnavailableError) or (is_known and not is_fault)
        reason = " ".join(str(error).split()) if is_known else refusals.in_one_line(error)
        outcome = "skipped" if can_wait else "failed"
        return TableOutcome(name=table, action=action, outcome=outcome, reason=reason)
