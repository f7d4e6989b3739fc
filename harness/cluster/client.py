"""Runs Hadoop's client programs on this machine, where the user's files are."""

import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from harness import paths
from harness.cluster import Cluster, health, providers
from harness.cluster.manifest import Managed
from harness.connect import s3
from harness.errors import UnavailableError

STOP_SECONDS = 30


def folder() -> Path:
    """Return the folder with the tools' settings and launcher, which the client role writes."""
    return paths.home() / ".client"


def require_running(cluster: Cluster) -> None:
    """Fail at once where Hadoop would retry for minutes. The object store may be down."""
    needed = [each for each in cluster.services if each.name != "s3"]
    if silent := [str(each) for each in needed if health.start_time(each) is None]:
        raise UnavailableError(f"No answer from {', '.join(silent)}. Run `harness cluster up`.")


def command(
    cluster: Managed,
    tool: str,
    arguments: Sequence[str],
    environment: Mapping[str, Path] | None = None,
    ports: Sequence[int] = (),
) -> list[str]:
    """Build a tool's command. It may read the folders in `environment` and listen on `ports`."""
    require_running(cluster)
    if not (script := folder() / "run").exists():
        raise UnavailableError("Hadoop's client programs are missing. Run `harness cluster up`.")
    cluster.hdfs().make_folder(f"/user/{cluster.user}")  # where a relative path points
    variables = environment or {}
    prefix = providers.provider_for(cluster.options).command_prefix([*variables.values()], ports)
    assignments = [f"{name}={value}" for name, value in variables.items()]
    without_keys = [word for name in s3.VARIABLES for word in ("-u", name)]
    return [*prefix, "env", *without_keys, *assignments, "bash", str(script), tool, *arguments]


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
    """Run a tool during the block. Then stop it gently, so that it ends its YARN application."""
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
