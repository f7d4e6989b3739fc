"""Finds the tables that need maintenance, from metadata and file listings alone."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from statistics import median

from harness import progress
from harness.cluster import Cluster
from harness.connect import catalog, describe, describe_text
from harness.connect.catalog import HiveCatalog
from harness.connect.hive import Hive, QueryError, UnreachableError
from harness.connect.views import SYSTEM_DATABASES
from harness.errors import HarnessError, InputError
from harness.formats.hive.folders import escaped
from harness.history import writers
from harness.history.usage import LogUsage
from harness.maintain.files.listing import Listing, data_of
from harness.maintain.files.web import WebFiles
from harness.predict.costs import COLUMNAR, CostModel
from harness.results import small_files
from harness.results.survey import SIZE_CLASSES, SMALL_BYTES, TableFacts
from harness.sources.table_files import DELTA

TARGET_BYTES = 256 * 10**6
PLANNED_PARTITIONS = 20_000  # a query plan for more would exceed the limit on a result's size
MODEL = CostModel(cores=1)  # it ranks by the work that is saved, whatever the cluster's size
LEAST_SAVING_SECONDS = 0.03  # what opening a few files takes


def survey_tables(cluster: Cluster, databases: list[str]) -> Iterator[TableFacts]:
    """Survey the `databases`, or by default all except the harness's own and Hive's own.

    This takes three statements per table, and none per partition.
    """
    files = WebFiles(cluster)
    with catalog.connect(cluster.hive) as hive, progress.step("Surveying") as update:
        known = [name for (name,) in hive.rows("SHOW DATABASES")]
        if unknown := [name for name in databases if name not in known]:
            raise InputError(f"There is no database {unknown[0]}. Choose from: {', '.join(known)}.")
        for database in databases or [
            x for x in known if x not in (*SYSTEM_DATABASES, cluster.hive.database)
        ]:
            try:
                names = [name for (name,) in hive.rows(f"SHOW TABLES IN `{database}`")]
            except QueryError as error:
                names = []
                yield TableFacts(name=f"{database}.*", error=str(error))
            for name in names:
                update(full_name := f"{database}.{name}")
                try:
                    yield from filter(None, [_facts(full_name, hive, files)])
                except UnreachableError:
                    raise
                except HarnessError as error:
                    yield TableFacts(name=full_name, error=str(error).partition("\n")[0])


def _facts(name: str, hive: Hive, files: WebFiles) -> TableFacts | None:
    """Return the table's facts, or None for a view."""
    table = HiveCatalog(hive, name)
    if not table.location:
        return None
    spec, top = describe.parse(describe_text.parse(table.description)), table.location.rstrip("/")
    places, (whole,) = _places(table, top), files.listings([top], finds_open=False)
    outside = sorted({x for x in places if not f"{x}/".startswith(f"{top}/")})
    listings = dict(zip(outside, files.listings(outside, finds_open=False), strict=True))
    listings |= _split(whole, top, set(places))
    stray = listings.pop("", {})
    sizes = [[entry.size for entry in data_of(listings.get(x, {})).values()] for x in places]
    every = [size for partition in sizes for size in partition]
    unknown = {"/".join(path.split("/")[:-1][: len(table.keys)]) for path in data_of(stray)}
    wanted = (spec.buckets or max(1, -(-sum(each) // TARGET_BYTES)) for each in sizes)
    return TableFacts(
        name=table.name,
        format=spec.format,
        is_transactional=spec.is_transactional,
        partitions=len(places) if table.keys else 0,
        files=len(every),
        bytes=sum(every),
        median_file_bytes=round(median(every or [0])),
        small_files=sum(size < SMALL_BYTES for size in every),
        files_after_compaction=sum(min(len(x), n) for x, n in zip(sizes, wanted, strict=True)),
        empty_partitions=sizes.count([]) if table.keys else 0,
        unknown_folders=len(unknown - {""}),
        deltas=sum(bool(DELTA.fullmatch(x)) for each in listings.values() for x in each),
        size_classes=[sum(low <= x < high for x in every) for low, high in SIZE_CLASSES],
    )


def _places(table: HiveCatalog, top: str) -> list[str]:
    """Return the partitions' locations from Hive's query plan, or else assume the default ones."""
    every, planned = table.keys_where(None), {}
    if table.keys and 0 < len(every) <= PLANNED_PARTITIONS:
        with suppress(HarnessError):
            planned = table.planned()
    return [
        found.location
        if (found := planned.get(frozenset(values.items())))
        else "/".join([top, *(f"{key}={escaped(x)}" for key, x in values.items())])
        for values in every
    ]


def _split(listing: Listing, top: str, places: set[str]) -> dict[str, Listing]:
    """Split a listing by partition folder. Files in no partition come under the empty name."""
    found: dict[str, Listing] = {}
    for name, entry in listing.items():
        path = f"{top}/{name}"
        folders = (path[: slash.start()] for slash in re.finditer("/", path))
        owner = next((each for each in folders if each in places), "")
        found.setdefault(owner, {})[path.removeprefix(f"{owner or top}/")] = entry
    return found


def ranked(tables: Iterable[TableFacts], usage: LogUsage | None, options: str) -> list[TableFacts]:
    """Sort the tables by their estimated gain, which only `bench` measures.

    `options`, such as `--cluster FILE`, end each next command.
    """
    found = list(tables)
    for table in found:
        if usage:
            table.uses = sum(use.logged.runs for use in usage.reads([table.name]))
            table.writers = writers.of(usage, table.name)
            if (surplus := table.files - table.files_after_compaction) >= table.files / 2:
                table.small_files_cause = small_files.cause(table.writers, surplus)
        if table.error:
            table.reason = f"The table cannot be read: {table.error}"
        else:
            _estimate_gain(table, options)

    def order(table: TableFacts) -> tuple[float, float]:
        saving = table.saving_seconds
        return saving * (1 if table.uses is None else table.uses), saving

    return sorted(found, key=lambda table: (not table.error, *order(table)), reverse=True)


def _estimate_gain(table: TableFacts, options: str) -> None:
    remaining = table.files_after_compaction
    extra = table.files - remaining
    fewest = max(1, -(-table.bytes // TARGET_BYTES))
    format = str(table.format)
    columnar = format if format in COLUMNAR else "orc"
    now, compacted = (MODEL.scan_seconds(format, table.bytes, x) for x in (table.files, remaining))
    converted = min(compacted, MODEL.scan_seconds(columnar, table.bytes, remaining))
    # Coarser partitions weaken partition pruning, so their saving counts half.
    tiny = max(0, remaining - fewest) // 2 if table.partitions else 0
    coarser = compacted - MODEL.scan_seconds(format, table.bytes, remaining - tiny)
    compact = f"harness compact --table {table.name}"
    measure = f"harness advise --table {table.name} --out {table.name.partition('.')[2]}"
    small_files = (
        f"Queries must merge {table.deltas:,} delta directories, which compaction would combine."
        if table.deltas
        else f"Compaction would merge the table's {table.files:,} files into {remaining:,}."
    )
    row_format = f"The table is stored as {table.format}, so every query reads all its columns."
    small_partitions = f"The {table.partitions:,} partitions are small, so queries open many files."
    causes = [
        (now - compacted, small_files, compact),
        (compacted - converted, row_format, measure),
        (coarser, small_partitions, measure),
    ]
    table.saving_seconds = sum(saving for saving, _, _ in causes)
    per_byte = MODEL.scan_seconds("text", 1, 0) - MODEL.scan_seconds("text", 0, 0)
    table.saving_bytes = round(table.saving_seconds / per_byte)
    largest = max(reversed(causes), key=lambda cause: cause[0])
    _, reason, command = causes[0] if extra >= table.files / 2 > 0 else largest
    if table.saving_seconds >= LEAST_SAVING_SECONDS:
        table.reason, table.next = reason, command + options
    else:
        table.reason = "Compaction or another layout would gain little."
    if table.unknown_folders:
        folders = "1 folder" if table.unknown_folders == 1 else f"{table.unknown_folders:,} folders"
        table.reason += f" No query reads the files in {folders} outside the table's partitions."
