"""Reads the user's queries."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import sqlglot
from sqlglot import TokenType, exp

from harness.documents import read_text
from harness.errors import InputError
from harness.sql import dialect
from harness.sql.names import replace_tables, stored_tables
from harness.sql.statements import bind, one_statement, parameter_names
from harness.workload import names
from harness.workload.catalog import OVERRIDE_SUFFIX

NAME_COMMENT = re.compile(r"^\s*--\s*name:(.+)", re.MULTILINE)
SUFFIXES = (".sql", ".hql")


@dataclass(frozen=True)
class UserQuery:
    name: str
    origin: str
    text: str  # with its comments
    tree: exp.Expr  # each identifier has its position in `text`
    override: str | None

    @cached_property
    def tables(self) -> list[exp.Table]:
        return stored_tables(self.tree)

    def for_explain(self, fitted: str, originals: Mapping[str, str]) -> str:
        """Return the fitted query on the user's own tables, with a dummy value per parameter."""
        sql = one_statement(fitted, Path(self.origin))
        return replace_tables(bind(sql, dict.fromkeys(parameter_names(sql), "1")), originals)


def read(path: Path) -> list[UserQuery]:
    files = [path]
    if path.is_dir():
        listed = (each for each in sorted(path.glob("[!.]*")) if each.suffix.lower() in SUFFIXES)
        files = [each for each in listed if not each.name.endswith(OVERRIDE_SUFFIX)]
    found: dict[str, UserQuery] = {}
    for file in files:
        statements = list(_statements(read_text(file), file))
        override = file.with_suffix(OVERRIDE_SUFFIX)
        is_overridden = len(statements) == 1 and override.exists()
        for number, text in enumerate(statements, 1):
            origin, name = str(file), names.slug(file.stem) or "query"
            if len(statements) > 1:
                origin, name = f"{file}, query {number}", f"{name}_{number}"
            if comment := NAME_COMMENT.search(text):
                name = names.slug(comment[1]) or name
            name = names.unique(name, found.__contains__)
            duckdb_sql = read_text(override) if is_overridden else None
            found[name] = UserQuery(name, origin, text, _parse(text, origin), duckdb_sql)
    if not found:
        raise InputError(
            f"{path} has no queries. Give --queries .sql files with SELECT statements."
        )
    return list(found.values())


def _statements(text: str, file: Path) -> Iterator[str]:
    try:
        tokens = sqlglot.tokenize(text, "hive")
    except sqlglot.TokenError:
        raise InputError(f"{file} has a quote or a comment that is never closed.") from None
    start = 0
    for is_end, group in groupby(tokens, lambda token: token.token_type == TokenType.SEMICOLON):
        end = list(group)[-1].end + 1
        if not is_end:
            yield text[start:end].strip()
        start = end


def _parse(text: str, origin: str) -> exp.Expr:
    one_statement(text, Path(origin))
    try:
        return dialect.parse(text)
    except sqlglot.ParseError as error:
        first = error.errors[0] if error.errors else {}
        raise InputError(
            f"{origin} cannot be read as HiveQL, near {first.get('highlight', '')!r} on line "
            f"{first.get('line', 1)}. Correct the query, or add it to the workload's queries/ "
            "later."
        ) from None
