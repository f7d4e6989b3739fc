"""Keeps a filter on "the last 7 days" selecting 7 days, however old the log or the data is.

The query's today becomes a parameter, whose default is the last day that the data has.
"""

import re
from contextlib import suppress
from datetime import date, timedelta

import sqlglot
from sqlglot import TokenType, exp

from harness.history import shapes
from harness.history.query_log import Example, Logged
from harness.infer import guesses
from harness.sql import dialect
from harness.sql.names import edited
from harness.sql.script import STRING
from harness.workload.columns import Column
from harness.workload.schema import Parameter

PARAMETER = re.compile(r"today(_(minus|plus)_\d+)?|today_time")
NOW = "CAST('${today_time}' AS timestamp)"
CLOCKS = re.compile(
    rf"{STRING}|`[^`]*`|--[^\n]*|(?i:\b(?:(current_date|current_timestamp)\b(?:\s*\(\s*\))?"
    r"|(unix_timestamp)\s*\(\s*\)))",
    re.DOTALL,
)
PINNED = {
    "current_date": "CAST('${today}' AS date)",
    "current_timestamp": NOW,
    "unix_timestamp": f"unix_timestamp({NOW})",
}
CONDITIONS = (exp.Where, exp.Join, exp.Having, exp.Qualify)
TYPES = ("date", "timestamp", "string", "varchar", "char", "int", "bigint")


def with_rolling_dates(sql: str, example: Example, logged: Logged) -> str:
    """Replace each date that was the same number of days back on every day that the query ran."""
    dated = [each for each in logged.examples.values() if each.started]
    if not example.started or len({each.started.date() for each in dated if each.started}) < 2:
        return sql
    ages, others = _ages(example, logged), [_ages(each, logged) for each in dated]
    rolling = [all(each[at : at + 1] == [age] for each in others) for at, age in enumerate(ages)]
    strings = (x for x in sqlglot.tokenize(sql, "hive") if x.token_type == TokenType.STRING)
    dates = [token for token in strings if _date(token.text)]
    if len(dates) != len(ages):  # an INSERT's own dates are gone, and they come first
        gone = max(0, len(ages) - len(dates))
        ages, rolling = ages[gone:], rolling[gone:]
    edits = {}
    for token, age, is_rolling in zip(dates, ages, rolling, strict=False):
        if is_rolling and _date(token.text) == example.started.date() - timedelta(age):
            name = f"today_{'minus' if age > 0 else 'plus'}_{abs(age)}" if age else "today"
            edits[token.start + 1, token.start + 11] = f"${{{name}}}"
    return edited(sql, edits)


def _ages(example: Example, logged: Logged) -> list[int]:
    """Return how many days before the run each of its dates was."""
    days = (_date(literal[1:]) for literal in shapes.shaped(example.text, logged.engine).literals)
    return [(example.started.date() - day).days for day in days if day and example.started]


def _date(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text[:10]) if text[4:5] == "-" else None
    return None


def with_pinned_clock(sql: str, tree: exp.Expr) -> str:
    """Replace the server's clock, if a condition of the query reads the clock."""
    conditions = (node for test in tree.find_all(*CONDITIONS) for node in test.walk())
    if not any(dialect.called(node) in PINNED for node in conditions):
        return sql
    return CLOCKS.sub(lambda found: PINNED.get((found[1] or found[2] or "").lower(), found[0]), sql)


def default(name: str, source: tuple[str, Column] | None, ran_on: date | None) -> Parameter:
    """Take the day from the column that is compared with it, or else from the log."""
    otherwise = f"DATE '{ran_on}'" if ran_on else "current_date"
    day, time, rows = otherwise, None, ""
    if source and source[1].type.startswith(TYPES):
        table, column = source
        value = guesses.quoted(column)
        if column.type == "timestamp":
            time = f"coalesce(max({value}), CAST({otherwise} AS timestamp))"
        elif column.type != "date":  # such as 2024-03-01, 2024/03/01 or 20240301
            parts = "^([0-9]{4})[-/]?([0-9]{2})[-/]?([0-9]{2})"
            start = f"regexp_extract(CAST({value} AS string), '{parts}', 0)"
            value = f"regexp_replace({start}, '{parts}', '$1-$2-$3')"
        day = f"coalesce(max(CAST({value} AS date)), {otherwise})"
        rows = (
            f" FROM {table} WHERE CAST({value} AS date) BETWEEN DATE '1990-01-01' AND current_date"
        )
    if name == "today_time":
        day = f"CAST({time} AS string)" if time else f"concat(CAST({day} AS string), ' 23:59:59')"
    elif back := name.partition("_minus_")[2]:
        day = f"date_sub({day}, {back})"
    elif ahead := name.partition("_plus_")[2]:
        day = f"date_add({day}, {ahead})"
    return Parameter(default=f"SELECT {day}{rows}")
