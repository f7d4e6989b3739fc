"""How a workspace finds the tables that it has built, and the receipts that allow their reuse."""

from typing import Protocol

from harness.connect.filesystem import FileSystem


class BuildIndex(Protocol):
    """Names each build by the path FOLDER/PREFIX/LAYOUT/FINGERPRINT."""

    def names(self, folder: str) -> list[str]: ...

    def register(self, location: str) -> None:
        """Make a build findable before its table or view is created."""

    def view_statements(self, view: str) -> list[str]:
        """Return the statements that mark a new view of a user's table as the harness's."""

    def receipt(self, location: str, path: str) -> bytes | None:
        """Return the receipt at `path`, or None if the build cannot be reused."""

    def keep_receipt(self, path: str, content: bytes) -> None: ...

    def forget(self, path: str) -> None: ...


class FolderIndex:
    """Finds a build by its folder, even if the table is half built."""

    def __init__(self, files: FileSystem) -> None:
        self._files = files

    def names(self, folder: str) -> list[str]:
        return self._files.names(folder)

    def register(self, location: str) -> None:
        self._files.make_folder(location)

    def view_statements(self, view: str) -> list[str]:
        return []

    def receipt(self, location: str, path: str) -> bytes | None:
        files = self._files
        return files.read(path) if files.exists(location) and files.exists(path) else None

    def keep_receipt(self, path: str, content: bytes) -> None:
        self._files.write(path, content)

    def forget(self, path: str) -> None:
        self._files.delete(path)
