"""HiveQL as DuckDB's or Spark's SQL, with Hive's meaning."""

import sqlglot
from sqlglot import exp
from sqlglot.dialects.hive import Hive


class Hive4(Hive):
    # Since Hive 3.1, NULL sorts last going up and first going down. sqlglot has the older rule.
    NULL_ORDERING = "nulls_are_large"


def parse(hiveql: str) -> exp.Expr:
    return sqlglot.parse_one(hiveql, Hive4).transform(_truncating_cast)


def to_duckdb(query: exp.Expr) -> str:
    return query.sql("duckdb", identify=True, unsupported_level=sqlglot.ErrorLevel.RAISE)


def to_spark(hiveql: str) -> str:
    """Spark reads nearly all of HiveQL, so what sqlglot cannot parse goes as it is."""
    try:
        return sqlglot.parse_one(hiveql, Hive4).sql("spark2", comments=False)
    except sqlglot.errors.SqlglotError:
        return hiveql


def _truncating_cast(node: exp.Expr) -> exp.Expr:
    """Hive cuts the fraction off in a cast to a whole number, where DuckDB rounds."""
    if isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.INTEGER_TYPES):
        exact = exp.TryCast(this=node.this, to=exp.DataType.build("DECIMAL(38, 18)"))
        node.set("this", exp.Anonymous(this="TRUNC", expressions=[exact]))
    return node
