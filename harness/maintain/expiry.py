"""Deletes the old files of a change, if they are still as the journal recorded them."""

import re

from harness.maintain.files.base import Folders
from harness.maintain.files.listing import HIDDEN, STAGING, SUMMARY, Listing, files_of
from harness.maintain.journal import Compaction, Conversion

MARKER = re.compile(r"(^|/)_SUCCESS$")


def folders_of(change: Compaction | Conversion) -> list[str]:
    """Return the folders with old files. Journal format 2 kept them at the former location."""
    if isinstance(change, Conversion) and not change.retired.startswith(f"{change.work}/"):
        return [change.work, change.retired]
    return [change.work]


def delete(change: Compaction | Conversion, files: Folders) -> tuple[Listing, list[str]]:
    """Return the deleted files by their URLs, and the URLs of the files that were not deleted."""
    recorded, deleted, staying = _recorded(change), Listing(), []
    for folder in folders_of(change):
        (listing,) = files.listings([folder])
        found = {f"{folder}/{name}": entry for name, entry in files_of(listing).items()}
        same = {url: entry for url, entry in found.items() if (url, entry) in recorded}
        for url in [folder] if same == found else same:
            files.discard(url)
        deleted |= same
        staying += sorted(found.keys() - same.keys())
    return deleted, staying


def disposable(folder: str, listing: Listing) -> Listing:
    """Return the files by their URLs, except for the user's own hidden files."""
    return {
        f"{folder}/{name}": entry
        for name, entry in files_of(listing).items()
        if not HIDDEN.search(name) or any(x.search(name) for x in (MARKER, SUMMARY, STAGING))
    }


def _recorded(change: Compaction | Conversion) -> set[tuple[str, object]]:
    recorded: set[tuple[str, object]] = set(change.disposable.items())
    if isinstance(change, Conversion):
        return recorded | disposable(change.retired, change.before.files).items()
    return recorded | {
        (f"{exchange.aside}/{file.name_aside}", file.entry)
        for exchange in change.exchanges
        for merge in exchange.merges
        for file in [*merge.old, *merge.new]
    }
