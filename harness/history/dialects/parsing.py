"""Parses a statement in its engine's dialect, and finds the tables that it names."""

import re
from typing import Any

import sqlglot
from sqlglot import Dialect, exp
from sqlglot.dialects.spark import Spark
from sqlglot.dialects.trino import Trino
from sqlglot.parsers.spark import SparkParser
from sqlglot.parsers.trino import TrinoParser

from harness.sql import dialect, names

KEYWORD_CALLS = ("CAST", "TRY_CAST", "EXTRACT", "POSITION", "SUBSTRING", "TRIM")
# An administrator chooses a catalog's name, so these are only the usual ones.
HIVE_CATALOG = re.compile(r"(?i)(.*[_-])?hive([\d_-].*)?|spark_catalog|awsdatacatalog|iceberg")
OTHER_CATALOG = re.compile(
    r"(?i)(.*[_-])?(system|jmx|tpch|tpcds|memory|blackhole|faker|mysql|mariadb|postgres(ql)?|pg"
    r"|oracle|sqlserver|mssql|redshift|snowflake|bigquery|clickhouse|mongo(db)?|cassandra|kafka"
    r"|redis|elasticsearch|opensearch|druid|pinot|prometheus|jdbc)([\d_-].*)?"
)
WRITING = (exp.Insert, exp.Create, exp.Merge, exp.Update, exp.Delete, exp.LoadData)


def _keep_quiet(_: object) -> None:
    """Replace sqlglot's warning on syntax, which prints the statement and its secrets."""


class QuietHive(dialect.Verbatim):
    class Parser(dialect.Verbatim.Parser):
        _warn_unsupported = _keep_quiet


class VerbatimTrino(Trino):
    """Keeps each function's name and arguments, where sqlglot would substitute similar ones."""

    class Parser(TrinoParser):
        _warn_unsupported = _keep_quiet
        FUNCTIONS = {}
        FUNCTION_PARSERS = {
            name: TrinoParser.FUNCTION_PARSERS[name]
            for name in (*KEYWORD_CALLS, "LISTAGG", "JSON_QUERY", "JSON_VALUE", "JSON_OBJECT")
        }
        TYPE_LITERAL_PARSERS = {  # DECIMAL '1.5' keeps its fraction, and a cast would not
            exp.DType.DECIMAL: lambda _, text, __: exp.Literal(this=text.name, is_string=False)
        }


class VerbatimSpark(Spark):
    class Parser(SparkParser):
        _warn_unsupported = _keep_quiet
        FUNCTIONS = {}
        FUNCTION_PARSERS = {name: SparkParser.FUNCTION_PARSERS[name] for name in KEYWORD_CALLS}


DIALECTS: dict[str, type[Dialect]] = {
    "hive": QuietHive,
    "trino": VerbatimTrino,
    "spark": VerbatimSpark,
}


def parse(statement: str, engine: str) -> exp.Expr | None:
    """Parse exactly one statement, or return None."""
    try:
        trees = sqlglot.parse(statement, DIALECTS[engine])
    except (sqlglot.errors.SqlglotError, RecursionError):
        return None
    found = [tree for tree in trees if tree and not isinstance(tree, exp.Semicolon)]
    return found[0] if len(found) == 1 and not isinstance(found[0], exp.Command) else None


def is_other_catalog(name: str) -> bool:
    return bool(OTHER_CATALOG.fullmatch(name) and not HIVE_CATALOG.fullmatch(name))


def is_elsewhere(table: exp.Table) -> bool:
    """Return whether a name is surely not that of a table in the metastore."""
    return bool(
        is_other_catalog(table.catalog)
        or table.db.lower() in ("information_schema", "global_temp")
        or re.search("[/$]", table.name)  # Spark's parquet.`/path`, and Trino's "t$partitions"
    )


def tables_named(statement: str, engine: str) -> tuple[set[str], set[str]] | None:
    """Return the tables that a statement reads and those that it writes, or None if unparsable.

    MERGE, UPDATE and DELETE also read their target. DESCRIBE, DROP and the like do neither.
    """
    if (tree := parse(statement, engine)) is None:
        return None
    if isinstance(tree, exp.TruncateTable):
        return set(), _names(tree.expressions)
    if isinstance(tree, exp.Create) and not tree.expression:
        return set(), set()
    if not isinstance(tree, (exp.Query, exp.MultitableInserts, exp.Cache, *WRITING)):
        return set(), set()
    targets = [_target(each) for each in tree.find_all(*WRITING, exp.Cache)]
    is_change = isinstance(tree, exp.Merge | exp.Update | exp.Delete)
    unread = set() if is_change else set(map(id, targets))
    read = [table for table in names.stored_tables(tree) if id(table) not in unread]
    is_stored = not isinstance(tree, exp.Cache) and not is_temporary(tree)
    return _names(read), _names(targets if is_stored else [])


def is_temporary(tree: exp.Expr) -> bool:
    return isinstance(tree, exp.Create) and bool(tree.find(exp.TemporaryProperty))


def _target(statement: exp.Expr) -> Any:
    return statement.this.this if isinstance(statement.this, exp.Schema) else statement.this


def _names(tables: list[Any]) -> set[str]:
    return {names.full_name(x) for x in tables if isinstance(x, exp.Table) and not is_elsewhere(x)}
