"""Finds the size, codec and delta folders of the files that a Hive table was read from."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import IO, NamedTuple
from urllib.parse import urlsplit

from pyarrow import ArrowException

from harness import progress
from harness.cluster import Cluster
from harness.cluster.workspace import HadoopWorkspace
from harness.connect import describe
from harness.connect.hdfs import Hdfs
from harness.connect.hive import Hive
from harness.connect.s3 import S3
from harness.errors import HarnessError
from harness.formats.hive import codecs
from harness.sources import paths
from harness.sql.partitions import DEFAULT_PARTITION
from harness.sql.spec import Spec, text
from harness.workload.table import ClusterTable

ADDRESS = re.compile(r"(\w+)://([^/]*)(/.*)")
DELTA = re.compile(r"(?:delete_)?delta_\d+_\d+[^/]*")
IN_A_TRANSACTION = re.compile(rf"(.*)/({DELTA.pattern}|base_\d+[^/]*)/[^/]*")


@dataclass(frozen=True)
class Found:
    bytes: int
    codec: str
    unseen: str | None = None


class ListedFile(NamedTuple):
    system: Hdfs | S3
    path: str
    size: int

    def open(self) -> IO[bytes]:
        return self.system.open(self.path, self.size)


def listed(addresses: Collection[str], hive: Hive, cluster: Cluster) -> dict[str, ListedFile]:
    """Return by their addresses those of the files that can be listed from this machine."""
    store = cluster.store() if any(each.startswith("s3") for each in addresses) else None
    own_system, systems = hive.setting("fs.defaultFS"), cluster.file_systems()
    found = {}

    @cache
    def sizes(system: Hdfs | S3, folder: str) -> dict[str, int]:
        return next(system.sizes_by_folder(folder), {})

    for address in addresses:
        system, path = _located(address, own_system, systems, store)
        with suppress(HarnessError, KeyError):  # many warehouses are closed to all but Hive
            if system:
                size = sizes(system, path.rpartition("/")[0])[path]
                found[address] = ListedFile(system, path, size)
    return found


def measure(
    addresses: Collection[str], own: ClusterTable, spec: Spec, workspace: HadoopWorkspace
) -> Found:
    """Measure the files. If they cannot be listed, estimate their share of the table's size."""
    cluster = workspace.cluster
    is_in_s3 = any(each.startswith("s3") for each in addresses)
    store = cluster.store() if is_in_s3 else None
    own_system = workspace.hive.setting("fs.defaultFS")
    systems = cluster.file_systems()
    located = {_located(x, own_system, systems, store) for x in addresses}
    try:
        if found := _listed(located, spec):
            return found
    except HarnessError as error:  # many warehouses are closed to all but Hive
        if store:
            raise
        progress.warn(str(error).partition("\n")[0])
    files, total = describe.files_and_bytes(workspace.hive, own.database, own.short_name)
    share = min(1, len(addresses) / max(1, files)) if own.where else 1
    unseen = f"The files of {own.name} could not be listed, so their codec is assumed"
    unseen += ", and their size is an estimate from the whole table's." if share < 1 else "."
    remedy = " For S3, name its endpoint as `s3` in the cluster file." if is_in_s3 else ""
    return Found(round(total * share), codecs.assumed(min(addresses), spec.format), unseen + remedy)


def _listed(located: set[tuple[Hdfs | S3 | None, str]], spec: Spec) -> Found | None:
    sizes: dict[tuple[Hdfs | S3, str], int] = {}
    for system, folder in {(x, path.rpartition("/")[0]) for x, path in located if x}:
        found = next(system.sizes_by_folder(folder))
        sizes |= {(system, path): x for path, x in found.items() if (system, path) in located}
    if len(sizes) < len(located):
        return None
    (system, path), size = max(sizes.items(), key=lambda each: (each[1], each[0][1]))
    codec = spec.codec
    with suppress(ArrowException, OSError):  # that file's partition has a format of its own
        codec = codecs.of_largest({path: size}, spec.format, system)
    return Found(sum(sizes.values()), codec)


def deltas(addresses: Collection[str], workspace: HadoopWorkspace) -> dict[str, int]:
    """Count the deltas in each partition folder. Only a listing shows the delete deltas."""
    found: dict[str, set[str]] = {}
    for match in filter(None, map(IN_A_TRANSACTION.fullmatch, addresses)):
        found.setdefault(match[1], set()).add(match[2])
    systems = workspace.cluster.file_systems()
    for folder, names in found.items():
        if (parts := ADDRESS.fullmatch(folder)) and parts[1] in systems:
            with suppress(HarnessError):
                names.update(systems[parts[1]].names(parts[3]))
    return {folder: count for folder, names in found.items() if (count := _delta_count(names))}


def _delta_count(names: Collection[str]) -> int:
    return sum(bool(DELTA.fullmatch(name)) for name in names)


def compactions(own: ClusterTable, spec: Spec, folders: Collection[str]) -> Iterator[str]:
    for folder in sorted(folders):
        values = paths.folders(f"{folder}/")
        yield compaction(own, {key: values.get(key) or DEFAULT_PARTITION for key in spec.keys})


def compaction(own: ClusterTable, values: Mapping[str, str]) -> str:
    keys = ", ".join(f"`{key}`={text(value)}" for key, value in values.items())
    return f"ALTER TABLE {own.quoted}{f' PARTITION ({keys})' if keys else ''} COMPACT 'major'"


def needs_compaction(names: Collection[str]) -> bool:
    """Return whether a partition holds several deltas, or a delta beside a base."""
    deltas = _delta_count(names)
    return deltas > 1 or (deltas == 1 and any(name.startswith("base_") for name in names))


def _located(
    address: str, own_system: str | None, systems: Mapping[str, Hdfs], store: S3 | None
) -> tuple[Hdfs | S3 | None, str]:
    """Return an address's file system and path. WebHDFS shows only Hive's default file system."""
    if not (parts := ADDRESS.fullmatch(address)):
        return None, address
    if parts[1] in ("s3", "s3a", "s3n"):
        return store, f"/{parts[2]}{parts[3]}"
    is_own = not own_system or urlsplit(own_system).hostname == urlsplit(address).hostname
    return systems.get(parts[1]) if is_own else None, parts[3]
