"""Arrays, maps, structs and JSON, and the functions that turn them into rows."""

import re
from dataclasses import dataclass
from functools import partial

from harness.translation.casts import alike, cast
from harness.translation.strings import split
from harness.translation.table import (
    PROVED,
    Value,
    apply,
    constant,
    fill,
    inline,
    proved,
    refusal,
    require,
    text,
)
from harness.translation.types import BOOLEAN, INT, STRING, Type, array, quoted

COMMA, COLON = text(","), text(":")
RESPELLED_JSON = r"\\|\d[eE]|\d\.\d*0\b|0\.000|\d{8}\."  # escapes and fractions


@dataclass(frozen=True)
class Rows:
    """A list with one struct for each row. Its fields are c0, c1 and so on."""

    sql: str
    columns: dict[str, Type]  # under the names that Hive gives them


def _of(kind: str, value: Value) -> tuple[Type, ...]:
    require(value.type.kind == kind, f"a {value.type.kind} in the place of {kind}")
    return value.type.parts


@proved("array")
def _array(first: Value, *others: Value) -> Value:
    items = alike(first, *others)
    return Value(f"[{', '.join(map(format, items))}]", array(items[0].type))


@proved("map")
def _map(*parts: Value) -> Value:
    require(parts and len(parts) % 2 == 0, "an empty map()")
    keys, values = _array(*parts[::2]), _array(*parts[1::2])
    return Value(f"map({keys}, {values})", Type("map", parts=keys.type.parts + values.type.parts))


@proved("named_struct")
def _named_struct(*parts: Value) -> Value:
    names = tuple(constant(each, str, "a field's name").lower() for each in parts[::2])
    fields = ", ".join(f"{quoted(x)} := {y}" for x, y in zip(names, parts[1::2], strict=False))
    kind = Type("struct", parts=tuple(each.type for each in parts[1::2]), names=names)
    return Value(f"struct_pack({fields})", kind)


@proved("struct")
def _struct(*values: Value) -> Value:
    return _named_struct(*(x for n, v in enumerate(values, 1) for x in (text(f"col{n}"), v)))


@proved(".")
def _field(value: Value, name: str) -> Value:
    require(name in value.type.names, f"the field {name} of a {value.type.kind}")
    kind = value.type.parts[value.type.names.index(name)]
    return Value(f"struct_extract({value}, {text(name)})", kind)


@proved("[]")
def _item(value: Value, key: Value) -> Value:
    if value.type.kind == "map":
        require(not value.type.parts[0].is_char, "a map whose keys are CHAR values")
        return Value(f"({value})[{cast(key, value.type.parts[0])}]", value.type.parts[1])
    (item,) = _of("array", value)
    return fill("CASE WHEN {1} >= 0 THEN ({0})[{1} + 1] END", item, value, cast(key, INT))


@proved("size")
def _size(value: Value) -> Value:
    length = "cardinality" if value.type.kind == "map" else "len"
    return Value(f"CAST(coalesce({length}({value}), -1) AS INTEGER)", INT)


@proved("array_contains")
def _contains(value: Value, item: Value) -> Value:
    require(not value.type.holds_char, "array_contains() of CHAR values")
    item = cast(item, _of("array", value)[0])
    return Value(f"coalesce(list_contains({value}, {item}), false)", BOOLEAN)


@proved("sort_array")
def _sorted(value: Value) -> Value:
    _of("array", value)
    return Value(f"list_sort({value}, 'ASC', 'NULLS FIRST')", value.type)


def _side(name: str, side: int, value: Value) -> Value:
    return Value(f"coalesce({name}({value}), [])", array(_of("map", value)[side]))


PROVED.update({x: partial(_side, x, side) for side, x in enumerate(["map_keys", "map_values"])})


@proved("str_to_map")
def _read_map(value: Value, between: Value = COMMA, within: Value = COLON) -> Value:
    sign = constant(within, str, "a separator")
    require(len(sign) == 1 and sign not in r".$|()[]{}^?*+\\", "str_to_map() with a pattern")
    pair = (
        f"{{'key': split_part(pair, {within}, 1), 'value': CASE WHEN contains(pair, {within}) "
        f"THEN substr(pair, instr(pair, {within}) + 1) END}}"
    )
    entries = f"list_transform({split(value, between)}, lambda pair: {pair})"
    return Value(f"map_from_entries(coalesce({entries}, []))", Type("map", parts=(STRING, STRING)))


@proved("get_json_object")
def _json_value(document: Value, path: Value) -> Value:
    steps = constant(path, str, "a JSON path")
    if of_each := re.fullmatch(r"(\$(?:\.\w+)+)\[\*\]((?:\.\w+)?)", steps, re.ASCII):
        return _json_of_each(cast(document, STRING), *of_each.groups())
    require(re.fullmatch(r"\$(\.\w+(\[\d+\])*)+", steps, re.ASCII), f"the JSON path {steps}")
    # Hive looks for a key in each item of an array, and prints fractions and objects its own way.
    holders = [steps[:at] for at, character in enumerate(steps) if character == "."]
    unlike = " OR ".join(f"json_type({{0}}, '{each}') = 'ARRAY'" for each in holders[1:]) or "false"
    found, kind = f"json_extract_string({{0}}, {path})", f"json_type({{0}}, {path})"
    fraction = inline(cast(Value("CAST(@ AS DOUBLE)", Type("double")), STRING)).replace("@", found)
    odd = f"regexp_matches({found}, '{inline(RESPELLED_JSON)}')"
    is_braced = r"regexp_matches({0}, '^\s*[{{].*[}}]')"
    return fill(
        "CASE WHEN NOT json_valid({0}) "
        f"THEN if({is_braced}, {refusal('JSON that is nearly valid')}, NULL) "
        f"WHEN {unlike} THEN {refusal('a JSON key inside an array')} "
        f"WHEN {kind} = 'DOUBLE' THEN {fraction} "
        f"WHEN {kind} IN ('OBJECT', 'ARRAY') AND {odd} THEN {refusal('such nested JSON')} "
        f"ELSE {found} END",
        STRING,
        cast(document, STRING),
    )


def _json_of_each(document: Value, listing: str, key: str) -> Value:
    """Translate a path with [*]. For an array of one item, Hive gives the item itself."""
    items = _json_value(document, text(listing))
    first = _json_value(document, text(f"{listing}[0]{key}"))
    found = f"json_extract({{0}}, '$[*]{key}')"
    is_plain = r"regexp_matches({0}, '^\[') AND NOT regexp_matches({0}, '.\[|null')"
    return fill(
        f"CASE WHEN NOT ({is_plain}) THEN {refusal('[*] of such JSON')} "
        "WHEN json_array_length({0}) = 1 THEN {1} "
        f"ELSE nullif(CAST(to_json({found}) AS VARCHAR), '[]') END",
        STRING,
        items,
        first,
    )


def _rows(listing: str, fields: list[str], columns: dict[str, Type]) -> Rows:
    named = ", ".join(f"c{number} := {field}" for number, field in enumerate(fields))
    return Rows(f"list_transform({listing}, lambda item, place: struct_pack({named}))", columns)


@proved("explode")
def _explode(value: Value) -> Rows:
    if value.type.kind == "map":
        columns = dict(zip(("key", "value"), value.type.parts, strict=True))
        return _rows(f"map_entries({value})", ["item.key", "item.value"], columns)
    return _rows(value.sql, ["item"], {"col": _of("array", value)[0]})


@proved("posexplode")
def _explode_numbered(value: Value) -> Rows:
    columns = {"pos": INT, "val": _of("array", value)[0]}
    return _rows(value.sql, ["CAST(place - 1 AS INTEGER)", "item"], columns)


@proved("inline")
def _inline(value: Value) -> Rows:
    (item,) = _of("array", value)
    fields = [f"item.{quoted(name)}" for name in item.names]
    return _rows(value.sql, fields, dict(zip(item.names, item.parts, strict=True)))


@proved("json_tuple")
def _json_row(document: Value, *keys: Value) -> Rows:
    paths = [text(f"$.{constant(key, str, 'a JSON key')}") for key in keys]
    require(all(key.literal.isidentifier() for key in keys), "json_tuple() with such a key")
    fields = [_json_value(Value("item", STRING), path).sql for path in paths]
    return _rows(f"[{cast(document, STRING)}]", fields, {f"c{n}": STRING for n in range(len(keys))})


@proved("parse_url_tuple")
def _url_row(url: Value, *parts: Value) -> Rows:
    names = (constant(each, str, "a part of a URL").split(":", 1) for each in parts)
    fields = [apply("parse_url", Value("item", STRING), *map(text, x)).sql for x in names]
    return _rows(f"[{cast(url, STRING)}]", fields, {f"c{n}": STRING for n in range(len(parts))})


@proved("stack")
def _stack(count: Value, *values: Value) -> Rows:
    width, rest = divmod(len(values), constant(count, int, "a number of rows"))
    require(not rest, "stack() with a short row")
    columns = [_array(*values[at::width]) for at in range(width)]
    return _rows(
        f"list_zip({', '.join(map(format, columns))})",
        [f"item[{number}]" for number in range(1, width + 1)],
        {f"col{number}": each.type.parts[0] for number, each in enumerate(columns)},
    )
