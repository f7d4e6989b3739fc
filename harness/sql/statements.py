"""Reading a query file's statement and filling in its parameters, with no other change."""

import re
import sys
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path

import sqlglot
from sqlglot import TokenType, exp

from harness.errors import InputError

PLACEHOLDER = re.compile(r"\$\{(?:hivevar:)?(\w+)\}")
QUERY_STARTS = {TokenType.SELECT, TokenType.WITH, TokenType.FROM, TokenType.L_PAREN}
WRITES = {TokenType.INSERT, TokenType.MERGE, TokenType.DELETE, TokenType.UPDATE}
NESTING = {TokenType.L_PAREN: 1, TokenType.CASE: 1, TokenType.R_PAREN: -1, TokenType.END: -1}
DEEPEST = 200
CALLS_PER_LEVEL = 40  # sqlglot's nested calls, which count against Python's recursion limit


def one_statement(text: str, origin: Path, dialect: str = "hive") -> str:
    """Return the only query in a file, without the semicolon and the comments around it."""
    try:
        tokens = sqlglot.tokenize(text, dialect)
    except sqlglot.TokenError:
        raise InputError(f"{origin} has a quote or a comment that is never closed.") from None
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens.pop()
    kinds = [token.token_type for token in tokens]
    if not kinds or kinds[0] not in QUERY_STARTS or {TokenType.SEMICOLON, *WRITES} & set(kinds):
        raise InputError(f"{origin} must hold one SELECT statement, and nothing else.")
    deepest = min(DEEPEST, sys.getrecursionlimit() // CALLS_PER_LEVEL)
    if max(accumulate(NESTING.get(kind, 0) for kind in kinds)) > deepest:
        raise InputError(f"{origin} nests over {deepest} levels deep. Simplify the query.")
    return text[tokens[0].start : tokens[-1].end + 1]


def literal(value: str, dialect: str = "hive") -> str:
    return exp.Literal.string(value).sql(dialect)


def parameter_names(sql: str) -> set[str]:
    return set(PLACEHOLDER.findall(sql))


def bind(sql: str, values: Mapping[str, str], dialect: str = "hive") -> str:
    """Fill in each `${name}`: as text inside quotes, and elsewhere only as a number."""

    def as_number(match: re.Match[str]) -> str:
        value = values[match[1]]
        if not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value):
            raise InputError(
                f"The parameter {match[1]} is used outside quotes, so it must be a number, "
                f"not {value!r}. For text, write '{match[0]}' in the query."
            )
        return f"({value})" if value.startswith("-") else value  # `--` would start a comment

    edits, position = [], 0
    for token in sqlglot.tokenize(sql, dialect):
        if token.token_type == TokenType.STRING:
            edits.append(PLACEHOLDER.sub(as_number, sql[position : token.start]))
            original, position = sql[token.start : token.end + 1], token.end + 1
            filled = PLACEHOLDER.sub(lambda match: values[match[1]], token.text)
            edits.append(original if filled == token.text else literal(filled, dialect))
    return "".join(edits) + PLACEHOLDER.sub(as_number, sql[position:])
