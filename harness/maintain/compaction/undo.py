"""Chooses the merges of a compaction that can be undone. Files written since then always stay."""

from dataclasses import dataclass, field

from harness.maintain.compaction import names
from harness.maintain.files.base import Folders
from harness.maintain.files.listing import HIDDEN, Listing
from harness.maintain.journal import Compaction, Exchange, File, Merge
from harness.maintain.outcome import Outcome


@dataclass
class UndoPlan:
    change: Compaction
    exchanges: list[Exchange] = field(default_factory=list)
    outcome: Outcome = field(default_factory=Outcome)


def make(change: Compaction, table_folder: str, files: Folders) -> UndoPlan:
    """Plan on a copy of the record, which replaces the journal's record when the plan is run."""
    plan = UndoPlan(change := change.model_copy(deep=True))
    live_listings = files.listings(exchange.url(table_folder) for exchange in change.exchanges)
    kept_listings = files.listings(exchange.aside for exchange in change.exchanges)
    for exchange, live, kept in zip(change.exchanges, live_listings, kept_listings, strict=True):
        merges = [x for x in exchange.merges if _can_undo(exchange, x, live, kept, plan.outcome)]
        for merge in merges:
            merge.new = [file for file in merge.new if live.get(file.name) == file.entry]
            merge.old = [file for file in merge.old if file.name_aside in kept]
            for file in merge.old:
                file.name, file.entry = names.free(file.name, live), kept[file.name_aside]
                live[file.name] = file.entry
        if merges:
            undoing = exchange.model_copy(update={"merges": merges, "is_undoing": True})
            plan.exchanges.append(undoing)
    return plan


def _can_undo(
    exchange: Exchange, merge: Merge, live: Listing, kept: Listing, outcome: Outcome
) -> bool:
    written = [file.name for file in _data(merge.new) if live.get(file.name) != file.entry]
    altered = [x for x in _data(merge.old) if kept.get(x.name_aside) != x.entry]
    damaged = [
        x for x in altered if x.name_aside not in kept or kept[x.name_aside].size < x.entry.size
    ]
    being_written = [name for name in written if name in live and live[name].is_open]
    if written and altered:
        outcome.left[exchange.partition] = (
            f"Both the merged file {written[0]} and the old file {exchange.aside}/"
            f"{altered[0].name_aside} have changed. Load the rows that you need from the old file, "
            "delete that file, and run `harness clean`."
        )
    elif being_written:
        outcome.left[exchange.partition] = f"{written[0]} is open. Try again when it is closed."
    elif written:
        outcome.notes.append(
            f"{exchange.partition or 'The table'} keeps its merged files, because "
            f"{written[0]} was replaced, added to or deleted since the compaction."
        )
    elif damaged:
        outcome.left[exchange.partition] = (
            f"The old file {exchange.aside}/{damaged[0].name_aside} is missing or shorter than it "
            "was, so the merged file stays. Put the old file back, or run `harness clean`."
        )
    return not (written or damaged)


def _data(files: list[File]) -> list[File]:
    return [file for file in files if not HIDDEN.search(file.name)]
