"""The file operations that a change needs. Paths are URLs, as in the metastore."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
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
        """Delete the named files, then the folder if it is empty. Return whether it is gone."""


class Folders(Protocol):
    """Rearranges files within HDFS."""

    def listings(self, folders: Iterable[str], finds_open: bool = True) -> list[Listing]:
        """List each folder recursively. `finds_open` costs one more request for each file."""

    def totals(self, folder: str) -> tuple[int, int]:
        """Return the number and the bytes of the files below the folder, in one request."""

    def exists(self, path: str) -> bool: ...

    def rename(self, path: str, new: str) -> None:
        """Move in one step. It is an error if `new` exists, or if the folder above it does not."""

    def make_folder(self, folder: str) -> None: ...

    def put_guard(self, path: str) -> None:
        """Write a file that no reader can read. It is an error if its folder does not exist."""

    def remove(self, path: str) -> None:
        """Delete recursively, skipping the trash. Use this only for the harness's own files."""

    def remove_if_empty(self, folder: str) -> None: ...

    def discard(self, path: str) -> None:
        """Delete recursively, through the trash if the cluster has one."""


def in_parallel(work: Callable[[Item], Found], items: Iterable[Item]) -> list[Found]:
    """Map `work` over the items in threads. An interrupt cancels the items that have not begun."""
    if len(every := list(items)) < 2:
        return list(map(work, every))
    pool, context = ThreadPoolExecutor(THREADS), copy_context()
    try:
        return list(pool.map(lambda item: context.copy().run(work, item), every))
    finally:
        pool.shutdown(cancel_futures=True)
