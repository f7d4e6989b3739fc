"""Works on the files of any cluster, through WebHDFS and the S3 API."""

import hashlib
import re
from collections.abc import Iterable
from functools import cached_property

from harness.cluster import Cluster
from harness.connect.hdfs import Hdfs
from harness.connect.s3 import S3
from harness.errors import TableRefusedError
from harness.maintain.files.base import in_parallel
from harness.maintain.files.listing import Entry, Listing, files_of

URL = re.compile(r"(\w+)://([^/]*)(/.*|$)", re.DOTALL)
GUARD = b"harness is exchanging the files in this folder. Repeat the query in a moment.\n"


def path_of(url: str) -> str:
    if not ((parts := URL.fullmatch(url)) and parts[1] == "hdfs"):
        raise TableRefusedError(f"{url} is not in HDFS, so its files cannot be changed in place.")
    return parts[3] or "/"


class WebFiles:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._hdfs = cluster, cluster.hdfs()

    def listings(self, folders: Iterable[str], finds_open: bool = True) -> list[Listing]:
        """List level by level, so that a table's partitions are listed side by side."""
        located = list(map(self._located, folders))
        found: list[Listing] = [{} for _ in located]
        pending, files = [], []
        for listing, (system, path) in zip(found, located, strict=True):
            if isinstance(system, S3):
                listing |= {x: Entry(*y) for x, y in system.files_below(path).items()}
            else:
                pending.append((listing, path, ""))
        while level := pending:
            pending = []
            entries = in_parallel(lambda each: self._entries(f"{each[1]}/{each[2]}"), level)
            for (listing, path, below), own in zip(level, entries, strict=True):
                listing |= {below + name: entry for name, entry in own.items()}
                pending += [(listing, path, f"{below}{x}/") for x in own if own[x].size < 0]
                files += [(listing, path, below + x) for x in files_of(own) if finds_open]
        are_open = in_parallel(lambda each: self._hdfs.is_open(f"{each[1]}/{each[2]}"), files)
        for (listing, _, name), is_open in zip(files, are_open, strict=True):
            listing[name] = listing[name]._replace(is_open=is_open)
        return found

    def digests(self, paths: Iterable[str]) -> list[str]:
        def digest(url: str) -> str:
            (system, path), found = self._located(url), hashlib.sha256()
            if not system.exists(path):
                return "absent"
            for piece in system.chunks(path):
                found.update(piece)
            return found.hexdigest()

        return in_parallel(digest, paths)

    def copy(self, job: str, pairs: Iterable[tuple[str, str]]) -> None:
        def copy(pair: tuple[str, str]) -> None:
            (source, path), (destination, new) = map(self._located, pair)
            destination.write(new, source.chunks(path))

        in_parallel(copy, pairs)

    def stop(self, job: str) -> None:
        """Do nothing, because a copy through this machine ends with its command."""

    def delete(self, folder: str, names: Iterable[str]) -> bool:
        system, top = self._located(folder)
        (listing,) = self.listings([folder], finds_open=False)
        for name in [*sorted(names, reverse=True), ""]:
            path = f"{top}/{name}".removesuffix("/")
            if isinstance(system, S3):
                system.delete(path)
            elif name in listing and listing[name].size >= 0:
                system.discard(path)
            else:
                system.delete_if_empty(path)
        return not self.listings([folder], finds_open=False)[0]

    def totals(self, folder: str) -> tuple[int, int]:
        usage = self._hdfs.usage(path_of(folder))
        return usage.files, usage.bytes

    def exists(self, path: str) -> bool:
        return self._hdfs.exists(path_of(path))

    def rename(self, path: str, new: str) -> None:
        self._hdfs.rename(path_of(path), path_of(new))

    def make_folder(self, folder: str) -> None:
        self._hdfs.make_folder(path_of(folder))

    def put_guard(self, path: str) -> None:
        self._hdfs.write_unreadable(path_of(path), GUARD)

    def remove(self, path: str) -> None:
        self._hdfs.delete(path_of(path))

    def remove_if_empty(self, folder: str) -> None:
        self._hdfs.delete_if_empty(path_of(folder))

    def discard(self, path: str) -> None:
        self._hdfs.discard(path_of(path))

    def _entries(self, folder: str) -> Listing:
        return {
            name: Entry(x["length"] if x["type"] == "FILE" else -1, x["modificationTime"])
            for name, x in self._hdfs.statuses(folder).items()
        }

    def _located(self, url: str) -> tuple[Hdfs | S3, str]:
        if (parts := URL.fullmatch(url)) and parts[1] == "hdfs":
            return self._hdfs, parts[3]
        if parts and parts[1].startswith("s3") and self._store:
            return self._store, f"/{parts[2]}{parts[3]}"
        raise TableRefusedError(
            f"{url} cannot be reached from here. For S3, name the store as `s3` in a cluster file."
        )

    @cached_property
    def _store(self) -> S3 | None:
        return self._cluster.store()
