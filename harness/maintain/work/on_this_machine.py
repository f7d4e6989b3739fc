"""Runs the Java code on this machine, for a server without the UDF. Files are copied both ways."""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from harness.connect.hdfs import Hdfs
from harness.errors import UnavailableError
from harness.maintain.files.base import in_parallel
from harness.maintain.files.web import path_of
from harness.maintain.work.program import Program
from harness.maintain.work.tasks import Answer, Task


class LocalJava:
    """One JVM that carries out requests on local files."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def ask(self, request: dict[str, object]) -> Answer:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            raise UnavailableError(
                "Java ended while it read the table's files on this machine. Check the free "
                "memory and disk space, and repeat the command."
            )
        return json.loads(line)


@contextmanager
def java(program: Program, time_zone: str) -> Iterator[LocalJava]:
    with subprocess.Popen(
        program.command(time_zone),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        env={"LC_ALL": "C.UTF-8", "PATH": "/usr/bin:/bin"},
    ) as process:
        try:
            yield LocalJava(process)
        finally:
            process.kill()


class OnThisMachine:
    def __init__(self, hdfs: Hdfs, java: LocalJava, fallback_reason: str) -> None:
        self._hdfs, self._java = hdfs, java
        self.fallback_reason: str | None = fallback_reason

    def run(self, tasks: Sequence[Task]) -> list[Answer]:
        return [self._run(task) for task in tasks]

    def _run(self, task: Task) -> Answer:
        with tempfile.TemporaryDirectory(prefix="harness-") as scratch:
            copies = in_parallel(partial(self._download, Path(scratch)), enumerate(task.files))
            (made := Path(scratch, "made")).mkdir()
            answer = self._java.ask(task.request(0) | {"files": copies, "folder": str(made)})
            for file in made.iterdir():
                with file.open("rb") as content:
                    pieces = iter(partial(content.read, 2**20), b"")
                    self._hdfs.write(path_of(f"{task.folder}/{file.name}"), pieces)
        return answer

    def _download(self, scratch: Path, numbered: tuple[int, str]) -> str:
        """Download a file, keeping the extension that shows a text file's codec."""
        number, url = numbered
        copy = scratch / f"{number}{Path(url).suffix}"
        with copy.open("wb") as content:
            content.writelines(self._hdfs.chunks(path_of(url)))
        return str(copy)
