"""The changes of one table. Each is planned first, so that the caller can look before it runs."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property

from harness.cluster import Cluster, client, workspace
from harness.connect import catalog
from harness.connect.hdfs import BLOCK_BYTES
from harness.errors import HarnessError
from harness.formats.hive import inheritance
from harness.maintain import cleaning, migration, refusals, state_folder
from harness.maintain import table as tables
from harness.maintain.cleaning import Cleaning
from harness.maintain.compaction import plan as compaction
from harness.maintain.compaction import transactional
from harness.maintain.compaction import undo as compaction_undo
from harness.maintain.compaction.merging import HiveCheck, Merger
from harness.maintain.compaction.plan import CompactionPlan
from harness.maintain.compaction.steps import CompactionSteps
from harness.maintain.compaction.transactional import TransactionalPlan
from harness.maintain.compaction.undo import UndoPlan
from harness.maintain.conversion import plan as conversion
from harness.maintain.conversion import running, writing
from harness.maintain.conversion import undo as conversion_undo
from harness.maintain.conversion.metastore import HiveMetastore, renamed_away
from harness.maintain.conversion.plan import ConversionPlan
from harness.maintain.conversion.queries import RunningQueries
from harness.maintain.conversion.steps import ConversionSteps
from harness.maintain.conversion.undo import ReversalPlan
from harness.maintain.files import protections
from harness.maintain.files.listing import data_of, joined
from harness.maintain.files.web import path_of
from harness.maintain.journal import Compaction, Conversion
from harness.maintain.outcome import Outcome
from harness.maintain.state_folder import StateFolder
from harness.maintain.table import UserTable
from harness.maintain.tier import journal as tiering
from harness.maintain.work.choice import runner_for
from harness.maintain.work.tasks import Runner
from harness.workload.layout import Storage

KEEP_SECONDS = 7 * 24 * 3600
WAIT_SECONDS = 60
Plan = CompactionPlan | TransactionalPlan | ConversionPlan | UndoPlan | ReversalPlan


class Changes:
    def __init__(
        self,
        table: UserTable,
        found: StateFolder,
        ending: ExitStack,
        grace: float | None,
        keep: float,
    ) -> None:
        self.table, self._home, self._ending = table, found, ending
        self._grace, self._keep = grace, keep
        self._longest_wait = WAIT_SECONDS if grace is None else grace

    @property
    def is_unfinished(self) -> bool:
        return bool(self._home.unfinished) or migration.is_unfinished(
            self.table.cluster, self.table.name
        )

    def recover(self) -> Outcome:
        """Finish or roll back what a killed command left."""
        table, journal, outcome = self.table, self._home.journal, Outcome()
        if old := migration.moves_of(table.cluster, table.name):
            known = {change.number for change in journal.changes}
            if fresh := [move for move in old if move.change not in known]:
                journal.changes += migration.changes(table, fresh, time.time() + self._keep)
                journal.changes.sort(key=lambda change: change.number)
                self._home.announce()
                self._home.save()
            migration.forget(table.cluster, table.name)
        for change in self._home.unfinished:
            if isinstance(change, Compaction):
                outcome = self._compaction_steps().resume(change)
            else:
                table.hive.run(f"DROP TABLE IF EXISTS {writing.staging_table(table, change)}")
                outcome = self._conversion_steps().resume(change)
        table.forget_definition()
        return outcome

    def plan_compaction(self, where: str | None, target: int) -> CompactionPlan | TransactionalPlan:
        if self.table.spec.is_transactional:
            return transactional.make(self.table, where)
        plan = compaction.make(self.table, where, target)
        if plan.batches:
            copies = max(batch.protection.replication for batch in plan.batches)
            folders = {batch.folder for batch in plan.batches}
            self._require_place(folders, 2 * len(plan.batches), plan.bytes, copies)
            plan.fallback_reason = self._runner.fallback_reason
        return plan

    def plan_layout(self, definition: str | None, storage: Storage, accepts_loss: bool) -> Plan:
        """`definition` is the digest of the table that the layout was measured on."""
        table = self.table
        if table.spec.digest != definition:
            raise HarnessError(
                f"The definition of {table.name} has changed since it was measured, or the result "
                "is too old to tell. Run `harness init` and `harness bench` again."
            )
        size = {"source_mb_per_file": storage.source_mb_per_file}
        if storage == inheritance.arranged_like(table.spec, "table").model_copy(update=size):
            return self.plan_compaction(None, (storage.source_mb_per_file or 1) * 2**20)
        if table.spec.is_transactional:
            raise HarnessError(
                f"{table.name} is transactional. Run advice.sql, which makes a new table."
            )
        before = conversion.inspect(table)
        first = table.hdfs.protection(path_of(f"{table.folder}/{min(data_of(before.files))}"))
        folders = [joined(table.folder, place.folder) for place in before.places]
        # A new format is mostly smaller. If it is not, the quota fails the write, which is undone.
        self._require_place([table.folder, *folders], 2 * len(folders), 0, first.replication)
        plan = conversion.make(table, before, storage, self._runner, accepts_loss)
        self._queries.require_safe(before.spec, plan.rewrite.spec)
        return plan

    def plan_undo(self, accepts_loss: bool) -> UndoPlan | ReversalPlan:
        """A compaction whose files have all been replaced since is passed over."""
        table, spent = self.table, None
        own = filter(self._home.owns, self._home.journal.changes)
        for change in reversed([each for each in own if each.can_be_undone]):
            if isinstance(change, Conversion):
                reversal = conversion_undo.inspect(table, change)
                self._queries.require_safe(reversal.before.spec, reversal.spec)
                if conversion_undo.late_files(reversal):
                    return conversion_undo.with_rewrite(table, reversal, self._runner, accepts_loss)
                return reversal
            plan = compaction_undo.make(change, table.folder, table.files)
            if plan.exchanges or plan.outcome.left:
                return plan
            spent = spent or plan
        if not spent:
            raise HarnessError(
                f"There is no change of {table.name} whose old files are still kept."
            )
        return spent

    def run(self, plan: Plan) -> Outcome:
        try:
            return self._run(plan)
        finally:
            self.table.forget_definition()

    def clean(self, now: float = math.inf) -> Cleaning:
        return cleaning.run(self.table, self._home, now)

    def _run(self, plan: Plan) -> Outcome:
        table, found = self.table, self._home
        if isinstance(plan, TransactionalPlan):
            for statement in plan.statements:
                table.hive.run(statement)
            return Outcome()
        if isinstance(plan, CompactionPlan) and not plan.batches:
            return Outcome(left=plan.skipped)
        if isinstance(plan, UndoPlan) and not plan.exchanges:
            return plan.outcome
        workspace.claim_folder(table.cluster)
        found.announce()
        if isinstance(plan, ConversionPlan):
            return running.convert(table, found, self._conversion_steps(), self._runner, plan)
        if isinstance(plan, ReversalPlan):
            runner = self._runner if plan.rewrite else None
            return running.reverse(table, found, self._conversion_steps(), runner, plan)
        if isinstance(plan, UndoPlan):
            changes = found.journal.changes
            changes[[x.number for x in changes].index(plan.change.number)] = plan.change
            return self._compaction_steps().undo(plan.change, plan.exchanges, plan.outcome)
        number, work = found.new_change()
        outcome = self._compaction_steps(plan.is_whole).run(
            Compaction(number=number, table=table.name, work=work),
            Merger(table, self._runner, plan).merge,
        )
        outcome.left = plan.skipped | outcome.left
        return outcome

    def _require_place(self, folders: Iterable[str], names: int, size: int, copies: int) -> None:
        table, beside = self.table, self._home.folder
        protections.require_one_zone(table.hdfs, table.name, beside, folders)
        protections.require_room(
            table.hdfs, table.name, beside, names + 8, (size + 2 * BLOCK_BYTES) * max(1, copies)
        )

    def _compaction_steps(self, is_whole: bool = False) -> CompactionSteps:
        table, found = self.table, self._home
        check = HiveCheck(table, is_whole)
        return CompactionSteps(
            table.files,
            found.table_folder,
            found.journal,
            found.save,
            check,
            self._wait,
            self._keep,
        )

    def _conversion_steps(self) -> ConversionSteps:
        table, found = self.table, self._home
        return ConversionSteps(
            table.files, HiveMetastore(table), found.journal, found.save, self._queries, self._keep
        )

    def _wait(self) -> None:
        """A query that outlasts this fails for a missing file."""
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
        return self._ending.enter_context(runner_for(self.table))


@contextmanager
def open_table(
    cluster: Cluster,
    name: str,
    command: str,
    grace: float | None = None,
    keep: float = KEEP_SECONDS,
) -> Iterator[Changes]:
    """Hold the table's lock. The caller must `recover` before it plans anything."""
    client.require_running(cluster)
    with catalog.connect(cluster.hive) as hive, ExitStack() as ending:
        table = UserTable(cluster, hive, name)
        stored = tiering.load(table.hdfs, table.name, cluster.journals)
        if any(getattr(move, "kind", "tier") == "tier" for move in stored.moves):
            raise HarnessError(
                f"`harness tier` has not finished with {table.name}. Repeat that command first, "
                "which finishes the job or takes it back."
            )
        migration.give_name_back(table, migration.moves_of(cluster, table.name))
        location = None
        if spare := renamed_away(hive, table.name):
            location = catalog.HiveCatalog(hive, spare).location
        elif tables.exists(hive, table.name):
            refusals.require_files(table)
            location = table.folder
        if location and not spare and table.spec.is_transactional:
            found = state_folder.unlocked(cluster, table.name, location)
        else:
            found = ending.enter_context(
                state_folder.opened(cluster, table.name, location, command)
            )
        try:
            yield Changes(table, found, ending, grace, keep)
        except KeyboardInterrupt:
            with suppress(HarnessError):  # or else the next command does it
                _recover_after_interrupt(table, found, keep)
            raise


def _recover_after_interrupt(table: UserTable, found: StateFolder, keep: float) -> None:
    """Leave no partition unreadable and no name free. The interrupt has ended the connection."""
    table.hive.close()
    found.reload()
    if found.unfinished and found.is_held():
        with catalog.connect(table.cluster.hive) as hive, ExitStack() as ending:
            Changes(UserTable(table.cluster, hive, table.name), found, ending, None, keep).recover()
