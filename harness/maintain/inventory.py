"""Describes and lists the tables of a warehouse, one after another. No row is read."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from statistics import median

from harness import progress
from harness.connect import describe, describe_text
from harness.connect.catalog import HiveCatalog, Partition
from harness.connect.hive import QueryError, UnreachableError
from harness.connect.views import SYSTEM_DATABASES
from harness.errors import HarnessError, InputError
from harness.formats.hive.folders import escaped
from harness.maintain import owners, refusals
from harness.maintain.files.listing import Listing, data_of
from harness.maintain.session import MaintenanceSession
from harness.maintain.table import UserTable
from harness.results.survey import SIZE_CLASSES, SMALL_BYTES, TableFacts
from harness.sources.table_files import DELTA

TARGET_BYTES = 256 * 10**6
PLANNED_PARTITIONS = 20_000  # a query plan for more would exceed the limit on a result's size


@dataclass(frozen=True)
class TableContents:
    table: UserTable
    partitions: list[Partition]  # an unpartitioned table counts as one
    is_exact: bool  # whether Hive gave every partition's location, and none is assumed
    listings: dict[str, Listing]  # by the partitions' locations
    whole: Listing  # of the table's folder

    @property
    def crowded_folders(self) -> dict[str, list[str]]:
        """The folder of each partition that has several files."""
        crowded = (x for x in self.partitions if len(self.listings.get(x.location, {})) > 1)
        return {each.name: [each.location] for each in crowded}


def walk(
    session: MaintenanceSession,
    databases: list[str],
    is_wanted: Callable[[str], bool] = lambda _: True,
) -> Iterator[tuple[TableFacts, TableContents | None]]:
    """Yield the tables of the `databases`, or of all except the harness's own and Hive's own.

    This takes three statements per table, and none per partition. A table that cannot be read has
    no contents.
    """
    hive = session.hive
    with progress.step("Surveying") as update:
        known = [name for (name,) in hive.rows("SHOW DATABASES")]
        if unknown := [name for name in databases if name not in known]:
            raise InputError(f"There is no database {unknown[0]}. Choose from: {', '.join(known)}.")
        usual = (x for x in known if x not in (*SYSTEM_DATABASES, hive.address.database))
        for database in dict.fromkeys(databases or usual):
            try:
                names = [f"{database}.{x}" for (x,) in hive.rows(f"SHOW TABLES IN `{database}`")]
            except QueryError as error:
                names = []
                yield TableFacts(name=f"{database}.*", error=str(error)), None
            for name in filter(is_wanted, names):
                update(name)
                try:
                    contents = _contents(session, name)
                    found = contents and (_facts(contents), contents)
                except UnreachableError:
                    raise
                except Exception as error:  # no table may end the walk
                    found = None
                    yield TableFacts(name=name, error=refusals.in_one_line(error)), None
                if found:
                    yield found


def _contents(session: MaintenanceSession, name: str) -> TableContents | None:
    """Return None for a view."""
    table = session.table(name)
    if not (top := table.folder):
        return None
    table.spec = describe.parse(describe_text.parse(table.catalog.description))
    partitions, is_exact = _partitions(table.catalog, top)
    places = {each.location for each in partitions}
    if is_exact:
        session.owners.note(table.name, [top, *places])
    (whole,) = table.files.listings([top], finds_open=False)
    outside = sorted(x for x in places if not f"{x}/".startswith(f"{top}/"))
    listings = dict(zip(outside, table.files.listings(outside, finds_open=False), strict=True))
    return TableContents(table, partitions, is_exact, listings | _split(whole, top, places), whole)


def _facts(contents: TableContents) -> TableFacts:
    table, spec, listings = contents.table, contents.table.spec, contents.listings
    stray, keys = listings.pop("", {}), table.catalog.keys
    own = (data_of(listings.get(each.location, {})) for each in contents.partitions)
    sizes = [[entry.size for entry in listing.values()] for listing in own]
    every = [size for partition in sizes for size in partition]
    unknown = {"/".join(path.split("/")[:-1][: len(keys)]) for path in data_of(stray)}
    wanted = (spec.buckets or max(1, -(-sum(each) // TARGET_BYTES)) for each in sizes)
    refusal = refusals.reason(lambda: _require_changeable(contents)) if every else None
    return TableFacts(
        name=table.name,
        format=spec.format,
        is_transactional=spec.is_transactional,
        partitions=len(sizes) if keys else 0,
        files=len(every),
        bytes=sum(every),
        median_file_bytes=round(median(every or [0])),
        small_files=sum(size < SMALL_BYTES for size in every),
        files_after_compaction=sum(min(len(x), n) for x, n in zip(sizes, wanted, strict=True)),
        empty_partitions=sizes.count([]) if keys else 0,
        unknown_folders=len(unknown - {""}),
        deltas=sum(bool(DELTA.fullmatch(x)) for each in listings.values() for x in each),
        size_classes=[sum(low <= x < high for x in every) for low, high in SIZE_CLASSES],
        refusal=refusal,
        compaction_refusal=refusal or refusals.reason(lambda: _require_compactable(contents)),
    )


def _require_changeable(contents: TableContents) -> None:
    refusals.require_users_own(table := contents.table)
    if table.folder.startswith("hdfs://") and not table.spec.is_transactional:
        refusals.require_changeable(table)
        folders = [each.location for each in contents.partitions if each.is_hot]
        refusals.require_untracked(table, folders, contents.listings.values())


def _require_compactable(contents: TableContents) -> None:
    refusals.require_files(table := contents.table)
    if not table.spec.is_transactional:
        refusals.require_mergeable_format(table)
        owners.require_own_folders(table.catalog, contents.partitions, contents.crowded_folders)


def _partitions(table: HiveCatalog, top: str) -> tuple[list[Partition], bool]:
    """Take the partitions' locations from Hive's query plan, or else assume the default ones."""
    every, planned = table.keys_where(None), {}
    if table.keys and 0 < len(every) <= PLANNED_PARTITIONS:
        with suppress(HarnessError):
            planned = table.planned()
    partitions = [
        Partition(values, found.location, found.is_like_its_table)
        if (found := planned.get(frozenset(values.items())))
        else Partition(values, "/".join([top, *(f"{x}={escaped(y)}" for x, y in values.items())]))
        for values in every
    ]
    return partitions, not table.keys or all(frozenset(x.items()) in planned for x in every)


def _split(listing: Listing, top: str, places: set[str]) -> dict[str, Listing]:
    """Split a listing by partition folder. Files in no partition come under the empty name."""
    found: dict[str, Listing] = {}
    for name, entry in listing.items():
        path = f"{top}/{name}"
        folders = (path[: slash.start()] for slash in re.finditer("/", path))
        owner = next((each for each in folders if each in places), "")
        found.setdefault(owner, {})[path.removeprefix(f"{owner or top}/")] = entry
    return found
