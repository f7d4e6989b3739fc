"""Gives copies the owner, permissions, ACL and storage policies of a table's folders and files."""

from collections.abc import Collection, Iterable
from itertools import accumulate

from harness.connect.hdfs import Hdfs, Protection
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
