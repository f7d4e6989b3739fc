"""Ends every process that a command started when the command ends, even by SIGKILL.

All descendants inherit a marker variable in their environment. A guard process waits for the
command to end, and then ends every process with that marker. The cluster's services have no marker,
because their supervisor starts with an empty environment.

This file is also the guard's program. It imports only the standard library, to start quickly.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

STOP_SECONDS = 15  # for Pig, Spark and DistCp to end their applications on YARN
POLL_SECONDS = 0.1


@contextmanager
def guarded() -> Iterator[None]:
    # The name is unique, so that the processes of a nested command carry both markers.
    mark = f"HARNESS_COMMAND_{os.urandom(8).hex()}"
    guard = subprocess.Popen(
        [sys.executable, "-I", "-S", __file__, str(os.getpid()), mark],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # out of reach of a signal to the command's whole group
    )
    os.environ[mark] = "1"
    try:
        yield
    finally:
        del os.environ[mark]
        _end(mark)
        guard.kill()
        guard.wait()


def _end(mark: str) -> None:
    asked: set[int] = set()
    deadline = time.monotonic() + STOP_SECONDS
    while (left := _marked(mark)) and time.monotonic() < deadline:
        _send(signal.SIGTERM, left - asked)
        asked |= left
        time.sleep(POLL_SECONDS)
    _send(signal.SIGKILL, left)


def _marked(mark: str) -> set[int]:
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # the process has ended, or belongs to another user
            if f"{mark}=".encode() in (process / "environ").read_bytes():
                found.add(int(process.name))
    return found


def _send(number: signal.Signals, processes: set[int]) -> None:
    for process in processes:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(process, number)


if __name__ == "__main__":
    while os.getppid() == int(sys.argv[1]):
        time.sleep(POLL_SECONDS)
    _end(sys.argv[2])
