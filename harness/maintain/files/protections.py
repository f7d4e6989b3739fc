"""Gives copies the owner, permissions, ACL and storage policies of a table's folders and files."""

from collections.abc import Collection, Iterable
from itertools import accumulate

from harness.connect.hdfs import Hdfs, Protection
from harness.errors import TableRefusedError
from harness.maintain.files.base import in_parallel
from harness.maintain.files.listing import joined, parent
from harness.maintain.files.web import path_of


def mirror(hdfs: Hdfs, source: str, copy: str, folders: Iterable[str] = ()) -> None:
    """Create `copy` and its `folders`, each protected like the same folder below `source`."""

    def make(folder: str) -> None:
        like(hdfs, joined(source, folder), joined(copy, folder))

    make("")
    every = {above for x in folders if x for above in accumulate(x.split("/"), joined)}
    for depth in sorted({folder.count("/") for folder in every}):
        in_parallel(make, [folder for folder in every if folder.count("/") == depth])


def like(hdfs: Hdfs, source: str, folder: str) -> None:
    hdfs.make_folder(path_of(folder))
    hdfs.protect(path_of(folder), hdfs.protection(path_of(source)))


def protect_file(hdfs: Hdfs, file: str, wanted: Protection) -> None:
    """Protect a file, but keep its erasure coding policy, which is fixed when it is written."""
    coding = hdfs.protection(path_of(file)).erasure_coding
    hdfs.protect(path_of(file), wanted._replace(erasure_coding=coding))


def strictest(hdfs: Hdfs, files: Collection[str]) -> Protection:
    """Return the protection of the file that fewest may read, for files whose rows are mixed."""
    found = [
        protection
        for folder in sorted(set(map(parent, files)))
        for name, protection in hdfs.protections(path_of(folder)).items()
        if f"{folder}/{name}" in files
    ]
    return min(found, key=lambda x: ((int(x.permission, 8) & 0o044).bit_count(), len(x.acl)))


def require_one_zone(hdfs: Hdfs, table: str, state_folder: str, folders: Iterable[str]) -> None:
    """Refuse folders in another encryption zone, since HDFS cannot move files between zones."""
    every = [parent(state_folder), *folders]
    own, *others = in_parallel(lambda folder: hdfs.encryption_zone(path_of(folder)), every)
    for folder, zone in zip(every[1:], others, strict=True):
        if zone not in (own, ""):
            raise TableRefusedError(
                f"{table} was not changed, because {folder} is not in the same encryption zone as "
                f"{every[0]}, where its old files would be kept. Make the zone hold both folders."
            )


def require_room(hdfs: Hdfs, table: str, folder: str, names: int, size: int) -> None:
    """Refuse a change whose copy would not fit the quota of `folder` or of a folder above it."""
    for above in accumulate(path_of(folder).split("/")[1:], "{}/{}".format, initial=""):
        quota = hdfs.quota(above) if above else None
        if quota and (names > quota.free_names or size > quota.free_bytes):
            raise TableRefusedError(
                f"{table} was not changed, because the quota of {above} leaves too little room. "
                f"The change needs about {size:,} bytes, replicas and whole blocks included, and "
                f"{names:,} names there. Raise the quota, or change fewer partitions at a time."
            )
