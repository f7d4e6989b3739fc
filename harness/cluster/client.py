"""Runs Hadoop's client programs on this machine, where the user's files are, and builds jobs."""

import hashlib
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from harness import paths
from harness.cluster import Cluster, health, providers
from harness.cluster.manifest import Managed
from harness.connect import s3
from harness.errors import InputError, UnavailableError
from harness.workload import catalog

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


def jar_of(what: str) -> Path:
    """Return a jar, given a jar, a Java file, a folder of Java files or a bundled data set."""
    with_jobs = {name: x / "jobs" for name, x in catalog.shipped().items() if (x / "jobs").is_dir()}
    path = with_jobs.get(what) or Path(what)
    if path.is_file() and path.suffix != ".java":
        return path
    sources = [path] if path.is_file() else sorted(path.rglob("*.java"))
    if not sources:
        raise InputError(
            f"{what} is not a jar, a Java file or a folder of Java files. "
            f"These data sets include jobs: {', '.join(with_jobs)}."
        )
    digest = hashlib.sha256(b"\0".join(map(Path.read_bytes, sources))).hexdigest()
    jar = folder() / f"job-{digest[:12]}.jar"
    if not jar.exists():
        _build_jar(sources, jar)
    return jar


def _build_jar(sources: list[Path], jar: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder()) as scratch:
        classes = Path(scratch, "classes")
        classes.mkdir()
        files = [str(source.resolve()) for source in sources]
        javac = ["bash", str(folder() / "run"), "javac", "-d", str(classes), *files]
        done = subprocess.run(javac, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise InputError(f"The job does not compile as Java 8:\n{done.stderr.rstrip()}")
        Path(shutil.make_archive(f"{scratch}/job", "zip", classes)).replace(jar)
