"""Reading the user's queries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from harness.documents import read_text
from harness.drafting import names
from harness.errors import HarnessError
from harness.workload.catalog import OVERRIDE_SUFFIX
from harness.workload.sql import bind, one_statement, parameter_names

NAME_COMMENT = re.compile(r"^\s*--\s*name:(.+)", re.MULTILINE)
SUFFIXES = (".sql", ".hql")


@dataclass(frozen=True)
class Query:
    name: str
    origin: str
    text: str  # with its comments
    tree: exp.Expr  # whose names know their places in the text
    override: str | None

    @property
    def for_explain(self) -> str:
        """The statement as written, with some value for each parameter."""
        sql = one_statement(self.text, Path(self.origin))
        return bind(sql, dict.fromkeys(parameter_names(sql), "1"))

    @property
    def tables(self) -> list[exp.Table]:
        """Those that are stored, and not made by a WITH."""
        return [
            table
            for scope in traverse_scope(self.tree)
            for table in scope.tables
            if table.name and (table.db or not _is_cte(table, scope))
        ]


def read(path: Path) -> list[Query]:
    files = [path]
    if path.is_dir():
        listed = (each for each in sorted(path.glob("[!.]*")) if each.suffix.lower() in SUFFIXES)
        files = [each for each in listed if not each.name.endswith(OVERRIDE_SUFFIX)]
    found: dict[str, Query] = {}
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
            found[name] = Query(name, origin, text, _parse(text, origin), duckdb_sql)
    if not found:
        raise HarnessError(f"{path} has no queries. --queries takes SELECTs in .sql files.")
    return list(found.values())


def full_name(table: exp.Table) -> str:
    return ".".join(filter(None, (table.db, table.name))).lower()


def _is_cte(table: exp.Table, scope: Scope) -> bool:
    return table.name.lower() in map(str.lower, scope.cte_sources)


def _statements(text: str, file: Path) -> Iterator[str]:
    try:
        tokens = sqlglot.tokenize(text, "hive")
    except sqlglot.TokenError:
        raise HarnessError(f"{file} has a quote or a comment that is never closed.") from None
    start = 0
    for is_end, group in groupby(tokens, lambda token: token.token_type == TokenType.SEMICOLON):
        end = list(group)[-1].end + 1
        if not is_end:
            yield text[start:end].strip()
        start = end


def _parse(text: str, origin: str) -> exp.Expr:
    one_statement(text, Path(origin))
    try:
        return sqlglot.parse_one(text, "hive")
    except sqlglot.ParseError as error:
        first = error.errors[0] if error.errors else {}
        raise HarnessError(
            f"{origin} cannot be read as HiveQL, near {first.get('highlight', '')!r} on its line "
            f"{first.get('line', 1)}. Correct it, or put it into the workload's queries/ later."
        ) from None
