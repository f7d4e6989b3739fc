"""The files that --query-log names, in a form that can be opened in any order."""

import codecs
import io
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from harness.sources import streams
from harness.sources.file import BUFFER_BYTES, SourceFile, read_errors

START_CHARACTERS = 2**16
TIME = re.compile(r"(\d\d)[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d:\d\d(?:[,.]\d+)?)")


class LogFile(NamedTuple):
    name: str  # as messages show it
    path: Path

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """Open the file as text, and unpack it if it is compressed."""
        with read_errors(self.name), self.path.open("rb", BUFFER_BYTES) as content:
            file = SourceFile(self.name, 0, content, True)
            is_utf16 = file.start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            with file.text("utf-16" if is_utf16 else "utf-8") as text:
                yield text

    def start(self) -> str:
        with self.text() as text:
            return text.read(START_CHARACTERS)


@contextmanager
def log_files(paths: Iterable[Path]) -> Iterator[list[LogFile]]:
    """List the files of folders, globs and archives. An archive's members are copied out."""
    with tempfile.TemporaryDirectory(prefix="harness-logs-") as folder:
        found: dict[Path, LogFile] = {}
        for file in (file for path in paths for file in streams.stored(path)):
            raw = getattr(file.content, "raw", None)
            if isinstance(raw, io.FileIO):
                path = Path(str(raw.name)).resolve()
            else:
                path = Path(folder, str(len(found)))
                with read_errors(file.name), path.open("wb") as copy:
                    shutil.copyfileobj(file.content, copy)
            found.setdefault(path, LogFile(file.name, path))
        yield list(found.values())


def oldest_first(files: Iterable[LogFile]) -> list[LogFile]:
    """Sort by the first time in each file, as schemes of rotation number files in either order."""

    def first_time(file: LogFile) -> tuple[str, ...]:
        found = TIME.search(file.start())
        return found.groups() if found else ()

    return sorted(files, key=first_time)
