"""Builds a MapReduce job's jar from its Java sources."""

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness.cluster import client
from harness.errors import InputError
from harness.workload import catalog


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
    jar = client.folder() / f"job-{digest[:12]}.jar"
    if not jar.exists():
        _build(sources, jar)
    return jar


def _build(sources: list[Path], jar: Path) -> None:
    with tempfile.TemporaryDirectory(dir=client.folder()) as scratch:
        classes = Path(scratch, "classes")
        classes.mkdir()
        files = [str(source.resolve()) for source in sources]
        javac = ["bash", str(client.folder() / "run"), "javac", "-d", str(classes), *files]
        done = subprocess.run(javac, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise InputError(f"The job does not compile as Java 8:\n{done.stderr.rstrip()}")
        Path(shutil.make_archive(f"{scratch}/job", "zip", classes)).replace(jar)
