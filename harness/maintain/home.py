"""The folder beside a table that holds its lock, its journal and its old files.

It is found through the table's own folder and not through a cluster file, so all users share it.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import ValidationError

from harness.cluster import Cluster, lease
from harness.errors import HarnessError
from harness.maintain.files import protections
from harness.maintain.files.web import path_of
from harness.maintain.journal import Journal

# An extended attribute of the table's folder, which goes along when a rename moves that folder.
POINTER = "harness.home"


class Home:
    def __init__(self, cluster: Cluster, table: str, folder: str, table_folder: str) -> None:
        self.folder, self.table_folder = folder, table_folder
        self._hdfs, self._file = cluster.hdfs(), f"{path_of(folder)}/journal.json"
        self._cluster, self._table = cluster, table
        self.journal = self._load()

    def new_change(self) -> tuple[int, str]:
        """Return its number and its work folder."""
        number = max([int(time.time()), *(x.number + 1 for x in self.journal.changes)])
        return number, f"{self.folder}/{number}"

    def announce(self) -> None:
        """Let later commands find this folder, even if the table is renamed or dropped."""
        bookmark = _bookmark(self._cluster, self._table)
        self._hdfs.replace(bookmark, f"{self.table_folder}\n{self.folder}".encode())
        self.point_from(self.table_folder)

    def point_from(self, folder: str) -> None:
        self._hdfs.set_attribute(path_of(folder), POINTER, self.folder.encode())

    def save(self) -> None:
        if self.journal.changes:
            self._hdfs.replace(self._file, self.journal.model_dump_json().encode())
            return
        for file in (self._file, f"{self._file}.part", _bookmark(self._cluster, self._table)):
            self._hdfs.delete(file)
        self._hdfs.delete_if_empty(self._cluster.journals)
        self._hdfs.remove_attribute(path_of(self.table_folder), POINTER)

    def _load(self) -> Journal:
        if not self._hdfs.exists(self._file):
            return Journal()
        try:
            return Journal.model_validate_json(self._hdfs.read(self._file))
        except ValidationError:
            raise HarnessError(
                f"The journal {self._file} in HDFS is damaged or from a newer release, so nothing "
                "was changed. Upgrade the harness. Do not delete that folder, which may hold rows."
            ) from None


@contextmanager
def opened(cluster: Cluster, table: str, location: str | None, command: str) -> Iterator[Home]:
    """Hold the table's lock. Without a location, find the table as this user last changed it."""
    hdfs = cluster.hdfs()
    if location:
        above, _, name = (location := location.rstrip("/")).rpartition("/")
        pointed = hdfs.attributes(path_of(location)).get(POINTER, b"").decode()
        folder = (
            pointed if pointed and hdfs.exists(path_of(pointed)) else f"{above}/.harness-{name}"
        )
    elif hdfs.exists(bookmark := _bookmark(cluster, table)):
        location, folder = hdfs.read(bookmark).decode().split("\n")
    else:
        raise HarnessError(f"There is no table {table}. Check its name.")
    if not hdfs.exists(path := path_of(folder)):
        hdfs.make_folder(path)
        with suppress(HarnessError):  # a change that needs these protections fails later, by name
            protections.like(hdfs, location, folder)
    with lease.held_in(lease.Attributes(hdfs, path), command, table, "Wait for it."):
        try:
            yield Home(cluster, table, folder, location)
        finally:
            with suppress(HarnessError):
                hdfs.delete_if_empty(path)


def _bookmark(cluster: Cluster, table: str) -> str:
    return f"{cluster.journals}/{table}.home"
