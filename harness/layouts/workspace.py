"""The one database and the one HDFS folder that the harness works in, and clearing them."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from harness.clients.hdfs import Hdfs
from harness.clients.hive import Hive
from harness.cluster import Cluster, External, lease, lock
from harness.errors import HarnessError
from harness.layouts.table import view_name
from harness.tiering import journal
from harness.workload.sql import literal

MARK = ".harness"
DATABASE_FOLDER = ".database"
DATABASE_COMMENT = "Made by harness. `harness clean` removes it."
NAME = re.compile(r"[a-z][a-z0-9_]*")
FINGERPRINT = re.compile(r"[0-9a-f]{12}")


@contextmanager
def exclusive(command: str, external: External | None) -> Iterator[None]:
    """Keep other commands out: those of this home, and anyone's with the same cluster file."""
    with ExitStack() as held:
        held.enter_context(lock.exclusive(command))
        # Nothing is ever written into a folder of other files, so that needs no lease.
        if external and not _foreign_names(external.hdfs(), external.folder):
            held.enter_context(lease.held(external.hdfs(), external.folder, command))
        yield


def claim(cluster: Cluster) -> None:
    """A database that exists is used as it is. A folder that holds other files is refused."""
    hdfs, folder = cluster.hdfs(), cluster.folder
    if names := _foreign_names(hdfs, folder):
        raise HarnessError(
            f"{folder} in HDFS holds files that the harness did not make, such as {names[0]}. "
            "It needs an empty or new folder: move them, or name another hdfs_folder."
        )
    if not hdfs.exists(f"{folder}/{MARK}"):
        hdfs.write(f"{folder}/{MARK}", b"")
    with Hive(cluster.hive) as hive:
        if _comment(hive) is None:
            hive.run(
                f"CREATE DATABASE `{hive.address.database}` COMMENT {literal(DATABASE_COMMENT)} "
                f"LOCATION {literal(f'{folder}/{DATABASE_FOLDER}')}"
            )


def fingerprints(hdfs: Hdfs, layout_folder: str) -> set[str]:
    entries = {entry.removesuffix(".json") for entry in hdfs.names(layout_folder)}
    return set(filter(FINGERPRINT.fullmatch, entries))


def drop_table(hive: Hive, hdfs: Hdfs, view: str, layout_folder: str, fingerprint: str) -> None:
    hdfs.delete(f"{layout_folder}/{fingerprint}.json")
    database, name = hive.address.database, f"{view}__{fingerprint}"
    tiering = journal.path(f"{database}.{name}")
    is_tiered = hdfs.exists(tiering)
    if is_tiered and (name,) in hive.rows(f"SHOW TABLES IN `{database}`"):  # its cold files go too
        hive.run(
            f"ALTER TABLE `{database}`.`{name}` SET TBLPROPERTIES ('external.table.purge'='true')"
        )
    hive.run(f"DROP TABLE IF EXISTS `{database}`.`{name}`")
    if is_tiered:
        hdfs.delete(tiering)
    hdfs.delete(f"{layout_folder}/{fingerprint}")


def drop_layout(hive: Hive, hdfs: Hdfs, root: str, dataset: str, layout: str) -> bool:
    """Tells whether there was one."""
    view, folder = view_name(dataset, layout), f"{root}/{dataset}/{layout}"
    if built := fingerprints(hdfs, folder):
        hive.run(f"DROP VIEW IF EXISTS `{hive.address.database}`.`{view}`")
        for fingerprint in built:
            drop_table(hive, hdfs, view, folder, fingerprint)
        if not hdfs.names(folder):
            hdfs.delete(folder)
    return bool(built)


def clear(cluster: Cluster, dataset: str | None) -> list[str]:
    """Remove every layout of one data set, or of all, and name the data sets that had any."""
    hdfs, root = cluster.hdfs(), cluster.folder
    if MARK not in (names := hdfs.names(root)):
        return []
    with Hive(cluster.hive) as hive:
        chosen = [name for name in names if NAME.fullmatch(name) and dataset in (None, name)]
        cleared = [name for name in chosen if _clear_dataset(hive, hdfs, root, name)]
        if not dataset:
            _give_up(hive, hdfs, root)
    return cleared


def _clear_dataset(hive: Hive, hdfs: Hdfs, root: str, dataset: str) -> bool:
    cleared = False
    for layout in filter(NAME.fullmatch, hdfs.names(f"{root}/{dataset}")):
        cleared |= drop_layout(hive, hdfs, root, dataset, layout)
    if cleared and not hdfs.names(f"{root}/{dataset}"):
        hdfs.delete(f"{root}/{dataset}")
    return cleared


def _give_up(hive: Hive, hdfs: Hdfs, root: str) -> None:
    """The database and the folder go only if the harness made them and nothing is left in them."""
    database = hive.address.database
    if _comment(hive) == DATABASE_COMMENT:
        tables = hive.rows(f"SHOW TABLES IN `{database}`")
        if not tables and not hdfs.names(f"{root}/{DATABASE_FOLDER}"):
            hive.run(f"DROP DATABASE `{database}` RESTRICT")
    if _names(hdfs, root) == [MARK]:
        hdfs.delete(f"{root}/{MARK}")
        hdfs.delete_if_empty(root)  # or else the lease does, when it ends


def _names(hdfs: Hdfs, root: str) -> list[str]:
    return [name for name in hdfs.names(root) if not name.startswith(lease.PREFIX)]


def _foreign_names(hdfs: Hdfs, root: str) -> list[str]:
    names = _names(hdfs, root)
    return [] if MARK in names else names


def _comment(hive: Hive) -> str | None:
    """None, if there is no such database."""
    database = hive.address.database
    if (database,) not in hive.rows("SHOW DATABASES"):
        return None
    return hive.rows(f"DESCRIBE DATABASE `{database}`")[0][1] or ""
