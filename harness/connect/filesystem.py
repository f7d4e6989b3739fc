"""What building and the journal need of the cluster's file system."""

from collections.abc import Iterable
from typing import Protocol


class FileSystem(Protocol):
    def write(self, path: str, content: bytes | Iterable[bytes]) -> None:
        """Create or overwrite a file and its parent folders. A crash may leave a partial file."""

    def replace(self, path: str, content: bytes) -> None:
        """Write a file atomically: a crash leaves the old content or the new."""

    def read(self, path: str) -> bytes: ...

    def exists(self, path: str) -> bool: ...

    def names(self, folder: str) -> list[str]:
        """List a folder. Return nothing for a file, or for a path that does not exist."""

    def make_folder(self, path: str) -> None: ...

    def delete(self, path: str) -> None:
        """Delete a path recursively, if it exists."""
