"""Reads Parquet and ORC files."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from harness.errors import InputError
from harness.sources import calendars, containers, limits, types
from harness.sources.containers import Container
from harness.sources.file import SourceFile
from harness.sources.parts import FileId, Part, Piece, pieces
from harness.sources.tally import Tally
from harness.workload.columns import Column
from harness.workload.table import TableDefinition

BATCH_BYTES, MOST_ROWS, ROWS_MEASURED = 8 * 2**20, 16_384, 16


class ColumnarReader:
    def __init__(self, table: TableDefinition, tally: Tally) -> None:
        self._table, self._tally, self._schema = table, tally, types.schema(table)

    def parts(self, files: Iterable[tuple[FileId, SourceFile]]) -> Iterator[Part | Piece]:
        for id, source in files:
            with source.seekable() as content:
                file = containers.opened(self._table.files.format, content, id.name)
                rows = unpacked = 0
                for batch in self._batches(file, id.name) if file.rows else []:
                    rows, unpacked = rows + len(batch), unpacked + batch.nbytes
                    # Repetitive values compress without bound, so only the total size is limited.
                    limits.check_values(unpacked * file.rows // max(rows, MOST_ROWS), id.name)
                    self._tally.rows += len(batch)
                    self._tally.lines += len(batch)
                    yield Part.from_file(id, batch)
                if rows != file.rows:
                    raise OSError(f"its footer counts {file.rows:,} rows, and it has {rows:,}")
                yield from pieces(id, content, file.codec)

    def _batches(self, file: Container, name: str) -> Iterator[pa.RecordBatch]:
        found = self._fields(file, name)
        wanted = list(filter(None, found))
        try:
            first = next(file.batches(wanted, ROWS_MEASURED), None)
            rows = BATCH_BYTES * len(first) // max(1, first.nbytes) if first else 1
            for batch in file.batches(wanted, min(max(1, rows), MOST_ROWS)):
                columns = zip(self._table.columns, found, strict=True)
                values = [self._values(file, batch, *each, name) for each in columns]
                yield pa.record_batch(values, self._schema)
        except pa.ArrowException as error:
            remedy = "If the file is truncated or damaged, copy it again."
            if "out of range for nanosecond" in str(error):
                remedy = (
                    "Only ORC times from 1678 to 2261 can be read. Use --leave-out for that column."
                )
            raise InputError(f"Cannot read {name}: {error}. {remedy}") from None

    def _fields(self, file: Container, name: str) -> list[str | None]:
        """Return each column's field. Hive matches by name in any letter case, or by position."""
        names = {each.lower(): each for each in file.schema.names}
        keys = [column.stored_name for column in self._table.columns]
        if file.is_positional and not names.keys() & set(keys):
            positions = (f"_col{at}" for at in range(len(keys)))
            keys = ["" if x.is_from_path else next(positions) for x in self._table.columns]
        found = [names.pop(key, None) for key in keys]
        for column, field in zip(self._table.columns, found, strict=True):
            if not (field or column.may_be_absent):
                raise InputError(
                    f"{name} has no column {column.stored_name}. Mark the column as `optional` in "
                    "workload.yaml, or run `harness init` again."
                )
        self._tally.unused_columns.update(names.values())
        return found

    def _values(
        self, file: Container, batch: pa.RecordBatch, column: Column, field: str | None, name: str
    ) -> pa.Array:
        target = types.arrow(column.type)
        if not field or pa.types.is_null(batch[field].type):
            return pa.nulls(len(batch), target)
        values = batch[field]
        try:
            values.validate(full=True)
        except pa.ArrowInvalid as error:
            raise InputError(
                f"{name}: the column {field} has a value that is not a valid {column.type} "
                f"({error}). Write the file again, or run `harness init` with --leave-out "
                f"{field!r}."
            ) from None
        try:
            if not column.is_from_path and not is_widening(values.type, target):
                raise pa.ArrowInvalid("another type")
            if any(map(pa.types.is_temporal, types.leaves(values.type))):
                values = self._with_times(values, file.clocks(field), column, name)
            return values.view(lowered(values.type)).cast(target)
        except pa.ArrowException as error:
            raise InputError(
                f"{name}: the column {field} is {values.type}, and cannot be read as {column.type} "
                f"({error}). Run `harness init` again, if necessary with --leave-out {field!r}."
            ) from None

    def _with_times(
        self, values: pa.Array, clocks: Iterator[calendars.Clock], column: Column, name: str
    ) -> pa.Array:
        times = calendars.TimeCorrector()
        try:
            values = times.corrected(values, clocks)
        except calendars.OutOfRangeError:
            raise InputError(
                f"{name}: the column {column.name} has infinity or a year outside 1 to 9999, which "
                "Hive cannot store. Correct the file, or run `harness init` with --leave-out."
            ) from None
        if times.is_cut:
            self._tally.cut_columns.add(column.name)
        self._tally.has_unstated_gregorian |= times.has_unstated_gregorian
        return values


def lowered(type: pa.DataType) -> pa.DataType:
    """Return the type with the names of struct fields in lower case, as Hive has them."""
    if pa.types.is_struct(type):
        return pa.struct([x.with_name(x.name.lower()).with_type(lowered(x.type)) for x in type])
    if pa.types.is_map(type):
        return pa.map_(lowered(type.key_type), lowered(type.item_type))
    if pa.types.is_list(type):
        return pa.list_(lowered(type.value_type))
    return pa.large_list(lowered(type.value_type)) if pa.types.is_large_list(type) else type


def common(one: pa.DataType, other: pa.DataType) -> pa.DataType | None:
    """Return a type that holds the values of both types, or None."""
    if any(map(pa.types.is_decimal, (one, other))) and any(map(pa.types.is_floating, (one, other))):
        return None  # a double would round the decimal's digits
    try:
        schemas = [pa.schema([("value", each)]) for each in (one, other)]
        return pa.unify_schemas(schemas, promote_options="permissive")[0].type
    except pa.ArrowException:
        return None


def is_widening(type: pa.DataType, target: pa.DataType) -> bool:
    try:
        has_untyped_part = any(map(pa.types.is_null, types.leaves(type)))
        return common(types.arrow(types.hive(type)), target) == target or has_untyped_part
    except types.UnsupportedTypeError:
        return False
