"""Notices other work on the cluster, which takes cores from the timed runs."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import Any

from harness import progress
from harness.connect.yarn import OWN_TAG, Yarn

SECONDS_BETWEEN_LOOKS = 3
ENDING_SECONDS = 10  # YARN goes on listing a session for a moment after it was closed
MOST_NOTED = 20


@contextmanager
def noted(yarn: Yarn | None, found: list[str]) -> Iterator[None]:
    """Add to `found` the other YARN applications that run during the block."""
    at_start = None
    with suppress(OSError, LookupError):
        at_start = {each["id"] for each in _others(yarn)} if yarn else None
    if not yarn or at_start is None:
        progress.warn("YARN cannot be seen from here, so other work on the cluster is not noted.")
        yield
        return
    settled, closed = time.monotonic() + ENDING_SECONDS, threading.Event()

    def look(ignored: set[str]) -> None:
        with suppress(OSError):  # a lost service is reported by `Watch`
            for each in _others(yarn):
                if each["id"] not in ignored:
                    _note(each, found)

    def keep_looking() -> None:
        while not closed.wait(SECONDS_BETWEEN_LOOKS):
            look(at_start if time.monotonic() < settled else set())

    watcher = threading.Thread(target=copy_context().run, args=[keep_looking], daemon=True)
    watcher.start()
    try:
        yield
    finally:
        closed.set()
    watcher.join()
    look(set())


def _others(yarn: Yarn) -> list[dict[str, Any]]:
    return [
        each
        for each in yarn.active_applications()
        if each["finalStatus"] == "UNDEFINED"  # with a final status, it is only cleaning up
        and OWN_TAG not in each.get("applicationTags", "").split(",")
    ]


def _note(application: dict[str, Any], found: list[str]) -> None:
    name = "".join(filter(str.isprintable, application["name"]))[:60]
    text = f"{application['id']} ({application['applicationType']}, {name}, {application['user']})"
    if text not in found and len(found) < MOST_NOTED:
        if not found:
            progress.warn(f"Other work is running on the cluster, and may slow this run: {text}")
        found.append(text)
