"""`--sample`: runs a job on a sample of its largest table, in whole files or partitions."""

import math
from dataclasses import dataclass, replace

from harness.cluster import Cluster
from harness.cluster.target import Target
from harness.connect import catalog
from harness.connect.catalog import HiveCatalog
from harness.connect.hive import Hive
from harness.engines.hive import HiveSession
from harness.errors import InputError
from harness.formats.base import BuiltTable
from harness.formats.table import TablePlan
from harness.run.wiring import JobRequest
from harness.sources import locations
from harness.sources.base import SourceTable
from harness.sources.listing import LeftOut
from harness.sources.locations import is_taken
from harness.sql import filters
from harness.sql.names import replace_tables
from harness.sql.partitions import DEFAULT_PARTITION, name_of, within
from harness.sql.statements import parameter_names
from harness.workload.catalog import SAMPLE_SUFFIX
from harness.workload.table import ClusterTable, TableDefinition

MOST = 0.5
LEAVE_IT_OUT = "Leave --sample out."


@dataclass(frozen=True)
class Sampled:
    whole: JobRequest
    request: JobRequest
    table: str  # the one that is sampled, by its name in the workload
    share: float  # the share of that table that was actually taken

    @property
    def is_of_files(self) -> bool:
        return not self.whole.workload.definition.table(self.table).table

    @property
    def remarks(self) -> list[str]:
        """What the user of a script for the whole table must know."""
        base = self.whole.workload.definition.base
        load = f"It needs all the files, so first run: harness load --layouts {base}"
        return [
            "A sample was measured, but this script is for the whole table.",
            *([load] if self.is_of_files else []),
            "It fails if a new partition key is NULL, empty or padded only outside the sample.",
        ]

    def widened(
        self, new: TablePlan, old: BuiltTable, source: SourceTable
    ) -> tuple[TablePlan, BuiltTable]:
        """Return a copy and its original as they would be for the whole table."""
        workload, origin = self.whole.workload.definition, old.origin
        definition = workload.table(name := new.definition.name)
        start = replace(old.plan, definition=definition)
        if own := definition.table:
            rows = f"({start.select_from(own.rows)}) original"
            origin = replace(origin, rows=rows, filter=own.where)
        else:
            place = replace(start.place, prefix=workload.prefix(name))
            origin = replace(origin, name=place.prefix, rows=f"`{origin.database}`.`{place.view}`")
        if name != self.table:
            return new, replace(old, origin=origin)
        safe = {*source.plain_keys, *new.partitions.encoded}
        if keys := [x.column for x in new.storage.keys if not x.period and x.column not in safe]:
            checked = f"assert_true({' AND '.join(map(_is_plain, keys))}) IS NULL"
            origin = replace(origin, rows=f"(SELECT * FROM {origin.rows}\nWHERE {checked}) checked")
        # The rest of the table may have more partitions, and rows that end in an empty text.
        partitions = replace(
            new.partitions, values=new.partitions.values * math.ceil(1 / self.share)
        )
        is_text = new.storage.format in ("text", "sequencefile")
        usage = replace(old.usage, bytes=round(old.usage.bytes / self.share))
        return (
            replace(new, partitions=partitions, ends_empty=is_text),
            replace(old, plan=start, origin=origin, usage=usage),
        )


def take(request: JobRequest, target: Target, wanted: float) -> Sampled:
    """Choose a sample. `wanted` is a share or, from 1 up, a size in bytes."""
    is_on_cluster = request.workload.definition.tables[0].table
    whole = _Partitions(request, target.started(set())) if is_on_cluster else _Files(request)
    share = wanted if wanted < 1 else wanted / whole.bytes()
    if share > MOST:
        raise InputError(f"That sample is over half of the table. {LEAVE_IT_OUT}")
    part, taken = whole.part(share)
    if not 0 < taken <= min(3 * share, (1 + MOST) / 2):
        raise InputError(
            f"{whole.name} has too few files or partitions for such a sample. "
            + ("Take a larger --sample, or leave it out." if share < MOST else LEAVE_IT_OUT)
        )
    return Sampled(request, part, whole.name, taken)


def _is_plain(key: str) -> str:
    """Return a condition that is true unless the value needs `encoded_keys`."""
    text = f"CAST(`{key}` AS STRING)"
    return rf"coalesce({text} NOT RLIKE '^$|^\\s|\\s$|^{DEFAULT_PARTITION}$', false)"


def _renamed(request: JobRequest, tables: list[TableDefinition]) -> JobRequest:
    """Rename the workload, so that the views of the whole data set never show a sample."""
    definition = request.workload.definition
    changed = {"name": definition.name + SAMPLE_SUFFIX, "tables": tables}
    workload = replace(request.workload, definition=definition.model_copy(update=changed))
    return replace(request, workload=workload)


class _Files:
    def __init__(self, request: JobRequest) -> None:
        sizes = {
            files.table.name: [file.size for file in files.each(LeftOut()) if file.is_data]
            for files in locations.source_files(request.workload, request.source, request.scale)
        }
        self.name = max(sizes, key=lambda name: sum(sizes[name]))
        self._request, self._sizes = request, sizes[self.name]

    def bytes(self) -> int:
        return max(1, sum(self._sizes))

    def part(self, share: float) -> tuple[JobRequest, float]:
        taken = sum(size for at, size in enumerate(self._sizes) if is_taken(at, share))
        renamed = _renamed(self._request, self._request.workload.definition.tables)
        return replace(renamed, shares={self.name: share}), taken / self.bytes()


class _Partitions:
    """Samples partitions as if they were equally large, and includes those that a query names."""

    def __init__(self, request: JobRequest, cluster: Cluster) -> None:
        self._request, self._cluster = request, cluster
        owns = {x.name: x.table for x in request.workload.definition.tables if x.table}
        with catalog.connect(cluster.hive) as hive:
            catalogs = {name: HiveCatalog(hive, own.name) for name, own in owns.items()}
            listed = {
                name: x.keys_where(_on_keys(owns[name], x.keys)) for name, x in catalogs.items()
            }
            self.name = max(listed, key=lambda name: len(listed[name]))
            self._own, self._catalog = owns[self.name], catalogs[self.name]
            self._all = listed[self.name]
            self._read = self._read_by_queries(hive, {x: own.quoted for x, own in owns.items()})

    def bytes(self) -> int:
        if not (files := self._cluster.file_systems().get(self._catalog.location.split(":")[0])):
            raise InputError(f"The size of {self._own.name} is unknown. Give a share, such as 10%.")
        return max(1, files.usage("/" + self._catalog.location.split("/", 3)[3]).bytes)

    def part(self, share: float) -> tuple[JobRequest, float]:
        few = (read for read in self._read if len(read) <= share * len(self._all) + 1)
        named = {name_of(x) for read in few for x in read}
        taken = [x for at, x in enumerate(self._all) if is_taken(at, share) or name_of(x) in named]
        where = within(self._catalog.keys, taken)
        where += f" AND ({self._own.where}\n)" if self._own.where else ""
        own = self._own.model_copy(update={"where": where})
        tables = [
            x.model_copy(update={"table": own}) if x.name == self.name else x
            for x in self._request.workload.definition.tables
        ]
        return _renamed(self._request, tables), len(taken) / max(1, len(self._all))

    def _read_by_queries(self, hive: Hive, names: dict[str, str]) -> list[list[dict[str, str]]]:
        session, start = HiveSession(hive), f"{self._own.name.replace('.', '@')}@"
        fixed = (x.sql for x in self._request.queries if not parameter_names(x.sql))
        plans = (session.partitions(replace_tables(sql, names)) or () for sql in fixed)
        return [
            [self._catalog.values_of(x.removeprefix(start)) for x in plan if x.startswith(start)]
            for plan in plans
        ]


def _on_keys(own: ClusterTable, keys: list[str]) -> str | None:
    return own.where if own.where and filters.columns_in(own.where) <= set(keys) else None
