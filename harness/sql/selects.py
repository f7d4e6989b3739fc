"""Takes the queries out of statements that write, so that they can be run without writing."""

import re
from itertools import accumulate, pairwise

import sqlglot
from sqlglot import Token, TokenType

from harness.sql.names import PARENTHESES

HAZARDS = {
    r"(?i)\b(transform|reflect2?|java_method) \(|\b(map|reduce) [^(].* using\b": (
        "runs a script or a Java method, which may write"
    ),
    r"(?i)\b\w*(encrypt|decrypt|hmac)\w* \(": "may hold a secret key",
}
STARTS = (TokenType.SELECT, TokenType.WITH, TokenType.FROM)


def selects_in(statement: str) -> list[str]:
    """Return the statement's query, or a query for each target of a multi-table insert.

    The query of CREATE TABLE … AS and of a view counts too. Raise `sqlglot.TokenError` for a
    quote that is never closed.
    """
    tokens = sqlglot.tokenize(statement, "hive")
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens.pop()
    return [
        " ".join(statement[run[0].start : run[-1].end + 1] for run in runs if run)
        for runs in _queries(tokens)
    ]


def hazard(query: str) -> str | None:
    """Return why a query must not be kept or run unasked, as the end of the sentence "It …"."""
    tokens = sqlglot.tokenize(query, "hive")
    words = " ".join(x.text for x in tokens if x.token_type != TokenType.STRING)
    return next((reason for pattern, reason in HAZARDS.items() if re.search(pattern, words)), None)


def _queries(tokens: list[Token]) -> list[list[list[Token]]]:
    """Return each query as the stretches of tokens that make it up."""
    outermost = _outermost(tokens)
    if tokens and tokens[0].token_type in (TokenType.CREATE, TokenType.ALTER):
        after = (at + 1 for at in outermost if tokens[at].token_type == TokenType.ALIAS)
        return next(([[_bare(tokens[at:])]] for at in after if _starts_query(tokens, at)), [])
    inserts = [at for at in outermost if tokens[at].token_type == TokenType.INSERT]
    if not (_starts_query(tokens, 0) or inserts[:1] == [0]):
        return []
    if not inserts:
        return [[tokens]]
    found = []
    for start, end in pairwise([*inserts, len(tokens)]):
        starts = (at for at in outermost if start < at < end and _starts_query(tokens, at))
        if (at := next(starts, None)) is not None:
            found.append([tokens[: inserts[0]], _bare(tokens[at:end])])
    return found


def _outermost(tokens: list[Token]) -> list[int]:
    """Return the positions outside all parentheses. An opening parenthesis counts as outside."""
    depths = accumulate((PARENTHESES.get(each.token_type, 0) for each in tokens[:-1]), initial=0)
    return [at for at, depth in enumerate(depths) if not depth and tokens]


def _starts_query(tokens: list[Token], at: int) -> bool:
    kinds = (tokens[each].token_type for each in range(at, len(tokens)))
    return next((kind for kind in kinds if kind != TokenType.L_PAREN), None) in STARTS


def _bare(query: list[Token]) -> list[Token]:
    """Remove the parentheses around a whole query."""
    while query[0].token_type == TokenType.L_PAREN and _outermost(query) == [0]:
        query = query[1:-1]
    return query
