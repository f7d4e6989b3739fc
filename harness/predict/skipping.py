"""The conditions of a scan that let an engine skip a part of a table."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from sqlglot import exp

from harness.engines.pushdown import FormatRules, Pushdown
from harness.predict import scans
from harness.predict.scans import Condition, TableScan
from harness.sql import comparisons, dialect, names
from harness.sql.comparisons import ColumnTest, Types, kind
from harness.workload.layout import Storage
from harness.workload.table import TableDefinition

# Why a condition is not tested against minimums and maximums.
Obstacle = Literal["format", "form", "wrapper", "operator", "type", "or"]


@dataclass(frozen=True)
class Skipping:
    partitions: tuple[Condition, ...] = ()
    buckets: tuple[Condition, ...] = ()
    statistics: tuple[Condition, ...] = ()
    bloom_filters: tuple[Condition, ...] = ()
    by_page: bool = False
    whole_stripes: bool = False
    discarding: tuple[Condition, ...] = ()  # these make the engine drop its filter on the files


@dataclass(frozen=True)
class StoredCondition:
    """A condition as the engine meets it, where a view computes the derived columns."""

    condition: Condition  # with the query's own `sql`, and the stored columns
    node: exp.Expr  # shared, so do not change it
    computed: tuple[str, ...]  # the derived columns that were replaced
    leaves: tuple[ColumnTest | None, ...]
    kinds: tuple[str, ...]  # the type of each leaf's column

    def is_on(self, keys: set[str]) -> bool:
        return bool(self.condition.columns) and self.condition.columns <= keys

    def obstacle(self, rules: FormatRules | None) -> tuple[Obstacle | None, ColumnTest | None]:
        if not rules:
            return "format", None
        for leaf, type in zip(self.leaves, self.kinds, strict=True):
            if not leaf:
                return "form", None
            if leaf.wrapper and leaf.wrapper not in rules.unwraps:
                return "wrapper", leaf
            if leaf.operator not in rules.operators:
                return "operator", leaf
            if type not in rules.types:
                return "type", leaf
        is_one_column = len(self.condition.columns) == 1
        return None if rules.or_across_columns or is_one_column else "or", None

    def discards(self, rules: FormatRules) -> bool:
        lenient = replace(rules, types=rules.types | rules.discarding_types)
        return not (rules.discarding_types.isdisjoint(self.kinds) or self.obstacle(lenient)[0])


def of(
    scan: TableScan, table: TableDefinition, storage: Storage, format: str, rules: Pushdown
) -> Skipping:
    """Sort the conditions by their use. One may have several, and each keeps its `sql`."""
    own = format_rules(storage, format, rules)
    every = [stored(each, table, storage) for each in scan.conditions]
    keys = {key.column for key in storage.keys if not key.period}
    in_files = [each for each in every if not each.is_on(keys)]
    usable = [each.condition for each in in_files if not each.obstacle(own)[0]]
    partitions = [each.condition for each in every if each.is_on(keys)]
    if storage.is_iceberg:
        partitions += [each for each in usable if _prunes_hidden(each, storage)]
    discarding = tuple(each.condition for each in in_files if own and each.discards(own))
    equal = [each.condition for each in in_files if each.condition.values]
    buckets = tuple(each for each in equal if each.column in storage.bucket_by)
    prunes = len({x.column for x in buckets}) == len(storage.bucket_by) <= rules.bucket_columns
    blooms = storage.bloom_filters if own and own.bloom_filters else []
    return Skipping(
        partitions=tuple(partitions),
        buckets=buckets if prunes else (),
        statistics=() if discarding else tuple(usable),
        bloom_filters=tuple(each for each in usable if each.values and each.column in blooms),
        by_page=bool(own and own.by_page),
        whole_stripes=bool(own and own.whole_stripes),
        discarding=discarding,
    )


def format_rules(storage: Storage, format: str, rules: Pushdown) -> FormatRules | None:
    return rules.formats.get(storage.format if storage.is_iceberg else format)


def stored(condition: Condition, table: TableDefinition, storage: Storage) -> StoredCondition:
    computed = tuple(
        (each.name, f"CAST({each.expression}\n AS {each.type})")
        for each in table.derived
        if each.name in condition.columns and each.name not in storage.keyed_columns
    )
    return _stored(condition, computed, tuple(table.types.items()))


@lru_cache(maxsize=4096)
def _stored(
    condition: Condition, computed: tuple[tuple[str, str], ...], typed: tuple[tuple[str, str], ...]
) -> StoredCondition:
    types: Types = dict(typed)
    values = {name: names.parsed(sql) for name, sql in computed}
    if not all(values.values()):
        return StoredCondition(condition, dialect.parse(condition.sql), (), (None,), ("",))

    def value(node: exp.Expr) -> exp.Expr:
        new = values.get(node.name) if isinstance(node, exp.Column) else None
        return new.copy() if new else node

    node = dialect.parse(condition.sql).transform(value)
    leaves = tuple(comparisons.leaves(node, types))
    kinds = tuple(kind(types.get(each.column, "")) if each else "" for each in leaves)
    own = replace(scans.condition(node, types), sql=condition.sql)
    return StoredCondition(own, node, tuple(values), leaves, kinds)


def _prunes_hidden(condition: Condition, storage: Storage) -> bool:
    return any(
        key.column == condition.column and (key.period != "bucket" or condition.values)
        for key in storage.keys
    )
