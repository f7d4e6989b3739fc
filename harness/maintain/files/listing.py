"""Folder listings, and which of their entries Hive reads."""

import re
import time
from typing import NamedTuple

STAGING_LIFE_MS = 24 * 3600 * 1000  # an older staging folder belongs to a dead job
STAGING = re.compile(r"(^|/)(\.hive-staging|\.spark-staging|_temporary)|(\.tmp|\._COPYING_)$")
HIDDEN = re.compile(r"(^|/)[._]")
# Summaries and checksums, which are valid only for the files that they were written with.
SUMMARY = re.compile(r"(^|/)(_(common_)?metadata|\.[^/]*\.crc)$")


class Entry(NamedTuple):
    size: int  # negative for a folder
    changed_ms: int
    is_open: bool = False


Listing = dict[str, Entry]  # by the path within a folder


def files_of(listing: Listing) -> Listing:
    return {name: entry for name, entry in listing.items() if entry.size >= 0}


def data_of(listing: Listing) -> Listing:
    """Return the files that Hive reads."""
    return {name: x for name, x in files_of(listing).items() if not HIDDEN.search(name)}


def size_of(listing: Listing) -> int:
    return sum(entry.size for entry in data_of(listing).values())


def unfinished_write(listing: Listing) -> str | None:
    """Return the name of a file that is open, or of a running job's staging folder."""
    recently = time.time() * 1000 - STAGING_LIFE_MS
    for name, entry in listing.items():
        if entry.is_open or (STAGING.search(name) and entry.changed_ms > recently):
            return name
    return None


def differences(one: Listing, other: Listing) -> list[str]:
    """Return the data files that only one of the listings has, or that differ between them."""
    return sorted({name for name, _ in data_of(one).items() ^ data_of(other).items()})


def urls(folder: str, files: Listing) -> Listing:
    return {f"{folder}/{name}": entry for name, entry in files.items()}


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def joined(*parts: str) -> str:
    return "/".join(filter(None, parts))


def relative(path: str, folder: str) -> str | None:
    """Return the path within the folder, or None if it lies outside."""
    return path[len(folder) + 1 :] if f"{path}/".startswith(f"{folder}/") else None
