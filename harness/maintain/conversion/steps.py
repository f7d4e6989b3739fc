"""The steps of a conversion, and their recovery after a kill. An undo is a conversion too.

A conversion writes and proves the new files in a work folder, and defines a new table. It then
renames the old table, swaps the two folders, and gives the new table the original name.

An insert into a partition of another format makes its rows unreadable, so the whole table changes
at once. That takes four renames, whatever the table's size, and queries fail meanwhile. After a
kill, the change is finished if the new folder is in place, and otherwise rolled back.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from harness import progress
from harness.errors import CheckFailedError, HarnessError, UnavailableError, UnfinishedChangeError
from harness.maintain.compaction import names
from harness.maintain.files.base import Folders, in_parallel
from harness.maintain.files.listing import (
    HIDDEN,
    STAGING,
    SUMMARY,
    Listing,
    differences,
    files_of,
    joined,
    parent,
    unfinished_write,
    urls,
)
from harness.maintain.journal import Conversion, Journal, Version
from harness.maintain.outcome import Outcome
from harness.sql.spec import Spec


class TableBusyError(UnavailableError, CheckFailedError):
    """The table was in use and is unchanged, so try again later. Commands exit with status 1."""


class Metastore(Protocol):
    """Takes the full names of tables. No method moves or deletes a file."""

    def exists(self, table: str) -> bool: ...

    def is_like(self, table: str, version: Version, folder: str) -> bool:
        """Return whether the table still has this definition, these partitions and this folder."""

    def partition_names(self, table: str) -> list[str]:
        """List the partitions, quickly even for a large table."""

    def create(self, table: str, version: Version, folder: str) -> None:
        """Create the table and its partitions, which also creates any missing partition folders."""

    def rename(self, table: str, new: str) -> None: ...

    def restore(self, table: str, spec: Spec) -> None:
        """Set the properties that `create` leaves out and that `rename` turns off."""

    def drop(self, table: str) -> None: ...

    def analyze(self, table: str, spec: Spec) -> None: ...


class Queries(Protocol):
    def await_quiet(self) -> None:
        """Wait for the queries that use the table, and raise an error if any is still running."""

    def drain(self) -> None:
        """Wait again briefly, after the table is renamed and no further query can start."""


@dataclass
class ConversionSteps:
    files: Folders
    metastore: Metastore
    journal: Journal
    save: Callable[[], None]
    queries: Queries
    keep_seconds: float

    def run(self, change: Conversion, write: Callable[[Conversion], None]) -> Outcome:
        """Convert the table. `write` fills the work folder, and sets `after` and `assembly`."""
        self.journal.changes.append(change)
        try:
            self.save()
            write(change)
            self.save()
            with progress.step(f"Switching {change.table} to its new files"):
                self._prepare(change)
                self._switch(change)
        except Exception:
            self.resume(change)  # if this fails too, its error says what to do
            raise
        return self._finish(change)

    def resume(self, change: Conversion) -> Outcome:
        has_arrived = not self.files.exists(change.incoming) or (
            change.incoming == change.destination and not self.metastore.exists(_new(change))
        )
        if change.phase == "switching" and self.files.exists(change.retired) and has_arrived:
            return self._finish(change)
        return self._roll_back(change)

    def _prepare(self, change: Conversion) -> None:
        self.metastore.create(_new(change), change.after, change.destination)
        self._remove_added_folders(change)
        for old, new in change.assembly:
            self.files.make_folder(parent(new))
            self.files.rename(old, new)
        self.queries.await_quiet()

    def _switch(self, change: Conversion) -> None:
        """Swap the folders. Listing is slow, so only totals are checked after the rename."""
        totals = self._totals(change, change.table)
        self._require_unchanged(change)
        change.phase = "switching"
        self.save()
        self.metastore.rename(change.table, _old(change))
        self.queries.drain()
        if self._totals(change, _old(change)) != totals:
            raise _busy(change, "it was written to meanwhile")
        self.files.rename(change.folder, change.retired)
        if change.incoming != change.destination:
            self.files.rename(change.incoming, change.destination)

    def _totals(self, change: Conversion, name: str) -> object:
        return self.files.totals(change.folder), self.metastore.partition_names(name)

    def _require_unchanged(self, change: Conversion) -> None:
        (now,) = self.files.listings([change.folder])
        changed = differences(change.before.files, now)
        if written := unfinished_write(now) or next(iter(changed), None):
            raise _busy(change, f"it was written to meanwhile, as {written} shows")
        if not self.metastore.is_like(change.table, change.before, change.folder):
            raise _busy(change, "its definition or its partitions changed meanwhile")

    def _finish(self, change: Conversion) -> Outcome:
        outcome = Outcome(done=[""], until=time.time() + self.keep_seconds)
        if self.metastore.exists(_new(change)):
            self._give_name(change, _new(change))
        elif not self.metastore.exists(change.table) and self.metastore.exists(_old(change)):
            raise UnfinishedChangeError(
                f"{change.destination} holds the converted files, but their table {_new(change)} "
                f"was dropped. Create {change.table} over that folder, in the format "
                f"{change.after.spec.format}, add its partitions, and repeat the command."
            )
        if self.metastore.exists(change.table):
            self.metastore.restore(change.table, change.after.spec)
        (old_files,) = self.files.listings([change.retired])
        self._carry_hidden_files(change, old_files)
        if late := differences(change.before.files, old_files):
            outcome.left[""] = (
                f"The table was converted, but a job changed {change.retired}/{late[0]} at the "
                "last moment, and the table lacks that write. "
                + ("Load it from there." if change.undoes else "Run `harness undo` to get it back.")
            )
        for undone in self.journal.changes:
            if isinstance(undone, Conversion) and undone.number == change.undoes:
                self._forget_undone(undone)
        change.spare_table = _old(change)
        with suppress(HarnessError):  # `clean` tries again, and says why it cannot
            self.metastore.drop(change.spare_table)
            change.spare_table = None
        change.phase, change.until, change.batches = "kept", outcome.until, []
        change.can_be_undone = change.undoes is None
        self.save()
        try:
            with progress.step("Gathering statistics"):
                self.metastore.analyze(change.table, change.after.spec)
        except HarnessError as error:
            outcome.notes.append(f"The table has no statistics yet. Run ANALYZE TABLE. ({error})")
        return outcome

    def _forget_undone(self, undone: Conversion) -> None:
        """Drop the record of an undone conversion, whose files are restored or kept by the undo."""
        if undone.spare_table:
            self.metastore.drop(undone.spare_table)
        self.files.remove_if_empty(undone.work)
        self.journal.forget(undone)

    def _roll_back(self, change: Conversion) -> Outcome:
        outcome = Outcome()
        if change.phase == "switching":
            if self.files.exists(change.retired):
                self._take_in_late_writes(change, outcome)
                self.files.rename(change.retired, change.folder)
            if self.metastore.exists(_old(change)):
                self._give_name(change, _old(change))
            self.metastore.restore(change.table, change.before.spec)
            change.phase = "writing"
            self.save()
        self.metastore.drop(_new(change))
        self._remove_added_folders(change)
        for old, new in reversed(change.assembly):
            if self.files.exists(new) and not self.files.exists(old):
                self.files.rename(new, old)
        if change.assembly:  # the old files are back, so a repeat must not move them again
            change.assembly = []
            self.save()
        if change.batches:
            self._keep_batches(change)
        else:
            self.files.remove(change.work)
            self.journal.forget(change)
        self.save()
        return outcome

    def _keep_batches(self, change: Conversion) -> None:
        """Keep the proved batches for the next attempt, until they expire as old files do."""
        for batch in change.batches:
            for folder in (place.folder for place in batch.written.places):
                taken, own = f"{change.incoming}/{folder}", f"{batch.folder}/{folder}"
                if self.files.exists(taken) and not self.files.exists(own):
                    self.files.make_folder(parent(own))
                    self.files.rename(taken, own)
        (listing,) = self.files.listings([change.work], finds_open=False)
        kept = {batch.folder.rpartition("/")[2] for batch in change.batches}
        for name in {name.partition("/")[0] for name in listing} - kept:
            self.files.remove(f"{change.work}/{name}")
        files = {name: x for name, x in files_of(listing).items() if name.partition("/")[0] in kept}
        change.disposable = urls(change.work, files)
        change.phase, change.until = "kept", time.time() + self.keep_seconds

    def _give_name(self, change: Conversion, spare: str) -> None:
        if self.metastore.exists(change.table):
            raise UnfinishedChangeError(
                f"Another table has taken the name {change.table}, and the rows of the original "
                f"are in {spare}. Rename the other table, and repeat the command."
            )
        self.metastore.rename(spare, change.table)

    def _take_in_late_writes(self, change: Conversion, outcome: Outcome) -> None:
        """Keep the files of a job that recreated the table's folder during the switch."""
        late, kept = self.files.listings([change.folder, change.retired], finds_open=False)
        for name in files_of(late):
            outcome.left[parent(name)] = (
                f"{change.folder}/{name} was written during the switch, and now "
                "lies beside the earlier files. If it was meant to replace them, repeat that job."
            )
            self.files.make_folder(parent(f"{change.retired}/{name}"))
            self.files.rename(
                f"{change.folder}/{name}", f"{change.retired}/{names.free(name, kept)}"
            )
        for name in [*sorted(late.keys() - files_of(late).keys(), reverse=True), ""]:
            self.files.remove_if_empty(joined(change.folder, name))

    def _remove_added_folders(self, change: Conversion) -> None:
        """Remove the folders that ADD PARTITION made among the old ones, which would upset MSCK."""
        there = change.before.files if change.destination == change.folder else {}
        added = {
            "/".join(parts[: depth + 1])
            for parts in (place.folder.split("/") for place in change.after.places if place.folder)
            for depth in range(len(parts))
        } - there.keys()
        for depth in sorted({folder.count("/") for folder in added}, reverse=True):
            level = [f"{change.destination}/{x}" for x in added if x.count("/") == depth]
            in_parallel(self.files.remove_if_empty, level)

    def _carry_hidden_files(self, change: Conversion, old_files: Listing) -> None:
        """Move the user's markers and manifests to the new table, if their folder still exists."""

        def carry(name: str) -> None:
            new = f"{change.destination}/{name}"
            if parent(name) == "" or HIDDEN.search(parent(name)) or self.files.exists(parent(new)):
                with suppress(HarnessError):  # it then stays with the old files, undeleted
                    self.files.make_folder(parent(new))
                    self.files.rename(f"{change.retired}/{name}", new)

        hidden = filter(HIDDEN.search, files_of(old_files))
        in_parallel(carry, (x for x in hidden if not (SUMMARY.search(x) or STAGING.search(x))))


def _busy(change: Conversion, cause: str) -> TableBusyError:
    remedy = "Stop the jobs that write to it, and repeat the command."
    return TableBusyError(f"{change.table} was not changed, because {cause}. {remedy}")


def _new(change: Conversion) -> str:
    return f"{change.table}__new_{change.number}"


def _old(change: Conversion) -> str:
    return f"{change.table}__old_{change.number}"
