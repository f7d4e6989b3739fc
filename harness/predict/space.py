"""The ways of storing one table that are worth predicting, given the queries that read it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import permutations, product
from typing import Any

from harness.formats.hive import inheritance
from harness.layouts.partitions import ICEBERG_LIMIT, LIMITS
from harness.predict import skipping
from harness.predict.sample import SampleNeeds
from harness.predict.scans import TableScan
from harness.predict.selection import position_test
from harness.predict.tables import TableModel
from harness.sql.spec import Spec
from harness.workload.keys import PERIODS, Key
from harness.workload.layout import Storage
from harness.workload.table import TableDefinition

MOST_FILTERED, MOST_ORDERED = 3, 5  # columns
MOST_PLACEMENTS = 30
TINY_PARTITION_BYTES = 4 * 10**6  # as text. In ORC or Parquet, that is well under 1 MB
CODECS = {"orc": [None, "zstd", "snappy"], "parquet": [None, "zstd", "gzip"]}
GROUP_MB = {"orc": [None, 16, 4], "parquet": [None, 32, 8, 4]}
BUCKETS, SMALLER_FILES = 16, 4
UNSORTABLE = ("array", "map", "struct", "uniontype", "binary")
MAY_HOLD_DATES = ("date", "timestamp", "string", "varchar", "int", "bigint")
NOT_KEYS = ("float", "double", "decimal", "timestamp")
Weights = Mapping[TableScan, float]
Choices = dict[str, Any]


def needs(
    table: TableDefinition, scans: Weights, own: Iterable[Storage], with_iceberg: bool
) -> SampleNeeds:
    conditions = [condition for scan in scans for condition in scan.conditions]
    tests = [*(each.sql for each in conditions), *filter(None, map(position_test, conditions))]
    keys = [Key(each.column) for each in conditions if each.column]
    for storage in own:
        keys += [*storage.keys, *map(Key, storage.arranged_by)]
    dated = (x for x in _filtered(table, scans) if table.types[x].startswith(MAY_HOLD_DATES))
    keys += [x for name in dated if with_iceberg for x in _hidden_keys(table, name)]
    keys += [x for name in _present_keys(table, own) for x in _periods(table, name)]
    usable = (key for key in keys if not table.types[key.column].startswith(UNSORTABLE))
    return SampleNeeds(list(dict.fromkeys(tests)), list({key.name: key for key in usable}.values()))


class Space:
    def __init__(self, model: TableModel, scans: Weights, with_iceberg: bool) -> None:
        self._model, self._scans, self._with_iceberg = model, scans, with_iceberg
        self._table = model.sample.definition
        self._stored = {column.name for column in self._table.columns}
        skipped = Counter[str]()
        for scan, weight in scans.items():
            for each in (x for x in scan.conditions if x.column in _filtered(self._table, scans)):
                skipped[str(each.column)] += weight * (1 - model.matches.share((each,)))  # type: ignore[assignment]
        self._filtered = [name for name, gain in skipped.most_common(MOST_ORDERED) if gain]

    def storages(self, is_wide: bool) -> Iterator[Storage]:
        """Yield the table in each format as it is arranged now, and with `is_wide` all the rest."""
        original, now = self._original(), self._now()
        if not original or inheritance.can_compact(original):
            size = {"source_mb_per_file": inheritance.MB_PER_FILE}
            yield Storage(**now | size, format=self._table.start.format)
        for placed in [now, *(self._placements(now) if is_wide else [])][:MOST_PLACEMENTS]:
            for format in CODECS:
                choices = product(CODECS[format], GROUP_MB[format]) if is_wide else [(None, None)]
                for codec, group_mb in choices:
                    storage = Storage(**placed, format=format, codec=codec, row_group_mb=group_mb)
                    yield storage
                    if not group_mb and is_wide and (blooms := self._bloom_filters(storage)):
                        yield storage.model_copy(update={"bloom_filters": blooms})
        if self._with_iceberg:
            yield from self._iceberg()

    def _original(self) -> Spec | None:
        """Return the user's table, unless the workload omits a partition, bucket or sort column."""
        original = self._model.sample.original
        if original and {*original.keys, *original.bucket_by, *original.sort_by} <= self._stored:
            return original
        return None

    def _now(self) -> Choices:
        if original := self._original():
            choices = inheritance.arranged_like(original, "orc").choices
            return {key: value for key, value in choices.items() if key != "format"}
        keys = self._table.start.partition_by
        return {"source_mb_per_file": inheritance.MB_OF_ROWS_PER_FILE, "partition_by": keys}

    def _placements(self, now: Choices) -> Iterator[Choices]:
        """Vary the keys and the order together, the likeliest to help first, and then the rest."""
        sortable = [name for name in self._filtered if name in self._stored][:MOST_FILTERED]
        orders = [[], *([name] for name in sortable), *map(list, permutations(sortable, 2))]
        keys = list(self._partition_keys(now.get("partition_by", [])))
        pairs = sorted(product(range(len(orders)), range(len(keys))), key=sum)
        plain = {"source_mb_per_file": now["source_mb_per_file"]}
        placed = [
            plain | {"partition_by": keys[key], "sort_by": orders[order]}
            for order, key in pairs
            if set(keys[key]).isdisjoint(orders[order])
        ]
        smaller = {"source_mb_per_file": now["source_mb_per_file"] // SMALLER_FILES // 2}
        more = [each | smaller for each in placed if not each["partition_by"]]
        bucketed = (
            plain | {"partition_by": keys[0], "bucket_by": [x], "buckets": BUCKETS, "sort_by": [x]}
            for x in sortable
            if x not in keys[0]
        )
        yield from placed[: MOST_PLACEMENTS * 2 // 3]
        yield from (each for each in bucketed if self._prunes_buckets(each))
        yield from more

    def _partition_keys(self, now: list[str]) -> Iterator[list[str]]:
        """Yield the present keys, finer ones that queries prune by, and coarser ones."""
        types = self._table.types
        wanted = [x for x in self._filtered if x not in now and not types[x].startswith(NOT_KEYS)]
        options = [[*now, name] for name in wanted[:MOST_FILTERED]]
        options += [now[:kept] for kept in reversed(range(len(now)))]
        for at, name in enumerate(now):
            options += [[*now[:at], str(key)] for key in _periods(self._table, name)]
        options += [[name] for name in wanted[:MOST_FILTERED] if now]
        yield now
        for keys in options:
            parsed = list(map(Key.parse, keys))
            if not keys or (self._stored - set(keys) and self._fits(parsed, LIMITS["dynamic"])):
                yield keys

    def _fits(self, keys: list[Key], limit: int) -> bool:
        if any(key.name not in self._model.sample.rows.column_names for key in keys):
            return False
        count = self._model.ranked.distinct_in_table([key.name for key in keys])
        return 1 < count <= min(limit, self._model.text_bytes / TINY_PARTITION_BYTES)

    def _bloom_filters(self, storage: Storage) -> list[str]:
        """Return the columns that are looked up, and whose values the order does not gather."""
        if storage.format != "orc":
            return []
        looked_up = {x.column for scan in self._scans for x in scan.conditions if x.values}
        arranged = {*storage.sort_by[:1], *storage.partition_by}
        return [x for x in self._filtered if x in looked_up & self._stored - arranged][:2]

    def _prunes_buckets(self, placed: Choices) -> bool:
        storage, rules = Storage(**placed, format="orc"), self._model.rules
        return any(skipping.of(x, self._table, storage, "orc", rules).buckets for x in self._scans)

    def _iceberg(self) -> Iterator[Storage]:
        keys: list[list[str]] = [[]]
        for name in self._filtered[:MOST_FILTERED]:
            fitting = (x for x in _hidden_keys(self._table, name) if self._fits([x], ICEBERG_LIMIT))
            keys += [[str(key)] for key in fitting][:1]
        orders = [[], *([name] for name in self._filtered[:2] if name in self._stored)]
        for partition_by, sort_by in product(keys, orders):
            yield Storage(format="iceberg", partition_by=partition_by, sort_by=sort_by)


def _filtered(table: TableDefinition, scans: Weights) -> list[str]:
    names = (each.column for scan in scans for each in scan.conditions if each.column)
    return [name for name in dict.fromkeys(names) if not table.types[name].startswith(UNSORTABLE)]


def _present_keys(table: TableDefinition, own: Iterable[Storage]) -> list[str]:
    """Guess the user's partition keys before the table is read: its own layouts keep them."""
    keys = (key for storage in (table.start, *own) for key in storage.keys if not key.period)
    return list(dict.fromkeys(key.column for key in keys if table.is_kept or table.start_keys))


def _periods(table: TableDefinition, name: str) -> list[Key]:
    keys = [Key(name, period) for period in PERIODS if table.types[name].startswith(MAY_HOLD_DATES)]
    return [key for key in keys if key.name not in table.types]


def _hidden_keys(table: TableDefinition, name: str) -> list[Key]:
    """Return Iceberg's keys for a column, the finest first."""
    if table.types[name] in ("date", "timestamp"):
        return [Key(name, period) for period in ("day", "month", "year")]
    return [Key(name), *([Key(name, "truncate", 10)] if table.types[name] == "string" else [])]
