"""One command at a time in a folder of HDFS, whatever machine it runs on.

A command adds an entry to the folder, and goes on only if it then sees no other live entry. Of two
that start together, at least one sees the other. An entry is live while its holder renews it.
"""

import hashlib
import os
import random
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

import psutil

from harness import interruption
from harness.connect.hdfs import Hdfs
from harness.errors import HarnessError

PREFIX = ".harness-lease"
ENTRY = re.compile(
    rf"{re.escape(PREFIX)}_(?P<command>\w+)_(?P<host>[^_]*)_(?P<process>\d+)_(?P<system>\w+)"
)
LIFE_SECONDS = 60
RENEWAL_SECONDS = 5
ATTEMPTS = 4


class Entries(Protocol):
    """Where the holders make themselves known. All times are the NameNode's."""

    def add(self, name: str) -> None: ...

    def times(self) -> dict[str, float]: ...

    def renew(self, name: str, now: float) -> bool:
        """Return whether the entry is still there."""

    def remove(self, name: str) -> None: ...


class Subfolders:
    def __init__(self, hdfs: Hdfs, folder: str) -> None:
        self._hdfs, self._folder = hdfs, folder

    def add(self, name: str) -> None:
        self._hdfs.make_folder(f"{self._folder}/{name}")

    def times(self) -> dict[str, float]:
        return self._hdfs.changed(self._folder)

    def renew(self, name: str, now: float) -> bool:
        return self._hdfs.set_changed(f"{self._folder}/{name}", now)

    def remove(self, name: str) -> None:
        self._hdfs.delete(f"{self._folder}/{name}")


class Attributes:
    """Extended attributes count against no quota, so a full folder can still be cleaned."""

    def __init__(self, hdfs: Hdfs, folder: str) -> None:
        self._hdfs, self._folder = hdfs, folder

    def add(self, name: str) -> None:
        self._hdfs.make_folder(self._folder)
        self._hdfs.set_attribute(self._folder, name, b"%f" % self._hdfs.clock())

    def times(self) -> dict[str, float]:
        found = self._hdfs.attributes(self._folder)
        return {name: float(value) for name, value in found.items() if name.startswith(PREFIX)}

    def renew(self, name: str, now: float) -> bool:
        return self._hdfs.set_attribute(self._folder, name, b"%f" % now, is_new=False)

    def remove(self, name: str) -> None:
        self._hdfs.remove_attribute(self._folder, name)


@contextmanager
def held(hdfs: Hdfs, folder: str, command: str) -> Iterator[None]:
    """Hold the harness's own folder."""
    was_empty = hdfs.exists(folder) and not hdfs.names(folder)
    remedy = "Wait for it, or name a database and an hdfs_folder of your own."
    try:
        with held_in(Subfolders(hdfs, folder), command, f"{folder} on the cluster", remedy):
            yield
    finally:
        with suppress(HarnessError):
            if not was_empty:
                hdfs.delete_if_empty(folder)


@contextmanager
def held_in(entries: Entries, command: str, what: str, remedy: str) -> Iterator[Callable[[], bool]]:
    """Yield a function that asks whether the lease is still held."""
    host = re.sub(r"[^A-Za-z0-9.]", "-", socket.gethostname())
    own = f"{PREFIX}_{command}_{host}_{os.getpid()}_{_system()}"
    try:
        with _renewed(entries, own, _acquire(entries, own, what, remedy), what):
            yield lambda: own in entries.times()
    finally:
        with suppress(HarnessError):  # an entry that stays runs out by itself
            entries.remove(own)


def _acquire(entries: Entries, own: str, what: str, remedy: str) -> float:
    """Gives the NameNode's time. Only that is compared, as the users' clocks may differ."""
    holder = "another command"
    for _attempt in range(ATTEMPTS):
        entries.add(own)
        times = entries.times()
        if (now := times.pop(own, None)) is None:  # the last holder has just deleted the folder
            continue
        live = []
        for other in filter(None, map(ENTRY.fullmatch, times)):
            if times[other[0]] < now - LIFE_SECONDS or _has_ended(other):
                entries.remove(other[0])
            else:
                live.append(other)
        if not live:
            return now
        holder = "`harness {command}` (process {process} on {host})".format_map(live[0].groupdict())
        entries.remove(own)
        time.sleep(random.uniform(0, 0.5))  # the other may be giving way as well
    raise HarnessError(
        f"{what} is in use by {holder}. {remedy} If it was killed, the lock ends within "
        f"{LIFE_SECONDS} s."
    )


@contextmanager
def _renewed(entries: Entries, own: str, acquired: float, what: str) -> Iterator[None]:
    """A holder that was suspended may have lost its lease. It is then stopped, as by Ctrl-C."""
    offset, ended, lost = acquired - _clock(), threading.Event(), threading.Event()

    def renew() -> None:
        while not lost.is_set() and not ended.wait(RENEWAL_SECONDS):
            with suppress(HarnessError):  # the next try may get through
                if not entries.renew(own, _clock() + offset) and not ended.is_set():
                    lost.set()
                    interrupt()

    try:
        with interruption.interruptible(KeyboardInterrupt) as interrupt:
            threading.Thread(target=renew, daemon=True).start()
            yield
    finally:
        ended.set()
        if lost.is_set():
            raise HarnessError(
                f"Another command took over {what}, after this one was silent for "
                f"{LIFE_SECONDS} s. Repeat the command when that has ended."
            )


def _has_ended(holder: re.Match[str]) -> bool:
    """It can be known only of a process on this system."""
    try:
        process = int(holder["process"])
        return holder["system"] == _system() and psutil.Process(process).status() == "zombie"
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False


def _system() -> str:
    """The same for the processes that can see each other: by boot, container and user."""
    boot = Path("/proc/sys/kernel/random/boot_id").read_text()
    container = Path("/proc/self/ns/pid").readlink()
    return hashlib.sha256(f"{boot} {container} {os.getuid()}".encode()).hexdigest()[:16]


def _clock() -> float:
    """It counts a laptop's sleep, and is never set."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)
