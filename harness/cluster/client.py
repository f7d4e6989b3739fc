"""Hadoop's own programs, run on the user's side, where the user's files are."""

import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from harness import paths
from harness.cluster import Cluster, health, providers
from harness.cluster.manifest import Managed
from harness.errors import HarnessError

STOP_SECONDS = 30


def folder() -> Path:
    """Where the client role writes the settings, and the script that starts each tool."""
    return paths.home() / ".client"


def require_running(cluster: Cluster) -> None:
    """Hadoop would go on trying for many minutes. Hot data can be used without the store."""
    needed = [each for each in cluster.services if each.name != "s3"]
    if silent := [str(each) for each in needed if health.start_time(each) is None]:
        raise HarnessError(f"No answer from {', '.join(silent)}. Run `harness cluster up`.")


def command(
    cluster: Managed,
    tool: str,
    arguments: Sequence[str],
    environment: Mapping[str, Path] | None = None,
    ports: Sequence[int] = (),
) -> list[str]:
    """The tool may read the folders in `environment`, and is reached on loopback at `ports`."""
    require_running(cluster)
    if not (script := folder() / "run").exists():
        raise HarnessError("The tools are missing. Run `harness cluster up`.")
    cluster.hdfs().make_folder(f"/user/{cluster.user}")  # where a relative path points
    variables = environment or {}
    entrance = providers.provider_for(cluster.options).entrance(list(variables.values()), ports)
    assignments = [f"{name}={value}" for name, value in variables.items()]
    return [*entrance, "env", *assignments, "bash", str(script), tool, *arguments]


def run(cluster: Managed, tool: str, arguments: Sequence[str]) -> int:
    return subprocess.call(command(cluster, tool, arguments))


@contextmanager
def started(
    cluster: Managed,
    tool: str,
    arguments: Sequence[str],
    output: int | IO[str],
    environment: Mapping[str, Path] | None = None,
    ports: Sequence[int] = (),
) -> Iterator["subprocess.Popen[str]"]:
    """On leaving, the tool is asked to stop, so that it ends its application on YARN first."""
    with subprocess.Popen(
        command(cluster, tool, arguments, environment, ports),
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
