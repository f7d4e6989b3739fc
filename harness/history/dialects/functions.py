"""The functions of Trino and Spark that Hive can compute, by name and number of arguments."""

import re
from collections.abc import Callable

from harness.history.dialects import times
from harness.history.dialects.terms import ForeignSqlError, Kind, Term, quote_text, untranslated

Rule = Callable[..., Term]
Rules = dict[str, Rule]  # by `name/2` for two arguments, or by `name` for any number
# These ignore NULL, so a FILTER clause can become a condition on their first argument.
AGGREGATES = re.compile(
    r"count(_if)?|sum|avg|mean|min|max|std(dev\w*)?|var(iance|_\w+)|corr|covar_\w+|bool_\w+|every"
    r"|approx_\w+|percentile\w*|collect_\w+"
)


def common_kind(terms: list[Term]) -> Kind:
    kinds = {term.kind for term in terms if term.text != "NULL"}
    if len(kinds) == 1:
        return kinds.pop()
    if "timestamp" in kinds:
        return "timestamp"
    return "fraction" if "fraction" in kinds else "time" if kinds & {"date", "time"} else None


def _spelled(template: str, kind: Kind = None, doubt: str | None = None) -> Rule:
    return lambda *terms: Term(template.format(*terms), kind, doubt=doubt)


def _renamed(name: str, kind: Kind = None, deciding: slice | None = None) -> Rule:
    """Call a function of Hive. Its kind is fixed, or is that of the `deciding` arguments."""
    return lambda *terms: Term(
        f"{name}({', '.join(term.text for term in terms)})",
        common_kind(list(terms[deciding])) if deciding else kind,
    )


def _kept(keys: str, kind: Kind = None, deciding: slice | None = None) -> Rules:
    return {key: _renamed(key.partition("/")[0], kind, deciding) for key in keys.split()}


def _each(keys: str, rule: Rule) -> Rules:
    return dict.fromkeys(keys.split(), rule)


def _substring(text: Term, start: Term, *length: Term) -> Term:
    call = _renamed("substr", "text")(text, start, *length)
    if start.literal not in (None, "0"):
        return call
    return Term(f"IF({start} = 0, substr({text}, 1, 0), {call})", "text")  # Hive takes 0 for 1


def _split(text: Term, separator: Term) -> Term:
    pattern = re.sub(r"([\\.^$|?*+()\[\]{}])", r"\\\1", separator.constant("split"))
    return Term(f"split({text.text}, {quote_text(pattern)})", "array")


def _starts_with(text: Term, prefix: Term) -> Term:
    if "\\" in prefix.constant("starts_with"):
        raise untranslated("starts_with and a backslash")
    pattern = re.sub("([%_])", r"\\\1", str(prefix.literal)) + "%"
    return Term(f"{text} LIKE {quote_text(pattern)}", "boolean", is_compound=True)


def element(whole: Term, index: Term) -> Term:
    """Take a map's value, or an array's element as counted from 1."""
    if index.kind == "text":
        return Term(f"{whole}[{index.text}]")
    if not (index.literal or "").isdecimal() or index.literal == "0":
        raise untranslated("a subscript that is not a string or a positive number")
    doubt = "has a subscript that counts from 1 in an array and is a key in a map"
    text = f"{whole}[{int(str(index.literal)) - 1}]"
    return Term(text, doubt=None if whole.kind == "array" else doubt)


def _json_value(document: Term, path: Term) -> Term:
    if not re.fullmatch(r"\$(\.\w+|\[\d+\])+", path.constant("a JSON path")):
        raise untranslated("a JSON path with quotes or wildcards")
    return Term(f"get_json_object({document.text}, {path.text})", "text")


def _unit(unit: Term) -> str:
    return times.unit_of(unit.constant("a unit of time"))


def _formatted(name: str, kind: Kind, pattern_of: Callable[[Term], str]) -> Rule:
    return lambda value, pattern: Term(f"{name}({value.text}, {pattern_of(pattern)})", kind)


def _as_date(value: Term) -> Term:
    if value.kind == "text" and value.literal:
        return times.literal(value.literal, "date")
    return Term(f"CAST({value.text} AS DATE)", "date")


SHARED: Rules = {
    **_kept("count length/1 year/1 quarter/1 month/1 day/1 hour/1 minute/1 second/1", "integer"),
    **_kept("row_number/0 rank/0 dense_rank/0 ntile/1 grouping", "integer"),
    **_kept("avg/1 stddev_pop/1 stddev_samp/1 var_pop/1 var_samp/1 corr/2", "fraction"),
    **_kept("covar_pop/2 covar_samp/2 percent_rank/0 cume_dist/0 rand/0 pi/0", "fraction"),
    **_kept("sqrt/1 cbrt/1 exp/1 ln/1 log/2 log2/1 log10/1 pow/2 power/2", "fraction"),
    **_kept("sin/1 cos/1 tan/1 asin/1 acos/1 atan/1 degrees/1 radians/1", "fraction"),
    **_kept("lower/1 upper/1 trim/1 ltrim/1 rtrim/1 lpad/3 rpad/3 replace/3", "text"),
    **_kept("concat concat_ws regexp_replace/3", "text"),
    **_kept("min/1 max/1 sum/1 abs/1 round nullif/2", deciding=slice(1)),
    **_kept("lag lead first_value/1 last_value/1", deciding=slice(1)),
    **_kept("floor/1 ceil/1 ceiling/1 sign/1"),
    **_kept("coalesce", deciding=slice(None)),
    **_kept("if/3", deciding=slice(1, 3)),
    **_kept("array map_keys/1 map_values/1", "array"),
    **_each(
        "now/0 current_timestamp/0 localtimestamp/0", _spelled("current_timestamp", "timestamp")
    ),
    **_each("bool_and/1 every/1", _renamed("min", "boolean")),
    "bool_or/1": _renamed("max", "boolean"),
    "current_date/0": _spelled("current_date", "date"),
    "date/1": _as_date,
    "stddev/1": _renamed("stddev_samp", "fraction"),  # Hive's stddev is that of the population
    "variance/1": _renamed("var_samp", "fraction"),
    "count_if/1": _spelled("count(IF({0}, 1, NULL))", "integer"),
    "any_value/1": _renamed("min", deciding=slice(1)),
    "approx_percentile/2": _spelled(
        "percentile_approx(CAST({0} AS DOUBLE), {1})", doubt="estimates a percentile in its own way"
    ),
    "mod/2": lambda a, b: Term(f"{a} % {b}", common_kind([a, b]), is_compound=True),
    "replace/2": _spelled("replace({0}, {1}, '')", "text"),
    "regexp_like/2": _spelled("({0} RLIKE {1})", "boolean"),
    "element_at/2": element,
    "week/1": _renamed("weekofyear", "integer"),
}
TRINO: Rules = {
    **SHARED,
    **_kept("greatest least", deciding=slice(None)),
    **_each("substr/2 substr/3 substring/2 substring/3", _substring),
    **_each(
        "day_of_week/1 dow/1", _spelled("(pmod(datediff({0}, '1970-01-05'), 7) + 1)", "integer")
    ),
    **_each("day_of_year/1 doy/1", _spelled("(datediff({0}, trunc({0}, 'YYYY')) + 1)", "integer")),
    "if/2": lambda test, value: Term(f"if({test.text}, {value.text}, NULL)", value.kind),
    "approx_distinct/1": _spelled("count(DISTINCT {0})", "integer"),
    "arbitrary/1": SHARED["any_value/1"],
    "array_agg/1": _spelled("collect_list({0})", "array", "uses array_agg, which keeps NULL"),
    "random/0": _renamed("rand", "fraction"),
    "strpos/2": _renamed("instr", "integer"),
    "starts_with/2": _starts_with,
    "split/2": _split,
    "split_part/3": lambda text, at, n: element(_split(text, at), n)._replace(kind="text"),
    "regexp_replace/2": _spelled("regexp_replace({0}, {1}, '')", "text"),
    "regexp_extract/2": _spelled("IF({0} RLIKE {1}, regexp_extract({0}, {1}, 0), NULL)", "text"),
    "regexp_extract/3": _spelled("IF({0} RLIKE {1}, regexp_extract({0}, {1}, {2}), NULL)", "text"),
    "json_extract_scalar/2": _json_value,
    "cardinality/1": _spelled("nullif(size({0}), -1)", "integer"),
    "contains/2": _spelled(
        "IF({0} IS NULL OR {1} IS NULL, NULL, array_contains({0}, {1}))", "boolean"
    ),
    "day_of_month/1": _renamed("day", "integer"),
    "week_of_year/1": SHARED["week/1"],
    "last_day_of_month/1": _spelled("CAST(last_day({0}) AS DATE)", "date"),
    "from_iso8601_date/1": _as_date,
    "from_unixtime/1": _spelled(
        "CAST(from_unixtime(CAST({0} AS BIGINT)) AS TIMESTAMP)", "timestamp"
    ),
    "to_unixtime/1": lambda time: Term(f"({times.milliseconds(time)} / 1000)", "fraction"),
    "date_add/3": lambda unit, amount, time: times.shifted(time, amount, _unit(unit)),
    "date_diff/3": lambda unit, start, end: times.difference(_unit(unit), start, end),
    "date_trunc/2": lambda unit, time: times.truncated(_unit(unit), time, time.kind),
    "date_format/2": _formatted("date_format", "text", times.mysql_pattern),
    "format_datetime/2": _formatted("date_format", "text", times.java_pattern),
    "date_parse/2": lambda text, pattern: times.parsed(text, times.mysql_pattern(pattern)),
    "parse_datetime/2": lambda text, pattern: times.parsed(text, times.java_pattern(pattern)),
}
SPARK: Rules = {
    **SHARED,
    **_kept("instr/2 locate size/1 datediff/2 dayofmonth/1 weekofyear/1 ascii/1", "integer"),
    **_kept("dayofweek/1 unix_timestamp/1 char_length/1", "integer"),
    **_kept("substr substring substring_index/3 lcase/1 ucase/1 initcap/1 repeat/2", "text"),
    **_kept("regexp_extract translate/3 md5/1 sha1/1 sha2/2 from_unixtime/1 parse_url", "text"),
    **_kept("split/2 collect_list/1 collect_set/1 sort_array/1", "array"),
    **_kept("date_add/2 date_sub/2", "date"),
    **_kept("array_contains/2 isnull/1 isnotnull/1", "boolean"),
    **_kept("explode/1 posexplode/1 inline/1 stack json_tuple named_struct map pmod/2 bround"),
    **_kept("months_between/2 percentile/2", "fraction"),
    **_each("nvl/2 ifnull/2", SHARED["coalesce"]),
    "mean/1": SHARED["avg/1"],
    "std/1": SHARED["stddev/1"],
    "log/1": SHARED["ln/1"],
    "percentile_approx/2": SHARED["approx_percentile/2"],
    "approx_count_distinct/1": TRINO["approx_distinct/1"],
    "startswith/2": _starts_with,
    "contains/2": _spelled("(instr({0}, {1}) > 0)", "boolean"),
    "get_json_object/2": _json_value,
    "dayofyear/1": TRINO["doy/1"],
    "last_day/1": TRINO["last_day_of_month/1"],
    "unix_timestamp/0": _spelled("unix_timestamp(current_timestamp)", "integer"),
    "to_date/1": _as_date,
    "to_date/2": lambda text, pattern: times.parsed(text, times.java_pattern(pattern), "date"),
    "to_timestamp/1": _spelled("CAST({0} AS TIMESTAMP)", "timestamp"),
    "to_timestamp/2": TRINO["parse_datetime/2"],
    "date_format/2": TRINO["format_datetime/2"],
    "from_unixtime/2": _formatted("from_unixtime", "text", times.java_pattern),
    "unix_timestamp/2": _formatted("unix_timestamp", "integer", times.java_pattern),
    "add_months/2": lambda time, amount: times.shifted(_as_date(time), amount, "month"),
    "trunc/2": lambda time, unit: times.truncated(_unit(unit), time, "date"),
    "date_trunc/2": lambda unit, time: times.truncated(_unit(unit), time, "timestamp"),
}
RULES = {"trino": TRINO, "spark": SPARK}


def call(name: str, arguments: list[Term], engine: str) -> Term:
    rules = RULES[engine]
    if rule := rules.get(f"{name}/{len(arguments)}") or rules.get(name):
        return rule(*arguments)
    if any(key.startswith(f"{name}/") for key in rules):
        raise untranslated(f"{name} with {len(arguments)} arguments")
    raise ForeignSqlError(f"uses {name}, which Hive lacks or may compute differently")
