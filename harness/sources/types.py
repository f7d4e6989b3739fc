"""Converts between Hive's types and Arrow's."""

import re
from collections.abc import Iterator
from functools import lru_cache

import pyarrow as pa

from harness.errors import InputError
from harness.translation.types import Type, UnprovedError, of_column
from harness.workload.table import TableDefinition

ARROW = {
    "string": pa.string(),
    "boolean": pa.bool_(),
    "tinyint": pa.int8(),
    "smallint": pa.int16(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "binary": pa.binary(),
}
HIVE = {arrow_type: name for name, arrow_type in ARROW.items()} | {
    **dict.fromkeys([pa.large_string(), pa.string_view(), pa.null()], "string"),
    **dict.fromkeys([pa.large_binary(), pa.binary_view()], "binary"),
    **{pa.uint8(): "smallint", pa.uint16(): "int", pa.uint32(): "bigint", pa.uint64(): "bigint"},
    pa.date64(): "date",
}
FIELD_NAME = re.compile(r"\w([\w $]*\w)?")  # what Hive can parse within a type
LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


class UnsupportedTypeError(Exception):
    """Hive has no such type. The message describes the type."""


def schema(table: TableDefinition) -> pa.Schema:
    return pa.schema([(each.name, arrow(each.type)) for each in table.columns])


@lru_cache(maxsize=1024)
def arrow(name: str) -> pa.DataType:
    try:
        return ARROW.get(name) or _arrow(of_column(name))
    except UnprovedError:
        raise InputError(f"Files cannot have the type {name}. Correct workload.yaml.") from None


def hive(type: pa.DataType) -> str:
    if type in HIVE:
        return HIVE[type]
    if pa.types.is_timestamp(type):
        return "timestamp"
    if pa.types.is_fixed_size_binary(type):
        return "binary"
    if pa.types.is_decimal(type) and 0 <= type.scale <= type.precision <= 38:
        return f"decimal({type.precision},{type.scale})"
    if pa.types.is_dictionary(type):
        return hive(type.value_type)
    if isinstance(type, pa.BaseExtensionType):
        return hive(type.storage_type)
    if pa.types.is_map(type):
        return f"map<{hive(type.key_type)},{hive(type.item_type)}>"
    if isinstance(type, LISTS):
        return f"array<{hive(type.value_type)}>"
    if pa.types.is_struct(type) and type.num_fields:
        names = [each.name.lower() for each in type]
        if odd := [x for x in names if not FIELD_NAME.fullmatch(x) or names.count(x) > 1]:
            raise UnsupportedTypeError(f"a field named {odd[0]!r}")
        return f"struct<{','.join(f'{x.name.lower()}:{hive(x.type)}' for x in type)}>"
    raise UnsupportedTypeError(f"the type {type}")


def leaves(type: pa.DataType) -> Iterator[pa.DataType]:
    if not type.num_fields:
        yield type
    for at in range(type.num_fields):
        yield from leaves(type.field(at).type)


def _arrow(type: Type) -> pa.DataType:
    if type.is_char:
        raise UnprovedError(type.kind)
    parts = list(map(_arrow, type.parts))
    match type.kind:
        case "decimal":
            return pa.decimal128(type.precision, type.scale)
        case "array":
            return pa.list_(*parts)
        case "map":
            return pa.map_(*parts)
        case "struct":
            return pa.struct(list(zip(type.names, parts, strict=True)))
    return ARROW[type.kind]
