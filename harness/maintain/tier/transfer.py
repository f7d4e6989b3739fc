"""The state machine of tiering, which carries each partition's move through its phases.

A move copies and proves the files, switches the location, and reads the rows back through Hive.
After the grace period, it checks both copies again and deletes the original.

At every moment a partition points at a whole copy. Nothing is deleted but files that are still as
the journal lists them, in a folder that no partition or table points at.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from harness import progress
from harness.errors import HarnessError
from harness.maintain.files.base import TierFiles
from harness.maintain.files.listing import Listing, files_of, unfinished_write
from harness.maintain.owners import CurrentOwners, PartitionCatalog
from harness.maintain.tier.journal import Move, Phase, TierJournal

WRITTEN = "A job wrote to the partition during the move."
GONE = "The partition was dropped or given another location during the move."


@dataclass
class TransferOutcome:
    moved: list[Move] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # the reasons, by partition
    grown: list[Move] = field(default_factory=list)  # moved, and given new files after the switch
    waiting: list[Move] = field(default_factory=list)  # switched, and in their grace period


@dataclass
class Transfer:
    table: PartitionCatalog
    journal: TierJournal
    files: TierFiles
    save: Callable[[], None]
    grace_seconds: float
    outcome: TransferOutcome = field(default_factory=TransferOutcome)
    waits: bool = True  # if not, a later command ends the moves whose grace period goes on
    # Waits a bounded time for the statements that use the table, and returns those still running.
    await_queries: Callable[[], list[str]] = list

    def resume(self) -> None:
        """Finish what a killed command had switched, and roll back the rest."""
        if self._in("copying"):
            self.files.stop(self._job)
        places = self._places()
        for move in self._in("copying"):
            move.phase = "withdrawing"
        for move in self._in("switching"):
            if places.get(move.name) != move.destination:
                move.phase, move.last_used = "withdrawing", time.time()
        self._finish()

    def run(self, moves: list[Move]) -> None:
        if moves:
            self.journal.moves += moves
            self.save()
            self._write()
            with progress.step("Proving that the rows are the same"):
                self._withdraw_written(self._in("copying"))
                self._prove(self._in("copying"))
            self._switch()
            self._finish()

    def _write(self) -> None:
        moves = self._in("copying")
        pairs = [
            (f"{m.source}/{x}", f"{m.destination}/{x}") for m in moves for x in files_of(m.listing)
        ]
        with progress.step(f"Copying {len(pairs):,} files"):
            try:
                self.files.copy(self._job, pairs)
            except HarnessError:
                self._withdraw_written(moves)
                if self._in("copying") == moves:
                    raise
                if self._in("copying"):  # a writer made the job fail, so copy the others again
                    self._write()

    def _prove(self, moves: list[Move]) -> None:
        for move in moves:
            move.digests = self._digests(move, move.source)
            if self._difference(move) != (set(), set()):
                self._withdraw(move, "The copy differs from the original.")
        if moves := self._in("copying"):
            found = self.table.read([move.values for move in moves])
            for move in moves:
                move.rows = _within(found, move.source)

    def _release(self) -> None:
        moves, places, owners = self._in("releasing"), self._places(), CurrentOwners(self.table)
        for move, now in zip(moves, self.files.listings(x.source for x in moves), strict=True):
            unchanged = [
                name
                for name, entry in now.items()
                if name in move.listing and (entry.size < 0 or entry == move.listing[name])
            ]
            if places.get(move.name) != move.destination:
                self.outcome.skipped[move.name] = GONE
            elif users := owners.using(move.source):
                self.outcome.skipped[move.name] = (
                    f"The partition has moved, but {move.source} is kept, as {min(users)} now "
                    "points there."
                )
            elif self.files.delete(move.source, unchanged):
                self.outcome.moved.append(move)
            else:
                self.outcome.skipped[move.name] = (
                    f"The partition has moved, but new files were written to {move.source} at the "
                    "last moment. Load them with LOAD DATA."
                )
            self.journal.homes.pop(move.source, None)
            if move.source.startswith("hdfs://"):
                self.journal.homes[move.destination] = move.source
        self._forget(moves)

    def _roll_back(self, moves: list[Move]) -> None:
        owners = CurrentOwners(self.table)
        for move in moves:
            # A copy that was ever in use may have been overwritten, and that file stays.
            altered = self._difference(move)[0] if move.last_used else set()
            if users := owners.using(move.destination):
                self.outcome.skipped[move.name] = (
                    f"The partition changed during the move, and {min(users)} now points at its "
                    f"copy in {move.destination}. Both copies are kept. Delete {move.source} if "
                    "nothing points there."
                )
            elif not self.files.delete(move.destination, set(move.listing) - altered):
                progress.warn(f"{move.destination} holds files that are in no partition.")
        self._forget(moves)

    def _difference(self, move: Move) -> tuple[set[str], set[str]]:
        """Return the destination's files that differ from the source's, and those added to it."""
        (listing,) = self.files.listings([move.destination])
        digests = self._digests(move, move.destination)
        altered = {name for name in digests if digests[name] != move.digests[name]}
        return altered, set(files_of(listing)) - set(digests)

    def _digests(self, move: Move, folder: str) -> dict[str, str]:
        names = list(files_of(move.listing))
        return dict(zip(names, self.files.digests(f"{folder}/{x}" for x in names), strict=True))

    @property
    def _job(self) -> str:
        return f"harness tier {self.table.name}"

    def _switch(self) -> None:
        self._withdraw_written(self._in("copying"))
        for move in self._in("copying"):
            move.phase = "switching"
        self.save()
        with progress.step("Switching the locations"):
            for move in self._in("switching"):
                self.table.point(move.values, move.destination)

    def _finish(self) -> None:
        self._read_back()
        self._look_again(self._after_queries(self._after_grace("waiting")))
        self._release()
        self._roll_back(self._after_grace("withdrawing"))
        outcome = self.outcome
        outcome.waiting = [x for x in self._in("waiting") if x.name not in outcome.skipped]

    def _read_back(self) -> None:
        if not (moves := self._in("switching")):
            return
        with progress.step("Reading the partitions back through Hive"):
            try:
                found = self.table.read([move.values for move in moves])
            except HarnessError:
                for move in moves:
                    self._point_back(move, "")
                self.save()
                raise
            for move in moves:
                read = _within(found, move.destination)
                if all(read.get(name) == sums for name, sums in move.rows.items()):
                    move.phase, move.last_used = "waiting", time.time()
                else:
                    self._point_back(move, "Hive did not read the same rows from the copy.")
            self.save()

    def _after_grace(self, phase: Phase) -> list[Move]:
        end = max((move.last_used for move in self._in(phase)), default=0) + self.grace_seconds
        if self.waits and end > time.time():
            remaining = progress.duration(end - time.time())
            with progress.step(f"Waiting {remaining} for running queries"):
                time.sleep(max(0, end - time.time()))
        return [x for x in self._in(phase) if x.last_used + self.grace_seconds <= time.time()]

    def _after_queries(self, moves: list[Move]) -> list[Move]:
        """Return the moves, or none while a query or a writer may still need the old copy."""
        if not (moves and (running := self.await_queries())):
            return moves
        self.outcome.skipped |= dict.fromkeys(
            (move.name for move in moves),
            f"The partition has moved, but its old copy is kept while the query {running[0]} "
            "runs. Repeat the command when the query has ended.",
        )
        return []

    def _look_again(self, moves: list[Move]) -> None:
        """Check both copies again, since a writer may have reached either of them."""
        places = self._places()
        for move, now in zip(moves, self.files.listings(x.source for x in moves), strict=True):
            altered, added = self._difference(move)
            is_switched = places.get(move.name) == move.destination
            if is_switched and not now:  # the user has resolved a conflict
                move.phase = "releasing"
            elif not is_switched:
                self._withdraw(move, GONE)
                move.last_used = time.time()
            elif _differ(move.listing, now) and not altered | added:
                self._point_back(move, WRITTEN)
            elif altered or _differ(move.listing, now):
                self.outcome.skipped[move.name] = (
                    f"The copy in {move.destination} changed after the switch, so {move.source} is "
                    "kept too. Delete that folder once it has no rows that you need, or point the "
                    "partition back at it. Then repeat the command."
                )
            else:
                move.phase = "releasing"
                self.outcome.grown += [move] if added else []
        self.save()

    def _withdraw_written(self, moves: list[Move]) -> None:
        places = self._places()
        for move, now in zip(moves, self.files.listings(x.source for x in moves), strict=True):
            if _differ(move.listing, now) or places.get(move.name) != move.source:
                self._withdraw(move, WRITTEN)

    def _withdraw(self, move: Move, reason: str) -> None:
        move.phase, self.outcome.skipped[move.name] = "withdrawing", reason

    def _point_back(self, move: Move, reason: str) -> None:
        self.table.point(move.values, move.source)
        self._withdraw(move, reason)
        move.last_used = time.time()

    def _forget(self, moves: list[Move]) -> None:
        if done := {move.name for move in moves}:
            self.journal.moves = [move for move in self.journal.moves if move.name not in done]
            self.save()

    def _in(self, *phases: Phase) -> list[Move]:
        return [move for move in self.journal.moves if move.phase in phases]

    def _places(self) -> dict[str, str]:
        return {each.name: each.location for each in self.table.partitions()}


def _differ(before: Listing, now: Listing) -> bool:
    return files_of(before) != files_of(now) or bool(unfinished_write(now))


def _within(by_path: dict[str, list[int]], folder: str) -> dict[str, list[int]]:
    prefix = f"{folder}/"
    return {x.removeprefix(prefix): sums for x, sums in by_path.items() if x.startswith(prefix)}
