"""Allows one command at a time in an HDFS folder, from any machine.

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
from dataclasses import dataclass
from pathlib import Path

import psutil

from harness import interruption
from harness.connect.hdfs import Hdfs
from harness.errors import HarnessError, LockedError, UnavailableError

PREFIX = ".harness-lease"
ENTRY = re.compile(
    rf"{re.escape(PREFIX)}_(?P<command>\w+)_(?P<host>[^_]*)_(?P<process>\d+)_(?P<system>\w+)"
)
LIFE_SECONDS = 60
RENEWAL_SECONDS = 5
ATTEMPTS = 4


@dataclass
class Entries:
    """The holders' entries, kept as empty folders. All times are the NameNode's."""

    _hdfs: Hdfs
    _folder: str

    def add(self, name: str) -> None:
        self._hdfs.make_folder(f"{self._folder}/{name}")

    def times(self) -> dict[str, float]:
        return self._hdfs.changed(self._folder)

    def renew(self, name: str, now: float) -> bool:
        """Return whether the entry is still there."""
        return self._hdfs.set_changed(f"{self._folder}/{name}", now)

    def remove(self, name: str) -> None:
        self._hdfs.delete(f"{self._folder}/{name}")


class Attributes(Entries):
    """Entries as extended attributes. They need no quota, so a full folder can be cleaned."""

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
    """Hold the lease of the harness's own folder."""
    was_empty = hdfs.exists(folder) and not hdfs.names(folder)
    remedy = "Wait for it, or name a database and an hdfs_folder of your own."
    try:
        with held_in(Entries(hdfs, folder), command, f"{folder} on the cluster", remedy):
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
        with suppress(HarnessError):  # an entry that is left behind expires
            entries.remove(own)


def _acquire(entries: Entries, own: str, what: str, remedy: str) -> float:
    """Take the lease and return the NameNode's time, since the users' clocks may differ."""
    holder = "another command"
    for _attempt in range(ATTEMPTS):
        entries.add(own)
        times = entries.times()
        if (now := times.pop(own, None)) is None:  # the last holder has just deleted the folder
            continue
        live = _live(times, now)
        for ended in times.keys() - live.keys():
            if ENTRY.fullmatch(ended):
                entries.remove(ended)
        if not live:
            return now
        holder = next(iter(live.values()))
        entries.remove(own)
        time.sleep(random.uniform(0, 0.5))  # the other command may be backing off too
    ending = f"If it was killed, the lock ends within {LIFE_SECONDS} s."
    raise LockedError(what, holder, f"{remedy} {ending}")


def holder_of(entries: Entries, now: float) -> str | None:
    """Name the command that holds the lease, if any does."""
    return next(iter(_live(entries.times(), now).values()), None)


def _live(times: dict[str, float], now: float) -> dict[str, str]:
    """Return the holder of each live entry, in words."""
    return {
        x[0]: "`harness {command}` (process {process} on {host})".format_map(x.groupdict())
        for x in filter(None, map(ENTRY.fullmatch, times))
        if times[x[0]] >= now - LIFE_SECONDS and not _has_ended(x)
    }


@contextmanager
def _renewed(entries: Entries, own: str, acquired: float, what: str) -> Iterator[None]:
    """Renew the lease. Interrupt the block if the lease was lost, as it may be after a suspend."""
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
            raise UnavailableError(
                f"Another command took over {what}, after this one was silent for "
                f"{LIFE_SECONDS} s. Repeat this command when the other has ended."
            )


def _has_ended(holder: re.Match[str]) -> bool:
    """Return whether the holder is a process of this system that has ended."""
    try:
        process = int(holder["process"])
        return holder["system"] == _system() and psutil.Process(process).status() == "zombie"
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False


def _system() -> str:
    """Return an id that processes share if they have the same boot, container and user."""
    boot = Path("/proc/sys/kernel/random/boot_id").read_text()
    container = Path("/proc/self/ns/pid").readlink()
    return hashlib.sha256(f"{boot} {container} {os.getuid()}".encode()).hexdigest()[:16]


def _clock() -> float:
    """Read a monotonic clock that includes suspend."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)
