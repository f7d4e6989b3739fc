"""Allows one command at a time on a cluster, so that nothing disturbs a command's timings."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TypeVar

from filelock import FileLock, Timeout

from harness import paths, progress
from harness.errors import LockedError

Held = TypeVar("Held")
RETRY_SECONDS = 1


@contextmanager
def exclusive(command: str) -> Iterator[None]:
    home = paths.home()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    holder = home / "lock.holder"
    holder.touch(mode=0o600)
    try:
        held = FileLock(home / "lock", mode=0o600).acquire(blocking=False)
    except Timeout:
        raise LockedError(
            f"The cluster in {home}", holder.read_text(), "Wait for it, or end it."
        ) from None
    with held:
        holder.write_text(f"`harness {command}` (process {os.getpid()})")
        yield


@contextmanager
def waited_for(
    locked: Callable[[], AbstractContextManager[Held]], seconds: float | None
) -> Iterator[Held]:
    """Enter a context that takes a lock, and try again for this long while another holds it."""
    deadline, has_said = time.monotonic() + (seconds or 0), False
    with ExitStack() as stack:
        while True:
            try:
                held = stack.enter_context(locked())
                break
            except LockedError as error:
                if time.monotonic() >= deadline:
                    raise
                if not has_said:
                    progress.say(f"Waiting for {error.holder}.")
                    has_said = True
                time.sleep(RETRY_SECONDS)
        yield held
