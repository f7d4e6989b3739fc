"""Copies local files that a statement names through HDFS, as HiveServer2 may not see them."""

import glob
import os
import re
import threading
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from harness.connect.hdfs import Hdfs
from harness.errors import CheckFailedError, HarnessError, InputError
from harness.sql.script import QUOTED, STRING

LOAD = re.compile(rf"((?:explain\s+(?:\w+\s+)?)?load\s+data\s+)local\s+inpath\s*({STRING})", re.I)
EXPORT = re.compile(rf"{QUOTED}|\b(overwrite\s+)local\s+directory\s*({STRING})", re.I | re.DOTALL)
RESOURCES = re.compile(r"(add|delete)\s+(jar|file|archive)s?\s+(.+)", re.I | re.DOTALL)
REMOTE = re.compile(r"(?!file:)\w+:/")
HIVE_OUTPUT_NAME = re.compile(r"\d{6}_\d+(\.\w+)?")
HIDDEN = (".", "_")  # Hadoop skips files whose names start with these


class LocalFiles:
    def __init__(self, hdfs: Hdfs, cancel: threading.Event, until_closed: ExitStack) -> None:
        self._hdfs, self._cancel, self._until_closed = hdfs, cancel, until_closed
        self._resources: dict[Path, str] = {}

    @contextmanager
    def staged(self, sql: str) -> Iterator[str]:
        """Upload the input files, yield the rewritten statement, and then download its output."""
        if load := LOAD.match(sql):
            files = _data_files(local_path(_unquoted(load[2])))
            with self._temporary_folder() as folder:
                for name, file in files.items():
                    self._upload(file, f"{folder}/{name}")
                yield f"{load[1]}INPATH 'hdfs://{folder}'{_line_breaks(load)}{sql[load.end() :]}"
        elif resources := RESOURCES.fullmatch(sql):
            verb, kind, names = resources.groups()
            addresses = [self._resource(name, verb.lower()) for name in _words(names)]
            yield " ".join([verb, kind, *addresses])
        else:
            with ExitStack() as exports:
                yield EXPORT.sub(lambda found: self._redirected(found, exports), sql)

    def _resource(self, name: str, verb: str) -> str:
        if REMOTE.match(name):
            return name
        file = local_path(name).resolve()
        if verb == "add":
            if not file.is_file():
                raise InputError(f"There is no file {file} on this machine. Check the path.")
            folder = self._until_closed.enter_context(self._temporary_folder())
            self._upload(file, f"{folder}/{file.name}")
            self._resources[file] = f"hdfs://{folder}/{file.name}"
        return self._resources.get(file, name)

    def _redirected(self, found: re.Match[str], exports: ExitStack) -> str:
        if not found[2]:
            return found[0]
        folder = exports.enter_context(self._export(local_path(_unquoted(found[2]))))
        return f"{found[1]}DIRECTORY 'hdfs://{folder}'{_line_breaks(found)}"

    @contextmanager
    def _export(self, target: Path) -> Iterator[str]:
        earlier = list(target.iterdir()) if target.exists() else []
        for file in earlier:
            if not (file.is_file() and HIVE_OUTPUT_NAME.fullmatch(file.name)):
                raise InputError(
                    f"{target} holds {file.name}, which is not Hive's output, and OVERWRITE would "
                    "delete it. Name a new or empty folder."
                )
        with self._temporary_folder() as folder:
            yield folder
            if self._hdfs.exists(folder):  # not after EXPLAIN
                target.mkdir(parents=True, exist_ok=True)
                for file in earlier:
                    file.unlink()
                for name in self._hdfs.names(folder):
                    if not name.startswith(HIDDEN):
                        with (target / name).open("wb") as file_copy:
                            chunks = self._hdfs.chunks(f"{folder}/{name}")
                            file_copy.writelines(self._until_cancelled(chunks))

    def _upload(self, file: Path, path: str) -> None:
        with file.open("rb") as source:
            self._hdfs.write(path, self._until_cancelled(iter(lambda: source.read(2**20), b"")))

    def _until_cancelled(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            if self._cancel.is_set():
                raise CheckFailedError("Cancelled.")
            yield chunk

    @contextmanager
    def _temporary_folder(self) -> Iterator[str]:
        folder = f"/tmp/harness-sql-{uuid.uuid4().hex}"
        try:
            yield folder
        finally:
            with suppress(HarnessError):  # a failed cleanup must not hide the original error
                self._hdfs.delete(folder)


def local_path(name: str) -> Path:
    if REMOTE.match(name):
        raise InputError(f"{name} is not on this machine. Leave out LOCAL, or name a local path.")
    if not name.strip():
        raise InputError("The path is empty. Name a file or a folder.")
    return Path(os.path.expanduser(re.sub(r"^file:(//)?", "", name)))  # noqa: PTH111 (may raise)


def _data_files(path: Path) -> dict[str, Path]:
    """Return the files that a path or glob matches, keyed by the names that they get in HDFS."""
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
    files: dict[str, Path] = {}
    for match in matches:
        for file in _files_in(match) if match.is_dir() else [match]:
            if file != path and file.name.startswith(HIDDEN):
                continue
            inside = file.relative_to(match if match.is_dir() else match.parent)
            name = re.sub(r"[:%#]", "-", str(inside)).lstrip("._")
            while name in files:
                name = str(Path(name).with_name(f"{len(files)}-{Path(name).name}"))
            files[name] = file
    if not files:
        raise InputError(f"There is no file at {path.absolute()} on this machine. Check the path.")
    return files


def _files_in(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if not entry.name.startswith(HIDDEN):
            yield from _files_in(entry) if entry.is_dir() else [entry]


def _unquoted(string: str) -> str:
    return re.sub(r"\\(.)", r"\1", string[1:-1])


def _words(text: str) -> list[str]:
    return [word.strip("'\"") for word in re.findall(rf"{STRING}|\S+", text)]


def _line_breaks(replaced: re.Match[str]) -> str:
    """Return the line breaks of the replaced text, so that Hive's line numbers stay correct."""
    return "\n" * replaced[0].count("\n", len(replaced[1]))
