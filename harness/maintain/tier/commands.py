"""The commands of `harness tier`. For `transfer`, the caller holds the cluster's lock."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

from harness.cluster import Cluster, Managed, client, manifest, workspace
from harness.connect import catalog
from harness.connect.catalog import HiveCatalog
from harness.connect.filesystem import FileSystem
from harness.errors import CheckFailedError, InputError, UnfinishedChangeError
from harness.maintain import migration, state_folder
from harness.maintain.files import hadoop
from harness.maintain.files.base import TierFiles
from harness.maintain.files.listing import files_of
from harness.maintain.files.web import WebFiles
from harness.maintain.owners import PartitionCatalog
from harness.maintain.readers import Readers
from harness.maintain.tier import journal, plan
from harness.maintain.tier.journal import TierJournal
from harness.maintain.tier.plan import Choice, TierPlan
from harness.maintain.tier.transfer import WRITTEN, Transfer, TransferOutcome
from harness.sql.statements import literal


class Tiers:
    """Moves partitions: with DistCp on the harness's own cluster, else through this machine."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._own = cluster, cluster if isinstance(cluster, Managed) else None

    def place(self, to: str | None) -> str:
        if self._own and not self._own.bucket:
            raise InputError("The cluster has no object store. Run `harness cluster up --with s3`.")
        if not (self._own or (to and self._cluster.store())):
            raise InputError("With --cluster, give --to and set `s3` in the cluster file.")
        chosen = (to or (self._own and self._own.bucket) or "").rstrip("/")
        if not plan.PLACE.fullmatch(chosen):
            raise InputError(
                "--to takes s3a://BUCKET/PREFIX, in letters, digits and the characters ._=- and "
                "with no access key in it."
            )
        return chosen

    def status(self, name: str) -> list[dict[str, object]]:
        with self._table(name) as table:
            phases = {move.name: move.phase for move in self._journal(table).moves}
            return [
                {
                    "partition": each.name,
                    "tier": "hot" if each.is_hot else "cold",
                    "location": each.location,
                    "unfinished": phases.get(each.name),
                }
                for each in table.partitions()
            ]

    def dry_run(self, name: str, choice: Choice) -> TierPlan:
        with self._table(name) as table, self._files() as access:
            record = self._journal(table)
            found = plan.make(table, choice, record, access)
            found.skipped |= {
                move.name: "An earlier move is unfinished. The next move or restore resumes it."
                for move in record.moves
            }
            return found

    def transfer(
        self, name: str, choice: Choice, grace: float, waits: bool = True
    ) -> TransferOutcome:
        cluster = self._cluster
        with self._table(name) as table, self._files() as access, self._locked(table):
            if not self._own:
                workspace.claim_folder(cluster)
            readers = Readers(cluster, table.hive, table.name)

            def wait() -> list[str]:
                return [statement.id for statement in readers.wait(grace if waits else 0)]

            hdfs, journals = cluster.hdfs(), cluster.journals
            return carry_out(choice, table, access, hdfs, grace, waits, journals, wait)

    @contextmanager
    def _locked(self, table: HiveCatalog) -> Iterator[None]:
        """Lock the table against compactions and conversions by any user."""
        if not table.location.startswith("hdfs://"):
            yield
            return
        with state_folder.opened(self._cluster, table.name, table.location, "tier") as state:
            if state.unfinished or migration.is_unfinished(self._cluster, table.name):
                raise UnfinishedChangeError(
                    f"An earlier command has not finished with {table.name}. Run `harness compact` "
                    "on it first, which finishes that change or rolls it back."
                )
            yield

    def _journal(self, table: PartitionCatalog) -> TierJournal:
        return journal.load(self._cluster.hdfs(), table.name, self._cluster.journals)

    def _files(self) -> AbstractContextManager[TierFiles]:
        return hadoop.connect(self._own) if self._own else nullcontext(WebFiles(self._cluster))

    @contextmanager
    def _table(self, name: str) -> Iterator[HiveCatalog]:
        name = catalog.table_name(name)
        client.require_running(self._cluster)
        with catalog.connect(self._cluster.hive) as hive:
            try:
                table = HiveCatalog(hive, name, sees_all=bool(self._own))
            except InputError as error:
                self._refuse_orphaned_moves(name, error)
                raise
            table.require_movable()
            yield table

    def _refuse_orphaned_moves(self, name: str, cause: InputError) -> None:
        """Explain the moves of a missing table, which `harness status` goes on listing."""
        cluster = self._cluster
        if moves := migration.tiering_journal(cluster, name).moves:
            raise InputError(
                f"{cause}\nThe table has unfinished moves, such as that of {moves[0].name} from "
                f"{moves[0].source} to {moves[0].destination}. The file "
                f"{journal.path(name, cluster.journals)} in HDFS lists them all. If the table was "
                "renamed, give it its old name again, and repeat the command that was moving it. "
                "If it was dropped, either copy of a partition may be incomplete or in use by "
                "another table, so compare the two before you delete one. Delete that file last."
            ) from None


def carry_out(
    choice: Choice,
    table: PartitionCatalog,
    access: TierFiles,
    hdfs: FileSystem,
    grace_seconds: float,
    waits: bool = True,
    journals: str = journal.FOLDER,
    await_queries: Callable[[], list[str]] = list,
) -> TransferOutcome:
    """Finish the moves that are in the journal, and then move the chosen partitions."""
    record = journal.load(hdfs, table.name, journals)
    save = partial(record.save, hdfs, journals)
    outcome = TransferOutcome()
    work = Transfer(table, record, access, save, grace_seconds, outcome, waits, await_queries)
    if record.moves:
        work.resume()
    fresh = plan.make(table, choice, record, access)
    outcome.skipped |= fresh.skipped
    work.run([move for move in fresh.moves if move.name not in outcome.skipped])
    _bring_back_grown(work)
    return outcome


def _bring_back_grown(work: Transfer) -> None:
    """Move partitions that were written to during the move back to HDFS."""
    outcome = work.outcome
    if grown := [move for move in outcome.grown if move.source.startswith("hdfs://")]:
        moved = [move for move in outcome.moved if move not in grown]
        where = " OR ".join(
            " AND ".join(
                f"CAST(`{key}` AS STRING) = {literal(value)}" for key, value in move.values.items()
            )
            for move in grown
        )
        back = plan.make(work.table, Choice(where), work.journal, work.files)
        work.run(back.moves)
        written = {move.name: WRITTEN for move in grown}
        outcome.skipped = written | back.skipped | outcome.skipped
        outcome.moved = moved


class TieredLayouts:
    """Moves the cold partitions of the layouts that the harness builds on its own cluster."""

    def journal(self, table: str) -> str:
        return journal.path(table)

    def move(self, table: str, keep_newest: int, label: str) -> None:
        tiers = Tiers(manifest.require())
        choice = Choice(keep_newest=keep_newest, to=tiers.place(None))
        # The caller's lock keeps other runs off the table, so no query needs a grace period.
        for partition, reason in tiers.transfer(table, choice, 0).skipped.items():
            raise CheckFailedError(f"{partition} of the layout {label} is not in S3. {reason}")

    def sizes(self, table: str) -> list[int]:
        cluster = manifest.require()
        with catalog.connect(cluster.hive) as hive, hadoop.connect(cluster) as access:
            partitions = catalog.HiveCatalog(hive, table).partitions()
            listings = access.listings(x.location for x in partitions if not x.is_hot)
        return [entry.size for listing in listings for entry in files_of(listing).values()]
