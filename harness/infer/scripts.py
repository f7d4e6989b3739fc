"""Reads the files of `--queries`, which may be whole ETL scripts. No statement of theirs is run."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import sqlglot

from harness.documents import read_text
from harness.errors import InputError
from harness.history import shapes
from harness.history.logs.entry import LogEntry
from harness.history.secrecy import SECRET
from harness.history.temporary import TemporaryTables
from harness.history.warehouse import View
from harness.infer.queries import UserQuery
from harness.sql import script, selects, variables
from harness.sql.script import Statement
from harness.workload import names
from harness.workload.catalog import OVERRIDE_SUFFIX

NAME_COMMENT = re.compile(r"^\s*--\s*name:(.+)", re.MULTILINE)
SUFFIXES = (".sql", ".hql", ".q")
SET = re.compile(r"(?is)SET\s+(?:(hivevar|hiveconf):)?([^=\s]+)\s*=\s*(.*)")
USE = re.compile(r"(?is)USE\s+(?:`?(\w+)`?|.*)")
NOT_A_QUERY = re.compile(
    r"(?i)!|(SET|RESET|USE|ADD|DFS|SOURCE|CREATE|DROP|ALTER|TRUNCATE|MSCK|ANALYZE|LOAD|INSERT|MERGE"
    r"|UPDATE|DELETE|EXPORT|IMPORT|SHOW|DESC|DESCRIBE|EXPLAIN|GRANT|REVOKE|QUIT|EXIT)\b"
)
UNSET_DATABASE = re.compile(
    rf"({script.STRING})|(?<![\w`])`?[\w]*(\$\{{[^}}]+\}})\w*`?\.(?=[\w`$])", re.DOTALL
)
Context = tuple[str | None, Mapping[str, View], frozenset[str]]  # as in `GivenQuery`


class GivenQuery(NamedTuple):
    query: UserQuery
    database: str | None  # of the last USE above it
    views: Mapping[str, View]  # those that the script has created so far
    temporary: frozenset[str]  # the temporary tables that it names


@dataclass
class Scripts:
    queries: list[GivenQuery] = field(default_factory=list)
    entries: list[LogEntry] = field(default_factory=list)  # for the views and the writers
    notes: list[str] = field(default_factory=list)


def read(path: Path, hivevars: Mapping[str, str]) -> Scripts:
    files = [path]
    if path.is_dir():
        listed = (each for each in sorted(path.glob("[!.]*")) if each.suffix.lower() in SUFFIXES)
        files = [each for each in listed if not each.name.endswith(OVERRIDE_SUFFIX)]
    found, taken, others = Scripts(), set[str](), Counter[str]()
    for file in files:
        reader = _ScriptReader(file, hivevars, found, others)
        texts = list(reader.queries())
        override = file.with_suffix(OVERRIDE_SUFFIX)
        for number, (statement, text, context) in enumerate(texts, 1):
            origin, name = str(file), names.slug(file.stem) or "query"
            if len(texts) > 1:
                origin, name = f"{file}, query {number}", f"{name}_{number}"
            if comment := NAME_COMMENT.search(statement.written):
                name = names.slug(comment[1]) or name
            taken.add(name := names.unique(name, taken.__contains__))
            origin = f"{file}, line {statement.line}" if reader.is_script else origin
            duckdb_sql = read_text(override) if len(texts) == 1 and override.exists() else None
            query = UserQuery(name, origin, text, duckdb_sql, reader.is_script)
            found.queries.append(GivenQuery(query, *context))
    if not found.queries:
        raise InputError(
            f"{path} has no queries. Give --queries files with SELECT statements, which may be "
            "part of an INSERT or a CREATE TABLE."
        )
    if others:
        listing = ", ".join(f"{count:,} {word}" for word, count in others.most_common())
        found.notes.append(f"These statements hold no query, and are not applied: {listing}.")
    return found


class _ScriptReader:
    """Follows the variables and the current database through one file."""

    def __init__(
        self, file: Path, hivevars: Mapping[str, str], found: Scripts, others: Counter[str]
    ) -> None:
        self._given, self._found, self._others = hivevars, found, others
        self._statements = script.split(read_text(file), str(file))
        self._hivevars, self._settings = dict[str, str](), dict[str, str]()
        self._database: str | None = None
        self._views, self._temporary = dict[str, View](), TemporaryTables()
        self.is_script = any(map(_is_more_than_a_query, self._statements))

    def queries(self) -> Iterator[tuple[Statement, str, Context]]:
        for statement in self._statements:
            origin = f"{statement.origin}, line {statement.line}"
            text = self._expanded(statement.text)
            if assigned := SET.fullmatch(text):
                scope = self._hivevars if assigned[1] == "hivevar" else self._settings
                scope[assigned[2]] = assigned[3]
            elif used := USE.fullmatch(text):
                self._database = used[1] and used[1].lower()
                continue
            text = self._with_parameters(text)
            self._found.entries.append(LogEntry(text, origin, self._database, session=self))
            shape = shapes.shaped(text, "hive").shape
            temporary = self._temporary.named_in(shape, self, self._database)
            if view := shapes.created_view(shape):
                name = f"{self._database}.{view}" if self._database and "." not in view else view
                self._views = self._views | {name: View(text, self._database)}
            queries = [] if assigned or view else _selects(text)
            if queries == [text] or not (queries or self.is_script):
                is_verbatim = text == statement.text and "\\;" not in statement.written
                queries = [statement.written if is_verbatim else text]
            if not (queries or view or (assigned and assigned[1] == "hivevar")):
                self._others[re.split(r"\W", text)[0].upper()[:20] or text[:1]] += 1
            context = self._database, self._views, temporary
            yield from ((statement, query, context) for query in queries)

    def _expanded(self, text: str) -> str:
        """Substitute the variables, but never the environment, which may hold secrets."""
        known = self._settings, self._settings | self._hivevars, dict[str, str]()
        settings, hivevars, given = (
            # A secret is never filled in, because the query is written to a file and to reports.
            {name: x for name, x in {**each, **self._given}.items() if not SECRET.search(name)}
            for each in known
        )
        return variables.expand(text, hivevars, settings.get, given)

    def _with_parameters(self, text: str) -> str:
        """Turn each variable without a value into a parameter, or drop it if it is a database."""

        def without_database(found: re.Match[str]) -> str:
            if found[2]:
                self._found.notes.append(
                    f"{found[2]} has no value, so its tables are taken to be in the current "
                    "database. --hivevar NAME=VALUE sets it."
                )
            return found[1] or ""

        def parameter(found: re.Match[str]) -> str:
            is_valid = re.fullmatch("(hivevar:)?[a-z][a-z0-9_]*", found[1])
            name = names.hive_name(found[1].rpartition(":")[2], "value", "value")
            return found[0] if is_valid else f"${{{name}}}"

        return variables.REFERENCE.sub(parameter, UNSET_DATABASE.sub(without_database, text))


def _selects(text: str) -> list[str]:
    try:
        return selects.selects_in(text)
    except sqlglot.TokenError:  # a shell command or a variable's value has a stray quote
        return []


def _is_more_than_a_query(statement: Statement) -> bool:
    text = statement.text
    return bool(NOT_A_QUERY.match(text)) or _selects(text) not in ([], [text])
