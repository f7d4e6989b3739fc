"""Functions of text."""

import re
import string
from functools import partial

from harness.translation import patterns
from harness.translation.casts import cast
from harness.translation.table import (
    PROVED,
    Value,
    constant,
    fill,
    inline,
    proved,
    refusal,
    require,
    text,
    whole,
)
from harness.translation.types import BIGINT, BOOLEAN, INT, STRING, Type, array

STRINGS, SPACE, ONE = array(STRING), text(" "), whole(1)
OF_TEXT = {
    "length": (INT, "CAST(length({0}) AS INTEGER)"),
    "char_length": (INT, "CAST(length({0}) AS INTEGER)"),
    "character_length": (INT, "CAST(length({0}) AS INTEGER)"),
    "octet_length": (INT, "CAST(strlen({0}) AS INTEGER)"),
    "reverse": (STRING, "array_to_string(list_reverse(string_split({0}, '')), '')"),
    "md5": (STRING, "md5({0})"),
    "sha1": (STRING, "sha1({0})"),
    "ascii": (INT, "CAST(xor(CAST('0x0' || left(hex({0}), 2) AS INT), 128) - 128 AS INTEGER)"),
}
# Java changes the case of these by their place in a word, or into several letters.
SPECIAL_CASES = {
    "upper": r"[ŉǰΐΰև\x{1E96}-\x{1E9A}\x{1F50}-\x{1FFC}\x{FB00}-\x{FB17}]",
    "lower": "Σ",
}
LETTERS = text(string.ascii_letters + string.digits + string.punctuation)


def _string(value: Value) -> Value:
    return cast(value, STRING)


def _of_text(result: Type, template: str, value: Value) -> Value:
    return fill(template, result, _string(value))


PROVED.update({name: partial(_of_text, *entry) for name, entry in OF_TEXT.items()})


def _without(unlike: str, construct: str, value: Value) -> Value:
    """Return the text, but fail the query on a value that matches the pattern `unlike`."""
    if not unlike:
        return _string(value)
    test = f"regexp_matches({{0}}, {inline(text(unlike))})"
    return fill(f"if({test}, {inline(refusal(construct))}, {{0}})", STRING, _string(value))


def _countable(name: str, value: Value) -> Value:
    """Refuse text with a character past U+FFFF, such as an emoji, which Java counts as two."""
    return _without(r"[\x{10000}-\x{10FFFF}]", f"{name}() of text with an emoji", value)


@proved("upper", "ucase")
def _upper(value: Value) -> Value:
    plain = _without(SPECIAL_CASES["upper"], "upper() of a ligature", value)
    return Value(f"upper(replace({plain}, 'ß', 'SS'))", STRING)


@proved("lower", "lcase")
def _lower(value: Value) -> Value:
    plain = _without(SPECIAL_CASES["lower"], "lower() of Σ", value)
    return Value(f"lower(replace({plain}, 'İ', 'i\N{COMBINING DOT ABOVE}'))", STRING)


@proved("initcap")
def _capitalised(value: Value) -> Value:
    blank = r"\s\x0B\x1C-\x1F\x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{2028}\x{2029}\x{3000}"
    words = f"regexp_extract_all({_lower(value)}, '[{blank}]|[^{blank}]+')"
    first = "if(word ^@ 'ß', 'ß', upper(left(word, 1)))"
    capitals = f"list_transform({words}, lambda word: {first} || substr(word, 2))"
    return Value(f"array_to_string({capitals}, '')", STRING)


@proved("crc32")
def _checksum(value: Value) -> Value:
    """Give only the type, for Trino's translation. DuckDB has no such function."""
    return Value(f"CAST({refusal('crc32()')} AS BIGINT)", BIGINT)


@proved("sha2")
def _sha2(value: Value, bits: Value) -> Value:
    require(bits.literal == 256, "sha2() of other than 256 bits")
    return Value(f"sha256({_string(value)})", STRING)


@proved("concat", "||")
def _concat(first: Value, *others: Value) -> Value:
    return Value(f"({' || '.join(_string(each).sql for each in (first, *others))})", STRING)


@proved("concat_ws")
def _joined(separator: Value, first: Value, *others: Value) -> Value:
    constant(separator, str, "a separator")
    spelled = "list_transform({}, lambda item: coalesce(item, 'null'))"  # only inside an array
    lists = (
        spelled.format(x) if x.type == STRINGS else f"[{_string(x)}]" for x in (first, *others)
    )
    items = f"flatten([{', '.join(lists)}])"
    return Value(f"coalesce(array_to_string({items}, {separator}), '')", STRING)


@proved("substr", "substring")
def _substring(value: Value, start: Value, length: Value | None = None) -> Value:
    length = length or whole(2**31 - 1)
    if all(isinstance(each.literal, int) and each.literal > 0 for each in (start, length)):
        return Value(f"substr({_string(value)}, {start}, {length})", STRING)
    if start.literal is None or length.literal is None:  # which Hive does not vectorise
        value = _countable("substr", value)
    return fill(
        "CASE WHEN {0} IS NULL OR {1} IS NULL OR {2} IS NULL THEN NULL "
        "WHEN {2} <= 0 OR abs({1}) > length({0}) THEN '' "
        "ELSE substr({0}, if({1} < 0, length({0}) + {1} + 1, greatest({1}, 1)), {2}) END",
        STRING,
        *(_string(value), cast(start, BIGINT), cast(length, BIGINT)),
    )


@proved("substring_index")
def _up_to(value: Value, separator: Value, count: Value) -> Value:
    require(len(constant(separator, str, "a separator")) == 1, "a long separator")
    number = constant(count, int, "a count")
    part = f"[:{number}]" if number >= 0 else f"[{number}:]"
    pieces = f"string_split({_string(value)}, {separator}){part}"
    return Value(f"array_to_string({pieces}, {separator})", STRING)


def _trimmed(name: str, value: Value, characters: Value = SPACE) -> Value:
    return Value(f"{name}({_string(value)}, {_string(characters)})", STRING)


def _padded(name: str, value: Value, length: Value, padding: Value) -> Value:
    require(constant(padding, str, "a padding"), "an empty padding")
    return Value(f"{name}({_countable(name, value)}, {cast(length, INT)}, {padding})", STRING)


PROVED.update({name: partial(_trimmed, name) for name in ("trim", "ltrim", "rtrim")})
PROVED.update({name: partial(_padded, name) for name in ("lpad", "rpad")})


@proved("repeat")
def _repeated(value: Value, count: Value) -> Value:
    return Value(f"repeat({_string(value)}, {cast(count, INT)})", STRING)


@proved("space")
def _spaces(count: Value) -> Value:
    return _repeated(SPACE, count)


@proved("replace")
def _replaced(value: Value, old: Value, new: Value) -> Value:
    old = old if old.literal else _without("^$", "replace() of empty text", old)
    return Value(f"replace({_string(value)}, {_string(old)}, {_string(new)})", STRING)


@proved("translate")
def _translated(value: Value, old: Value, new: Value) -> Value:
    return Value(f"translate({_string(value)}, {_string(old)}, {_string(new)})", STRING)


@proved("instr")
def _position(value: Value, part: Value) -> Value:
    part = part if part.literal else _without("^$", "instr() of empty text", part)
    return Value(f"CAST(instr({_countable('instr', value)}, {_string(part)}) AS INTEGER)", INT)


@proved("locate")
def _located(part: Value, value: Value, start: Value = ONE) -> Value:
    require(constant(part, str, "text to locate"), "locate() of empty text")
    require(constant(start, int, "a position") > 0, "locate() from before the start")
    found = f"instr(substr({{0}}, {start}), {{1}})"
    template = f"CAST(if({found} = 0, 0, {found} + {start} - 1) AS INTEGER)"
    return fill(template, INT, _countable("locate", value), part)


@proved("levenshtein")
def _distance(one: Value, other: Value) -> Value:
    """Map each character to an ASCII one first, because DuckDB counts bytes."""
    used = "array_to_string(list_sort(list_distinct(string_split({0} || {1}, ''))), '')"
    plain = ", ".join(f"translate({x}, {used}, {inline(LETTERS)})" for x in ("{0}", "{1}"))
    many = refusal("levenshtein() of so many different characters")
    template = f"if(length({used}) > {len(LETTERS.literal)}, {many}, levenshtein({plain}))"
    texts = (_countable("levenshtein", each) for each in (one, other))
    return fill(f"CAST({template} AS INTEGER)", INT, *texts)


@proved("find_in_set")
def _place_in_list(part: Value, listing: Value) -> Value:
    place = "coalesce(list_position(string_split({1}, ','), {0}), 0)"
    template = f"CASE WHEN {{0}} || {{1}} IS NOT NULL THEN {place} END"
    return fill(template, INT, _string(part), _string(listing))


@proved("LIKE")
def _like(value: Value, pattern: Value) -> Value:
    if pattern.literal is None:
        plain = _without(r"\\", "a computed LIKE pattern with a backslash", pattern)
    else:  # a backslash escapes only % and _
        plain = text(re.sub(r"\\(?![%_])", r"\\\\", _string(pattern).literal or ""))
        require(pattern.type == STRING, "a LIKE pattern that is not text")
    return Value(f"({_string(value)} LIKE {plain} ESCAPE '\\')", BOOLEAN)


def _searched(value: Value, pattern: Value) -> tuple[Value, Value]:
    regex = patterns.regex(pattern)
    construct = f"the regular expression {pattern.literal} on this text"
    return _without(patterns.unlike_text(pattern), construct, value), regex


@proved("RLIKE")
def _matches(value: Value, pattern: Value) -> Value:
    require(pattern.literal != "", "an empty regular expression")
    return fill("regexp_matches({0}, {1})", BOOLEAN, *_searched(value, pattern))


@proved("regexp_extract")
def _extracted(value: Value, pattern: Value, group: Value = ONE) -> Value:
    number, (value, regex) = constant(group, int, "a group"), _searched(value, pattern)
    # A group that takes no part in the match is NULL.
    found = f"regexp_extract_all({{0}}, {inline(regex)}, {number})"
    return fill(f"if(len({found}) = 0, '', {found}[1])", STRING, value)


@proved("regexp_replace")
def _substituted(value: Value, pattern: Value, new: Value) -> Value:
    value, regex = _searched(value, pattern)
    is_harmless = new.literal == "" or pattern.literal.startswith("^")
    require(is_harmless or not patterns.matches_nothing(pattern), "replacing an empty match")
    return Value(f"regexp_replace({value}, {regex}, {patterns.replacement(new)}, 'g')", STRING)


@proved("split")
def split(value: Value, pattern: Value) -> Value:
    value, regex = _searched(value, pattern)
    require(not patterns.matches_nothing(pattern), "split() at an empty match")
    return Value(f"regexp_split_to_array({value}, {regex})", STRINGS)


URL = r"^(https?|ftp)://([^/?#:@\s]*)(?::\d+)?(/[^?#\s]*)?(?:\?([^#\s]*))?(?:#(\S*))?$"
URL_PARTS = {"PROTOCOL": 1, "HOST": 2, "PATH": 3, "QUERY": 4, "REF": 5}


@proved("parse_url")
def _url_part(value: Value, part: Value, key: Value | None = None) -> Value:
    require(part.literal in URL_PARTS, f"parse_url() of {part.literal}")
    url = inline(text(URL))
    found = f"regexp_extract_all({{0}}, {url}, {URL_PARTS[part.literal]})[1]"
    if key:
        require(part.literal == "QUERY", "parse_url() with a key")
        require(constant(key, str, "a key").isidentifier(), "parse_url() with such a key")
        found = f"regexp_extract_all({found}, '(?:&|^){key.literal}=([^&]*)', 1)[1]"
    if part.literal == "PATH":
        found = f"coalesce({found}, '')"
    unusual = "regexp_matches({0}, '(?i)^\\s*(https?|ftp|file|jar|mailto|url|netdoc):')"
    return fill(
        f"CASE WHEN regexp_matches({{0}}, {url}) THEN {found} "
        f"WHEN {unusual} THEN {refusal('parse_url() of an unusual URL')} END",
        STRING,
        _string(value),
    )
