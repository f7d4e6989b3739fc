"""Allows one command at a time on a cluster, so that nothing disturbs a command's timings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from harness import paths
from harness.errors import UnavailableError


@contextmanager
def exclusive(command: str) -> Iterator[None]:
    home = paths.home()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    holder = home / "lock.holder"
    holder.touch(mode=0o600)
    try:
        held = FileLock(home / "lock", mode=0o600).acquire(blocking=False)
    except Timeout:
        raise UnavailableError(
            f"The cluster in {home} is in use by {holder.read_text()}. Wait for it, or end it."
        ) from None
    with held:
        holder.write_text(f"`harness {command}` (process {os.getpid()})")
        yield
