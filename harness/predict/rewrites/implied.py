"""The condition on a derived column that follows from a condition on its source."""

from contextlib import suppress
from datetime import datetime, timedelta

from sqlglot import exp

from harness.predict.rewrites import excerpts
from harness.sql import comparisons, dialect, names
from harness.sql.comparisons import INTEGERS, TEXTS, TIMES, ColumnTest, Types, kind
from harness.sql.spec import text
from harness.workload.columns import Derived

# The sign of the implied condition for each constant. A key's value spans many of its source.
ENDS = {"<": ["<="], "<=": ["<="], ">": [">="], ">=": [">="], "BETWEEN": [">=", "<="]}


def on_key(node: exp.Expr, key: Derived, types: Types) -> exp.Expr | None:
    test, source = comparisons.comparison(node, types), names.parsed(key.expression)
    if not (test and source and comparisons.columns_of(source) == {test.column}):
        return None
    if node.args.get("negate") or test.sign == "<=>" or node.find(exp.Null):
        return None
    type = types[test.column]
    sql = _by_excerpt(test, key, excerpts.of(source), kind(type))
    sql = sql or _by_expression(test, key, source, type)
    return dialect.parse(sql) if sql else None


def _by_expression(test: ColumnTest, key: Derived, source: exp.Expr, type: str) -> str | None:
    """Leave it to the engine to compute the key of each constant, such as `current_date`."""
    if test.wrapper or not comparisons.is_per_row(source):
        return None
    values = (_computed(source, each, type, key.type) for each in test.constants)
    if test.operator == "range" and type in TIMES and excerpts.is_ordered(excerpts.of(source)):
        ends = zip(ENDS[test.sign], values, strict=True)
        return " AND ".join(f"`{key.name}` {sign} {value}" for sign, value in ends)
    return " OR ".join(f"`{key.name}` <=> {x}" for x in values) if test.operator == "=" else None


def _by_excerpt(test: ColumnTest, key: Derived, wanted: excerpts.Excerpt, type: str) -> str | None:
    given, column = excerpts.of(test.subject), f"`{key.name}`"
    if type not in TEXTS + TIMES or not given or wanted in ((), excerpts.WHOLE):
        return None
    if test.operator == "prefix":
        start = excerpts.restated(test.prefix, given, wanted)
        if len(start) < len(wanted):
            is_plain = start and key.type == "string" and not set(start) & set("%_\\")
            return f"{column} LIKE {text(start + '%')}" if is_plain else None
        values = [_literal(start, wanted, key.type)]
    else:
        texts = [excerpts.value(each, given) or "" for each in test.constants]
        if test.sign == "<" and type in TIMES and not test.wrapper:
            texts = [_just_before(texts[0])]
        values = [_literal(excerpts.restated(x, given, wanted), wanted, key.type) for x in texts]
    if not all(values):
        return None
    if test.operator == "range" and not all(map(excerpts.is_ordered, (given, wanted))):
        return None
    distinct = list(dict.fromkeys(values))
    if test.operator == "range" and (len(values), len(distinct)) != (2, 1):
        is_same = given == wanted and test.sign != "BETWEEN"
        ends = zip([test.sign] if is_same else ENDS[test.sign], values, strict=True)
        return " AND ".join(f"{column} {sign} {value}" for sign, value in ends)
    if test.operator not in ("=", "prefix", "range"):
        return None
    return f"{column} IN ({', '.join(distinct)})" if distinct[1:] else f"{column} = {distinct[0]}"


def _just_before(moment: str) -> str:
    """Step back from the end of a range, which would otherwise let in one more partition."""
    with suppress(ValueError, OverflowError):
        return str(datetime.fromisoformat(moment) - timedelta(microseconds=1))
    return moment


def _literal(value: str, excerpt: excerpts.Excerpt, type: str) -> str:
    if len(value) < len(excerpt):
        return ""
    if type in INTEGERS:
        return str(int(value)) if value.isascii() and value.isdigit() else ""
    return {"string": text(value), "date": f"DATE {text(value)}"}.get(type, "")


def _computed(source: exp.Expr, constant: exp.Expr, source_type: str, type: str) -> str:
    typed = dialect.parse(f"CAST({dialect.write(constant)} AS {source_type})")
    value = source.transform(lambda node: typed.copy() if isinstance(node, exp.Column) else node)
    return f"CAST({dialect.write(value)} AS {type})"
