"""`--sample`: runs a job on a sample of its largest table, in whole files or partitions."""

from dataclasses import dataclass, replace

from harness.cluster import Cluster
from harness.cluster.target import Target
from harness.connect import catalog
from harness.connect.catalog import HiveCatalog
from harness.connect.hive import Hive
from harness.engines.hive import HiveSession
from harness.errors import InputError
from harness.run.wiring import JobRequest
from harness.sources import locations
from harness.sources.listing import LeftOut
from harness.sources.locations import is_taken
from harness.sql import filters
from harness.sql.names import replace_tables
from harness.sql.partitions import name_of, within
from harness.sql.statements import parameter_names
from harness.workload.catalog import SAMPLE_SUFFIX
from harness.workload.table import ClusterTable, TableDefinition

SMALLER = 1 / 3  # the size of the second sample, relative to the requested one
MOST = 0.5
LEAVE_IT_OUT = "Leave --sample out."


@dataclass(frozen=True)
class Sampled:
    request: JobRequest
    share: float  # the share of the table that was actually taken


def requests(request: JobRequest, target: Target, wanted: float) -> tuple[Sampled, Sampled]:
    """Return two samples, the smaller first. `wanted` is a share or, from 1 up, a size in bytes."""
    is_on_cluster = request.workload.definition.tables[0].table
    whole = _Partitions(request, target.started(set())) if is_on_cluster else _Files(request)
    share = wanted if wanted < 1 else wanted / whole.bytes()
    if share > MOST:
        raise InputError(f"That sample is over half of the table. {LEAVE_IT_OUT}")
    small, large = whole.part(share * SMALLER), whole.part(share)
    if not small.share * 1.5 <= large.share <= (1 + MOST) / 2:
        raise InputError(
            f"{whole.name} has too few files or partitions for two samples of different sizes. "
            + ("Take a larger --sample, or leave it out." if share < MOST else LEAVE_IT_OUT)
        )
    return small, large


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

    def part(self, share: float) -> Sampled:
        taken = sum(size for at, size in enumerate(self._sizes) if is_taken(at, share))
        renamed = _renamed(self._request, self._request.workload.definition.tables)
        return Sampled(replace(renamed, shares={self.name: share}), taken / self.bytes())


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

    def part(self, share: float) -> Sampled:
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
        return Sampled(_renamed(self._request, tables), len(taken) / max(1, len(self._all)))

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
