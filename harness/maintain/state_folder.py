"""The state folder, which lies beside a table and holds its lock, its journal and its old files.

All users share this folder, because it is found through the table's folder and not a cluster file.
"""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pydantic import ValidationError

from harness.cluster import Cluster, lease
from harness.connect.hdfs import Hdfs
from harness.errors import HarnessError, InputError, TableRefusedError, UnavailableError
from harness.maintain.files import protections
from harness.maintain.files.web import path_of
from harness.maintain.journal import Compaction, Conversion, Journal

# An extended attribute of the table's folder, so it moves with that folder in a rename.
POINTER = "harness.home"
BOOKMARK = ".home"


class StateFolder:
    def __init__(
        self,
        cluster: Cluster,
        table: str,
        folder: str,
        table_folder: str,
        is_held: Callable[[], bool],
    ) -> None:
        self.folder, self.table_folder, self.is_held = folder, table_folder, is_held
        self._hdfs, self._file = cluster.hdfs(), f"{path_of(folder)}/journal.json"
        self._cluster, self._table = cluster, table
        self._last_number = 0
        self.reload()
        # During a switch, the table's folder may have been moved, together with its pointer.
        switching = (x for x in self.journal.unfinished if isinstance(x, Conversion))
        owner = next((change.owner for change in switching if change.table == table), "")
        self._owner = owner or _pointer(self._hdfs, table_folder)[1] or uuid.uuid4().hex
        self._names = {table, *(change.table for change in self.journal.changes)}

    @property
    def unfinished(self) -> list[Compaction | Conversion]:
        return list(filter(self.owns, self.journal.unfinished))

    def owns(self, change: Compaction | Conversion) -> bool:
        """Tell this table's changes from those of a renamed or dropped table, which only expire."""
        return change.owner == self._owner

    def new_change(self, within: Compaction | None = None) -> tuple[int, str]:
        """Return the number and the work folder for a new change, or for a further batch."""
        taken = [self._last_number, *(x.number for x in self.journal.changes)]
        self._last_number = number = max(int(time.time()), max(taken) + 1)
        return number, f"{within.work if within else self.folder}/{number}"

    def register(self) -> None:
        """Let later commands find this folder, even if the table is renamed or dropped."""
        bookmark = _bookmark(self._cluster, self._table)
        self._hdfs.replace(bookmark, f"{self.table_folder}\n{self.folder}".encode())
        self.point_from(self.table_folder)

    def point_from(self, folder: str) -> None:
        self._hdfs.set_attribute(path_of(folder), POINTER, f"{self.folder}\n{self._owner}".encode())

    def save(self) -> None:
        if not self.is_held():
            raise UnavailableError(
                f"Another command has taken the lock on {self._table}, so this command has "
                "stopped. Try again when the other command has ended."
            )
        for change in self.journal.changes:
            change.owner = change.owner or self._owner
        if self.journal.changes:
            self._hdfs.replace(self._file, self.journal.model_dump_json().encode())
            return
        bookmarks = (_bookmark(self._cluster, name) for name in self._names)
        for file in (self._file, f"{self._file}.part", *bookmarks):
            self._hdfs.delete(file)
        self._hdfs.delete_if_empty(self._cluster.journals)
        self._hdfs.remove_attribute(path_of(self.table_folder), POINTER)

    def reload(self) -> None:
        stored = self._hdfs.read(self._file) if self._hdfs.exists(self._file) else b"{}"
        try:
            self.journal = Journal.model_validate_json(stored)
        except ValidationError:
            raise TableRefusedError(
                f"The journal {self._file} in HDFS is damaged or from a newer release, so nothing "
                "was changed. Upgrade the harness. Do not delete the journal's folder, which may "
                "hold rows."
            ) from None


@contextmanager
def opened(
    cluster: Cluster, table: str, location: str | None, command: str
) -> Iterator[StateFolder]:
    """Hold the table's lock. Without a location, look where this user last changed the table."""
    hdfs = cluster.hdfs()
    if location:
        location = location.rstrip("/")
        pointed, _ = _pointer(hdfs, location)
        folder = pointed if pointed and hdfs.exists(path_of(pointed)) else beside(location)
    elif hdfs.exists(bookmark := _bookmark(cluster, table)):
        location, folder = _bookmarked(hdfs, bookmark)
    else:
        raise InputError(f"There is no table {table}. Check its name.")
    if not hdfs.exists(path := path_of(folder)):
        hdfs.make_folder(path)
        with suppress(HarnessError):  # a change that needs these permissions reports it later
            protections.like(hdfs, location, folder)
    remedy = "Try again when that command has ended."
    with lease.held_in(lease.Attributes(hdfs, path), command, table, remedy) as is_held:
        try:
            yield StateFolder(cluster, table, folder, location, is_held)
        finally:
            with suppress(HarnessError):
                hdfs.delete_if_empty(path)


def unlocked(cluster: Cluster, table: str, location: str) -> StateFolder:
    """Open the state of a transactional table, beside whose folder the user may not write."""
    return StateFolder(cluster, table, beside(location), location, lambda: False)


def changed_tables(cluster: Cluster) -> list[str]:
    """Return the tables that have a journal, and were changed through this cluster file."""
    names = cluster.hdfs().names(cluster.journals)
    return sorted(x.removesuffix(BOOKMARK) for x in names if x.endswith(BOOKMARK))


def for_reading(cluster: Cluster, table: str) -> StateFolder:
    """Open the state of one of the `changed_tables`, without its lock."""
    location, folder = _bookmarked(cluster.hdfs(), _bookmark(cluster, table))
    return StateFolder(cluster, table, folder, location, lambda: False)


def _bookmarked(hdfs: Hdfs, bookmark: str) -> tuple[str, str]:
    """Return the table's folder and its state folder."""
    location, _, folder = hdfs.read(bookmark).decode().partition("\n")
    return location, folder


def _pointer(hdfs: Hdfs, table_folder: str) -> tuple[str, str]:
    """Return the state folder and the owner that the table's folder records, or empty strings."""
    stored = hdfs.attributes(path_of(table_folder)).get(POINTER, b"").decode()
    folder, _, owner = stored.partition("\n")
    return folder, owner


def beside(location: str) -> str:
    above, _, name = location.rpartition("/")
    return f"{above}/.harness-{name}"


def _bookmark(cluster: Cluster, table: str) -> str:
    return f"{cluster.journals}/{table}{BOOKMARK}"
