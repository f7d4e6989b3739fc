"""`harness clean --table`, and the expiry of old files that each change does on its way."""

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
    kept: list[str] = field(default_factory=list)  # sentences that say what stays, and why


def run(table: UserTable, home: StateFolder, now: float) -> Cleaning:
    """Delete the files that are kept until `now` or earlier."""

    @cache
    def owners() -> Owners:
        places = catalog.all_locations(table.hive, sees_all=table.sees_all)
        return Owners(places)

    cleaning = Cleaning()
    for change in [x for x in home.journal.changes if x.phase == "kept" and x.until <= now]:
        spare = change.spare_table if isinstance(change, Conversion) else None
        # What was never kept for anyone to see cannot have been given to another table.
        folders = expiry.folders_of(change) if change.until else []
        if users := {(x, name) for x in folders for name in owners().of(x) if name != spare}:
            cleaning.kept.append(
                "{} is kept, because the table {} points there.".format(*min(users))
            )
            continue
        if spare:
            HiveMetastore(table).drop(spare)
        deleted, staying = expiry.delete(change, table.files)
        cleaning.deleted |= deleted
        if staying:
            change.can_be_undone = False
            others = f" and {len(staying) - 1:,} more files are" if len(staying) > 1 else " is"
            cleaning.kept.append(
                f"{staying[0]}{others} kept, for being open, changed, new or a hidden file of your "
                "own. Take what you need from there, and delete the rest yourself."
            )
        else:
            home.journal.forget(change)
        home.save()
    cleaning.kept += [
        f"{change.work} is kept. It holds an unfinished change of an earlier table in this folder. "
        "Run `harness clean` on that table, or delete the folder if the table was dropped."
        for change in home.journal.unfinished
        if not home.owns(change)
    ]
    return cleaning
