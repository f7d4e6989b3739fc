"""The queries that a warehouse runs, with how often each ran and how long it took."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import sqlglot
from sqlglot import Token, TokenType

from harness import progress
from harness.errors import InputError
from harness.history.logs import read_entries
from harness.history.logs.entry import LogEntry
from harness.sql import dialect
from harness.sql.names import full_name, stored_tables
from harness.sql.statements import one_statement

MOST_SHAPES = 100_000
CAN_HOLD_A_QUERY = re.compile(
    r"(?is)(\s|--[^\n]*\n|/\*.*?\*/|\()*+(SELECT|WITH|FROM|INSERT|CREATE)\b"
)
RUNS_CODE = re.compile(r"(?i)\b(transform|reflect2?|java_method) \(|\b(map|reduce) [^(].* using\b")
LITERALS = (TokenType.STRING, TokenType.NUMBER)
UNREADABLE = "could not be read as HiveQL"


@dataclass
class Logged:
    """A group of logged queries that differ only in their literals."""

    sql: str  # the latest query of the group
    origin: str
    database: str | None  # the session's current database, if the log shows it
    tables: frozenset[str]  # as the query spells them
    runs: float = 0
    timed_runs: float = 0
    timed_seconds: float = 0

    def reads(self, table: str) -> bool:
        database, _, name = table.rpartition(".")
        return table in self.tables or (name in self.tables and self.database in (None, database))


@dataclass
class Log:
    queries: list[Logged] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)  # by the reason

    def seconds(self, query: Logged) -> float:
        """Return the total time. An untimed execution counts as the query's mean, or as 1 s."""
        return query.runs * (query.timed_seconds / query.timed_runs if query.timed_runs else 1)


def read(paths: Iterable[Path]) -> Log:
    log, shapes = Log(), dict[object, Logged | None]()
    with progress.step("Reading the query log"):
        for ran in read_entries(paths):
            if not (found := _extract_select(ran.text, log.passed_over)):
                continue
            if (key := (found[1], ran.database)) not in shapes:
                if len(shapes) == MOST_SHAPES:
                    raise InputError(
                        f"The log has over {MOST_SHAPES:,} different queries, which is the limit. "
                        "Use a log of a shorter period."
                    )
                shapes[key] = _parsed(found[0], ran)
            if query := shapes[key]:
                query.sql, query.origin, query.runs = found[0], ran.origin, query.runs + ran.runs
                query.timed_runs += ran.runs if ran.seconds is not None else 0
                query.timed_seconds += ran.seconds or 0
            else:
                log.passed_over[UNREADABLE] += 1
    log.queries = sorted(filter(None, shapes.values()), key=log.seconds, reverse=True)
    return log


def _parsed(sql: str, ran: LogEntry) -> Logged | None:
    try:
        tree = dialect.parse(one_statement(sql, Path(ran.origin)))
    except (InputError, sqlglot.errors.SqlglotError):
        return None
    return Logged(sql, ran.origin, ran.database, frozenset(map(full_name, stored_tables(tree))))


def _extract_select(text: str, passed_over: Counter[str]) -> tuple[str, str] | None:
    """Return the query and its text without literals, or count the reason for skipping it.

    Only the SELECT is kept, so that nothing taken from a log can write.
    """
    if not CAN_HOLD_A_QUERY.match(text):
        is_set = re.match(r"(?i)\s*SET\b", text)
        passed_over["are SET, which is not applied" if is_set else "hold no query"] += 1
        return None
    try:
        tokens = _without_write(sqlglot.tokenize(text, "hive"))
    except sqlglot.TokenError:
        passed_over[UNREADABLE] += 1
        return None
    kept = [token for run in tokens for token in run]
    if RUNS_CODE.search(" ".join(x.text for x in kept if x.token_type != TokenType.STRING)):
        passed_over["run a script or a Java method, which may write"] += 1
        return None
    if not kept or any(each.text.upper() == "INPUT__FILE__NAME" for each in kept):
        passed_over["hold no query, or several"] += 1  # this also skips the harness's own scans
        return None
    shape = " ".join("?" if x.token_type in LITERALS else x.text.lower() for x in kept)
    shape = re.sub(r"(- )?\?( , (- )?\?)*", "?", shape)
    return " ".join(text[run[0].start : run[-1].end + 1] for run in tokens if run), shape


def _without_write(tokens: list[Token]) -> list[list[Token]]:
    """Return the stretches of tokens that remain without INSERT … or CREATE TABLE … AS."""
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens = tokens[:-1]
    depth, outermost = 0, []
    for at, token in enumerate(tokens):
        depth -= token.token_type == TokenType.R_PAREN
        outermost += [] if depth else [(at, token.token_type)]
        depth += token.token_type == TokenType.L_PAREN
    writes = [at for at, kind in outermost if kind in (TokenType.INSERT, TokenType.CREATE)]
    if not writes:
        return [tokens]
    starts = (TokenType.SELECT, TokenType.WITH, TokenType.L_PAREN)
    if tokens[writes[0]].token_type == TokenType.CREATE:
        is_table = any(each.token_type == TokenType.TABLE for each in tokens[:5])
        after = (at + 1 for at, kind in outermost if kind == TokenType.ALIAS and is_table)
        found = [at for at in after if tokens[at:] and tokens[at].token_type in starts]
    else:
        found = [at for at, kind in outermost if at > writes[0] and kind == TokenType.SELECT]
    return [tokens[: writes[0]], tokens[found[0] :]] if found and len(writes) == 1 else []
