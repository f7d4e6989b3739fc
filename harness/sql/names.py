"""Finding the tables that a query reads, and replacing them with others.

Only the name in a FROM or a JOIN changes. The rest reaches the engine as its author wrote it.
"""

from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate, pairwise

import sqlglot
from sqlglot import TokenType, exp

from harness.sql import dialect

Edits = dict[tuple[int, int], str]  # the new text for each range of the old
PARENTHESES = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}


@lru_cache(maxsize=1024)
def parsed(sql: str) -> exp.Expr | None:
    """Parse a query, or return None if sqlglot cannot. The tree is shared, so do not change it."""
    try:
        return dialect.parse(sql)
    except sqlglot.errors.SqlglotError:
        return None


def full_name(table: exp.Table) -> str:
    return ".".join(filter(None, (table.db, table.name))).lower()


def stored_tables(query: exp.Expr) -> list[exp.Table]:
    """Return each reference to a table that no WITH defines."""
    return [
        table
        for table in query.find_all(exp.Table)
        if isinstance(table.this, exp.Identifier) and not table.find_ancestor(exp.Hint)
        if table.db or table.name.lower() not in visible_ctes(table)
    ]


def visible_ctes(node: exp.Expr) -> set[str]:
    """Return the CTEs in scope. A CTE is visible in its query's body and in later CTEs."""
    names: set[str] = set()
    while parent := node.parent:
        if isinstance(parent, exp.With):
            names |= {cte.alias.lower() for cte in parent.expressions[: node.index]}
        elif (clause := parent.args.get("with_")) and clause is not node:
            names |= {cte.alias.lower() for cte in clause.expressions}
        node = parent
    return names


def tables_in(sql: str) -> set[str] | None:
    """Return the full names of a query's tables, or None if the query cannot be parsed."""
    query = parsed(sql)
    return None if query is None else set(map(full_name, stored_tables(query)))


def replace_tables(sql: str, replacements: Mapping[str, str]) -> str:
    """Read from other tables or subqueries. The old name stays as an alias, for the columns."""
    query = parsed(sql)
    # sqlglot takes a table with properties, `t('key'='value')`, for a function.
    if query is None or any(
        dialect.called(x.this) in replacements for x in query.find_all(exp.Table)
    ):
        return _replace_words(sql, replacements)
    edits: Edits = {}
    for table in stored_tables(query):
        if (new := replacements.get(full_name(table))) is None:
            continue
        start, end = span(table.args.get("db") or table.this, table.this)
        edits[start, end] = new
        if not table.alias and new.rpartition(".")[2].strip("`").lower() != table.name.lower():
            at = _end_of_sample(sql, end) if table.args.get("sample") else end
            edits[at, at] = f" `{table.name}`" + " " * sql[at : at + 1].isalnum()
    for column in query.find_all(exp.Column):
        if column.db and f"{column.db}.{column.table}".lower() in replacements:
            edits[span(column.args["db"])[0], span(column.args["table"])[0]] = ""
    return edited(sql, edits)


def span(first: exp.Expr, last: exp.Expr | None = None) -> tuple[int, int]:
    """Return the position in the query's text of one identifier, or of `first` to `last`."""
    return first.meta["start"], (last or first).meta["end"] + 1


def edited(sql: str, edits: Edits) -> str:
    for (start, end), new in sorted(edits.items(), reverse=True):
        # Backticks may have been all that kept a name apart from its neighbours.
        before = " " if sql[start:end][:1] == "`" and sql[:start][-1:].isalnum() else ""
        after = " " if sql[start:end][-1:] == "`" and sql[end : end + 1].isalnum() else ""
        sql = sql[:start] + before + new + after + sql[end:]
    return sql


def _end_of_sample(sql: str, start: int) -> int:
    """Find the end of TABLESAMPLE (…), which is where HiveQL puts the alias."""
    _, *tokens = (each for each in sqlglot.tokenize(sql, "hive") if each.start >= start)
    depths = accumulate(PARENTHESES.get(each.token_type, 0) for each in tokens)
    return next(each.end + 1 for each, depth in zip(tokens, depths, strict=True) if not depth)


def _replace_words(sql: str, replacements: Mapping[str, str]) -> str:
    """Replace every word that is a table's name, in a query that cannot be parsed."""
    edits = {
        (token.start, token.end + 1): replacements[token.text.lower()]
        for before, token in pairwise(sqlglot.tokenize(sql, "hive"))
        if token.text.lower() in replacements and token.token_type != TokenType.STRING
        if before.token_type != TokenType.DOT
    }
    return edited(sql, edits)
