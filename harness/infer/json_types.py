"""Infers the types that hold every value of JSON Lines files."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from harness.errors import InputError
from harness.infer.options import ReadingOptions
from harness.sources import jsonlines, limits, types
from harness.sources.diagnostics import listed
from harness.sources.file import SourceFile
from harness.sources.json_records import JsonRecords

MOST_FIELDS = 200  # an object with more keys is a map
DEEPEST = 20


@dataclass
class JsonShape:
    """The kinds of values that were seen at one position in the objects."""

    spelling: str = ""
    file: str = ""
    kinds: set[str] = field(default_factory=set)
    fields: dict[str, "JsonShape"] = field(default_factory=dict)
    item: "JsonShape | None" = None  # of an array, or of a map

    def add(self, value: Any, file: str, depth: int = 0) -> None:
        if isinstance(value, dict | list) and depth > DEEPEST:
            self.kinds.add("string")
        elif isinstance(value, list):
            self.kinds.add("array")
            self._add_items(value, file, depth)
        elif isinstance(value, dict):
            self.kinds.add("object")
            self._add_fields(value, file, depth)
        elif value is not None:
            self.kinds.add(_kind(value))

    def _add_items(self, items: Any, file: str, depth: int) -> None:
        self.item = self.item or JsonShape()
        for each in items:
            self.item.add(each, file, depth + 1)

    def _add_fields(self, value: dict[str, Any], file: str, depth: int) -> None:
        if self.item:
            return self._add_items(value.values(), file, depth)
        for key, each in value.items():
            if (own := self.fields.get(key.lower())) is None:
                own = self.fields[key.lower()] = JsonShape(key, file)
                is_field = len(self.fields) <= MOST_FIELDS and types.FIELD_NAME.fullmatch(key)
                if depth and not is_field:
                    self.item = JsonShape()
            own.add(each, file, depth + 1)
        return self._make_map() if self.item else None

    def _make_map(self) -> None:
        self.item = self.item or JsonShape()
        for own in self.fields.values():
            self.item.absorb(own)
        self.fields = {}

    def absorb(self, other: "JsonShape") -> None:
        self.kinds |= other.kinds
        for key, own in other.fields.items():
            self.fields.setdefault(key, JsonShape(own.spelling)).absorb(own)
        if other.item:
            self.item = self.item or JsonShape()
            self.item.absorb(other.item)
        if self.item or len(self.fields) > MOST_FIELDS:
            self._make_map()

    @property
    def type(self) -> pa.DataType:
        item = self.item.type if self.item else pa.string()
        if self.kinds == {"array"}:
            return pa.list_(item)
        if self.kinds == {"object"}:
            fields = [(key, own.type) for key, own in self.fields.items()]
            return pa.struct(fields) if fields else pa.map_(pa.string(), item)
        holders = (type for type, held in HOLDS.items() if self.kinds and self.kinds <= held)
        return next(holders, pa.string())

    @property
    def is_mixed(self) -> bool:
        if pa.types.is_string(self.type):
            return bool(self.kinds - {"string"})
        return any(each.is_mixed for each in filter(None, [self.item, *self.fields.values()]))


HOLDS = {
    pa.bool_(): {"boolean"},
    pa.int64(): {"whole", "past a double"},
    pa.decimal128(38, 0): {"whole", "past a double", "past 64 bits"},
    pa.float64(): {"whole", "fraction"},
}


def _kind(value: object) -> str:
    if type(value) is not int:
        return {"bool": "boolean", "Fraction": "fraction"}.get(type(value).__name__, "string")
    bounds = {"whole": 2**53, "past a double": 2**63, "past 64 bits": 10**38}
    return next((kind for kind, bound in bounds.items() if -bound <= value < bound), "too long")


class Shapes:
    def __init__(self, options: ReadingOptions) -> None:
        self._options, self._lines = options, JsonShape()
        self._known: pa.Schema | None = None

    def add(self, file: SourceFile, encoding: str) -> None:
        """Add the file's objects. Other lines are rejected later, by the reader."""
        with file.text(encoding) as text:
            for _, lines in JsonRecords(text, file.name).chunks(limits.COLUMNS // 10):
                if self._known and jsonlines.parse_at_once(lines, self._known) is not None:
                    continue
                for line in lines:
                    with suppress(jsonlines.InvalidRowError):
                        self._lines.add(jsonlines.parsed(line), file.name)
                    limits.check_columns(len(self._lines.fields), file.name)
                self._known = _as_seen(self._lines)

    def fields(self) -> dict[str, tuple[str, str, str]]:
        """Return each key's spelling, its type, and the first file that has it."""
        found = {}
        for key, own in self._lines.fields.items():
            if not self._options.leaves_out(key):
                is_text = key in map(str.lower, self._options.texts)
                found[key] = own.spelling, "string" if is_text else types.hive(own.type), own.file
        if self._options.nulls:
            raise InputError("--null applies only to text files. In JSON, only `null` means NULL.")
        return found

    def notes(self) -> Iterator[str]:
        if mixed := [key for key, own in self._lines.fields.items() if own.is_mixed]:
            yield f"{listed(mixed)}: the values have different types, so they are kept as text."
        if self._lines.fields:
            yield "JSON has no date type, so dates are strings. To set types, add --schema FILE."


def _as_seen(lines: JsonShape) -> pa.Schema:
    """Return a schema that accepts only the keys and types that were already seen."""

    def of(shape: JsonShape) -> pa.DataType:
        if shape.kinds == {"object"} and not shape.item:
            return pa.struct([(own.spelling, of(own)) for own in shape.fields.values()])
        if shape.kinds == {"array"} and shape.item:
            return pa.list_(of(shape.item))
        is_exact = shape.kinds and not pa.types.is_decimal(shape.type)
        return shape.type if is_exact else pa.null()

    return pa.schema([(own.spelling, of(own)) for own in lines.fields.values()])
