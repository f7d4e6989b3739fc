"""Turning a test of an expression into a test of the column itself."""

import re
from datetime import datetime, timedelta

from sqlglot import exp

from harness.predict.rewrites import excerpts
from harness.sql import comparisons, dialect
from harness.sql.comparisons import INTEGERS, TIMES, ColumnTest, Types, constant_kind, kind
from harness.sql.spec import text

Span = tuple[str, str]  # in HiveQL: the first value, and the first beyond it
# By an excerpt's length: how its value is written, and a step that reaches the next period.
PERIODS = {
    4: ("%Y", timedelta(days=366)),
    7: ("%Y-%m", timedelta(days=31)),
    10: ("%Y-%m-%d", timedelta(days=1)),
    13: ("%Y-%m-%d %H", timedelta(hours=1)),
}
LAST_ORDERED = 0xD7FF  # beyond this character, Java and the files sort text differently


def on_bare_columns(node: exp.Expr, types: Types) -> exp.Expr:
    """Replace each test that has a plainer form. Each is NULL where the original is."""
    node = comparisons.bare(node)
    if isinstance(node, exp.And | exp.Or):
        parts = (on_bare_columns(each, types) for each in comparisons.operands(node, type(node)))
        return exp.and_(*parts) if isinstance(node, exp.And) else exp.or_(*parts)
    if isinstance(node, exp.Not):
        return exp.not_(on_bare_columns(node.this, types))
    test = comparisons.comparison(node, types)
    if not (test and (sql := _plainer(test, kind(types.get(test.column, ""))))):
        return node
    new = comparisons.bare(dialect.parse(sql))
    return exp.not_(new) if node.args.get("negate") else new


def _plainer(test: ColumnTest, type: str) -> str | None:
    column, is_text = f"`{test.column}`", type in ("string", "varchar")
    if test.sign == "LIKE":
        if test.wrapper or not is_text or test.operator == "pattern":
            return None
        if test.prefix == test.constants[0].name:
            return f"{column} = {text(test.prefix)}"
        return _within(column, "=", [_starting_with(test.prefix)])
    if not test.wrapper or test.sign in ("IS", "<=>"):
        return None
    if values := _retyped(test, type):
        listed = f"({', '.join(values)})" if test.sign == "IN" else " AND ".join(values)
        return f"{column} {test.sign} {listed}"
    excerpt = excerpts.of(test.subject)
    if excerpt == excerpts.WHOLE and (type == "date" or is_text):
        is_date = type == "date" or set(map(constant_kind, test.constants)) == {"date"}
        excerpt = excerpt[:10] if is_date else ()
    starts = [excerpt and excerpts.value(each, excerpt) for each in test.constants]
    if type in TIMES:
        spans = [_period(each, excerpt, type) if each else None for each in starts]
    elif is_text and excerpt == excerpts.WHOLE[: len(excerpt)]:
        spans = [_starting_with(each) if each else None for each in starts]
    else:
        return None
    return _within(column, test.sign, spans)


def _retyped(test: ColumnTest, type: str) -> list[str]:
    """Return the constants in the column's own type, where only a cast is in the way."""
    subject = test.subject
    is_cast = isinstance(subject, exp.Cast) and isinstance(subject.this, exp.Column)
    values = [x.name if x.is_string else dialect.write(x) for x in test.constants]
    if not all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", each) for each in values):
        return []
    is_equality = test.operator in ("=", "<>")
    if type in ("string", "varchar"):
        is_number = all(each.is_number for each in test.constants)
        is_column = is_cast or isinstance(subject, exp.Column)
        return list(map(text, values)) if is_equality and is_number and is_column else []
    to = constant_kind(subject) if is_cast else ""
    is_exact = (test.wrapper == "widening" and to in INTEGERS) or (to == "string" and is_equality)
    return values if type in INTEGERS and (is_exact or isinstance(subject, exp.Column)) else []


def _starting_with(prefix: str) -> Span | None:
    if ord(prefix[-1]) >= LAST_ORDERED:
        return None
    return text(prefix), text(prefix[:-1] + chr(ord(prefix[-1]) + 1))


def _period(value: str, excerpt: excerpts.Excerpt, type: str) -> Span | None:
    last = excerpt[-1]
    length = last + 1 if isinstance(last, int) else 0
    if length not in PERIODS or not excerpts.is_ordered(excerpt) or (length, type) == (13, "date"):
        return None
    pattern, step = PERIODS[length]
    iso = tuple({4: "-", 7: "-", 10: " "}.get(at, at) for at in range(length))
    try:
        first = datetime.strptime(written := excerpts.restated(value, excerpt, iso), pattern)
        beyond = datetime.strptime((first + step).strftime(pattern), pattern)
    except (ValueError, OverflowError):
        return None
    if first.strftime(pattern) != written:
        return None
    low, high = (str(each.date() if type == "date" else each) for each in (first, beyond))
    return f"{type.upper()} '{low}'", f"{type.upper()} '{high}'"


def _within(column: str, sign: str, given: list[Span | None]) -> str | None:
    if len(spans := list(filter(None, given))) < len(given):
        return None
    (first, beyond), (_, end) = spans[0], spans[-1]
    inside = " OR ".join(f"({column} >= {low} AND {column} < {high})" for low, high in spans)
    return {
        "<": f"{column} < {first}",
        "<=": f"{column} < {beyond}",
        ">": f"{column} >= {beyond}",
        ">=": f"{column} >= {first}",
        "<>": f"{column} < {first} OR {column} >= {beyond}",
        "BETWEEN": f"{column} >= {first} AND {column} < {end}",
    }.get(sign, inside)
