"""Which partitions to compact, and Hive's part in it."""

import re
from collections import defaultdict
from dataclasses import replace

from harness import progress
from harness.build.partitions import LIMITS
from harness.change import proof
from harness.change.table import OwnTable
from harness.connect import fair
from harness.errors import FindingError
from harness.formats.encoded_keys import DEFAULT_PARTITION
from harness.formats.hive import codecs, ddl, file_formats, inheritance
from harness.formats.hive.folders import escaped
from harness.maintain import plan
from harness.maintain.base import Listing
from harness.maintain.compaction import work_folder
from harness.maintain.files import data_of, is_being_written
from harness.maintain.journal import Move
from harness.maintain.plan import Plan
from harness.sql.partitions import name_of, within
from harness.sql.spec import quoted

OWN_FILE = re.compile(r"_copy_(\d{6})(\.|$)")
SETTINGS = {
    **fair.FOR_BUCKETS,
    **fair.FOR_SORTING,
    "hive.cbo.enable": "true",
    "hive.exec.dynamic.partition.mode": "nonstrict",
    "hive.exec.max.dynamic.partitions": 10 * LIMITS["dynamic"],
    "hive.exec.max.dynamic.partitions.pernode": 10 * LIMITS["dynamic"],
    "hive.stats.autogather": "false",
    "hive.stats.column.autogather": "false",
    "hive.merge.tezfiles": "false",
    "hive.merge.mapredfiles": "false",
}


def files_wanted(listing: Listing, target: int) -> int:
    return max(1, -(-sum(entry.size for entry in data_of(listing).values()) // target))


def is_fine(listing: Listing, target: int, buckets: int | None) -> bool:
    files = data_of(listing)
    marks = {found and found[1] for found in map(OWN_FILE.search, files)}
    is_large = sum(entry.size for entry in files.values()) >= len(files) * target / 2
    is_ours = (
        len(marks) == 1 and None not in marks and len(files) <= 4 * files_wanted(listing, target)
    )
    return len(files) <= (buckets or files_wanted(listing, target)) or is_large or is_ours


def planned(table: OwnTable, where: str | None, target: int) -> Plan:
    catalog, found, change = table.catalog, Plan(), table.next_change()
    everything, wanted = catalog.partitions(), {name_of(x) for x in catalog.keys_where(where)}
    busy = {move.name for move in table.journal.moves}
    chosen = [x for x in everything if name_of(x.values) in wanted and x.name not in busy]
    found.left |= {x.name: "It is not in HDFS." for x in chosen if not x.is_hot}
    chosen, work = [x for x in chosen if x.is_hot], work_folder(catalog.location, change)
    for each, listing in zip(chosen, table.files.listings(x.location for x in chosen), strict=True):
        if is_fine(listing, target, table.spec.buckets):
            continue
        below = "".join(f"/{key}={escaped(value)}" for key, value in each.values.items())
        if DEFAULT_PARTITION in each.name or plan.NOT_IN_A_URI.search(each.location + work + below):
            found.left[each.name] = "Hive's SET LOCATION cannot name it."
        elif is_being_written(listing):
            found.left[each.name] = "A writer may not be done with it."
        elif not each.is_like_its_table:
            found.left[each.name] = "Its format, SerDe, columns or buckets are not the table's."
        else:
            found.moves.append(
                Move(
                    kind="compact",
                    change=change,
                    name=each.name,
                    values=each.values,
                    listing=listing,
                    source=each.location,
                    destination=f"{work}/bridge{below}",
                    twin=f"{work}/twin{below}",
                    retired=f"{work}/old{below}",
                )
            )
    if found.moves:
        plan.require_unshared(catalog, everything, found.moves)
    return found


class CompactionWriter:
    """`Writer`. It fills two tables of the harness's own, whose folders are the moves' copies."""

    def __init__(self, table: OwnTable, target: int) -> None:
        self._table, self._hive, self._target = table, table.hive, target

    def write(self, moves: list[Move]) -> None:
        table, copies = self._table, self._copies(moves[0])
        spec = inheritance.for_measuring(replace(table.spec, codec=self._codec(moves)))
        spec = replace(spec, properties={**spec.properties, "external.table.purge": "false"})
        for name, copy in copies.items():
            folder = f"{work_folder(table.catalog.location, moves[0].change)}/{copy}"
            self._hive.run(ddl.create_table(name, spec, folder))
        self._hive.prefer(SETTINGS | file_formats.settings(spec))
        by_files = defaultdict(list)
        for move in moves:
            by_files[1 if spec.buckets else files_wanted(move.listing, self._target)].append(move)
        with progress.step(f"Writing the rows of {table.name} anew"):
            for files, some in by_files.items():
                self._insert(list(copies), some, files)
        table.as_for_listing()
        if spec.buckets:
            self._require_buckets(moves, spec.buckets)

    def compare(self, moves: list[Move]) -> list[list[int] | None]:
        own, *copies = self._figures([self._table.quoted, *self._copies(moves[0])], moves)
        names = [name_of(move.values) for move in moves]
        return [
            own.get(x) if all(each.get(x) == own.get(x) for each in copies) else None for x in names
        ]

    def read(self, moves: list[Move]) -> list[list[int]]:
        (found,) = self._figures([self._table.quoted], moves)
        return [found.get(name_of(move.values), []) for move in moves]

    def give_up(self, moves: list[Move]) -> None:
        for name in {name for move in moves for name in self._copies(move)}:
            self._hive.run(f"DROP TABLE IF EXISTS {name}")

    def analyze(self, moves: list[Move]) -> None:
        self._table.catalog.analyze([move.values for move in moves])

    def _insert(self, copies: list[str], moves: list[Move], files: int) -> None:
        """Each reducer writes one file for each partition that it gets. Hive does the buckets."""
        spec = self._table.spec
        keys, columns = list(spec.keys), quoted(spec.types)
        spread = [f"`{key}`" for key in keys] + (
            [f"pmod(hash(INPUT__FILE__NAME), {files})"] if files > 1 else []
        )
        rows = f"SELECT {columns} FROM {self._table.quoted} WHERE {self._where(moves)}"
        if not spec.buckets:
            order = f" SORT BY {quoted(keys)}" if keys else ""
            rows += f" DISTRIBUTE BY {', '.join(spread) or 'true'}{order}"
            self._hive.prefer({"hive.optimize.sort.dynamic.partition.threshold": -1})
        if files > 1:
            self._hive.prefer({"mapreduce.job.reduces": files * len(moves)})
        partition = f" PARTITION ({quoted(keys)})" if keys else ""
        inserts = (f"INSERT INTO TABLE {name}{partition} SELECT {columns}" for name in copies)
        self._hive.run(f"FROM ({rows}) gathered {' '.join(inserts)}")
        self._hive.prefer({"mapreduce.job.reduces": -1})

    def _require_buckets(self, moves: list[Move], buckets: int) -> None:
        """A file's name starts with its bucket."""
        folders = (folder for move in moves for folder in (move.destination, move.twin))
        for listing in self._table.files.listings(folders):
            if any(int(name.partition("_")[0]) >= buckets for name in data_of(listing)):
                raise FindingError(
                    f"Hive wrote more than the {buckets} buckets of {self._table.name}, so nothing "
                    "was changed. The server may refuse to turn hive.optimize.bucketingsorting off."
                )

    def _figures(self, tables: list[str], moves: list[Move]) -> list[dict[str, list[int]]]:
        spec = self._table.spec
        return proof.figures(self._hive, tables, spec.columns, list(spec.keys), self._where(moves))

    def _where(self, moves: list[Move]) -> str:
        keys = self._table.spec.keys
        return within(keys, (move.values for move in moves)) if keys else "true"

    def _copies(self, move: Move) -> dict[str, str]:
        database = self._hive.address.database
        return {f"`{database}`.compacting_{move.change}_{x}": x for x in ("bridge", "twin")}

    def _codec(self, moves: list[Move]) -> str:
        sizes = {
            "/" + f"{move.source}/{name}".split("/", 3)[3]: entry.size
            for move in moves
            for name, entry in data_of(move.listing).items()
        }
        return codecs.of_largest(sizes, self._table.spec.format, self._table.cluster.hdfs())
