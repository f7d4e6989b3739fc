"""Writing a condition as a person would, and putting it into the text of a query."""

import re
from collections.abc import Iterator
from itertools import product

import sqlglot
from sqlglot import exp

from harness.sql import comparisons, dialect, names
from harness.workload.names import RESERVED

MOST_TOKENS_AROUND = 6  # keywords and parentheses, of which sqlglot keeps no position


def readable(condition: exp.Expr) -> str:
    def plain(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Identifier):
            is_word = re.fullmatch(r"[a-z]\w*", name := node.name.lower(), re.ASCII)
            is_keyword = name in RESERVED or name.upper() in dialect.Verbatim.Tokenizer.KEYWORDS
            return exp.to_identifier(name, quoted=is_keyword or not is_word)
        if isinstance(node, exp.Cast) and node.this.is_string:
            type = comparisons.constant_kind(node)
            shape = {"date": r"\d{4}-\d\d-\d\d", "timestamp": r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"}
            if type in shape and re.fullmatch(shape[type], node.this.name, re.ASCII):
                return exp.var(f"{type.upper()} '{node.this.name}'")
        return node

    written = condition.transform(plain)
    return written.sql(dialect.Verbatim, comments=False, normalize_functions="lower")


def edit(sql: str, table: str, condition: str, rewrite: str) -> names.Edits:
    """Return the edit that replaces the condition, if it stands in just one place of the query."""
    query = names.parsed(sql)
    found = (
        [x for x in _conjuncts(query) if readable(_of_table(x, "")) == condition] if query else []
    )
    if len(found) != 1 or not (span := _span(sql, old := found[0])):
        return {}
    new = dialect.parse(rewrite)
    alias = next(old.find_all(exp.Column)).table
    if comparisons.columns_of(new) - comparisons.columns_of(old):
        sources = _sources(old)
        own = [x.alias_or_name for x in sources if x.name.lower() == table]
        if not (own := [each for each in own if alias.lower() in ("", each.lower())]) or own[1:]:
            return {}  # a subquery may not pass the other column on
        alias = own[0] if sources[1:] else alias
    written = readable(_of_table(new, alias))
    needs_parentheses = isinstance(new, exp.Or) and isinstance(old.parent, exp.And)
    return {span: f"({written})" if needs_parentheses else written}


def _conjuncts(query: exp.Expr) -> Iterator[exp.Expr]:
    for clause in query.find_all(exp.Where, exp.Having, exp.Join):
        if whole := clause.args.get("on" if isinstance(clause, exp.Join) else "this"):
            yield from comparisons.operands(whole)


def _sources(condition: exp.Expr) -> list[exp.Expr]:
    clause = condition.find_ancestor(exp.Where, exp.Having, exp.Join)
    if isinstance(clause, exp.Having) or not (select := condition.parent_select):
        return []
    clauses = [select.args.get("from_"), *(select.args.get("joins") or [])]
    return [each.this for each in clauses if each]


def _of_table(condition: exp.Expr, alias: str) -> exp.Expr:
    return condition.transform(
        lambda x: exp.column(x.name, alias or None) if isinstance(x, exp.Column) else x
    )


def _span(sql: str, node: exp.Expr) -> tuple[int, int] | None:
    """Find the shortest text around the node's names and constants that parses as the node."""
    starts = {each.meta["start"] for each in node.walk() if "start" in each.meta}
    tokens = sqlglot.tokenize(sql, dialect.Verbatim)
    inside = [at for at, token in enumerate(tokens) if token.start in starts]
    for before, after in sorted(product(range(MOST_TOKENS_AROUND), repeat=2), key=sum):
        first, last = max(inside[0] - before, 0), min(inside[-1] + after, len(tokens) - 1)
        start, end = tokens[first].start, tokens[last].end + 1
        if names.parsed(sql[start:end]) == node:
            return start, end
    return None
