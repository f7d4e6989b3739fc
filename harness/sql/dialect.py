"""Reading and writing HiveQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.dialects.hive import Hive
from sqlglot.generators.hive import HiveGenerator
from sqlglot.parsers.hive import HiveParser

TOO_DEEP = "an expression that is nested too deeply"
TIME_UNITS = ("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND")
# Each thread has its own value, so jobs that run side by side may use different servers.
_nulls_last = ContextVar("nulls_last", default=True)


class Hive4(Hive):
    # Since Hive 4, NULL sorts last with ASC and first with DESC. sqlglot has the older rule.
    @property
    def NULL_ORDERING(self) -> str:  # type: ignore[override]
        return "nulls_are_large" if _nulls_last.get() else "nulls_are_small"

    class Parser(HiveParser):
        """Reads `30 days` as an interval, as Hive does. sqlglot would take `days` for an alias."""

        _is_in_interval = False

        def _parse_interval(self, require_interval: bool = True, *args: Any, **options: Any) -> Any:
            if require_interval and not self._match(TokenType.INTERVAL, advance=False):
                return None
            before, self._is_in_interval = self._is_in_interval, True
            try:
                return super()._parse_interval(require_interval, *args, **options)
            finally:
                self._is_in_interval = before

        def _parse_unary(self) -> exp.Expr | None:
            node = super()._parse_unary()
            count = node.this if isinstance(node, exp.Paren) else node
            if not isinstance(count, exp.Literal) or self._is_in_interval or not self._curr:
                return node
            is_word = self._curr.token_type not in (TokenType.IDENTIFIER, TokenType.STRING)
            if is_word and self._curr.text.upper().removesuffix("S") in TIME_UNITS:
                return self._parse_interval_span(count, parse_function_unit=False)
            return node


class Verbatim(Hive4):
    """A dialect that keeps each function's name, where sqlglot would substitute a similar one."""

    class Parser(Hive4.Parser):
        FUNCTIONS = {}
        ARRAY_CONSTRUCTORS = {}
        FUNCTION_PARSERS = {
            name: HiveParser.FUNCTION_PARSERS[name]
            for name in ("CAST", "EXTRACT", "TRIM", "FLOOR")  # they take keywords
        }
        NO_PAREN_FUNCTION_PARSERS = {
            name: HiveParser.NO_PAREN_FUNCTION_PARSERS[name] for name in ("CASE", "TRANSFORM")
        }
        FUNC_TOKENS = HiveParser.FUNC_TOKENS | {TokenType.CURRENT_DATE}

        def _parse_types(self, *args: Any, **options: Any) -> exp.Expr | None:
            return super()._parse_types(*args, **options | {"schema": True})  # keeps VARCHAR(n)

    class Generator(HiveGenerator):
        # The omitted transforms only work around the limits of older versions of Hive.
        TRANSFORMS = {
            kind: spelling
            for kind, spelling in HiveGenerator.TRANSFORMS.items()
            if kind not in (exp.Select, exp.Table)
        }

        def datatype_sql(self, expression: exp.DataType) -> str:
            if expression.is_type("varchar", "char") and expression.expressions:
                return f"{expression.this.value}({self.expressions(expression, flat=True)})"
            return super().datatype_sql(expression)


def sort_nulls(last: bool) -> None:
    """Sort NULL as the job's server does, where a query does not say how."""
    _nulls_last.set(last)


@contextmanager
def for_one_job() -> Iterator[None]:
    """Forget the server's order of NULL at the end of the block."""
    token = _nulls_last.set(True)
    try:
        yield
    finally:
        _nulls_last.reset(token)


def parse(hiveql: str) -> exp.Expr:
    return sqlglot.parse_one(hiveql, Verbatim)


def write(query: exp.Expr) -> str:
    return query.sql(Verbatim, identify=True, comments=False)


def called(node: exp.Expr | None) -> str:
    """Return the name of the function that the node calls, or an empty string."""
    if isinstance(node, exp.Anonymous):
        return node.name.lower()
    clocks = {exp.CurrentDate: "current_date", exp.CurrentTimestamp: "current_timestamp"}
    return clocks.get(type(node), "")  # type: ignore[arg-type]


def sort_keys(query: exp.Expr) -> list[exp.Expr]:
    """Return the sort keys. SORT BY and CLUSTER BY count under a LIMIT, which has one reducer."""
    clauses = ("order", "sort", "cluster") if query.args.get("limit") else ("order",)
    keys = [key for name in clauses if query.args.get(name) for key in query.args[name].expressions]
    return [key if isinstance(key, exp.Ordered) else exp.Ordered(this=key.copy()) for key in keys]


def to_spark(hiveql: str) -> str:
    """Translate for Spark. Spark reads most HiveQL, so an unparsable query is left unchanged."""
    try:
        return sqlglot.parse_one(hiveql, Hive4).sql("spark2", comments=False)
    except (sqlglot.errors.SqlglotError, RecursionError):
        return hiveql
