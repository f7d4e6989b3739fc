"""Works on files in HDFS and in the object store, through one long-running JVM."""

import json
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from harness.cluster import Managed, client
from harness.errors import TableRefusedError, UnavailableError
from harness.maintain.files.listing import Entry, Listing

KILL_SECONDS = 5  # YARN reports a job as killed before its tasks have ended


class HadoopFiles:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def listings(self, folders: Iterable[str]) -> list[Listing]:
        found = self._ask("list", *folders)
        return [{name: Entry(*entry) for name, entry in each.items()} for each in found]

    def digests(self, paths: Iterable[str]) -> list[str]:
        return self._ask("digest", *paths)

    def copy(self, job: str, pairs: Iterable[tuple[str, str]]) -> None:
        self._ask("copy", job, *(path for pair in pairs for path in pair))

    def stop(self, job: str) -> None:
        self._ask("stop", job)
        time.sleep(KILL_SECONDS)  # also if the killed command has just stopped it

    def delete(self, folder: str, names: Iterable[str]) -> bool:
        paths = [f"{folder}/{name}" for name in sorted(names, reverse=True)]
        if any({"", ".", ".."} & set(path.split("/")[3:]) for path in [*paths, folder]):
            raise TableRefusedError(f"Nothing was deleted, because a path leads outside {folder}.")
        return not self._ask("delete", *paths, folder)

    def _ask(self, verb: str, *arguments: str) -> Any:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps([verb, *arguments]), file=self._process.stdin, flush=True)
        answer = json.loads(self._process.stdout.readline() or '{"error": "Java ended."}')
        if "error" in answer:
            cause = answer["error"].partition("\n")[0][:500]
            raise UnavailableError(
                f"Could not {verb} files: {cause}\nNothing is lost. See `harness cluster status`, "
                "then repeat the command."
            )
        return answer["value"]


@contextmanager
def connect(cluster: Managed) -> Iterator[HadoopFiles]:
    jar = client.jar_of(str(Path(__file__).with_name("Files.java")))
    with (
        (client.folder() / "tiering.log").open("w") as log,
        subprocess.Popen(
            client.command(cluster, "job", [str(jar), "Files"]),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            encoding="utf-8",
        ) as process,
    ):
        yield HadoopFiles(process)
