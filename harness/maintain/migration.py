"""Migrates the compactions and conversions in a journal of format 2.

Format 2 recorded them among tiering's moves, in the harness's own folder. A compaction wrote the
new files twice. The partition pointed at one copy (the "bridge") while the other (the "twin")
replaced the old files. A conversion gave the table a new folder, and renamed the old table.

An unfinished change is finished or rolled back here, and old files that were kept are recorded in
the current journal. Every step can be repeated after a kill.
"""

import re
import zlib
from itertools import groupby
from urllib.parse import unquote

from pydantic import BaseModel

from harness import progress
from harness.cluster import Cluster
from harness.connect.catalog import HiveCatalog
from harness.errors import UnfinishedChangeError
from harness.maintain import expiry
from harness.maintain import table as tables
from harness.maintain.compaction import names
from harness.maintain.conversion.metastore import HiveMetastore
from harness.maintain.files.listing import (
    SUMMARY,
    Entry,
    Listing,
    data_of,
    differences,
    files_of,
    parent,
    relative,
    urls,
)
from harness.maintain.files.web import path_of
from harness.maintain.journal import (
    Compaction,
    Conversion,
    Exchange,
    File,
    Merge,
    PartitionFolder,
    Version,
)
from harness.maintain.table import UserTable
from harness.maintain.tier import journal as tiering

CLOCK_MS = 5000  # the twin and the bridge were written by one statement


class OldMove(BaseModel):
    kind: str
    change: int
    name: str
    values: dict[str, str]
    source: str
    destination: str
    listing: Listing
    phase: str
    digests: dict[str, str]  # the length and the time of each file in the destination
    last_used: float
    is_undoing: bool
    twin: str
    retired: str
    made: list[str]
    late: list[str]
    tables: dict[str, str]
    was_switched: bool
    until: float
    can_be_undone: bool
    is_unfinished: bool = False

    @property
    def recorded(self) -> Listing:
        marks = ((name, *mark.split()) for name, mark in self.digests.items())
        return {name: Entry(int(size), int(changed)) for name, size, changed in marks}


def moves_of(cluster: Cluster, table: str) -> list[OldMove]:
    stored = tiering.load(cluster.hdfs(), table, cluster.journals).model_dump()
    unfinished = [
        x | {"is_unfinished": True} for x in stored["moves"] if x.get("kind", "tier") != "tier"
    ]
    return [OldMove.model_validate(each) for each in [*stored.get("kept", []), *unfinished]]


def is_unfinished(cluster: Cluster, table: str) -> bool:
    return any(move.is_unfinished for move in moves_of(cluster, table))


def tiering_journal(cluster: Cluster, table: str) -> tiering.TierJournal:
    """Return only tiering's part of the stored journal, in format 1."""
    stored = tiering.load(cluster.hdfs(), table, cluster.journals)
    moves = [move for move in stored.moves if getattr(move, "kind", "tier") == "tier"]
    return tiering.TierJournal(table=table, moves=moves, homes=stored.homes)


def forget(cluster: Cluster, table: str) -> None:
    if (rest := tiering_journal(cluster, table)).moves or rest.homes:
        rest.save(cluster.hdfs(), cluster.journals)
    else:
        cluster.hdfs().delete(tiering.path(table, cluster.journals))


def restore_name(table: UserTable, moves: list[OldMove]) -> None:
    """Rename the original table back if a conversion was killed between its two renames."""
    for move in (each for each in moves if each.is_unfinished and each.kind == "apply"):
        if not tables.exists(table.hive, table.name):
            HiveMetastore(table).rename(move.tables[move.source], table.name)


def changes(table: UserTable, moves: list[OldMove], until: float) -> list[Compaction | Conversion]:
    """Return journal records for the moves. A change that is finished now expires at `until`."""
    found: list[Compaction | Conversion] = []
    for _, group in groupby(sorted(moves, key=lambda x: x.change), key=lambda x: x.change):
        own = list(group)
        is_compaction = own[0].kind == "compact"
        if record := _compaction(table, own) if is_compaction else _conversion(table, own, moves):
            is_fresh = record.can_be_undone and any(move.is_unfinished for move in own)
            record.until = until if is_fresh else max(move.until for move in own)
            found.append(record)
    return found


def _compaction(table: UserTable, moves: list[OldMove]) -> Compaction:
    first, places = moves[0], {x.name: x.location for x in table.catalog.partitions()}
    work = first.destination.rsplit("/", 1 + len(first.values))[0]
    change = Compaction(number=first.change, table=table.name, work=work, phase="kept")
    for copy in ("bridge", "twin"):
        table.hive.run(
            f"DROP TABLE IF EXISTS `{table.hive.address.database}`.compacting_{first.change}_{copy}"
        )
    last = {move.name: move for move in moves}  # an undo comes after what it undoes
    for move in last.values():
        own = [each for each in moves if each.name == move.name]
        done = next(each for each in reversed(own) if not each.is_undoing)
        if move.is_unfinished:
            move.was_switched = _finish_exchange(table, move)
        _leave_bridge(table, move, own, places.get(move.name))
        live, bridge, twin, retired, overwritten = table.files.listings(
            [move.source, move.destination, done.twin, done.retired, f"{move.retired}-overwritten"]
        )
        unused = {name: entry for name, entry in bridge.items() if not move.last_used}
        carried = {x: y for x, y in bridge.items() if any(_mark(x, y) in each.late for each in own)}
        change.disposable |= urls(move.destination, done.recorded | unused | carried)
        change.disposable |= urls(done.twin, twin)
        change.disposable |= urls(f"{move.retired}-overwritten", overwritten)
        change.disposable |= expiry.disposable(done.retired, done.listing)
        is_undone = any(x.is_undoing and x.was_switched for x in own)
        if done.was_switched and data_of(retired) and not is_undone:
            change.exchanges.append(_exchange(table, done, live))
    change.can_be_undone = bool(change.exchanges)
    return change


def _finish_exchange(table: UserTable, move: OldMove) -> bool:
    """Return whether the twin has replaced the old files, and complete that if it had begun."""
    files = table.files
    if move.phase != "releasing" or not files.exists(move.retired):
        return False
    if files.exists(move.twin):
        if files.exists(move.source):
            files.rename(move.source, f"{move.retired}-again")
        files.rename(move.twin, move.source)
    for folder, merged in ((move.retired, data_of(move.listing)), (f"{move.retired}-again", {})):
        live, old = files.listings([move.source, folder], finds_open=False)
        for name in files_of(old):
            if name not in merged and not SUMMARY.search(name):
                files.make_folder(parent(f"{move.source}/{name}"))
                files.rename(f"{folder}/{name}", f"{move.source}/{names.free(name, live)}")
    return True


def _leave_bridge(table: UserTable, move: OldMove, own: list[OldMove], place: str | None) -> None:
    """Point the partition back at its own folder, and carry over what was written to the bridge."""
    files, is_away = table.files, place == move.destination
    if not (is_away or (move.last_used and place == move.source)):
        return
    live, bridge = files.listings([move.source, move.destination], finds_open=False)
    carried = {mark for each in own for mark in each.late}
    late = {
        x: y
        for x, y in data_of(bridge).items()
        if move.recorded.get(x) != y and _mark(x, y) not in carried
    }
    is_overwritten = is_away and bool(move.recorded.items() - bridge.items())
    if is_overwritten:
        files.make_folder(replaced := f"{move.retired}-overwritten")
        for name in data_of(live).keys() & set(move.made if move.was_switched else move.listing):
            files.rename(f"{move.source}/{name}", f"{replaced}/{name.replace('/', '_')}")
    files.make_folder(move.source)
    for name, entry in late.items():
        if (new := _carried_name(move, name, entry)) not in live:
            written = path_of(f"{move.destination}/{name}")
            table.hdfs.write(hidden := path_of(f"{move.source}/.{new}"), table.hdfs.chunks(written))
            table.hdfs.protect(hidden, table.hdfs.protection(written))
            files.rename(f"{move.source}/.{new}", f"{move.source}/{new}")
        move.late.append(_mark(name, entry))
    if is_away:
        table.catalog.point(move.values, move.source)
        table.catalog.analyze([move.values])


def _exchange(table: UserTable, move: OldMove, live: Listing) -> Exchange:
    """Record the twin's files. Format 2 has only names, so a file newer than the bridge changed."""
    times = [move.last_used * 1000, *(x.changed_ms + CLOCK_MS for x in move.recorded.values())]
    written = max(times)
    intact = {name: entry for name, entry in live.items() if entry.changed_ms <= written}
    new = [File(name=x, name_aside=x, entry=intact.get(x, Entry(0, 0))) for x in move.made]
    old = [File(name=x, name_aside=x, entry=entry) for x, entry in data_of(move.listing).items()]
    inside = relative(move.source, table.folder)
    return Exchange(
        partition=move.name,
        values=move.values,
        folder=move.source if inside is None else inside,
        aside=move.retired,
        merges=[Merge(old=old, new=new)],
    )


def _conversion(table: UserTable, own: list[OldMove], every: list[OldMove]) -> Conversion | None:
    """Record a conversion. Of its two tables, the one without the real name is the spare."""
    move, hive = next(each for each in own if not each.is_undoing), table.hive
    spares = [(x, name) for x, name in move.tables.items() if tables.exists(hive, name)]
    if not spares:
        table.files.remove_if_empty(move.destination)
        return None
    if len(spares) > 1:
        raise UnfinishedChangeError(
            f"Another table has taken the name {table.name}, and the rows of the original are in "
            f"{move.tables[move.source]}. Rename the other table, and repeat the command."
        )
    folder, spare = spares[0]
    is_old = folder == move.source
    if is_old:
        files = move.listing
        for name in differences(files, *table.files.listings([folder]))[:1]:
            progress.warn(
                f"{folder}/{name} changed after the conversion. `harness undo` restores it."
            )
    else:
        files = move.recorded if move.last_used else table.files.listings([folder])[0]
    catalog = HiveCatalog(hive, spare)
    places = [
        PartitionFolder(values=x.values, folder=relative(x.location, folder) or "")
        for x in catalog.partitions()
    ]
    before = Version(spec=tables.spec_of(hive, spare), places=places, files=files)
    later = (
        x.tables[x.source]
        for x in every
        if x.kind == "apply" and x.source == move.destination and not x.is_undoing
    )
    converted = next((name for name in later if tables.exists(hive, name)), table.name)
    return Conversion(
        number=move.change,
        table=table.name,
        work=f"{parent(move.source)}/.harness-{move.change}",
        phase="kept",
        can_be_undone=is_old,
        folder=move.source,
        destination=move.destination,
        incoming=move.destination,
        retired=folder,
        before=before,
        after=_converted(table, converted, move) if is_old else before,
        spare_table=spare,
    )


def _converted(table: UserTable, name: str, move: OldMove) -> Version:
    spec = tables.spec_of(table.hive, name)
    folders = {"/".join(file.split("/")[: len(spec.keys)]) for file in move.recorded}
    places = []
    for folder in sorted(folders):
        values = (unquote(part.partition("=")[2]) for part in folder.split("/"))
        keyed = dict(zip(spec.keys, values, strict=False))
        places.append(PartitionFolder(values=keyed, folder=folder))
    return Version(spec=spec, places=places, files=move.recorded)


def _mark(name: str, entry: Entry) -> str:
    return f"{name} {entry.size} {entry.changed_ms}"


def _carried_name(move: OldMove, name: str, entry: Entry) -> str:
    """Return the name that the killed command would have used, so no file is carried twice."""
    number = zlib.crc32(repr([move.change, name, str(entry.size), str(entry.changed_ms)]).encode())
    stem, dot, ending = re.sub(r"_copy_\d+", "", name.replace("/", "_")).partition(".")
    return f"{stem}{names.mark(number)}{dot}{ending}"
