"""Undoes a conversion, and keeps everything that was written to the table since.

A partition whose converted files are untouched gets its old files back, and the files that it has
gained are converted to the old format. Any other partition is converted whole. If the conversion
changed the partition keys, the whole table counts as one partition.
"""

from dataclasses import dataclass, replace

from harness import progress
from harness.errors import TableRefusedError
from harness.formats.hive import inheritance
from harness.maintain import expiry, refusals
from harness.maintain.conversion import audit, plan, versions
from harness.maintain.conversion.plan import Rewrite
from harness.maintain.conversion.versions import Identity
from harness.maintain.files.listing import Listing, differences, joined, urls
from harness.maintain.journal import Conversion, PartitionFolder, Version
from harness.maintain.table import UserTable
from harness.maintain.work.tasks import Runner
from harness.sql.partitions import within
from harness.sql.spec import Spec, text


@dataclass(frozen=True)
class Division:
    """Which of the kept files come back, and which of the table's files are converted."""

    restored: list[PartitionFolder]  # of the old table
    superseded: list[PartitionFolder]  # of the old table; their old files are not restored
    whole: list[PartitionFolder]  # of the present table
    added: Listing  # files in its other partitions
    emptied: list[PartitionFolder]  # its partitions that have no files, if the keys are the same
    kept: Listing


@dataclass(frozen=True)
class ReversalPlan:
    undone: Conversion
    before: Version  # the table as it is now
    spec: Spec  # as it will be again
    division: Division
    rewrite: Rewrite | None = None
    fallback_reason: str | None = None


def inspect(table: UserTable, undone: Conversion) -> ReversalPlan:
    refusals.require_convertible(table)
    now = versions.current(table)
    if now.spec.digest != undone.after.spec.digest:
        raise TableRefusedError(
            f"{table.name} was not changed, because its columns, format or buckets have changed "
            "since the conversion. Revert that change first, or run `harness clean`. The old files "
            f"are in {undone.retired}."
        )
    (kept,) = table.files.listings([undone.retired])
    then, converted = undone.before.spec, undone.after.spec.properties
    later = {x: y for x, y in now.spec.properties.items() if converted.get(x) != y}
    dropped = converted.keys() - now.spec.properties.keys()
    properties = {x: y for x, y in {**then.properties, **later}.items() if x not in dropped}
    comments = {x: y for x, y in now.spec.column_comments.items() if x in then.types}
    spec = replace(then, properties=properties, comment=now.spec.comment, column_comments=comments)
    return ReversalPlan(undone, now, spec, divide(undone, now, kept))


def divide(undone: Conversion, now: Version, kept: Listing) -> Division:
    old, converted = undone.before, undone.after
    same_keys = list(old.spec.keys) == list(now.spec.keys)

    def by_unit(version: Version, files: Listing) -> dict[Identity, Listing]:
        grouped, units = versions.by_place(version, files), dict[Identity, Listing]()
        for place in version.places:
            units.setdefault(unit(version, place), {}).update(grouped[place.folder])
        return units

    def unit(version: Version, place: PartitionFolder) -> Identity:
        return versions.identity(version.spec, place) if same_keys else ()

    made, live = by_unit(converted, converted.files), by_unit(now, now.files)
    recorded, found = by_unit(old, old.files), by_unit(old, kept)
    restorable = set()
    for key, files in recorded.items():
        is_intact = key in live and made.get(key, {}).items() <= live[key].items()
        altered = [name for name in differences(files, found[key]) if name in found[key]]
        if altered and not is_intact:
            raise TableRefusedError(
                f"{undone.table} was not changed, because both copies of its rows have changed: "
                f"{undone.retired}/{altered[0]} among the old files, and "
                f"{next(iter(differences(made.get(key, {}), live.get(key, {}))), 'a partition')} "
                "in the table. Move that old file away and repeat the command. Then load the rows "
                "that you need from it."
            )
        is_whole = all(x in found[key] and found[key][x].size >= y.size for x, y in files.items())
        if is_intact and is_whole:
            restorable.add(key)
    filled = versions.by_place(now)
    return Division(
        restored=[x for x in old.places if unit(old, x) in restorable],
        superseded=[x for x in old.places if unit(old, x) not in restorable],
        whole=[x for x in now.places if unit(now, x) not in restorable and filled[x.folder]],
        added={
            x: y for key in restorable for x, y in live[key].items() if x not in made.get(key, {})
        },
        emptied=[x for x in now.places if same_keys and not filled[x.folder]],
        kept=kept,
    )


def late_files(reversal: ReversalPlan) -> Listing:
    filled = versions.by_place(reversal.before)
    whole = {x: y for place in reversal.division.whole for x, y in filled[place.folder].items()}
    return {name: entry for name, entry in (whole | reversal.division.added).items() if entry.size}


def with_rewrite(
    table: UserTable, reversal: ReversalPlan, runner: Runner, accepts_loss: bool
) -> ReversalPlan:
    """Plan the conversion of the files that were written since."""
    undone, division, now = reversal.undone, reversal.division, reversal.before
    source = now.model_copy(update={"files": late_files(reversal)})
    old = undone.before.model_copy(update={"files": division.kept})
    spec = replace(reversal.spec, codec=plan.with_codec(table, old, undone.retired).codec)
    layout = plan.layout_of(table, inheritance.arranged_like(spec, "table"), spec)
    conditions = []
    if division.whole:
        values = [place.values for place in division.whole]
        conditions.append(within(now.spec.keys, values) if now.spec.keys else "1 = 1")
    if division.added:
        grown = versions.by_place(now, division.added)
        values = [place.values for place in now.places if grown[place.folder]]
        files = ", ".join(map(text, urls(table.folder, division.added)))
        pruned = f"{within(now.spec.keys, values)} AND " if now.spec.keys else ""
        conditions.append(f"({pruned}INPUT__FILE__NAME IN ({files}))")
    with progress.step("Reading the files that were written since the conversion"):
        found = audit.audit_files(runner, source, table.folder, spec.types, spec.format)
    audit.require_accepted(table.name, found, accepts_loss)
    rewrite = Rewrite(source, " OR ".join(conditions), layout, spec, found)
    return replace(reversal, rewrite=rewrite, fallback_reason=runner.fallback_reason)


def assemble(change: Conversion, reversal: ReversalPlan, folder: str, written: Version) -> None:
    """Record the renames that combine the converted files in `folder` with the restored files."""
    division, kept, spec = reversal.division, reversal.undone.retired, reversal.spec
    unused, recorded = f"{change.work}/superseded", reversal.undone.before.files
    places = versions.merged_places(spec, division.restored, written.places)
    folders = {versions.identity(spec, place): place.folder for place in places}
    present = (x.folder for x in division.superseded if not x.folder or x.folder in division.kept)
    if not division.restored:
        change.assembly = [(kept, unused)] * bool(division.kept) + [(folder, kept)]
    else:
        change.assembly = [(f"{kept}/{x}", f"{unused}/{x}") for x in present]
        restored, grouped = {x.folder for x in division.restored}, versions.by_place(written)
        for place in written.places:
            if (target := folders[versions.identity(spec, place)]) in restored:
                change.assembly += [
                    (f"{folder}/{name}", joined(kept, target, name.rpartition("/")[2]))
                    for name in grouped[place.folder]
                ]
            else:
                if target in division.kept and all(target != x.folder for x in division.superseded):
                    change.assembly.append((f"{kept}/{target}", f"{unused}/{target}"))
                change.assembly.append((f"{folder}/{place.folder}", f"{kept}/{target}"))
    change.disposable = expiry.disposable(unused, recorded)
    change.after = Version(spec=spec, places=places)
