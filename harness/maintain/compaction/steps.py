"""The steps of a compaction and of its undo, and their recovery after a kill.

A compaction merges the files in a work folder, proves them, reads the rows through Hive, exchanges
the files, and reads the rows again. In the metastore, only the statistics change.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from harness import progress
from harness.errors import HarnessError
from harness.maintain import checksums
from harness.maintain.compaction.exchange import Swap
from harness.maintain.files.base import Folders, in_parallel
from harness.maintain.journal import Compaction, Exchange, File, Journal
from harness.maintain.outcome import Outcome


class RowReadBack(Protocol):
    def read(self, exchanges: list[Exchange]) -> dict[str, list[int]]:
        """Return the count and the hashes of each file's rows in these partitions, by its URL."""

    def analyze(self, exchanges: list[Exchange]) -> None:
        """Update the statistics of these partitions."""


@dataclass
class CompactionSteps:
    files: Folders
    table_folder: str
    journal: Journal
    save: Callable[[], None]
    check: RowReadBack
    await_readers: Callable[[], object]
    keep_seconds: float

    def run(
        self, change: Compaction, merge: Callable[[Compaction, Outcome], list[Exchange]]
    ) -> Outcome:
        outcome = Outcome()
        self.journal.changes.append(change)
        try:
            self.save()
            change.exchanges = merge(change, outcome)
            read = self.check.read(change.exchanges) if change.exchanges else {}
            for exchange in change.exchanges:
                for each in exchange.merges:
                    each.figures = checksums.total(read, self._urls(exchange, each.old))
            self._begin(change)
        except Exception:
            with suppress(HarnessError):  # the next command recovers if this fails
                self._abandon(change)
            raise
        self._keep(change, self._exchange(change.exchanges, outcome), outcome)
        return outcome

    def undo(self, change: Compaction, exchanges: list[Exchange], outcome: Outcome) -> Outcome:
        """Undo `exchanges`, which are the change's own with only the merges that can be undone."""
        returning = {id(merge) for exchange in exchanges for merge in exchange.merges}
        for exchange in change.exchanges:
            if staying := [x for x in exchange.merges if id(x) not in returning]:
                exchanges = [*exchanges, exchange.model_copy(update={"merges": staying})]
        change.exchanges, change.is_undoing = exchanges, True
        self._begin(change)
        undoing = [exchange for exchange in exchanges if exchange.is_undoing]
        self._end_undo(change, self._exchange(undoing, outcome), outcome)
        return outcome

    def resume(self, change: Compaction) -> Outcome:
        """Keep the exchanges that a killed command completed, and roll the others back."""
        outcome = Outcome()
        if change.phase == "writing":
            self._abandon(change)
            return outcome
        begun = [x for x in change.exchanges if x.is_undoing or not change.is_undoing]
        recovered = in_parallel(lambda each: self._swap(each).recover(), begun)
        done = [exchange for exchange, is_done in zip(begun, recovered, strict=True) if is_done]
        (self._end_undo if change.is_undoing else self._keep)(change, done, outcome)
        return outcome

    def _begin(self, change: Compaction) -> None:
        if change.exchanges:
            self.await_readers()
        change.phase = "switching"
        self.save()

    def _exchange(self, exchanges: list[Exchange], outcome: Outcome) -> list[Exchange]:
        with progress.step("Swapping the files in the partitions"):
            problems = in_parallel(lambda each: self._swap(each).run(), exchanges)
        outcome.left |= {x.partition: y for x, y in zip(exchanges, problems, strict=True) if y}
        return [x for x, problem in zip(exchanges, problems, strict=True) if not problem]

    def _keep(self, change: Compaction, done: list[Exchange], outcome: Outcome) -> None:
        """Finish the compaction, but roll back each exchange that Hive now reads differently."""
        self._mark_disposable(change, done)
        if wrong := self._misread(done, outcome):
            for exchange in wrong:
                exchange.is_undoing = change.is_undoing = True
            self.save()
            self._end_undo(change, self._exchange(wrong, outcome), Outcome())
        self._finish(change, change.exchanges, outcome)

    def _misread(self, done: list[Exchange], outcome: Outcome) -> list[Exchange]:
        reason = "Hive did not read the same rows from the merged files."
        try:
            read = self.check.read(done) if done else {}
            suspects = [
                exchange
                for exchange in done
                if any(
                    checksums.total(read, self._urls(exchange, merge.new)) != merge.figures
                    for merge in exchange.merges
                )
            ]
        except HarnessError as error:
            suspects, reason = done, f"Hive could not read the merged files: {error}"
        listings = self.files.listings(x.url(self.table_folder) for x in suspects)
        wrong = [
            exchange
            for exchange, live in zip(suspects, listings, strict=True)
            if all(live.get(x.name) == x.entry for merge in exchange.merges for x in merge.new)
        ]  # the other suspects have been written to since the exchange
        outcome.left |= {exchange.partition: reason for exchange in wrong}
        outcome.has_fault |= bool(wrong)
        return wrong

    def _end_undo(self, change: Compaction, done: list[Exchange], outcome: Outcome) -> None:
        """Finish an undo. An exchange that could not be undone stays in the journal for later."""
        undone = set(map(id, done))
        self._mark_disposable(change, [x for x in change.exchanges if id(x) not in undone])
        for exchange in change.exchanges:
            exchange.is_undoing = False
        change.is_undoing = False
        self._finish(change, done, outcome)

    def _mark_disposable(self, change: Compaction, in_use: list[Exchange]) -> None:
        """Keep only the exchanges `in_use`, and let the files of the others be deleted."""
        used = set(map(id, in_use))
        for exchange in (each for each in change.exchanges if id(each) not in used):
            for file in (x for merge in exchange.merges for x in [*merge.old, *merge.new]):
                change.disposable[f"{exchange.aside}/{file.name_aside}"] = file.entry
        change.exchanges = in_use

    def _finish(self, change: Compaction, done: list[Exchange], outcome: Outcome) -> None:
        outcome.done = list(dict.fromkeys(exchange.partition for exchange in done))
        if done:
            try:
                self.check.analyze(done)
            except HarnessError as error:
                outcome.notes.append(f"The statistics of the files were not updated: {error}")
        change.phase, change.can_be_undone = "kept", bool(change.exchanges)
        if change.exchanges or change.until:
            change.until = outcome.until = change.until or time.time() + self.keep_seconds
        self.save()

    def _abandon(self, change: Compaction) -> None:
        """Give up a change that has not moved any of the table's files yet."""
        self.files.remove(change.work)
        self.journal.forget(change)
        self.save()

    def _swap(self, exchange: Exchange) -> Swap:
        old = [file for merge in exchange.merges for file in merge.old]
        new = [file for merge in exchange.merges for file in merge.new]
        outgoing, incoming = (new, old) if exchange.is_undoing else (old, new)
        return Swap(self.files, exchange.url(self.table_folder), exchange.aside, outgoing, incoming)

    def _urls(self, exchange: Exchange, files: list[File]) -> list[str]:
        return [f"{exchange.url(self.table_folder)}/{file.name}" for file in files]
