"""Applies a plan table by table, and deletes the expired old files of all tables."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

from harness import interruption, progress
from harness.cluster import lock
from harness.errors import CheckFailedError, HarnessError, TableRefusedError, UnavailableError
from harness.interruption import TimeUp
from harness.maintain import changes, refusals, summaries
from harness.maintain.changes import Changes, Plan
from harness.maintain.compaction.plan import CompactionPlan, PartitionChoice
from harness.maintain.conversion.steps import TableBusyError
from harness.maintain.outcome import Outcome
from harness.maintain.plans import records
from harness.maintain.plans.records import AppliedChange, FruitlessTrial
from harness.maintain.session import MaintenanceSession
from harness.results.outcomes import ChangeAction, TableOutcome
from harness.results.plan import PlannedTable, WarehousePlan
from harness.workload.layout import Storage

OUT_OF_TIME = "The time limit ended first. Repeat the command to go on."
UNFINISHED = "An interrupted change must first be finished or rolled back, as a real run would do."
Task = tuple[str, ChangeAction, Callable[[], TableOutcome]]


@dataclass
class Rounds:
    """Goes through tables in one session. No table's error stops the others."""

    session: MaintenanceSession
    command: str
    is_dry_run: bool = False
    grace: float | None = None
    keep: float = changes.KEEP_SECONDS
    wait: float | None = None

    def outcomes(self, tasks: Iterable[Task], deadline: float) -> Iterator[TableOutcome]:
        """`deadline` is on the monotonic clock. It interrupts a change as Ctrl-C would."""
        for name, action, work in tasks:
            try:
                with interruption.after(deadline - time.monotonic()):
                    self.session.hive.version()  # the loss of the cluster does stop the run
                    found = summaries.guarded(name, action, work)
            except TimeUp:
                found = TableOutcome(
                    name=name, action=action, outcome="skipped", reason=OUT_OF_TIME
                )
            if found.outcome in ("skipped", "failed") and not found.left:
                self.session.disconnect()  # the error may have left the connection unusable
            progress.say(f"{name}: {found.outcome}. {found.reason}".strip())
            yield found

    def opened(self, table: str) -> AbstractContextManager[Changes]:
        opening = partial(changes.open_in, self.session, table, self.command, self.grace, self.keep)
        return lock.waited_for(opening, self.wait)

    def recovered(self, table: str) -> TableOutcome:
        if self.is_dry_run:
            return TableOutcome(name=table, action="recover", outcome="ready")
        with self.opened(table) as locked:
            outcome = locked.recover()
        reason = "An interrupted change was " + ("finished." if outcome.done else "rolled back.")
        found = TableOutcome(name=table, action="recover", outcome="done", reason=reason)
        return found.model_copy(update={"left": outcome.left, "notes": outcome.notes})

    def expired(self, table: str) -> TableOutcome:
        with self.opened(table) as locked:
            self.settle(locked)
            cleaning = locked.clean(time.time(), self.is_dry_run)
        return summaries.of_cleaning(table, cleaning, self.is_dry_run)

    def settle(self, locked: Changes) -> Outcome:
        if self.is_dry_run and locked.is_unfinished:
            raise UnavailableError(UNFINISHED)
        return Outcome() if self.is_dry_run else locked.recover()


@dataclass
class Applier:
    rounds: Rounds
    plan: WarehousePlan

    def applied(self, entry: PlannedTable) -> TableOutcome:
        with self.rounds.opened(entry.name) as locked:
            recovery, has_begun = self.rounds.settle(locked), locked.has_change_of(self.plan.id)
            if has_begun and entry.action == "convert":
                found = TableOutcome(name=entry.name, action="convert", outcome="done")
                found.reason, found.left = "An interrupted run had converted it.", recovery.left
                return self._recorded(entry, found, [])
            steps = self._steps(locked, entry)
            if self.rounds.is_dry_run:
                return summaries.of_plan(entry.name, steps)
            outcome = self._run(locked, steps)
            found = summaries.of_change(entry.name, steps, outcome)
            if has_begun and not (found.partitions or found.left):
                found.reason = "An interrupted run had compacted it."
            if found.partitions or has_begun or outcome.apart:
                self._recorded(entry, found, outcome.apart, bool(found.partitions or has_begun))
            found.notes += locked.clean(time.time()).kept
        if not isinstance(steps, CompactionPlan):
            self.rounds.session.disconnect()  # its settings must not reach the next table
        return found

    def _steps(self, locked: Changes, entry: PlannedTable) -> Plan:
        policy = self.plan.policy
        if locked.table.spec.digest != entry.definition:
            raise TableRefusedError("The table's definition has changed since the plan was made.")
        choice = PartitionChoice(None, set(entry.partitions), time.time() - policy.min_age)
        if entry.action == "compact":
            return locked.plan_compaction(choice, policy.target_size)
        size = entry.bytes - entry.saving.bytes if entry.saving else None
        storage = Storage.model_validate(entry.layout)
        try:
            return locked.plan_layout(entry.definition, storage, False, size, choice.changed_before)
        except TableRefusedError as error:
            if not self.rounds.is_dry_run:  # the next plan need not propose it again
                with records.edited(self.rounds.session.cluster, entry.name) as record:
                    record.trial = FruitlessTrial(
                        question=None, bytes=entry.bytes, reason=refusals.in_one_line(error)
                    )
            raise

    def _run(self, locked: Changes, steps: Plan) -> Outcome:
        try:
            return locked.run(steps, self.plan.policy.batch_size, self.plan.id)
        except TableBusyError:
            raise
        except HarnessError as error:  # after the checks, any other error needs a person
            raise CheckFailedError(str(error)) from None

    def _recorded(
        self, entry: PlannedTable, found: TableOutcome, apart: list[str], is_changed: bool = True
    ) -> TableOutcome:
        if not self.rounds.is_dry_run:
            with records.edited(self.rounds.session.cluster, entry.name) as record:
                record.apart = [*dict.fromkeys([*record.apart, *map(records.digest, apart)])][
                    -records.MOST_APART :
                ]
                if entry.action == "convert":
                    reason = "The table was given the best layout that was found."
                    record.trial = FruitlessTrial(question=None, bytes=entry.bytes, reason=reason)
                if is_changed:
                    record.applied[entry.action] = AppliedChange(
                        plan=self.plan.id,
                        seconds_per_query=entry.saving.seconds_per_query if entry.saving else 0,
                        baseline=entry.baseline,
                    )
        return found
