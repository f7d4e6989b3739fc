"""Functions of numbers, text and nested values."""

import re

from harness.translation import patterns
from harness.translation.casts import alike, as_number, cast
from harness.translation.nested import Rows
from harness.translation.numbers import NO_PLACES, OF_DOUBLES
from harness.translation.strings import ONE, SPACE, SPECIAL_CASES, STRINGS
from harness.translation.table import Value, constant, inline, require, text
from harness.translation.trino.table import listed, spell_each, spells, template, typed, unless
from harness.translation.types import BIGINT, DOUBLE, INT, MOST_DIGITS, STRING

# In Trino these classes also match other scripts. In Java they match only ASCII.
IN_ASCII = {r"\d": "0-9", r"\w": "0-9A-Za-z_", r"\s": patterns.SPACES}

# Java knows more line ends.
LINE_ENDS = r"\n\r\u0085\u2028\u2029"
AT_LINE_ENDS = {".": f"[^{LINE_ENDS}]", "$": rf"(?=(?:\r\n|[{LINE_ENDS}])?\z)"}
# Java counts a character past U+FFFF, such as an emoji, as two.
PAST_FFFF = r"U&'[\+010000-\+10FFFF]'"
FIRST, SECOND, THIRD = (
    unless(f"regexp_like({x}, {PAST_FFFF})", x, "emoji") for x in ("{0}", "{1}", "{2}")
)
# Under (?i), Trino takes these for letters of ASCII, and Java does not.
FOLDED = r"[ßİŉſǰ\x{1E96}-\x{1E9E}\x{212A}\x{FB00}-\x{FB06}]"


def _without(unlike: str, construct: str) -> str:
    """Return a template for the text {0} that fails the query if the text matches `unlike`."""
    return unless(f"regexp_like({{0}}, {inline(text(unlike))})", "{0}", construct)


UPPER = _without(SPECIAL_CASES["upper"], "upper() of a ligature")
LOWER = _without(SPECIAL_CASES["lower"], "lower() of Σ")

for _name, _sql in OF_DOUBLES.items():
    template(_name, _sql, DOUBLE)
template("pow power", "power({0}, {1})", DOUBLE, DOUBLE)
template("pi", "pi()")
template("length char_length character_length", "length({0})", STRING)
template("octet_length", "length(to_utf8({0}))", STRING)
template("reverse", "reverse({0})", STRING)
template("md5", "lower(to_hex(md5(to_utf8({0}))))", STRING)
template("sha1", "lower(to_hex(sha1(to_utf8({0}))))", STRING)
template("sha2", "lower(to_hex(sha256(to_utf8({0}))))", STRING, INT)
template("crc32", "crc32(to_utf8({0}))", STRING)
template("upper ucase", f"upper(replace({UPPER}, 'ß', 'SS'))", STRING)
template("lower lcase", f"lower(replace({LOWER}, 'İ', 'i\N{COMBINING DOT ABOVE}'))", STRING)
template("lpad", f"lpad({FIRST}, {{1}}, {THIRD})", STRING, INT, STRING)
template("rpad", f"rpad({FIRST}, {{1}}, {THIRD})", STRING, INT, STRING)
template("space", "lpad('', greatest({0}, 0), ' ')", INT)
template("replace", "replace({0}, {1}, {2})", STRING, STRING, STRING)
template("translate", "translate({0}, {1}, {2})", STRING, STRING, STRING)
template("instr", f"strpos({FIRST}, {{1}})", STRING, STRING)
template("levenshtein", f"levenshtein_distance({FIRST}, {SECOND})", STRING, STRING)


@spells("rand")
def _random(result: Value, _seed: Value | None = None) -> str:
    return "random()"


def _of_number(name: str, result: Value, value: Value) -> str:
    return typed(f"{name}({as_number(value)})", result)


spell_each(_of_number, ["abs", "sign", "floor", "ceil", "ceiling"])


@spells("round")
def _round(result: Value, value: Value, places: Value = NO_PLACES) -> str:
    if value.type.is_exact:
        return typed(f"round({value}, {places})", result)
    require(places.literal >= 0, "round() of a double to tens")
    # Java rounds the digits that it would print, as a cast to a decimal does here.
    digits = f"TRY_CAST({cast(value, DOUBLE)} AS DECIMAL({MOST_DIGITS}, {places.literal}))"
    return f"coalesce({typed(digits, result)}, {as_number(value)})"


@spells("concat", "||")
def _concat(result: Value, *values: Value) -> str:
    return f"({' || '.join(cast(each, STRING).sql for each in values)})"


@spells("concat_ws")
def _joined(result: Value, separator: Value, *values: Value) -> str:
    spelled = "coalesce(transform({}, item -> coalesce(item, 'null')), ARRAY[])"
    lists = (
        spelled.format(x) if x.type == STRINGS else f"ARRAY[{cast(x, STRING)}]" for x in values
    )
    return f"array_join({' || '.join(lists)}, {separator})"


@spells("substr", "substring")
def _substring(result: Value, value: Value, start: Value, length: Value | None = None) -> str:
    """Treat position 0 as the first character, as Hive does. Trino would return nothing."""
    first = cast(start, BIGINT).sql
    first = first if start.literal and start.type.is_whole else f"if({first} = 0, 1, {first})"
    rest = f", {cast(length, BIGINT)}" if length else ""
    is_computed = start.literal is None or (length and length.literal is None)  # not vectorised
    whole = (FIRST if is_computed else "{0}").format(cast(value, STRING))
    return f"substr({whole}, {first}{rest})"


def _trimmed(side: str, result: Value, value: Value, characters: Value = SPACE) -> str:
    return f"trim({side} {cast(characters, STRING)} FROM {cast(value, STRING)})"


spell_each(_trimmed, {"trim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"})


@spells("locate")
def _located(result: Value, part: Value, value: Value) -> str:
    return typed(f"strpos({FIRST.format(cast(value, STRING))}, {part})", result)


@spells("LIKE")
def _like(result: Value, value: Value, pattern: Value) -> str:
    plain = re.sub(r"\\(?![%_])", r"\\\\", constant(pattern, str, "a LIKE pattern"))
    return f"({cast(value, STRING)} LIKE {text(plain)} ESCAPE '\\')"


def _regex(pattern: Value) -> Value:
    written = [match[0] for match in patterns.PIECE.finditer(pattern.literal)]
    pieces, in_class = [], False
    for before, piece, after in zip(["", *written], written, [*written[1:], ""], strict=False):
        require(not re.match(r"\\[bBp]", piece), f"{piece} in a regular expression")
        if members := IN_ASCII.get(piece.lower()):
            piece = f"[^{members}]" if piece.isupper() else members if in_class else f"[{members}]"
        elif piece == "-" and in_class and {before.lower(), after.lower()} & IN_ASCII.keys():
            piece = r"\-"
        elif piece.startswith(r"\x"):  # in Trino, this would be one byte of UTF-8
            piece = rf"\u00{piece[2:]}"
        else:
            was_in_class, in_class = in_class, piece != "]" if in_class else piece == "["
            piece = piece if was_in_class else AT_LINE_ENDS.get(piece, piece)
        pieces.append(piece)
    return text("".join(pieces))


def _searched(value: Value, pattern: Value) -> str:
    """Return the text and pattern arguments of a regular expression function."""
    whole = _without(FOLDED, "ß or the like under (?i)") if "(?i)" in pattern.literal else "{0}"
    return f"{whole.format(cast(value, STRING))}, {_regex(pattern)}"


@spells("RLIKE")
def _matches(result: Value, value: Value, pattern: Value) -> str:
    return f"regexp_like({_searched(value, pattern)})"


@spells("regexp_extract")
def _extracted(result: Value, value: Value, pattern: Value, group: Value = ONE) -> str:
    searched = _searched(value, pattern)
    return f"if(NOT regexp_like({searched}), '', regexp_extract({searched}, {group}))"


@spells("regexp_replace")
def _substituted(result: Value, value: Value, pattern: Value, new: Value) -> str:
    return f"regexp_replace({_searched(value, pattern)}, {new})"


@spells("split")
def _split(result: Value, value: Value, pattern: Value) -> str:
    return f"regexp_split({_searched(value, pattern)})"


@spells("array")
def _array(result: Value, *values: Value) -> str:
    return typed(f"ARRAY[{listed(*alike(*values))}]", result)


@spells("map")
def _map(result: Value, *parts: Value) -> str:
    keys, values = (listed(*alike(*parts[side::2])) for side in (0, 1))
    return typed(f"map(ARRAY[{keys}], ARRAY[{values}])", result)


@spells("named_struct")
def _named_struct(result: Value, *parts: Value) -> str:
    return _struct(result, *parts[1::2])


@spells("struct")
def _struct(result: Value, *values: Value) -> str:
    return typed(f"ROW({listed(*values)})", result)


@spells(".")
def _field(result: Value, value: Value, name: str) -> str:
    return f"({value})[{value.type.names.index(name) + 1}]"


@spells("[]")
def _item(result: Value, value: Value, key: Value) -> str:
    if value.type.kind == "map":
        return f"element_at({value}, {cast(key, value.type.parts[0])})"
    place = cast(key, INT)
    return f"if({place} >= 0, element_at({value}, {place} + 1))"


@spells("size")
def _size(result: Value, value: Value) -> str:
    return typed(f"coalesce(cardinality({value}), -1)", result)


@spells("array_contains")
def _contains(result: Value, value: Value, item: Value) -> str:
    return f"coalesce(contains({value}, {cast(item, value.type.parts[0])}), false)"


@spells("sort_array")
def _sorted(result: Value, value: Value) -> str:
    require(not value.type.holds_char, "sort_array() of CHAR values")
    nulls, others = (f"filter({value}, item -> item IS {x}NULL)" for x in ("", "NOT "))
    return f"({nulls} || array_sort({others}))"


def _side_of_map(name: str, result: Value, value: Value) -> str:
    return f"coalesce({name}({value}), ARRAY[])"


spell_each(_side_of_map, ["map_keys", "map_values"])


@spells("explode")
def _explode(result: Rows, value: Value) -> str:
    """Wrap each struct in a row, because UNNEST would expand its fields."""
    is_plain = value.type.kind == "map" or value.type.parts[0].kind != "struct"
    return f"UNNEST({value})" if is_plain else f"UNNEST(transform({value}, item -> ROW(item)))"


@spells("posexplode")
def _explode_numbered(result: Rows, value: Value) -> str:
    numbered = f"{_explode(result, value)} WITH ORDINALITY numbered(item, place)"
    return f"LATERAL (SELECT CAST(place - 1 AS INTEGER), item FROM {numbered})"


@spells("inline")
def _inline(result: Rows, value: Value) -> str:
    return f"UNNEST({value})"
