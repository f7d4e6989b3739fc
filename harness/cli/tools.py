"""`harness fs`, `harness pig` and `harness job`: these run Hadoop's programs on the cluster."""

import os
import signal
from typing import NoReturn

from harness.cli.options import argument

PASS_THROUGH = {"ignore_unknown_options": True, "allow_interspersed_args": False}
ARGUMENTS = argument("ARGUMENTS", "These are passed to the program unchanged.", None)


def fs(arguments: list[str] | None = ARGUMENTS) -> None:
    """Work with files in HDFS, as `hdfs dfs` does. `harness fs -help` lists the operations."""
    become("fs", arguments or [])


def pig(arguments: list[str] | None = ARGUMENTS) -> None:
    """Run a Pig script on YARN, as `pig` does. The arguments are [-param NAME=VALUE] SCRIPT."""
    become("pig", arguments or [])


def job(
    jar: str = argument("JAR", "A jar, Java sources to compile, or a built-in data set's name."),
    arguments: list[str] | None = ARGUMENTS,
) -> None:
    """Run a MapReduce job, as `hadoop jar` does. After the jar, give the class and its input."""
    from harness.cluster import client, manifest

    manifest.require()
    become("job", [str(client.jar_of(jar)), *(arguments or [])])


def become(tool: str, arguments: list[str]) -> NoReturn:
    """Replace this process with the tool, so that signals and the exit status pass through."""
    from harness.cluster import client, manifest

    command = client.command(manifest.require(), tool, arguments)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvp(command[0], command)
