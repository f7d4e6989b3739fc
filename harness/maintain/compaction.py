"""`Transfer` that leaves fewer files in a partition's own folder.

HDFS cannot swap two folders in one step, and Hive takes a missing folder for an empty one. So the
rows are written twice. The partition points at the first copy, its destination, while the second,
its twin, takes the place of the old files. Then it points home again.
"""

import re
import zlib
from dataclasses import dataclass

from harness import progress
from harness.maintain.base import Listing
from harness.maintain.files import data_of, files_of, is_being_written
from harness.maintain.journal import Move
from harness.maintain.owners import CurrentOwners
from harness.maintain.rewriting import Rewriting, marks
from harness.maintain.transfer import WRITTEN

OF_OLD_FILES = re.compile(r"(^|/)(_(common_)?metadata|\..*\.crc)$")  # other hidden files stay
COPY = re.compile(r"_copy_\d+")
ELSEWHERE = "It was pointed elsewhere or dropped meanwhile."


def work_folder(table_location: str, change: int) -> str:
    """Beside the table, since MSCK drops a partition that lies in a hidden folder of it."""
    above, _, name = table_location.rstrip("/").rpartition("/")
    return f"{above}/.harness-{name}-{change}"


def renamed(name: str, number: int) -> str:
    """Its start still tells its bucket, and its end its codec."""
    stem, dot, ending = COPY.sub("", name.replace("/", "_")).partition(".")
    return f"{stem}_copy_{100_000 + number % 900_000}{dot}{ending}"


@dataclass(kw_only=True)
class Compaction(Rewriting):
    kind = "compact"
    merges = True

    def gather(self) -> None:
        """Carries home what slow writers have put into the copies of finished moves."""
        used = {x.destination: x for x in self.journal.kept if x.kind == self.kind and x.last_used}
        listings = self.files.listings(used)
        grown = [x for x, now in zip(used.values(), listings, strict=True) if _late(x, now)]
        places = self._places() if grown else {}
        for move in grown:
            if places.get(move.name) == move.source:
                self._carry_late(move, move.source)

    def _is_disturbed(self, move: Move, source: Listing) -> bool:
        """Files that were only added are carried along."""
        return bool(marks(move.listing).items() - marks(source).items()) or is_being_written(source)

    def _prepare(self, moves: list[Move]) -> None:
        """A query that has listed an old file must never open a new one of the same name."""
        self.writer.give_up(moves)
        copies = [(move, folder) for move in moves for folder in (move.destination, move.twin)]
        rights = []
        for (move, folder), listing in zip(
            copies, self.files.listings(x for _, x in copies), strict=True
        ):
            rights.append((move.source, folder))
            names = {name: renamed(name, move.change) for name in data_of(listing)}
            for old, new in names.items():
                self.folders.rename(f"{folder}/{old}", f"{folder}/{new}")
                rights.append((f"{move.source}/{min(data_of(move.listing))}", f"{folder}/{new}"))
            if folder == move.twin:
                move.made = list(names.values())
        self.folders.give_rights(rights)

    def _release(self) -> None:
        if not (moves := self._in("releasing")):
            return
        places, home = self._places(), []
        with progress.step("Bringing the new files into the partitions' own folders"):
            for move in moves:
                if (place := places.get(move.name)) not in (move.destination, move.source):
                    self.outcome.left[move.name] = ELSEWHERE
                elif self._come_home(move, is_away=place == move.destination):
                    home.append(move)
                else:
                    self.outcome.left[move.name] = WRITTEN
            self.writer.analyze(home)
        self.outcome.moved += home
        self._keep([move for move in moves if move not in home], is_switched=False)
        self._keep(home, is_switched=True)

    def _come_home(self, move: Move, is_away: bool) -> bool:
        """Tells whether the new files are there. Each step can be repeated after a crash."""
        (now,), has_twin = self.files.listings([move.source]), self.folders.exists(move.twin)
        is_retired = self.folders.exists(move.retired)
        if has_twin and not (is_away and (is_retired or not self._is_disturbed(move, now))):
            self._return(move, list(move.listing), is_away)
            return False
        if has_twin:
            self._follow_writers(move, move.twin, move.made)
            if self.folders.exists(move.source):
                self.folders.rename(move.source, move.retired + ("-again" if is_retired else ""))
            self.folders.rename(move.twin, move.source)
        self._carry_others(move, move.retired, marks(move.listing))
        self._carry_others(move, f"{move.retired}-again", {})
        self._return(move, move.made, is_away)
        return True

    def _return(self, move: Move, own: list[str], is_away: bool) -> None:
        if is_away:
            self._follow_writers(move, move.source, own)
            self._point(move, move.source)
        self._follow_writers(move, move.source, own)

    def _carry_others(self, move: Move, folder: str, compacted: dict[str, str]) -> None:
        """What the partition's folder held beside the files that were compacted."""
        (old,) = self.files.listings([folder])
        for name, mark in marks(old).items():
            if compacted.get(name) != mark:
                new = renamed(name, _number(move, folder, name))
                self.folders.rename(f"{folder}/{name}", f"{move.source}/{new}")
        for name in files_of(old).keys() - data_of(old).keys():
            if not (OF_OLD_FILES.search(name) or self.folders.exists(f"{move.source}/{name}")):
                self.folders.rename(f"{folder}/{name}", f"{move.source}/{name}")

    def _follow_writers(self, move: Move, home: str, own: list[str]) -> None:
        """Where one has replaced the rows in the destination, `own` must not bring them back."""
        (bridge,) = self.files.listings([move.destination])
        if move.digests.items() - marks(bridge).items() and self.folders.exists(move.destination):
            carried = {_carried(move, *x.rsplit(" ", 2)) for x in move.late}
            gone = carried - {_carried(move, x, *y.split()) for x, y in marks(bridge).items()}
            for name in data_of(self.files.listings([home])[0]).keys() & {*own, *gone}:
                self.folders.rename(f"{home}/{name}", f"{move.retired}-overwritten/{name}")
        if _late(move, bridge):
            self._carry_late(move, home)

    def _carry_late(self, move: Move, home: str) -> None:
        """Copies what writers put into the destination. Queries may still read it there."""
        for name, mark in _late(move, self.files.listings([move.destination])[0]).items():
            if not self.folders.exists(new := f"{home}/{_carried(move, name, *mark.split())}"):
                self.folders.copy_file(f"{move.destination}/{name}", new)
            move.late.append(f"{name} {mark}")
            self.save()

    def _take_back(self, moves: list[Move]) -> None:
        places = self._places() if moves else {}
        for move in moves:
            if move.last_used and places.get(move.name) == move.source:
                self._follow_writers(move, move.source, list(move.listing))
        self.writer.give_up(moves)
        self._keep(moves, is_switched=False)

    def _discard(self, moves: list[Move]) -> list[Move]:
        """One command's folder goes when nothing in it is needed, and nothing points into it."""
        if moves:
            self.gather()
        owners, gone = CurrentOwners(self.table), list[Move]()
        for change in {move.change for move in moves}:
            own = [x for x in self.journal.kept + self.journal.moves if x.change == change]
            if any(not any(x is each for each in moves) for x in own):
                continue
            folder = own[0].destination.rsplit("/", 1 + len(own[0].values))[0]
            used = {x.destination: x for x in own if x.last_used}
            if users := owners.of(folder):
                progress.warn(f"{folder} is kept, as {min(users)} points there.")
            elif any(map(_late, used.values(), self.files.listings(used))):
                progress.warn(
                    f"{folder} is kept: a writer put files there that are in no partition."
                )
            else:
                self.folders.remove(folder)
                gone += own
        return gone


def _late(move: Move, destination: Listing) -> dict[str, str]:
    """The files that writers have put there, and that are not carried home yet."""
    found = marks(destination).items() - move.digests.items()
    return {name: mark for name, mark in found if f"{name} {mark}" not in move.late}


def _carried(move: Move, name: str, *mark: str) -> str:
    return renamed(name, _number(move, name, *mark))


def _number(move: Move, *parts: str) -> int:
    """The same after a crash, so that no file is carried twice."""
    return zlib.crc32(repr([move.change, *parts]).encode())
