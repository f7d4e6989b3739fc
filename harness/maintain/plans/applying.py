"""Applies a plan table by table, and deletes the expired old files of all tables."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from harness import interruption, progress
from harness.cluster import lock
from harness.connect.hive import QueryError
from harness.errors import (
    CheckFailedError,
    HarnessError,
    NoRoomError,
    TableRefusedError,
    UnavailableError,
)
from harness.interruption import TimeUp
from harness.maintain import changes, expiry, migration, refusals, state_folder, status, summaries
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

OUT_OF_TIME = "The time limit ended first. Any finished batch stays. Repeat the command to go on."
STUCK = "The time limit ended in the middle of a change, which is unfinished. Repeat the command."
UNFINISHED = "An interrupted change must first be finished or rolled back, as a real run would do."
CONVERTED = "The table was given the best layout that was found."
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
            has_time = time.monotonic() < deadline
            try:
                with interruption.after(deadline - time.monotonic()):
                    self.session.hive.version()  # the loss of the cluster does stop the run
                    found = summaries.guarded(name, action, work)
            except TimeUp:
                found = TableOutcome(
                    name=name, action=action, outcome="skipped", reason=OUT_OF_TIME
                )
                if has_time and name in status.interrupted(self.session.cluster):
                    found.outcome, found.reason = "failed", STUCK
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
        """Go by the bookmark, since the table may have been moved, or been replaced by another."""
        cluster, cleaning = self.session.cluster, None
        if not migration.moves_of(cluster, table):
            opening = partial(state_folder.opened, cluster, table, None, self.command)
            with lock.waited_for(opening, self.wait) as state:
                if not state.journal.unfinished:
                    state.journal.join_batches()
                    own = self.session.table(table)
                    cleaning = expiry.clean(own, state, time.time(), self.is_dry_run)
        if not cleaning:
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

    def recoveries(self) -> list[Task]:
        """Return a task for each interrupted change of a table that has no action."""
        others = {x.name for x in self.plan.tables if x.action == "none"}
        stuck = filter(
            self.plan.policy.covers, status.interrupted(self.rounds.session.cluster) & others
        )
        return [(name, "recover", partial(self.rounds.recovered, name)) for name in sorted(stuck)]

    def task(self, entry: PlannedTable) -> Task:
        action: ChangeAction = "compact" if entry.action == "compact" else "convert"
        return entry.name, action, partial(self._applied, entry)

    def _applied(self, entry: PlannedTable) -> TableOutcome:
        earlier = records.read(self.rounds.session.cluster, entry.name).applied.get(entry.action)
        if earlier and earlier.is_undone and earlier.at > self.plan.created:
            raise TableRefusedError("Such a change was rolled back since the plan was made.")
        with self.rounds.opened(entry.name) as locked:
            recovery, has_begun = self.rounds.settle(locked), locked.has_change_of(self.plan.id)
            if has_begun and entry.action == "convert":
                self._note(entry, AppliedChange.of(self.plan, entry), ruled_out=CONVERTED)
                found = TableOutcome(name=entry.name, action="convert", outcome="done")
                found.reason, found.left = "An interrupted run had converted it.", recovery.left
                return found
            steps = self._steps(locked, entry)
            if self.rounds.is_dry_run:
                return summaries.of_plan(entry.name, steps)
            outcome = self._run(locked, entry, steps)
            found = summaries.of_change(entry.name, steps, outcome)
            if has_begun and not (found.partitions or found.left):
                found.reason = "An interrupted run had compacted it."
            made = AppliedChange.of(self.plan, entry) if found.partitions or has_begun else earlier
            self._note(entry, made, outcome.apart, CONVERTED)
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
        storage = Storage.model_validate(entry.layout and entry.layout.model_dump())
        try:
            return locked.plan_layout(entry.definition, storage, False, size, choice.changed_before)
        except TableRefusedError as error:
            if not isinstance(error, NoRoomError):
                self._note(entry, ruled_out=refusals.in_one_line(error))
            raise

    def _run(self, locked: Changes, entry: PlannedTable, steps: Plan) -> Outcome:
        """Record the promise first, since a killed run may leave the change made."""
        self._note(entry, AppliedChange.of(self.plan, entry, is_pending=True))
        try:
            return locked.run(steps, self.plan.policy.batch_size, self.plan.id)
        except TableBusyError:
            raise
        except HarnessError as error:  # after the checks, any other error needs a person
            if isinstance(error, CheckFailedError) and not isinstance(error, QueryError):
                self._note(entry, ruled_out=refusals.in_one_line(error))
            raise CheckFailedError(str(error)) from None

    def _note(
        self,
        entry: PlannedTable,
        change: AppliedChange | None = None,
        apart: Iterable[str] = (),
        ruled_out: str | None = None,
    ) -> None:
        """Tell later plans of the change, of unmerged files, and why not to convert again."""
        if self.rounds.is_dry_run:
            return
        with records.edited(self.rounds.session.cluster, entry.name) as record:
            record.applied |= {entry.action: change} if change else {}
            record.apart |= dict.fromkeys(map(records.digest, apart), datetime.now(UTC))
            if ruled_out and entry.action == "convert":
                record.trial = FruitlessTrial(question=None, bytes=entry.bytes, reason=ruled_out)
