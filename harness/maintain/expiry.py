"""Deletes old files on expiry or `harness clean`, if they are as the journal recorded them."""

import re
from dataclasses import dataclass, field
from functools import cache

from harness.maintain.conversion.metastore import HiveMetastore
from harness.maintain.files.base import Folders
from harness.maintain.files.listing import HIDDEN, STAGING, SUMMARY, Listing, files_of
from harness.maintain.journal import Compaction, Conversion
from harness.maintain.state_folder import StateFolder
from harness.maintain.table import UserTable

MARKER = re.compile(r"(^|/)_SUCCESS$")


@dataclass
class Cleaning:
    deleted: Listing = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)  # what was not deleted, and why


def clean(table: UserTable, state: StateFolder, now: float, is_dry_run: bool = False) -> Cleaning:
    """Delete the old files that expire at `now` or earlier."""
    cleaning, owners = Cleaning(), cache(table.folder_owners)
    for change in [x for x in state.journal.changes if x.phase == "kept" and x.until <= now]:
        spare = change.spare_table if isinstance(change, Conversion) else None
        # A folder that was never kept for an undo cannot have become another table's location.
        folders = folders_of(change) if change.until else []
        if users := {(x, name) for x in folders for name in owners().using(x) if name != spare}:
            folder, user = min(users)
            cleaning.kept.append(f"{folder} is kept, because the table {user} points there.")
            continue
        if spare and not is_dry_run:
            HiveMetastore(table).drop(spare)
        deleted, staying = delete(change, table.files, is_dry_run)
        cleaning.deleted |= deleted
        if staying:
            change.can_be_undone = False
            others = f" and {len(staying) - 1:,} more files are" if len(staying) > 1 else " is"
            cleaning.kept.append(
                f"{staying[0]}{others} kept. The harness does not delete a file that is open, "
                "changed, new or your own hidden file. Take what you need, and delete the rest."
            )
        else:
            state.journal.forget(change)
        if not is_dry_run:
            state.save()
    cleaning.kept += [
        f"{change.work} is kept, because it holds an unfinished change of an earlier table at this "
        "location. Run `harness clean` on that table, or delete the folder if the table was "
        "dropped."
        for change in state.journal.unfinished
        if not state.owns(change)
    ]
    return cleaning


def folders_of(change: Compaction | Conversion) -> list[str]:
    """Return the folders with old files. Journal format 2 kept them at the former location."""
    if isinstance(change, Conversion) and not change.retired.startswith(f"{change.work}/"):
        return [change.work, change.retired]
    return [change.work]


def delete(
    change: Compaction | Conversion, files: Folders, is_dry_run: bool = False
) -> tuple[Listing, list[str]]:
    """Return the deleted files by their URLs, and the URLs of the files that were not deleted."""
    recorded, deleted, staying = _recorded(change), Listing(), []
    for folder in folders_of(change):
        (listing,) = files.listings([folder])
        found = {f"{folder}/{name}": entry for name, entry in files_of(listing).items()}
        same = {url: entry for url, entry in found.items() if (url, entry) in recorded}
        for url in [] if is_dry_run else [folder] if same == found else same:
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
