"""Works out how each of a table's writers must change for a new layout. It runs nothing."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from harness.maintain.conversion import inserts
from harness.maintain.conversion.inserts import Insert, SelectItem
from harness.results.history import Writer
from harness.sql.spec import Spec, type_sql
from harness.workload.keys import PERIODS, Key

NEW_ROWS = "new_rows"
DYNAMIC = "SET hive.exec.dynamic.partition.mode=nonstrict;"
FROM_STAGING = (
    "It adds files as they are, and those would have the old layout. Put them into a staging "
    "table with the old definition, and INSERT from there."
)
BY_ACTION = {
    "load": FROM_STAGING,
    "add partitions": FROM_STAGING,
    "create": "It creates the table again, in the old layout. Give it the new definition.",
}
MIXED = (
    "It replaces whole partitions, and each new partition also holds other rows, which it would "
    "delete. It must write those rows again too, or else only append."
)
STALE = (
    "A partition for which it has no rows is no longer emptied. Before it replaces earlier rows, "
    "check that none would remain in such a partition."
)


class EngineSyntax(NamedTuple):
    quote: str = "`"
    text_type: str = "STRING"
    names_partitions: bool = True  # whether INSERT has a PARTITION clause
    starts_with_tables: bool = True  # whether the WITH clause comes before INSERT
    can_overwrite_source: bool = False


SYNTAX = {
    "hive": EngineSyntax(can_overwrite_source=True),
    "spark": EngineSyntax(),
    "trino": EngineSyntax('"', "VARCHAR", names_partitions=False, starts_with_tables=False),
}


class WriterChange(NamedTuple):
    remarks: list[str]
    statement: str | None = None  # as it would have to be


def needed(writer: Writer, before: Spec, after: Spec, keys: list[Key]) -> WriterChange | None:
    """Return what has to change in the writer, or None if it works as it is."""
    has_same_keys = list(before.keys) == list(after.keys)
    if writer.action in BY_ACTION:
        old, new = ((x.format, x.bucket_by, x.buckets, x.order) for x in (before, after))
        return None if old == new and has_same_keys else WriterChange([BY_ACTION[writer.action]])
    if has_same_keys:
        return None
    if writer.action not in ("append", "overwrite"):
        return WriterChange(["Check that its conditions still select whole partitions."])
    is_mixed = writer.action == "overwrite" and not before.keys.keys() <= after.keys.keys()
    syntax = SYNTAX.get(writer.engine)
    insert = inserts.parse(writer.statement, writer.engine) if syntax and writer.is_whole else None
    if syntax and insert and (writer.action == "overwrite") == insert.overwrites:
        rewriter = _Rewriter(insert, before, after, keys, syntax)
        if rewriter.is_possible(is_mixed):
            return rewriter.change(is_mixed)
    partitions = f"the partition keys {', '.join(after.keys)}" if after.keys else "no partitions"
    by_hand = f"Change it by hand to write {partitions}, with the columns in the new order."
    risk = [MIXED] if is_mixed else [STALE] if writer.action == "overwrite" else []
    return WriterChange([by_hand, *risk])


@dataclass
class _Rewriter:
    insert: Insert
    before: Spec
    after: Spec
    keys: list[Key]
    syntax: EngineSyntax

    def __post_init__(self) -> None:
        partition = self.insert.partition
        self._fixed = {key: value for key, value in partition.items() if value}
        # The columns that the query gives, in its order.
        self._given = self.insert.columns or [x for x in self.before.types if x not in self._fixed]
        self._static: dict[str, str] = {}  # Hive takes static keys only before the dynamic keys
        for key in self.keys:
            if not (value := self._literal(key)):
                break
            self._static[key.name] = value

    def is_possible(self, is_mixed: bool) -> bool:
        insert, known = self.insert, {*self._given, *self._fixed}
        name = re.escape(insert.target.rpartition(".")[2].strip('`"'))
        source = f"{insert.tables} {insert.query}"
        # `SELECT *` from the table itself would give the columns in the new order.
        reads_itself = "*" in source and re.search(rf"(?i)\b{name}\b", source)
        is_one_partition = self._fixed.keys() == self.before.keys.keys()
        return (
            {key.column for key in self.keys} <= known <= self.before.types.keys()
            and len(insert.items) in (0, len(self._given))
            and not (reads_itself or re.search(rf"(?i)\b{NEW_ROWS}\b", source))
            and not (insert.overwrites and self._opens_a_key())
            and (not is_mixed or (is_one_partition and self.syntax.can_overwrite_source))
            and not (is_mixed and insert.columns)
        )

    def change(self, is_mixed: bool) -> WriterChange:
        insert, remarks, tables = self.insert, [], [self.insert.tables]
        if insert.items and not is_mixed:
            query = self._select(dict(zip(self._given, insert.items, strict=True)), insert.rest)
        else:
            tables.append(f"{NEW_ROWS} ({self._names(self._given)}) AS (\n{insert.query}\n)")
            values = {name: self._names([name]) for name in self._given}
            if is_mixed:  # UNION converts fewer types than INSERT does
                values = {name: self._cast(name, value) for name, value in values.items()}
            items = {name: SelectItem(value) for name, value in values.items()}
            query = self._select(items, f"FROM {NEW_ROWS}")
            if self.syntax.can_overwrite_source:
                remarks.append("A list of columns in a WITH clause needs Hive 4.")
        is_dynamic = len(self._static) < len(self.keys)
        if is_mixed:
            query += f"\nUNION ALL\n{self._other_rows()}"
            extent = "the whole partition" if self._static else "the whole table"
            remarks.append(f"It must now write {extent} again, to keep the other rows in it.")
        if insert.overwrites and is_dynamic:
            remarks.append(STALE)
        named = f"WITH {', '.join(filter(None, tables))}" if any(tables) else ""
        lines = [
            DYNAMIC if is_dynamic and not self._static and self.syntax.names_partitions else "",
            *([named, self._head()] if self.syntax.starts_with_tables else [self._head(), named]),
            f"{query};",
        ]
        return WriterChange(remarks, "\n".join(filter(None, lines)))

    def _opens_a_key(self) -> bool:
        """Tell whether a static key becomes dynamic, with which Spark may empty the whole table."""
        return not (self.syntax.can_overwrite_source or self._fixed.keys() <= self._static.keys())

    @property
    def _written(self) -> list[str]:
        """The columns that the new query gives, in its order."""
        known = {*self._given, *self._fixed, *self.after.keys}
        return [x for x in self.after.types if x in known and x not in self._static]

    def _head(self) -> str:
        insert = self.insert
        head = f"INSERT {'OVERWRITE TABLE' if insert.overwrites else 'INTO'} {insert.target}"
        if self.keys and self.syntax.names_partitions:
            values = {name: f" = {value}" for name, value in self._static.items()}
            named = (self._names([x]) + values.get(x, "") for x in self.after.keys)
            head += f" PARTITION ({', '.join(named)})"
        return f"{head} ({self._names(self._written)})" if insert.columns else head

    def _select(self, given: Mapping[str, SelectItem], rest: str) -> str:
        items = {**given, **{x: SelectItem(self._cast(x, y)) for x, y in self._fixed.items()}}
        for key in self.keys:
            value, alias = items[key.column]
            if key.column in given and key.column not in self.before.keys:
                value = self._cast(key.column, value)
            if key.period:
                text = f"CAST({value} AS {self.syntax.text_type})"
                value, alias = f"regexp_extract({text}, '^({PERIODS[key.period]})', 1)", ""
            items[key.name] = SelectItem(value, alias)
        return f"SELECT {', '.join(''.join(items[name]) for name in self._written)}\n{rest}"

    def _other_rows(self) -> str:
        """Return the query for the rows that share the new partitions, and are not replaced."""
        fixed = (f"`{x}` <=> {self._cast(x, value)}" for x, value in self._fixed.items())
        conditions = [f"`{name}` = {value}" for name, value in self._static.items()]
        where = " AND ".join([*conditions, f"NOT ({' AND '.join(fixed)})"])
        return f"SELECT {self._names(self._written)}\nFROM {self.insert.target} WHERE {where}"

    def _literal(self, key: Key) -> str | None:
        """Return the key's value, if the old PARTITION clause decides it."""
        value = self._fixed.get(key.column)
        if not (value and key.period):
            return value
        found = re.match(rf"['\"]?({PERIODS[key.period]})", value)
        return found and f"'{found[1]}'"

    def _cast(self, column: str, value: str) -> str:
        """Convert a value as the old column did. Trino accepts only values of the right type."""
        type = self.before.types[column]
        is_text = type == "string" and re.fullmatch(r"'[^']*'", value)
        ending = f" AS {type_sql(type)})"
        is_cast = value == f"CAST({self._names([column])}{ending}"
        if is_text or is_cast or "<" in type or not self.syntax.names_partitions:
            return value
        return f"CAST({value}{ending}"

    def _names(self, names: list[str]) -> str:
        return ", ".join(f"{self.syntax.quote}{name}{self.syntax.quote}" for name in names)
