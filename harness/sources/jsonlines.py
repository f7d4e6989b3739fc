"""Reads JSON Lines. Keys match in any letter case, as in Hive."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, NoReturn

import pyarrow as pa
import pyarrow.json

from harness.sources import calendars, limits, types
from harness.sources.file import SourceFile, read_errors
from harness.sources.json_records import Chunk, JsonRecords
from harness.sources.parts import FileId, Part, Piece, pieces
from harness.sources.tally import Reject, RejectKind, Tally, printable
from harness.workload.table import TableDefinition

LONG_WHOLE_NUMBER = re.compile(rb"[:,\[] ?-?\d{16}\d*+(?![.eE])")
ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class InvalidRowError(ValueError):
    """A line is not a valid row."""

    def __init__(self, cause: str, kind: RejectKind = "value") -> None:
        self.cause, self.kind = cause, kind


class Fraction(float):
    """A number that keeps its digits as they are written, since a decimal may need them all."""

    def __init__(self, digits: str) -> None:
        self.digits = digits


class JsonLinesReader:
    def __init__(self, table: TableDefinition, tally: Tally) -> None:
        self._table, self._tally, self._schema = table, tally, types.schema(table)
        typed = [(each, types.arrow(each.type)) for each in table.columns]
        self._keys = pa.schema([(column.stored_name, type) for column, type in typed])
        # The keys as the files most likely spell them.
        self._spelled = pa.schema([((x.headers or [x.name])[0], type) for x, type in typed])

    def parts(self, files: Iterable[tuple[FileId, SourceFile]]) -> Iterator[Part | Piece]:
        """Yield the rows and the files. Hive fails on invalid lines, so its copy omits them."""
        for id, source in files:
            with source.on_disk() as file, tempfile.TemporaryFile() as kept:
                with file.text(self._table.files.encoding) as text:
                    lines, rows = self._tally.lines, self._tally.rows
                    records = JsonRecords(text, id.name)
                    for chunk in records.chunks(len(str(self._keys)) // 10):
                        batch, good = self._rows(chunk, id.name)
                        kept.write("".join(good).encode())
                        yield Part.from_file(id, batch)
                is_whole = self._tally.lines - lines == self._tally.rows - rows
                is_whole &= not records.is_reshaped and self._table.files.encoding == "utf-8"
                with read_errors(id.name):
                    if is_whole and not file.codec:
                        yield from pieces(id, file.content, "none")
                    elif is_whole and (codec := file.codec) and codec.hadoop_reads:
                        yield from pieces(id, file.content, codec.name, codec.suffixes[0])
                    else:
                        self._tally.rewritten_files.append(id.name)
                        yield from pieces(id, kept, "none")

    def _rows(self, chunk: Chunk, file: str) -> tuple[pa.RecordBatch, list[str]]:
        """Return the valid rows, and the lines that they came from."""
        lines = chunk.lines
        self._tally.lines += len(lines)
        if (batch := parse_at_once(lines, self._spelled)) is not None:
            self._tally.rows += len(batch)
            return batch.rename_columns(self._schema.names), lines
        rows, good, rejects, keys = [], [], [], pa.struct(self._keys)
        for number, line in zip(chunk.numbers, lines, strict=True):
            if not line.strip():
                self._tally.blank_lines += 1
                continue
            try:
                found = parsed(line)
                rows.append(_value(found, keys, ""))
            except InvalidRowError as error:
                shown = printable(line.rstrip())
                rejects.append(Reject(file, number, error.cause, shown, error.kind))
                continue
            good.append(line)
            if len(unused := self._tally.unused_columns) < limits.COLUMNS:
                unused.update(key for key in found if keys.get_field_index(key.lower()) < 0)
        self._tally.reject(rejects)
        self._tally.rows += len(rows)
        return pa.record_batch(pa.array(rows, keys).flatten(), self._schema), good


def parse_at_once(lines: list[str], schema: pa.Schema) -> pa.RecordBatch | None:
    """Parse with Arrow, which is much faster. Return None unless every line fits the schema."""
    try:
        data = "".join(lines).encode()
        if "double" in str(schema) and LONG_WHOLE_NUMBER.search(data):
            return None
        table = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
    except (UnicodeEncodeError, pa.ArrowException):
        return None
    if len(table) != len(lines) or any(line[0] != "{" for line in lines):
        return None
    batch = table.combine_chunks().to_batches()[0].cast(schema)
    return batch if all(map(calendars.are_in_range, batch.columns)) else None


def parsed(line: str) -> dict[str, Any]:
    try:
        found = _DECODER.decode(line)
        # A lone surrogate is invalid, whether it comes from an undecodable byte or an escape.
        (json.dumps(found, ensure_ascii=False) if ESCAPED_SURROGATE.search(line) else line).encode()
    except UnicodeError:
        raise InvalidRowError("not valid text in its encoding", "encoding") from None
    except InvalidRowError:
        raise
    except (ValueError, RecursionError):
        raise InvalidRowError("not one JSON object") from None
    if not isinstance(found, dict):
        raise InvalidRowError("not one JSON object")
    return found


def _refuse(constant: str) -> NoReturn:
    raise InvalidRowError(f"{constant}, which is no JSON and which Hive cannot read")


_DECODER = json.JSONDecoder(parse_float=Fraction, parse_constant=_refuse)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def _value(value: Any, type: pa.DataType, key: str) -> Any:
    if value is None:
        return None
    if pa.types.is_struct(type) and isinstance(value, dict):
        found = {name.lower(): each for name, each in value.items()}
        if len(found) < len(value):
            raise InvalidRowError(
                "two keys that differ only in letter case, which Hive takes for one"
            )
        fields = (type[at] for at in map(type.get_field_index, found) if at >= 0)
        return {x.name: _value(found[x.name], x.type, key or x.name) for x in fields}
    if pa.types.is_map(type) and isinstance(value, dict):
        keys = (
            int(x) if pa.types.is_integer(type.key_type) and x.isdecimal() else x for x in value
        )
        pairs = zip(keys, value.values(), strict=True)
        return [(_value(x, type.key_type, key), _value(y, type.item_type, key)) for x, y in pairs]
    if pa.types.is_list(type) and isinstance(value, list):
        return [_value(each, type.value_type, key) for each in value]
    try:
        return _scalar(value, type)
    except (ValueError, TypeError, ArithmeticError):
        raise InvalidRowError(f"{key} has a value that is no {types.hive(type)}") from None


def _scalar(value: Any, type: pa.DataType) -> Any:
    """Convert a value. Raise ValueError if the type cannot hold it exactly."""
    kind = value.__class__
    if pa.types.is_string(type):
        return value if kind is str else _ENCODER.encode(value)
    if pa.types.is_boolean(type) and kind is bool:
        return value
    if pa.types.is_integer(type) and kind is int and max(value, ~value) < 2 ** (type.bit_width - 1):
        return value
    if pa.types.is_floating(type) and kind in (int, Fraction) and float(value) == value:
        return float(value)
    if pa.types.is_decimal(type) and kind in (int, Fraction, str):
        return pa.scalar(Decimal(value.digits if kind is Fraction else value), type).as_py()
    if pa.types.is_date(type):
        return date.fromisoformat(value)
    if pa.types.is_timestamp(type):
        time = datetime.fromisoformat(value)
        return time.astimezone(UTC) if time.tzinfo else time
    raise ValueError
