"""The one database and the one HDFS folder that the harness works in."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Protocol

from harness.cluster import Cluster, head_start, lease, other_work
from harness.cluster.build_index import BuildIndex, FolderIndex
from harness.cluster.watch import Watch
from harness.connect import fair
from harness.connect.address import HiveAddress, TrinoAddress
from harness.connect.filesystem import FileSystem
from harness.connect.hdfs import Hdfs
from harness.connect.hive import Hive, QueryError
from harness.connect.yarn import TAGS
from harness.errors import InputError
from harness.results.model import Environment
from harness.sql.names import replace_tables
from harness.sql.spec import typed
from harness.sql.statements import literal

MARK = ".harness"
DATABASE_FOLDER = ".database"
DATABASE_COMMENT = "Made by harness. `harness clean` removes it."
Types = Mapping[str, Mapping[str, str]]  # each table's columns, with their types


class Workspace(Protocol):
    """The part of the cluster that building and measuring use."""

    @property
    def folder(self) -> str: ...

    @property
    def database(self) -> str: ...

    @property
    def files(self) -> FileSystem: ...

    @property
    def index(self) -> BuildIndex: ...

    @property
    def environment(self) -> Environment: ...

    @property
    def hive_version(self) -> str: ...

    @property
    def settings(self) -> Mapping[str, object]:
        """The connection's settings, which a built table may depend on."""

    @property
    def needed_settings(self) -> Mapping[str, object]:
        """The settings without which Hive cannot read a source."""

    def use(self, settings: Mapping[str, object]) -> None:
        """Add to `needed_settings`, which apply to every layout."""

    def starting(self) -> AbstractContextManager[None]:
        """Start the cluster during a block that does not use it."""

    def in_use(self) -> AbstractContextManager[None]:
        """Close the connection after the block. An error names any service that was lost."""

    def refusals(self, queries: Mapping[str, str], tables: Types) -> dict[str, str]:
        """Return the error of each query that does not compile on empty tables of these types."""

    def noting_other_work(self, found: list[str]) -> AbstractContextManager[None]: ...


class HadoopWorkspace:
    """Starts the cluster and connects on first use, so that bad input is found before that."""

    def __init__(self, start: Callable[[], Cluster]) -> None:
        self._start, self._connected = start, ExitStack()
        self.needed_settings: dict[str, object] = {}
        self.usual_settings: dict[str, str] = {}  # the server's, of those that builds change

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
        assert address  # `needs.check` has refused a cluster without Trino
        return address

    @cached_property
    def file_system(self) -> str:
        """The scheme and authority of HDFS's URLs."""
        return str(self.hive.setting("fs.defaultFS")).rstrip("/")

    @cached_property
    def cluster(self) -> Cluster:
        self.claim()
        return self._unclaimed

    @cached_property
    def _unclaimed(self) -> Cluster:
        return self._start()

    @cached_property
    def hive(self) -> Hive:
        """The shared connection. A second connection would wait for this one's containers."""
        hive = self._connected.enter_context(fair.connect(self.address, {}))
        self.usual_settings = {x: y for x in fair.LEFT_BY_BUILDS if (y := hive.setting(x))}
        hive.prefer(fair.FOR_BUILDING)
        self._connected.enter_context(Watch(self.cluster.services, hive))
        self._connected.callback(delattr, self, "hive")
        return hive

    def disconnect(self) -> None:
        """Release the YARN containers, so that another engine or DistCp can use them."""
        self._connected.close()

    def starting(self) -> AbstractContextManager[None]:
        return head_start.beside(lambda: self._unclaimed)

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
    def index(self) -> BuildIndex:
        return FolderIndex(self.files)

    @property
    def environment(self) -> Environment:
        return self.cluster.environment

    @cached_property
    def hive_version(self) -> str:
        return self.hive.version()

    @property
    def settings(self) -> Mapping[str, object]:
        """The connection's settings without the tag, which is new for each command."""
        return {name: x for name, x in self.address.settings.items() if name not in TAGS}

    def refusals(self, queries: Mapping[str, str], tables: Types) -> dict[str, str]:
        stand_ins = {name: f"planned___{name}" for name in tables}
        with fair.connect(self.address, {}) as hive:
            for name, columns in tables.items():
                hive.run(f"CREATE TEMPORARY TABLE {stand_ins[name]} ({typed(columns)})")
            return refusals(hive, {x: replace_tables(sql, stand_ins) for x, sql in queries.items()})

    def noting_other_work(self, found: list[str]) -> AbstractContextManager[None]:
        return other_work.noted(self.cluster.yarn(), found)

    def claim(self) -> None:
        claim_folder(self._unclaimed)
        self.claim_database()

    def claim_database(self) -> None:
        """Create the database, or check that the existing database is safe to use."""
        with Hive(self._unclaimed.hive) as hive:
            name = hive.address.database
            if not (found := _database(hive)):
                comment = f"COMMENT {literal(DATABASE_COMMENT)}"
                hive.run(f"CREATE DATABASE `{name}` {comment}{self._location_clause()}")
            elif not found.is_ours:
                self._require_shareable(hive)
            elif DATABASE_FOLDER in found.location and not found.location.endswith(self._location):
                raise InputError(
                    f"The database {name} belongs to another folder of the harness, "
                    f"{found.location}. Name a `database` of your own, or that `hdfs_folder`."
                )

    def may_have_builds(self) -> bool:
        return MARK in self._unclaimed.hdfs().names(self._unclaimed.folder)

    def leased(self, command: str) -> AbstractContextManager[None]:
        """Keep out other people who use the same cluster file."""
        hdfs, folder = self._unclaimed.hdfs(), self._unclaimed.folder
        # Nothing is ever written into a folder of other people's files, so it needs no lease.
        return nullcontext() if _foreign_names(hdfs, folder) else lease.held(hdfs, folder, command)

    def give_up(self) -> None:
        """Remove the database and the folder, if the harness created them and they are empty."""
        self._give_up_database(self.hive)
        _give_up_folder(self.cluster.hdfs(), self.folder)

    @contextmanager
    def restored(self) -> Iterator[None]:
        """Remove the database and the folder afterwards, unless they existed before."""
        with Hive(self._unclaimed.hive) as hive, ExitStack() as undo:
            self._restore_folder(undo)
            if not _database(hive):
                undo.callback(self._give_up_database, hive)
            yield

    def _restore_folder(self, undo: ExitStack) -> None:
        hdfs, folder = self._unclaimed.hdfs(), self._unclaimed.folder
        if not hdfs.exists(f"{folder}/{MARK}"):
            undo.callback(_give_up_folder, hdfs, folder)

    @property
    def _location(self) -> str:
        return f"{self._unclaimed.folder}/{DATABASE_FOLDER}"

    def _location_clause(self) -> str:
        return f" LOCATION {literal(self._location)}"

    def _database_has_files(self) -> bool:
        return bool(self._unclaimed.hdfs().names(self._location))

    def _require_shareable(self, hive: Hive) -> None:
        """Accept anyone's database, since builds are found by their folders."""

    def _give_up_database(self, hive: Hive) -> None:
        database = hive.address.database
        if (found := _database(hive)) and found.is_ours:
            is_used = self._database_has_files()
            if not hive.rows(f"SHOW TABLES IN `{database}`") and not is_used:
                hive.run(f"DROP DATABASE `{database}` RESTRICT")


def refusals(hive: Hive, queries: Mapping[str, str]) -> dict[str, str]:
    errors = {}
    for name, sql in queries.items():
        try:
            hive.run(f"EXPLAIN {sql}")
        except QueryError as error:
            errors[name] = str(error)
    return errors


def claim(cluster: Cluster) -> None:
    HadoopWorkspace(lambda: cluster).claim()


def claim_folder(cluster: Cluster) -> None:
    """Mark the folder as the harness's. Refuse a folder that holds other files."""
    hdfs, folder = cluster.hdfs(), cluster.folder
    if names := _foreign_names(hdfs, folder):
        raise InputError(
            f"{folder} in HDFS holds files that the harness did not make, such as {names[0]}. "
            "The harness needs an empty or new folder. Move them, or name another hdfs_folder."
        )
    if not hdfs.exists(f"{folder}/{MARK}"):
        hdfs.write(f"{folder}/{MARK}", b"")
    if hdfs.shared_with:
        hdfs.share(folder)


def _give_up_folder(hdfs: Hdfs, folder: str) -> None:
    if _names(hdfs, folder) == [MARK]:
        hdfs.delete(f"{folder}/{MARK}")
        hdfs.delete_if_empty(folder)  # a folder that holds a lease is deleted when the lease ends


def _foreign_names(hdfs: Hdfs, folder: str) -> list[str]:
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
