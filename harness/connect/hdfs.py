"""HDFS, through WebHDFS."""

import io
import math
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cached_property, partial
from typing import IO, Any, NamedTuple

from hdfs import HdfsError

from harness.connect import web
from harness.connect.webhdfs import AbsentError, WebHdfs, WebHdfsAddress

BLOCK_BYTES = 128 * 2**20
# A space quota counts a whole block for each file that is being written.
SMALL_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class FolderUsage:
    files: int
    bytes: int
    folders: int

    @property
    def objects(self) -> int:
        """What the NameNode keeps in memory. The blocks are estimated."""
        return self.folders + self.files + max(self.files, -(-self.bytes // BLOCK_BYTES))


class Blocks(NamedTuple):
    missing: int
    short_of_copies: int


class Protection(NamedTuple):
    owner: str
    group: str
    permission: str
    acl: tuple[str, ...] = ()
    storage_policy: int = 0
    erasure_coding: str = ""
    replication: int = 0


class Quota(NamedTuple):
    """A negative limit is no limit."""

    names: int
    bytes: int
    free_names: float
    free_bytes: float


class Hdfs:
    def __init__(self, address: WebHdfsAddress, shared_with: str | None = None) -> None:
        """Take as `shared_with` the user that Hive acts as, if that is not the harness's user."""
        self._client, self.shared_with = WebHdfs(address), shared_with
        self._explained = self._client.explained

    def share(self, folder: str) -> None:
        """Give Hive's user access by a default ACL. Without ACLs, the group's rights apply."""
        users = (self._client.address.user, self.shared_with)
        entries = [f"user:{self.shared_with}:rwx", *(f"default:user:{x}:rwx" for x in users)]
        with self._explained(f"share {folder}"), suppress(HdfsError):
            self._client.set_acl(folder, ",".join(entries), clear=False)

    def write(self, path: str, content: bytes | Iterable[bytes]) -> None:
        with self._explained(f"write {path}"):
            self._client.write(path, content, overwrite=True)

    def replace(self, path: str, content: bytes) -> None:
        with self._explained(f"replace {path}"):
            self._client.write(f"{path}.part", content, overwrite=True, blocksize=SMALL_BLOCK_BYTES)
            self._client._rename(f"{path}.part", destination=path, renameoptions="OVERWRITE")

    def write_unreadable(self, path: str, content: bytes) -> None:
        """Write a small file that nobody may read, into a folder that must exist."""
        with self._explained(f"write {path}"):
            redirect = self._client._create(
                path, overwrite=True, createparent=False, permission=0, blocksize=SMALL_BLOCK_BYTES
            )
            self._client._request("PUT", redirect.headers["location"], data=content)

    def read(self, path: str, offset: int = 0, length: int | None = None) -> bytes:
        with self._explained(f"read {path}"), self._client.read(path, offset, length) as reader:
            return reader.read()

    def chunks(self, path: str) -> Iterator[bytes]:
        with self._explained(f"read {path}"), self._client.read(path, chunk_size=2**20) as reader:
            yield from reader

    def make_folder(self, path: str) -> None:
        with self._explained(f"make {path}"):
            # Under an ACL, the group's bits are the most that a named user gets.
            self._client.makedirs(path, permission="775" if self.shared_with else None)

    def exists(self, path: str) -> bool:
        with self._explained(f"look at {path}"):
            return self._status(path) is not None

    def names(self, folder: str) -> list[str]:
        return list(self.changed(folder))

    def changed(self, folder: str) -> dict[str, float]:
        """Return the modification time of each entry, by the NameNode's clock."""
        with self._explained(f"list {folder}"):
            status = self._status(folder)
            is_folder = status and status["type"] == "DIRECTORY"
            entries = self._client.list(folder, status=True) if is_folder else []
            return {name: each["modificationTime"] / 1000 for name, each in entries}

    def set_changed(self, path: str, seconds: float) -> bool:
        """Set the modification time, and return whether the path exists."""
        with self._explained(f"touch {path}"), suppress(AbsentError):
            self._client.set_times(path, modification_time=round(seconds * 1000))
            return True
        return False

    def sizes_by_folder(self, folder: str) -> Iterator[dict[str, int]]:
        """Yield the file sizes by path: first for the folder, and then for each subfolder."""
        with self._explained(f"list {folder}"):
            for (parent, _), _, files in self._client.walk(folder, status=True):
                yield {f"{parent}/{name}": status["length"] for name, status in files}

    def statuses(self, folder: str) -> dict[str, dict[str, Any]]:
        """Return the status of each entry, or nothing if the folder does not exist."""
        with self._explained(f"list {folder}"), suppress(AbsentError):
            listed = self._client._list_status(folder).json()["FileStatuses"]["FileStatus"]
            return {each["pathSuffix"]: each for each in listed if each["pathSuffix"]}
        return {}

    def is_open(self, path: str) -> bool:
        """Ask whether a writer holds the file. Its modification time does not show that."""
        with self._explained(f"ask whether {path} is open"), suppress(AbsentError):
            found = self._client.call("GET", "GET_BLOCK_LOCATIONS", path)
            return found["LocatedBlocks"]["isUnderConstruction"]
        return False

    def rename(self, path: str, new: str) -> None:
        """Move a path. Fail if `new` exists, or if its parent folder does not."""
        with self._explained(f"move {path}"):
            # HttpFS ignores the option, and answers with a boolean.
            answer = self._client.call("PUT", "RENAME", path, destination=new, renameoptions="NONE")
            if answer and not answer["boolean"]:
                raise HdfsError("it is gone, or %s exists", new)

    def protection(self, path: str) -> Protection:
        with self._explained(f"look at {path}"):
            return self._protection(path, self._client.status(path))

    def protections(self, folder: str) -> dict[str, Protection]:
        statuses = self.statuses(folder)
        with self._explained(f"look at {folder}"):
            return {name: self._protection(f"{folder}/{name}", x) for name, x in statuses.items()}

    def protect(self, path: str, wanted: Protection) -> None:
        """Set the owner, permissions and policies. A file keeps its folder's erasure coding."""
        if (found := self.protection(path)) == wanted:
            return
        client = self._client
        self.set_policies(path, wanted, found)
        with self._explained(f"give {path} the owner and the permissions of the table's files"):
            if found.replication != wanted.replication and not wanted.erasure_coding:
                client.set_replication(path, wanted.replication)
            if found.acl != wanted.acl:
                client.remove_acl(path)
                if wanted.acl:
                    client.set_acl(path, ",".join(wanted.acl), clear=False)
            client.set_permission(path, wanted.permission)
            if found[:2] != wanted[:2]:
                client.set_owner(path, wanted.owner, wanted.group)

    def set_policies(self, path: str, wanted: Protection, inherited: Protection) -> None:
        """Set the storage and erasure coding policies that the path would not inherit."""
        with self._explained(f"give {path} the policies of the table's folder"):
            if inherited.storage_policy != wanted.storage_policy and wanted.storage_policy:
                name = self._storage_policies[wanted.storage_policy]
                self._client.call("PUT", "SETSTORAGEPOLICY", path, storagepolicy=name)
            if inherited.erasure_coding != wanted.erasure_coding:
                policy = wanted.erasure_coding or "replication"
                self._client.call("PUT", "SETECPOLICY", path, ecpolicy=policy)

    def encryption_zone(self, path: str) -> str | None:
        """Name the zone by its trash. Return None outside any zone, and "" for an absent path."""
        with self._explained(f"look at {path}"):
            if not (status := self._status(path)):
                return ""
            # A zone's own root has the trash of the folder above it.
            return self._trash(f"{path}/_") if status.get("encBit") else None

    def allows_snapshots(self, folder: str) -> bool:
        with self._explained(f"look at {folder}"):
            return bool(self._client.status(folder).get("snapshotEnabled"))

    def quota(self, folder: str) -> Quota | None:
        """Return None if the folder has none, or if the user may not see it."""
        with self._explained(f"look at {folder}"), suppress(HdfsError):
            usage = self._client.call("GET", "GETQUOTAUSAGE", folder)["QuotaUsage"]
            names, size = usage["quota"], usage["spaceQuota"]
            if max(names, size) >= 0:
                free_names = names - usage["fileAndDirectoryCount"] if names >= 0 else math.inf
                free_bytes = size - usage["spaceConsumed"] if size >= 0 else math.inf
                return Quota(names, size, free_names, free_bytes)
        return None

    def free_bytes(self) -> int | None:
        """Return the DataNodes' free space, or None if the server does not show it."""
        with suppress(HdfsError, OSError, ValueError, LookupError):
            return int(self._client.call("GET", "GETSTATUS", "/")["FsStatus"]["remaining"])
        with suppress(HdfsError, OSError, ValueError, LookupError):  # before Hadoop 3.4
            return int(self._client.metrics("FSNamesystemState")["CapacityRemaining"])
        return None

    def set_quota(self, folder: str, quota: Quota) -> None:
        limits = {"namespacequota": quota.names, "storagespacequota": quota.bytes}
        with self._explained(f"give {folder} the quota of the table's folder"):
            self._client.call("PUT", "SETQUOTA", folder, **limits)

    def attributes(self, path: str) -> dict[str, bytes]:
        """Return the user's extended attributes, by their names without `user.`."""
        with self._explained(f"look at {path}"), suppress(AbsentError):
            found = self._client.call("GET", "GETXATTRS", path, encoding="hex")["XAttrs"]
            return {
                each["name"].removeprefix("user."): bytes.fromhex((each["value"] or "")[2:])
                for each in found
                if each["name"].startswith("user.")
            }
        return {}

    def set_attribute(self, path: str, name: str, value: bytes, is_new: bool = True) -> bool:
        """Return whether it was set. Without `is_new`, the attribute must exist already."""
        given = {"xattr.name": f"user.{name}", "xattr.value": f"0x{value.hex()}"}
        with self._explained(f"set an attribute of {path}"), suppress(AbsentError):
            if is_new or name in self.attributes(path):
                flag = "CREATE,REPLACE" if is_new else "REPLACE"
                self._client.call("PUT", "SETXATTR", path, flag=flag, **given)
                return True
        return False

    def remove_attribute(self, path: str, name: str) -> None:
        with self._explained(f"remove an attribute of {path}"):
            if name in self.attributes(path):
                self._client.call("PUT", "REMOVEXATTR", path, **{"xattr.name": f"user.{name}"})

    def clock(self) -> float:
        """Return the server's time, to the second."""
        with self._explained("ask the time"):
            answer = self._client._get_home_directory("/")
        return parsedate_to_datetime(answer.headers["Date"].partition("GMT")[0] + "GMT").timestamp()

    def open(self, path: str, size: int) -> IO[bytes]:
        """Open a file that fetches only the parts that are read."""
        return io.BufferedReader(_Remote(partial(self.read, path), size))

    def usage(self, folder: str) -> FolderUsage:
        with self._explained(f"measure {folder}"):
            summary = self._client.content(folder)
        return FolderUsage(summary["fileCount"], summary["length"], summary["directoryCount"])

    def delete(self, path: str) -> None:
        with self._explained(f"delete {path}"):
            self._client.delete(path, recursive=True)

    def discard(self, path: str) -> None:
        """Move the path to the trash, or delete it if the cluster has no trash."""
        if not (self._has_trash and self.exists(path)):
            self.delete(path)
            return
        with self._explained(f"move {path} to the trash"):
            new = f"{self._trash(path)}/Current{path}"
            self._client.makedirs(new.rpartition("/")[0], permission="700")
        self.rename(path, f"{new}{time.time_ns()}" if self.exists(new) else new)

    def delete_if_empty(self, folder: str) -> None:
        if not self.names(folder):
            with self._explained(f"delete {folder}"):
                self._client.delete(folder)  # fails if a file has arrived meanwhile

    def set_replication(self, folder: str, copies: int) -> None:
        with self._explained("set the replication"):
            for (parent, _), _, files in self._client.walk(folder, status=True):
                for name, status in files:
                    if status["replication"] != copies:
                        self._client.set_replication(f"{parent.rstrip('/')}/{name}", copies)

    def blocks(self) -> Blocks:
        """Count the blocks with fsck, since the NameNode's metrics lag by seconds."""
        with self._explained("check the blocks"):
            address = self._client.address
            asked = {"ugi": address.user, "path": "/"}
            report = web.session().get(f"{address.urls[0]}/fsck", params=asked, timeout=600).text
            names = ("Missing blocks", "Under-replicated blocks")
            counts = [re.search(rf"{name}:\s+(\d+)", report, re.IGNORECASE) for name in names]
            if not all(counts):
                raise HdfsError(report.strip()[-300:].replace("\n", " "))
        return Blocks(*(int(count[1]) for count in counts if count))

    @cached_property
    def _has_trash(self) -> bool:
        with self._explained("ask whether there is a trash"):
            defaults = self._client.call("GET", "GETSERVERDEFAULTS", "/")["FsServerDefaults"]
        return defaults["trashInterval"] > 0

    def _trash(self, path: str) -> str:
        return self._client.call("GET", "GETTRASHROOT", path)["Path"]

    @cached_property
    def _storage_policies(self) -> dict[int, str]:
        found = self._client.call("GET", "GETALLSTORAGEPOLICY", "/")["BlockStoragePolicies"]
        return {each["id"]: each["name"] for each in found["BlockStoragePolicy"]}

    def _protection(self, path: str, status: dict[str, Any]) -> Protection:
        return Protection(
            status["owner"],
            status["group"],
            status["permission"],
            tuple(self._client.acl_status(path)["entries"] if status.get("aclBit") else []),
            status.get("storagePolicy", 0),
            status.get("ecPolicy", ""),
            status["replication"],
        )

    def _status(self, path: str) -> dict[str, Any] | None:
        with suppress(AbsentError):
            return self._client.status(path)
        return None


class _Remote(io.RawIOBase):
    def __init__(self, fetch: Callable[[int, int], bytes], size: int) -> None:
        self._fetch, self._size, self._position = fetch, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        length = min(len(buffer), self._size - self._position)
        if length > 0:
            buffer[:length] = self._fetch(self._position, length)
            self._position += length
        return max(length, 0)
