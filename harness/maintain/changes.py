"""The changes of one table. Each is planned first, so that the caller can look before it runs."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property

from harness.cluster import Cluster, workspace
from harness.connect import catalog
from harness.errors import HarnessError, TableRefusedError, UnavailableError
from harness.formats.hive import inheritance
from harness.maintain import expiry, migration, refusals, state_folder
from harness.maintain import table as tables
from harness.maintain.compaction import plan as compaction
from harness.maintain.compaction import undo as compaction_undo
from harness.maintain.compaction.merging import HiveCheck, Merger
from harness.maintain.compaction.plan import CompactionPlan, PartitionChoice, TransactionalPlan
from harness.maintain.compaction.steps import CompactionSteps
from harness.maintain.compaction.undo import UndoPlan
from harness.maintain.conversion import plan as conversion
from harness.maintain.conversion import running, writing
from harness.maintain.conversion import undo as conversion_undo
from harness.maintain.conversion.metastore import HiveMetastore, temporary_name
from harness.maintain.conversion.plan import ConversionPlan
from harness.maintain.conversion.queries import RunningQueries
from harness.maintain.conversion.steps import ConversionSteps
from harness.maintain.conversion.undo import ReversalPlan
from harness.maintain.expiry import Cleaning
from harness.maintain.files import storage as room
from harness.maintain.files.listing import data_of, joined, size_of
from harness.maintain.files.web import path_of
from harness.maintain.journal import Compaction, Conversion
from harness.maintain.outcome import Outcome
from harness.maintain.plans import records
from harness.maintain.session import MaintenanceSession
from harness.maintain.state_folder import StateFolder
from harness.maintain.table import UserTable
from harness.maintain.work.tasks import Runner
from harness.results.policy import Policy
from harness.workload.layout import Storage

KEEP_SECONDS, BATCH_BYTES = Policy().keep, Policy().batch_size
WAIT_SECONDS = 60
Plan = CompactionPlan | TransactionalPlan | ConversionPlan | UndoPlan | ReversalPlan


@dataclass
class Changes:
    table: UserTable
    _state: StateFolder
    _session: MaintenanceSession
    _grace: float | None
    _keep: float

    def __post_init__(self) -> None:
        self._longest_wait = WAIT_SECONDS if self._grace is None else self._grace

    @property
    def is_unfinished(self) -> bool:
        table = self.table
        return bool(self._state.unfinished) or migration.is_unfinished(table.cluster, table.name)

    def has_change_of(self, plan_id: str) -> bool:
        return any(change.plan == plan_id for change in self._undoable)

    def recover(self) -> Outcome:
        """Finish or roll back the changes that a killed command did not complete."""
        table, journal, outcome = self.table, self._state.journal, Outcome()
        if old := migration.moves_of(table.cluster, table.name):
            known = {change.number for change in journal.changes}
            if fresh := [move for move in old if move.change not in known]:
                journal.changes += migration.changes(table, fresh, time.time() + self._keep)
                journal.changes.sort(key=lambda change: change.number)
                self._state.register()
                self._state.save()
            migration.forget(table.cluster, table.name)
        for change in self._state.unfinished:
            if isinstance(change, Compaction):
                outcome = self._compaction_steps().resume(change)
            else:
                table.hive.run(f"DROP TABLE IF EXISTS {writing.staging_table(table, change)}")
                outcome = self._conversion_steps().resume(change)
        if journal.join_batches():
            self._state.save()
        table.forget_definition()
        return outcome

    def plan_compaction(
        self, choice: PartitionChoice, target: int
    ) -> CompactionPlan | TransactionalPlan:
        if self.table.spec.is_transactional:
            return compaction.make_transactional(self.table, choice)
        plan = compaction.make(self.table, choice, target)
        if plan.batches:
            folders = {batch.folder for batch in plan.batches}
            self._require_storage(folders, len(plan.batches), plan.bytes, plan.replication)
            room.require_free_space(self.table.hdfs, self.table.name, plan.bytes * plan.replication)
            plan.fallback_reason = self._runner.fallback_reason
        return plan

    def plan_layout(
        self,
        definition: str | None,
        storage: Storage,
        accepts_loss: bool,
        new_bytes: int | None = None,
        changed_before: float = math.inf,
    ) -> Plan:
        """Plan a new layout. `definition` is the digest of the table as it was measured."""
        table = self.table
        if table.spec.digest != definition:
            raise TableRefusedError(
                f"The definition of {table.name} has changed since it was measured, or the result "
                "is too old to record it. Run `harness init` and `harness bench` again."
            )
        if inheritance.only_compacts(storage, table.spec):
            return self.plan_compaction(
                PartitionChoice(), (storage.source_mb_per_file or 1) * 2**20
            )
        if table.spec.is_transactional:
            raise TableRefusedError(
                f"{table.name} is transactional, so it cannot be converted in place. Run "
                "advice.sql, which creates a new table."
            )
        before = conversion.inspect(table)
        if reason := compaction.recent_write(before.files, changed_before):
            raise UnavailableError(f"{table.name} was not converted. {reason}")
        first = table.hdfs.protection(path_of(f"{table.folder}/{min(data_of(before.files))}"))
        folders = [joined(table.folder, place.folder) for place in before.places]
        # The new files are usually smaller. If they exceed the quota, the change is rolled back.
        self._require_storage([table.folder, *folders], len(folders), 0, first.replication)
        needed = size_of(before.files) if new_bytes is None else new_bytes
        earlier = (x for x in self._state.journal.changes if isinstance(x, Conversion))
        needed -= sum(size_of(batch.written.files) for x in earlier for batch in x.batches)
        room.require_free_space(table.hdfs, table.name, needed * max(1, first.replication))
        plan = conversion.make(table, before, storage, self._runner, accepts_loss)
        self._queries.require_safe(before.spec, plan.rewrite.spec)
        return plan

    def plan_undo(self, accepts_loss: bool) -> UndoPlan | ReversalPlan:
        """Plan to undo the last change, skipping a compaction whose files were all replaced."""
        table, empty_plan = self.table, None
        for change in reversed(self._undoable):
            if isinstance(change, Conversion):
                reversal = conversion_undo.inspect(table, change)
                self._queries.require_safe(reversal.before.spec, reversal.spec)
                if conversion_undo.late_files(reversal):
                    return conversion_undo.with_rewrite(table, reversal, self._runner, accepts_loss)
                return reversal
            plan = compaction_undo.make(change, table.folder, table.files)
            if plan.exchanges or plan.outcome.left:
                return plan
            empty_plan = empty_plan or plan
        if not empty_plan:
            raise TableRefusedError(f"There is no change of {table.name} that can still be undone.")
        return empty_plan

    def run(
        self, plan: Plan, batch_bytes: int = BATCH_BYTES, plan_id: str | None = None
    ) -> Outcome:
        """Make the change. `plan_id` is that of the warehouse's plan, if it belongs to one."""
        try:
            outcome = self._run(plan, batch_bytes, plan_id)
        finally:
            self.table.forget_definition()
        if isinstance(plan, UndoPlan | ReversalPlan):
            undone = plan.change if isinstance(plan, UndoPlan) else plan.undone
            if undone.plan and outcome.done:
                records.note_undo(self.table.cluster, undone.table, undone.plan)
        return outcome

    def clean(self, now: float = math.inf, is_dry_run: bool = False) -> Cleaning:
        return expiry.clean(self.table, self._state, now, is_dry_run)

    def _run(self, plan: Plan, batch_bytes: int, plan_id: str | None) -> Outcome:
        table, state = self.table, self._state
        if isinstance(plan, TransactionalPlan):
            for statement in plan.statements:
                table.hive.run(statement)
            return Outcome()
        if isinstance(plan, CompactionPlan) and not plan.batches:
            return Outcome(left=plan.skipped)
        if isinstance(plan, UndoPlan) and not plan.exchanges:
            return plan.outcome
        workspace.claim_folder(table.cluster)
        state.register()
        if isinstance(plan, ConversionPlan | ReversalPlan):
            converter = running.Converter(table, state, self._conversion_steps(), plan_id)
            if isinstance(plan, ConversionPlan):
                return converter.convert(self._runner, plan, batch_bytes)
            return converter.reverse(self._runner if plan.rewrite else None, plan)
        if isinstance(plan, UndoPlan):
            changes = state.journal.changes
            changes[[x.number for x in changes].index(plan.change.number)] = plan.change
            return self._compaction_steps().undo(plan.change, plan.exchanges, plan.outcome)
        return self._compact(plan, batch_bytes, plan_id)

    def _compact(self, plan: CompactionPlan, batch_bytes: int, plan_id: str | None) -> Outcome:
        """Finish one batch of partitions after another, so that a kill loses only the last."""
        table, state, outcome = self.table, self._state, Outcome(left=dict(plan.skipped))
        first = self._interrupted(plan, plan_id) if plan_id else None
        for part in plan.in_parts(batch_bytes):
            number, work = state.new_change(within=first)
            change = Compaction(number=number, table=table.name, work=work, plan=plan_id)
            merge = Merger(table, self._runner, part).merge
            outcome.add(self._compaction_steps(part.is_whole).run(change, merge))
            first = first or change
            if state.journal.join_batches():
                state.save()
        return outcome

    def _interrupted(self, plan: CompactionPlan, plan_id: str) -> Compaction | None:
        """Return the same plan's earlier batches, unless they changed the same partitions."""
        for last in self._undoable[-1:]:
            if isinstance(last, Compaction) and last.plan == plan_id:
                is_apart = all(x.partition not in plan.listings for x in last.exchanges)
                return last if is_apart else None
        return None

    @property
    def _undoable(self) -> list[Compaction | Conversion]:
        own = filter(self._state.owns, self._state.journal.changes)
        return [change for change in own if change.can_be_undone]

    def _require_storage(self, folders: Iterable[str], files: int, size: int, copies: int) -> None:
        table = self.table
        room.require_usable(
            table.hdfs, table.name, self._state.folder, folders, files, size, copies
        )

    def _compaction_steps(self, is_whole: bool = False) -> CompactionSteps:
        files, state, check = self.table.files, self._state, HiveCheck(self.table, is_whole)
        return CompactionSteps(
            files, state.table_folder, state.journal, state.save, check, self._wait, self._keep
        )

    def _conversion_steps(self) -> ConversionSteps:
        table, state = self.table, self._state
        return ConversionSteps(
            table.files, HiveMetastore(table), state.journal, state.save, self._queries, self._keep
        )

    def _wait(self) -> None:
        """Wait for running queries. A query that runs longer fails with a missing file."""
        if self.table.readers.are_visible:
            self.table.readers.wait(self._longest_wait)
        else:
            time.sleep(self._grace or 0)

    @cached_property
    def _queries(self) -> RunningQueries:
        table = self.table
        return RunningQueries(table.readers, table.name, self._grace, self._longest_wait)

    @cached_property
    def _runner(self) -> Runner:
        return self._session.runner(self.table)


@contextmanager
def open_table(
    cluster: Cluster,
    name: str,
    command: str,
    grace: float | None = None,
    keep: float = KEEP_SECONDS,
) -> Iterator[Changes]:
    with (
        MaintenanceSession(cluster) as session,
        open_in(session, name, command, grace, keep) as changes,
    ):
        yield changes


@contextmanager
def open_in(
    session: MaintenanceSession,
    name: str,
    command: str,
    grace: float | None = None,
    keep: float = KEEP_SECONDS,
) -> Iterator[Changes]:
    """Hold the table's lock. The caller must `recover` before planning a change."""
    cluster, hive, table = session.cluster, session.hive, session.table(name)
    with ExitStack() as stack:
        if migration.tiering_journal(cluster, table.name).moves:
            raise TableRefusedError(
                f"`harness tier` has not finished with {table.name}. Repeat that command first, so "
                "that it finishes the move or rolls it back."
            )
        migration.restore_name(table, migration.moves_of(cluster, table.name))
        location = None
        if spare := temporary_name(hive, table.name):
            location = catalog.HiveCatalog(hive, spare).location
        elif tables.exists(hive, table.name):
            refusals.require_files(table)
            location = table.folder
        if location and not spare and table.spec.is_transactional:
            state = state_folder.unlocked(cluster, table.name, location)
        else:
            state = stack.enter_context(state_folder.opened(cluster, table.name, location, command))
        try:
            yield Changes(table, state, session, grace, keep)
        except KeyboardInterrupt:
            with suppress(HarnessError):  # the next command recovers if this fails
                _recover_after_interrupt(session, table.name, state, keep)
            raise


def _recover_after_interrupt(
    session: MaintenanceSession, table: str, state: StateFolder, keep: float
) -> None:
    """Make the table readable again. The interrupt has ended the connection, so open another."""
    session.disconnect()
    state.reload()
    if state.unfinished and state.is_held():
        Changes(session.table(table), state, session, None, keep).recover()
