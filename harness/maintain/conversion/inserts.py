"""Takes an INSERT statement apart by its tokens, so that each part keeps its author's text."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import sqlglot
from sqlglot import Token, TokenType, exp

NESTING = {
    **dict.fromkeys([TokenType.L_PAREN, TokenType.L_BRACKET], 1),
    **dict.fromkeys([TokenType.R_PAREN, TokenType.R_BRACKET], -1),
}
QUERY_STARTS = {TokenType.SELECT, TokenType.WITH, TokenType.VALUES, TokenType.L_PAREN}
# With one of these, a SELECT list cannot be changed on its own: a position after BY refers to
# it, a star or a table function stands for several columns, and a type holds commas.
FIXED_LIST = re.compile(
    r"(?is)\b(union|intersect|except|minus|distinct|all|limit|transform|explode|posexplode|inline"
    r"|stack|\w+_tuple)\b|\bby\b(.*,)?[\s(]*\d|\b(map|struct)\s*<|/\*\+|(\bselect|[,.])\s*\*"
)


class SelectItem(NamedTuple):
    value: str
    alias: str = ""  # with the space or the AS before it


@dataclass(frozen=True)
class Insert:
    tables: str  # the WITH clause before INSERT, without that word
    overwrites: bool
    target: str
    partition: dict[str, str | None]  # each key's literal, or None for a dynamic key
    columns: list[str]  # the list of columns, if there is one
    query: str
    # The SELECT list and the rest of the query, if the list can be rearranged.
    items: list[SelectItem]
    rest: str


def parse(statement: str, dialect: str) -> Insert | None:
    """Return the parts of an INSERT with one target, or None for any other statement."""
    try:
        return _Reader(statement, dialect).insert()
    except (sqlglot.TokenError, IndexError, StopIteration, ValueError):
        return None


class _Reader:
    def __init__(self, statement: str, dialect: str) -> None:
        self._statement, self._dialect = statement, dialect
        self._tokens = sqlglot.tokenize(statement, dialect)

    def insert(self) -> Insert | None:
        tokens = self._tokens
        (start,) = _outermost(tokens, TokenType.INSERT)
        if start and tokens[0].token_type != TokenType.WITH:
            return None
        how, *rest = tokens[start + 1 :]
        rest = rest[rest[0].token_type == TokenType.TABLE :]
        length = next(at for at in range(1, len(rest), 2) if rest[at].token_type != TokenType.DOT)
        target, rest = rest[:length], rest[length:]
        keys: list[list[Token]] = []
        columns: list[list[Token]] = []
        if rest[0].token_type == TokenType.PARTITION:
            keys, rest = _listed(rest[1:])
        if rest[0].token_type == TokenType.L_PAREN and rest[1].token_type not in QUERY_STARTS:
            columns, rest = _listed(rest)
        if rest[0].token_type not in QUERY_STARTS:
            return None
        items, tail = self._select_list(rest)
        return Insert(
            tables=self._text(tokens[1:start]) if start else "",
            overwrites=how.token_type == TokenType.OVERWRITE,
            target=self._text(target),
            partition={key.text.lower(): self._text(value[1:]) or None for key, *value in keys},
            columns=[name.text.lower() for (name,) in columns],
            query=self._text(rest),
            items=items,
            rest=tail,
        )

    def _select_list(self, query: list[Token]) -> tuple[list[SelectItem], str]:
        ends = _outermost(query, TokenType.FROM)
        if query[0].token_type == TokenType.SELECT and ends:
            with suppress(sqlglot.ParseError, RecursionError):
                if not FIXED_LIST.search(self._text(query)):
                    items = map(self._item, _split(query[1 : ends[0]]))
                    return list(items), self._text(query[ends[0] :])
        return [], ""

    def _item(self, tokens: list[Token]) -> SelectItem:
        whole = self._text(tokens)
        if not isinstance(sqlglot.parse_one(whole, self._dialect), exp.Alias):
            return SelectItem(whole)
        value = self._text(tokens[: -2 if tokens[-2].token_type == TokenType.ALIAS else -1])
        return SelectItem(value, whole.removeprefix(value))

    def _text(self, tokens: list[Token]) -> str:
        return self._statement[tokens[0].start : tokens[-1].end + 1] if tokens else ""


def _outermost(tokens: list[Token], kind: TokenType) -> list[int]:
    """Return the positions of the tokens of this kind that no brackets enclose."""
    found, depth = [], 0
    for at, token in enumerate(tokens):
        depth += NESTING.get(token.token_type, 0)
        if token.token_type == kind and not depth:
            found.append(at)
    return found


def _split(tokens: list[Token]) -> list[list[Token]]:
    commas = [-1, *_outermost(tokens, TokenType.COMMA), len(tokens)]
    return [tokens[start + 1 : end] for start, end in pairwise(commas)]


def _listed(tokens: list[Token]) -> tuple[list[list[Token]], list[Token]]:
    """Return the items in the brackets that the tokens start with, and the tokens after them."""
    end = _outermost(tokens, TokenType.R_PAREN)[0]
    return _split(tokens[1:end]), tokens[end + 1 :]
