"""Deletes a table's old files, for `harness clean --table` and when they expire."""

from dataclasses import dataclass, field
from functools import cache

from harness.connect import catalog
from harness.maintain import expiry
from harness.maintain.conversion.metastore import HiveMetastore
from harness.maintain.files.listing import Listing
from harness.maintain.journal import Conversion
from harness.maintain.owners import Owners
from harness.maintain.state_folder import StateFolder
from harness.maintain.table import UserTable


@dataclass
class Cleaning:
    deleted: Listing = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)  # what was not deleted, and why


def run(table: UserTable, state: StateFolder, now: float) -> Cleaning:
    """Delete the old files that expire at `now` or earlier."""

    @cache
    def owners() -> Owners:
        return Owners(catalog.all_locations(table.hive, sees_all=table.sees_all))

    cleaning = Cleaning()
    for change in [x for x in state.journal.changes if x.phase == "kept" and x.until <= now]:
        spare = change.spare_table if isinstance(change, Conversion) else None
        # A folder that was never kept for an undo cannot have become another table's location.
        folders = expiry.folders_of(change) if change.until else []
        if users := {(x, name) for x in folders for name in owners().using(x) if name != spare}:
            folder, user = min(users)
            cleaning.kept.append(f"{folder} is kept, because the table {user} points there.")
            continue
        if spare:
            HiveMetastore(table).drop(spare)
        deleted, staying = expiry.delete(change, table.files)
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
        state.save()
    cleaning.kept += [
        f"{change.work} is kept, because it holds an unfinished change of an earlier table at this "
        "location. Run `harness clean` on that table, or delete the folder if the table was "
        "dropped."
        for change in state.journal.unfinished
        if not state.owns(change)
    ]
    return cleaning
