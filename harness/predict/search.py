"""Predicts the workload's layouts and hundreds of others, and recommends one.

A query's time is the sum of its scans' times, so each table is searched on its own. All of a
table's candidates get a rough trial, and the best few and the workload's own get an exact one.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from harness import progress
from harness.engines.base import Engine
from harness.layouts.writers import writers_for
from harness.predict import naming, scans, space, verdict
from harness.predict.costs import CostModel
from harness.predict.sample import Sampler
from harness.predict.scans import TableScan
from harness.predict.tables import TableForecast, TableModel
from harness.results.choice import LEAVING_HIVE, UPKEEP
from harness.results.forecast import Forecast, LayoutForecast, QueryForecast
from harness.results.history import History
from harness.workload.layout import Layout, Storage
from harness.workload.schema import Definition

MOST_SEARCHED = 3  # tables. The others are only tried in each format
MOST_REFINED = 8
QUERIES_PER_REWRITE = 2000  # assumed, where no log tells how often the table is written
SECONDS_PER_GB = 0.02  # what a query may take longer, to save this much storage
PER_UPKEEP = 0.01  # the share of the time that a simpler layout may be slower, for each option


class WeightedSql(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def sql(self) -> str: ...

    @property
    def weight(self) -> float: ...


@dataclass(frozen=True)
class Option:
    """One way to store one table. Its seconds are its part of the weighted mean query."""

    table: TableForecast
    seconds: Mapping[TableScan, float]
    build_seconds: float
    cost: float


def forecast(
    workload: Definition,
    queries: Sequence[WeightedSql],
    layouts: Mapping[str, Layout],
    sampler: Sampler,
    engine: type[Engine],
    costs: CostModel,
    history: History | None = None,
) -> Forecast:
    return _Search(workload, queries, layouts, engine, costs, history).run(sampler)


class _Search:
    def __init__(
        self,
        workload: Definition,
        queries: Sequence[WeightedSql],
        layouts: Mapping[str, Layout],
        engine: type[Engine],
        costs: CostModel,
        history: History | None,
    ) -> None:
        self._workload, self._engine, self._costs, self._history = workload, engine, costs, history
        self._layouts = {workload.base: workload.layouts[workload.base], **layouts}
        self._weights = {query.name: query.weight for query in queries}
        self._queries = {query.name: scans.of(query.sql, workload) for query in queries}
        total = sum(self._weights.values())
        self._shares = {name: weight / total for name, weight in self._weights.items()}
        self._scans = {x.name: defaultdict[TableScan, float](float) for x in workload.tables}
        for name, query in self._queries.items():
            for scan in query.scans:
                self._scans[scan.table][scan] += self._shares[name]
        self._latency = {x: costs.query_seconds(y.shuffles) for x, y in self._queries.items()}
        self._mean_latency = sum(self._shares[x] * each for x, each in self._latency.items())
        self._options: dict[str, dict[str, Option]] = {}  # by table, and by the storage's JSON
        self._partitioned: set[str] = set()  # the tables that have partitions now

    def run(self, sampler: Sampler) -> Forecast:
        shares = {}
        with_iceberg = self._engine.writes_format == "iceberg"
        models = {}
        for table in self._workload.tables:
            own = [self._workload.storage(each, table.name) for each in self._layouts.values()]
            weights = self._scans[table.name]
            sample = sampler(table.name, space.needs(table, weights, own, with_iceberg))
            models[table.name] = TableModel(sample, weights, self._engine.pushdown), own
            shares[table.name] = sample.share

        def scanned(name: str) -> float:
            return models[name][0].sample.total_bytes * sum(self._scans[name].values())

        with progress.step("Predicting the layouts") as update:
            for at, name in enumerate(sorted(models, key=scanned, reverse=True)):
                update(name)
                self._search(name, *models.pop(name), with_iceberg, at < MOST_SEARCHED)
        candidates = sorted(self._candidates(), key=lambda each: each.cost)
        chosen = verdict.of(candidates, self._workload)
        return Forecast(
            workload=self._workload.name,
            engine=self._engine.name,
            base=self._workload.base,
            is_calibrated=self._costs.is_calibrated,
            shares=shares,
            weights=self._weights,
            candidates=candidates,
            **chosen._asdict(),
        )

    def _search(
        self, name: str, model: TableModel, own: list[Storage], with_iceberg: bool, is_wide: bool
    ) -> None:
        weights, options = self._scans[name], dict[str, Option]()
        new: list[Storage] = []
        if weights and not model.sample.definition.unchanged:
            new = list(space.Space(model, weights, with_iceberg).storages(is_wide))
        # Two storages are one layout if they differ only in a limit that the data never reaches.
        distinct = {}
        for found in model.forecasts(_unique([*own, *new]), exact=False):
            identity = _identity(found, model)
            if found.storage in own or identity not in distinct:
                distinct[identity] = found
                if found.storage in own:
                    options[_key(found.storage)] = self._option(found, model)
        for found in distinct.values():
            if not _is_as_it_is(found, model):
                options[_key(found.storage)] = self._option(found, model)
        best = sorted(options.values(), key=lambda each: each.cost)[: MOST_REFINED * is_wide]
        for found in model.forecasts(_unique([*own, *(x.table.storage for x in best)]), exact=True):
            options[_key(found.storage)] = self._option(found, model)
        self._options[name] = options
        self._partitioned |= {name} if model.present.partition_by else set()

    def _option(self, table: TableForecast, model: TableModel) -> Option:
        storage, weights = table.storage, self._scans[model.sample.definition.name]
        seconds = {scan: self._costs.work_seconds(work) for scan, work in table.work.items()}
        scanning = sum(weights[scan] * each for scan, each in seconds.items())
        is_sorted = bool(storage.sort_by or storage.buckets)
        written = partial(self._costs.build_seconds, model.text_bytes, table.files, is_sorted)
        building = written(writers_for(storage, model.sample.total_bytes))
        upkeep = sum(UPKEEP.get(key, 0) for key in storage.choices)
        upkeep += LEAVING_HIVE / 10 * storage.is_iceberg
        upkeep += storage.partition_by != model.present.partition_by and storage.format != "table"
        cost = scanning + (self._mean_latency + scanning) * PER_UPKEEP * upkeep
        cost += written(self._costs.cores) * self._rewrites_per_query(model)
        cost += table.bytes / 10**9 * SECONDS_PER_GB
        is_start = storage == model.sample.definition.start
        return Option(table, seconds, 0 if is_start else building, cost)

    def _rewrites_per_query(self, model: TableModel) -> float:
        """Return the share of the table that is written for each query, at the log's rates."""
        history, table = self._history, model.sample.definition
        writers = (
            history.of(table.table.name if table.table else table.name).writers if history else []
        )
        if not (history and history.runs and writers):
            return 1 / QUERIES_PER_REWRITE
        partitions = model.ranked.distinct_in_table(model.present.partition_by)
        batches = (
            partitions if x.action == "overwrite" else model.sample.total_files for x in writers
        )
        return sum(x.runs / count for x, count in zip(writers, batches, strict=True)) / history.runs

    def _candidates(self) -> list[LayoutForecast]:
        """Return the workload's layouts, and each option of a table beside the others' best."""
        workload, options = self._workload, self._options
        found = {x: self._predicted(x, layout, is_own=True) for x, layout in self._layouts.items()}
        seen = {self._keys(layout) for layout in self._layouts.values()}
        best = {name: min(each.values(), key=lambda x: x.cost) for name, each in options.items()}
        taken = set(workload.layouts)
        for name in options:
            for option in sorted(options[name].values(), key=lambda each: each.cost):
                chosen = ({name: option} | best | {name: option}).items()
                stored = {table: each.table.storage for table, each in chosen}
                changed = {x: y for x, y in stored.items() if y != workload.table(x).start}
                layout = changed and workload.varied(self._layouts[workload.base], changed)
                if layout and self._keys(layout) not in seen:
                    seen.add(self._keys(layout))
                    table, storage = next(iter(changed.items()))
                    named = table if workload.has_several_tables else None
                    label = naming.layout_name(named, storage, table in self._partitioned, taken)
                    taken.add(label)
                    found[label] = self._predicted(label, layout, is_own=False)
        return list(found.values())

    def _keys(self, layout: Layout) -> tuple[str, ...]:
        return tuple(_key(self._workload.storage(layout, name)) for name in self._options)

    def _predicted(self, name: str, layout: Layout, is_own: bool) -> LayoutForecast:
        keys = zip(self._options.items(), self._keys(layout), strict=True)
        chosen = {table: options[key] for (table, options), key in keys}
        queries = {}
        for query, found in self._queries.items():
            work = [chosen[scan.table].table.work[scan] for scan in found.scans]
            seconds = sum(chosen[scan.table].seconds[scan] for scan in found.scans)
            queries[query] = QueryForecast(
                bytes_read=round(sum(each.bytes for each in work)),
                files_read=round(sum(each.files for each in work)),
                seconds=self._latency[query] + seconds,
            )
        return LayoutForecast(
            name=name,
            definition=layout.choices,
            is_own=is_own,
            bytes=round(sum(each.table.bytes for each in chosen.values())),
            files=round(sum(each.table.files for each in chosen.values())),
            partitions=round(sum(each.table.partitions for each in chosen.values())),
            build_seconds=sum(each.build_seconds for each in chosen.values()),
            seconds=sum(self._shares[query] * each.seconds for query, each in queries.items()),
            cost=self._mean_latency + sum(each.cost for each in chosen.values()),
            queries=queries,
        )


def _key(storage: Storage) -> str:
    return storage.model_dump_json(include=set(Storage.model_fields))


def _unique(storages: list[Storage]) -> list[Storage]:
    return list({_key(each): each for each in storages}.values())


def _identity(found: TableForecast, model: TableModel) -> object:
    storage = found.storage
    return (
        (found.format, found.codec, storage.is_iceberg, storage.keep_newest),
        (model.placement(storage), *storage.descending, "/", *storage.bloom_filters),
        storage.row_group_mb if found.has_several_groups else None,
    )


def _is_as_it_is(found: TableForecast, model: TableModel) -> bool:
    """Tell whether a rewrite would only give the table the layout that it has."""
    storage, original, start = found.storage, model.sample.original, model.sample.definition.start
    order, buckets = (original.sort_by, original.bucket_by) if original else ([], [])
    return (
        (found.format, found.codec) == model.encoding(start)
        and (storage.partition_by, storage.sort_by) == (model.present.partition_by, order)
        and storage.bucket_by == buckets
        and not (storage.bloom_filters or storage.row_group_mb)
        and found.files > model.sample.total_files / 2
    )
