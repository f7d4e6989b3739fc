"""Reads a table's definition, partitions and files, and compares them over time."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import accumulate, chain

from harness.connect.catalog import Partition
from harness.errors import TableRefusedError, UnavailableError
from harness.formats.hive.folders import escaped
from harness.maintain.files.listing import Listing, data_of, joined, relative, unfinished_write
from harness.maintain.journal import PartitionFolder, Version
from harness.maintain.table import UserTable
from harness.sql.spec import Spec

Identity = tuple[str, ...]
WHOLE_NUMBERS = ("tinyint", "smallint", "int", "bigint")


def current(table: UserTable) -> Version:
    return of(table, table.catalog.partitions(), lambda: table.files.listings([table.folder])[0])


def of(table: UserTable, partitions: list[Partition], listed: Callable[[], Listing]) -> Version:
    """Refuse the table unless all files are in its partitions and in its format."""

    def refuse(problem: str, remedy: str) -> TableRefusedError:
        return TableRefusedError(f"{table.name} {problem}, so nothing was changed. {remedy}")

    places = []
    for each in partitions:
        if (folder := relative(each.location, table.folder)) is None:
            remedy = "Move the partition into that folder, or run `harness tier restore`."
            raise refuse(f"has the partition {each.name} outside its folder", remedy)
        if not each.is_like_its_table:
            remedy = "Write that partition again with INSERT OVERWRITE."
            raise refuse(f"has the partition {each.name} in another format or SerDe", remedy)
        places.append(PartitionFolder(values=each.values, folder=folder))
    if name := unfinished_write(listing := listed()):
        raise UnavailableError(
            f"{table.name} was not changed, because a job is writing {name}. Try again when it has "
            "ended."
        )
    version = Version(spec=table.spec, places=places, files=listing)
    grouped = by_place(version)
    if len(grouped) - 1 < len(places):
        raise refuse("has partitions that share a folder", "Give each a folder of its own.")
    if stray := grouped[None]:
        remedy = "Add their partitions with MSCK REPAIR TABLE, or move them away."
        raise refuse(f"has files in no partition, such as {min(stray)}", remedy)
    return version


def by_place(version: Version, files: Listing | None = None) -> dict[str | None, Listing]:
    """Group the data files by their partition's folder. Those in no partition are under None."""
    grouped: dict[str | None, Listing] = {None: {}} | {x.folder: {} for x in version.places}
    for name, entry in data_of(version.files if files is None else files).items():
        above = accumulate(name.split("/")[:-1], joined, initial="")
        grouped[next((folder for folder in above if folder in grouped), None)][name] = entry
    return grouped


def identity(spec: Spec, place: PartitionFolder) -> Identity:
    """Normalize a partition's values, as Hive writes `month=01` of a numeric key as `month=1`."""
    found = []
    for key, value in place.values.items():
        with suppress(ValueError):
            value = str(int(value)) if spec.keys[key] in WHOLE_NUMBERS else value
        found.append(value)
    return tuple(found)


def usual_place(values: Mapping[str, str]) -> PartitionFolder:
    folder = "/".join(f"{key}={escaped(value)}" for key, value in values.items())
    return PartitionFolder(values=dict(values), folder=folder)


def merged_places(spec: Spec, *groups: Iterable[PartitionFolder]) -> list[PartitionFolder]:
    """Return one folder for each partition. An earlier group wins."""
    found: dict[Identity, PartitionFolder] = {}
    for place in chain(*groups):
        found.setdefault(identity(spec, place), place)
    return list(found.values())
