"""What a change needs of the file systems. Paths are URLs, as the metastore has them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar

from harness.maintain.files.listing import Listing

THREADS = 6
Item = TypeVar("Item")
Found = TypeVar("Found")


class TierFiles(Protocol):
    """Copies files between HDFS and the object store."""

    def listings(self, folders: Iterable[str]) -> list[Listing]: ...

    def digests(self, paths: Iterable[str]) -> list[str]: ...

    def copy(self, job: str, pairs: Iterable[tuple[str, str]]) -> None: ...

    def stop(self, job: str) -> None:
        """End a copy that a killed command left running."""

    def delete(self, folder: str, names: Iterable[str]) -> bool:
        """Delete what is named, and the folder if that empties it. Return whether it did."""


class Folders(Protocol):
    """Rearranges files within HDFS."""

    def listings(self, folders: Iterable[str], finds_open: bool = True) -> list[Listing]:
        """Finding the open files takes a request for each file."""

    def totals(self, folder: str) -> tuple[int, int]:
        """Return the number and the bytes of the files below it, in one request."""

    def exists(self, path: str) -> bool: ...

    def rename(self, path: str, new: str) -> None:
        """Move in one step. It is an error if `new` exists, or if the folder above it does not."""

    def make_folder(self, folder: str) -> None: ...

    def put_guard(self, path: str) -> None:
        """Write a file that no reader can read. It is an error if its folder does not exist."""

    def remove(self, path: str) -> None:
        """Delete for good, with all that is below. This is for the harness's own files alone."""

    def remove_if_empty(self, folder: str) -> None: ...

    def discard(self, path: str) -> None:
        """Delete with all that is below, through the trash where the cluster has one."""


def in_parallel(work: Callable[[Item], Found], items: Iterable[Item]) -> list[Found]:
    """After an interrupt, the items that have begun are finished and the others are left."""
    if len(every := list(items)) < 2:
        return list(map(work, every))
    pool = ThreadPoolExecutor(THREADS)
    try:
        return list(pool.map(work, every))
    finally:
        pool.shutdown(cancel_futures=True)
