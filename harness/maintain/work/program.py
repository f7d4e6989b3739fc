"""Compiles the Java code with the compiler and the libraries of the downloaded stack."""

import hashlib
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from harness import paths, progress
from harness.cluster import playbook
from harness.cluster.manifest import Options
from harness.errors import InputError

SOURCES = Path(__file__).parent.parent / "java"
QUIET = "-XX:-UsePerfData"  # or else the JVM writes to /tmp


@dataclass(frozen=True)
class Program:
    jar: Path
    stack: Path

    def command(self, time_zone: str) -> list[str]:
        """Return the command that serves tasks on local files."""
        options = [QUIET, "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8"]
        options.append(f"-Duser.timezone={time_zone}")
        class_path = f"{self.jar}:{_libraries(self.stack)}"
        return [str(self.stack / "jdk/bin/java"), *options, "-cp", class_path, "harness.Tasks"]


def built(sources: Path = SOURCES) -> Program:
    files, stack = sorted(sources.rglob("*.java")), _stack()
    digest = hashlib.sha256(b"\0".join(map(Path.read_bytes, files))).hexdigest()[:12]
    if not (jar := paths.cache() / f"tasks-{digest}.jar").exists():
        with (
            progress.step("Compiling the code that merges and reads files"),
            tempfile.TemporaryDirectory(dir=paths.cache()) as scratch,
        ):
            (classes := Path(scratch, "classes")).mkdir()
            options = [f"-J{QUIET}", "-encoding", "UTF-8", "-proc:none", "-cp", _libraries(stack)]
            javac = [f"{stack}/jdk/bin/javac", *options, "-d", *map(str, [classes, *files])]
            done = subprocess.run(javac, capture_output=True, text=True, errors="replace")
            if done.returncode:
                raise InputError(
                    f"The Java compiler in {stack} failed. Delete that folder, so that it is "
                    f"downloaded again.\n{done.stderr[:1000]}"
                )
            Path(shutil.make_archive(f"{scratch}/tasks", "zip", classes)).replace(jar)
    return Program(jar, stack)


def _stack() -> Path:
    """Return the stack's folder. Download it first for a user who has only an external cluster."""
    if not _hive_jars():
        for folder in (paths.home(), paths.cache()):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(paths.cache() / "download.lock"):
            if not _hive_jars():  # another command may just have done it
                playbook.run("download.yml", "Downloading Java and Hive's libraries", Options())
    return max(_hive_jars(), key=lambda jar: jar.stat().st_mtime).parents[2]


def _hive_jars() -> list[Path]:
    return list(paths.cache().glob("stack/*/lib/hive/hive-exec-4*.jar"))


def _libraries(stack: Path) -> str:
    return f"{next(stack.glob('lib/hive/hive-exec-4*.jar'))}:{stack}/lib/hadoop/*"
