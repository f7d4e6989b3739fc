"""The one database and the one HDFS folder that the harness works in."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Protocol

from harness.cluster import Cluster, lease, other_work
from harness.cluster.watch import Watch
from harness.connect import fair
from harness.connect.address import HiveAddress, TrinoAddress
from harness.connect.filesystem import FileSystem
from harness.connect.hdfs import Hdfs
from harness.connect.hive import Hive, QueryError
from harness.connect.yarn import TAGS
from harness.errors import HarnessError
from harness.results.model import Environment
from harness.sql.names import replace_tables
from harness.sql.spec import typed
from harness.sql.statements import literal

MARK = ".harness"
VIEW_MARK = "harness.made"  # a property
DATABASE_FOLDER = ".database"
DATABASE_COMMENT = "Made by harness. `harness clean` removes it."
Types = Mapping[str, Mapping[str, str]]  # each table's columns, with their types


class Workspace(Protocol):
    """The cluster as building and measuring see it."""

    @property
    def folder(self) -> str: ...

    @property
    def database(self) -> str: ...

    @property
    def files(self) -> FileSystem: ...

    @property
    def environment(self) -> Environment: ...

    @property
    def hive_version(self) -> str: ...

    @property
    def settings(self) -> Mapping[str, object]:
        """Those of the connection, which a built table may depend on."""

    @property
    def needed_settings(self) -> Mapping[str, object]:
        """Those without which Hive cannot read a source."""

    def use(self, settings: Mapping[str, object]) -> None:
        """Adds to `needed_settings`. They hold for every layout alike."""

    def in_use(self) -> AbstractContextManager[None]:
        """Ends the connection afterwards. If a service was lost, an error names that service."""

    def refusals(self, queries: Mapping[str, str], tables: Types) -> dict[str, str]:
        """The error of each query that does not compile, given empty tables like these."""

    def noting_other_work(self, found: list[str]) -> AbstractContextManager[None]: ...


class HadoopWorkspace:
    """It starts the cluster, and connects, only when first needed. So bad input is found first."""

    def __init__(self, start: Callable[[], Cluster]) -> None:
        self._start, self._connected = start, ExitStack()
        self.needed_settings: dict[str, object] = {}

    def use(self, settings: Mapping[str, object]) -> None:
        if settings.items() - self.needed_settings.items():
            self.needed_settings |= settings
            self.disconnect()

    @property
    def address(self) -> HiveAddress:
        address = self.cluster.hive
        return replace(address, settings={**address.settings, **self.needed_settings})

    @property
    def trino(self) -> TrinoAddress:
        address = self.cluster.trino
        assert address  # `needs.check` has seen to that
        return address

    @cached_property
    def file_system(self) -> str:
        """What HDFS's addresses start with."""
        return str(self.hive.setting("fs.defaultFS")).rstrip("/")

    @cached_property
    def cluster(self) -> Cluster:
        claim(cluster := self._start())
        return cluster

    @cached_property
    def hive(self) -> Hive:
        """One connection for all: a second would wait for the containers that this one holds."""
        hive = self._connected.enter_context(fair.connect(self.address, fair.FOR_BUILDING))
        self._connected.enter_context(Watch(self.cluster.services, hive))
        self._connected.callback(delattr, self, "hive")
        return hive

    def disconnect(self) -> None:
        """Gives YARN's containers back, for an engine or DistCp."""
        self._connected.close()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with self._connected:
            yield

    @property
    def folder(self) -> str:
        return self.cluster.folder

    @cached_property
    def database(self) -> str:
        return self.cluster.hive.database

    @cached_property
    def files(self) -> Hdfs:
        return self.cluster.hdfs()

    @property
    def environment(self) -> Environment:
        return self.cluster.environment

    @cached_property
    def hive_version(self) -> str:
        return self.hive.version()

    @property
    def settings(self) -> Mapping[str, object]:
        """Without the tag, which is new for each command."""
        return {name: x for name, x in self.address.settings.items() if name not in TAGS}

    def refusals(self, queries: Mapping[str, str], tables: Types) -> dict[str, str]:
        stand_ins = {name: f"planned___{name}" for name in tables}
        with fair.connect(self.address, {}) as hive:
            for name, columns in tables.items():
                hive.run(f"CREATE TEMPORARY TABLE {stand_ins[name]} ({typed(columns)})")
            return refusals(hive, {x: replace_tables(sql, stand_ins) for x, sql in queries.items()})

    def noting_other_work(self, found: list[str]) -> AbstractContextManager[None]:
        return other_work.noted(self.cluster.yarn(), found)


def refusals(hive: Hive, queries: Mapping[str, str]) -> dict[str, str]:
    errors = {}
    for name, sql in queries.items():
        try:
            hive.run(f"EXPLAIN {sql}")
        except QueryError as error:
            errors[name] = str(error)
    return errors


def claim(cluster: Cluster) -> None:
    if cluster.has_files:
        claim_folder(cluster)
    claim_database(cluster)


def claim_folder(cluster: Cluster) -> None:
    """One that holds other files is refused."""
    hdfs, folder = cluster.hdfs(), cluster.folder
    if names := foreign_names(hdfs, folder):
        raise HarnessError(
            f"{folder} in HDFS holds files that the harness did not make, such as {names[0]}. "
            "It needs an empty or new folder: move them, or name another hdfs_folder."
        )
    if not hdfs.exists(f"{folder}/{MARK}"):
        hdfs.write(f"{folder}/{MARK}", b"")
    if hdfs.shared_with:
        hdfs.share(folder)


def claim_database(cluster: Cluster) -> None:
    """One that exists is used as it is, unless others' tables could be taken for ours."""
    with Hive(cluster.hive) as hive:
        name, location = hive.address.database, f"{cluster.folder}/{DATABASE_FOLDER}"
        if not (found := _database(hive)):
            create = f"CREATE DATABASE `{name}` COMMENT {literal(DATABASE_COMMENT)}"
            hive.run(f"{create} LOCATION {literal(location)}" if cluster.has_files else create)
        elif (
            found.is_ours
            and DATABASE_FOLDER in found.location
            and not found.location.endswith(location)
        ):
            raise HarnessError(
                f"The database {name} belongs to the harness's folder {found.location}, which is "
                "another. Name a `database` of your own, or that `hdfs_folder`."
            )
        elif not (found.is_ours or cluster.has_files) and (taken := _foreign_views(hive)):
            raise HarnessError(
                f"{name}.{taken[0]} is named like a view of the harness, which did not make it. "
                "Without `webhdfs`, name another `database`."
            )


def _foreign_views(hive: Hive) -> list[str]:
    """A table's name has a fingerprint, but a starting layout's view may be anybody's."""
    database = hive.address.database
    names = (
        name for (name,) in hive.rows(f"SHOW TABLES IN `{database}`") if name.endswith("__current")
    )
    properties = {x: str(hive.rows(f"SHOW TBLPROPERTIES `{database}`.`{x}`")) for x in names}
    return [name for name, text in properties.items() if VIEW_MARK not in text]


def give_up(hive: Hive, cluster: Cluster) -> None:
    """Removes the database and the folder, if the harness made them and they are empty."""
    _give_up_database(hive, cluster)
    if cluster.has_files:
        _give_up_folder(cluster.hdfs(), cluster.folder)


@contextmanager
def restored(cluster: Cluster) -> Iterator[None]:
    """Afterwards, the database and the folder are there only if they were before."""
    hdfs, folder = cluster.hdfs(), cluster.folder
    with Hive(cluster.hive) as hive, ExitStack() as undo:
        if cluster.has_files and not hdfs.exists(f"{folder}/{MARK}"):
            undo.callback(_give_up_folder, hdfs, folder)
        if not _database(hive):
            undo.callback(_give_up_database, hive, cluster)
        yield


def _give_up_database(hive: Hive, cluster: Cluster) -> None:
    database = hive.address.database
    if (found := _database(hive)) and found.is_ours:
        has_files = cluster.has_files and cluster.hdfs().names(
            f"{cluster.folder}/{DATABASE_FOLDER}"
        )
        if not hive.rows(f"SHOW TABLES IN `{database}`") and not has_files:
            hive.run(f"DROP DATABASE `{database}` RESTRICT")


def _give_up_folder(hdfs: Hdfs, folder: str) -> None:
    if _names(hdfs, folder) == [MARK]:
        hdfs.delete(f"{folder}/{MARK}")
        hdfs.delete_if_empty(folder)  # if a lease is in it, the lease's end deletes it


def foreign_names(hdfs: Hdfs, folder: str) -> list[str]:
    """What is in the folder, unless the harness has claimed it."""
    names = _names(hdfs, folder)
    return [] if MARK in names else names


def _names(hdfs: Hdfs, folder: str) -> list[str]:
    return [name for name in hdfs.names(folder) if not name.startswith(lease.PREFIX)]


class _Database(NamedTuple):
    is_ours: bool
    location: str


def _database(hive: Hive) -> _Database | None:
    database = hive.address.database
    if (database,) not in hive.rows("SHOW DATABASES"):
        return None
    _, comment, location, *_ = hive.rows(f"DESCRIBE DATABASE `{database}`")[0]
    return _Database(comment == DATABASE_COMMENT, location or "")
