"""What one condition lets an engine skip in one table, and why, in words."""

from dataclasses import dataclass

from sqlglot import exp

from harness.engines.pushdown import FormatRules, Pushdown
from harness.predict import skipping
from harness.predict.scans import Condition, TableScan
from harness.predict.skipping import Skipping, StoredCondition
from harness.results.forecast import Effect
from harness.sql import comparisons, filters, reads
from harness.sql.comparisons import TEXTS, ColumnTest
from harness.workload.layout import Storage
from harness.workload.table import TableDefinition

NAMES = {"orc": "ORC", "parquet": "Parquet", "iceberg": "Iceberg"}


@dataclass(frozen=True)
class ScannedTable:
    """A table as one layout stores it and one engine reads it."""

    definition: TableDefinition
    storage: Storage
    format: str
    rules: Pushdown

    @property
    def format_rules(self) -> FormatRules | None:
        return skipping.format_rules(self.storage, self.format, self.rules)

    def stored(self, condition: Condition) -> StoredCondition:
        return skipping.stored(condition, self.definition, self.storage)

    def skipping(self, *conditions: Condition) -> Skipping:
        scan = TableScan(self.definition.name, frozenset(), conditions)
        return skipping.of(scan, self.definition, self.storage, self.format, self.rules)


def explained(condition: Condition, skips: Skipping, table: ScannedTable) -> tuple[Effect, str]:
    stored = table.stored(condition)
    own, storage = stored.condition, table.storage
    columns = " and ".join(sorted(own.columns))
    if own in skips.partitions:
        keys = ", ".join(str(key) for key in storage.keys if key.column in own.columns)
        return "partitions", f"The table is partitioned by {keys}."
    if own in skips.buckets:
        return "buckets", f"The table is bucketed by {', '.join(storage.bucket_by)}."
    effect: Effect = "row groups"
    if own not in skips.statistics:
        effect, reason = "nothing", _obstacle(stored, skips, table)
    elif own.column and storage.sort_by[:1] == [own.column]:
        reason = f"The files are sorted by {columns}."
    elif own in skips.bloom_filters:
        effect, reason = "bloom filters", f"The files have bloom filters on {columns}."
    elif own.column in storage.sort_by:
        reason = f"The files are sorted by {storage.sort_by[0]} first, so little may be skipped."
    else:
        reason = f"The files are not sorted by {columns}, so little may be skipped."
    return effect, " ".join([reason, *_missed_keys(own, skips, table)])


def _obstacle(stored: StoredCondition, skips: Skipping, table: ScannedTable) -> str:
    name = NAMES.get(table.format, table.format)
    if stored.condition in skips.discarding:
        return (
            f"The engine cannot test {_types(stored)} in {name}, and this condition makes it "
            "discard the filter of the other conditions too."
        )
    match stored.obstacle(table.format_rules):
        case None, _:
            columns = " and ".join(sorted({x for each in skips.discarding for x in each.columns}))
            return f"The condition on {columns} makes the engine discard its whole {name} filter."
        case "format", _:
            return f"Files of the format {name} have no minimums and maximums to skip by."
        case "wrapper", ColumnTest() as test:
            return _wrapped(test, stored, table)
        case "operator", ColumnTest(operator="prefix"):
            return f"The engine does not test LIKE against the minimums and maximums of {name}."
        case "operator", _:
            return "The engine cannot test such a pattern against minimums and maximums."
        case "type", _:
            return f"The engine cannot test {_types(stored)} in {name}."
        case "or", _:
            return "The engine does not skip by an OR of different columns."
        case _:
            return "It does not compare one column with a constant."


def _types(stored: StoredCondition) -> str:
    types = " or ".join(sorted(set(stored.kinds) - {""})).upper()
    return f"a column of the type {types}" if types else "a field of a nested column"


def _wrapped(test: ColumnTest, stored: StoredCondition, table: ScannedTable) -> str:
    if stored.computed:
        return f"The files do not hold {stored.computed[0]}, which is computed from {test.column}."
    if test.wrapper not in ("conversion", "widening", "midnight"):
        return f"{test.column} is inside an expression, which has no minimum and maximum."
    return f"Each value of {test.column} is converted to another type before it is compared."


def caveats(condition: Condition, table: ScannedTable) -> list[str]:
    """Say where a rewrite depends on how text is written, which later rows may change."""
    stored = table.stored(condition)
    columns = {
        test.column
        for test, type in zip(stored.leaves, stored.kinds, strict=True)
        if test and type in TEXTS
        if test.wrapper not in (None, "start")
        or test.operator == "range"
        or any(each.is_number for each in test.constants)
    }
    return [
        f"A rewrite passes the same rows only while all values of {each} are written alike."
        for each in sorted(columns)
    ]


def _missed_keys(own: Condition, skips: Skipping, table: ScannedTable) -> list[str]:
    """Name each partition key that has the condition's source, and that nothing prunes by."""
    sources = {x.name: filters.columns_in(x.expression) for x in table.definition.derived}
    pruned = {column for each in skips.partitions for column in each.columns}
    return [
        f"It prunes no partitions, which takes a condition on {wanted} alone."
        for key in table.storage.keys
        if own.columns & sources.get(key.column, {key.column}) and key.column not in pruned
        if (wanted := key.column if table.storage.is_iceberg else key.name) not in own.columns
    ]


def stranded(condition: exp.Expr) -> str:
    """Say why a condition reaches the scan of no table."""
    if condition.find(exp.Query):
        return "It has a subquery, so it is tested only after the rows are read."
    if reads.has_aggregate(condition):
        return "It tests an aggregate, which is known only after all rows are read."
    if not comparisons.is_per_row(condition):
        return "Its value does not follow from the row alone."
    if len({each.table for each in condition.find_all(exp.Column)}) > 1:
        return "It needs columns of several tables, so it is tested only in their join."
    return (
        "It could not be followed to a table, and so is taken to skip nothing. A LIMIT, a window, "
        "an aggregate, a LATERAL VIEW or an outer join may stand in the way."
    )
