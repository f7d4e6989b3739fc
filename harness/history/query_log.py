"""The queries that a warehouse really runs: from HiveServer2's log, or a CSV of statements.

Only a SELECT is ever taken from a statement, so nothing from a log can write.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TextIO

import sqlglot
from sqlglot import Token, TokenType

from harness import progress
from harness.errors import HarnessError, InputError
from harness.sources import limits, long_csv, streams
from harness.sources.delimited.dialect import Dialect
from harness.sources.file import read_line
from harness.sql import dialect
from harness.sql.names import full_name, stored_tables
from harness.sql.statements import one_statement

STARTED = re.compile(r"\bExecuting command\(queryId=([^)]*)\): ")
ENDED = re.compile(r"Completed executing command\(queryId=([^)]*)\); Time taken: ([\d.]+) seconds")
NEXT_ENTRY = re.compile(
    r"\[?(\d{4}-\d\d-\d\d[T ]|\d\d/\d\d/\d\d )\d\d:\d\d:\d\d[,. ]\S* *"
    r"\[?(INFO|WARN|ERROR|DEBUG|TRACE|\S+\])"
    r"|(INFO|WARN|ERROR|DEBUG) +[:\[]|<\d+>1 |(OK|TRACE .*|Query ID = .*|Total jobs = .*)\s*$"
)
SESSION = re.compile(r"\[([0-9a-f]{8}-[0-9a-f-]{27}) |sessionId=\"?([0-9a-f-]{36})")
USE = re.compile(r"(?i)\s*USE\s+`?(\w+)`?\s*;?\s*")
CAN_HOLD_A_QUERY = re.compile(
    r"(?is)(\s|--[^\n]*\n|/\*.*?\*/|\()*+(SELECT|WITH|FROM|INSERT|CREATE)\b"
)
RUNS_CODE = re.compile(r"(?i)\b(transform|reflect2?|java_method) \(|\b(map|reduce) [^(].* using\b")
# A CSV's headers, from the surest.
STATEMENTS = ("statement", "query_text", "sql", "query")
COUNTS = ("count", "cnt", "runs", "executions", "calls", "n")
LITERALS = (TokenType.STRING, TokenType.NUMBER)
MOST_SHAPES = 100_000


class Ran(NamedTuple):
    text: str
    origin: str
    database: str | None
    runs: float = 1
    seconds: float | None = None  # of all its runs


@dataclass
class Logged:
    """Statements that differ only in their literals."""

    sql: str  # the latest of them
    origin: str
    database: str | None  # of a table that names none, if the log tells
    tables: frozenset[str]  # as they are written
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
        """A run with no time counts as long as the query's others, or as one second."""
        return query.runs * (query.timed_seconds / query.timed_runs if query.timed_runs else 1)


def read(paths: Iterable[Path]) -> Log:
    log, shapes = Log(), dict[object, Logged | None]()
    with progress.step("Reading the query log"):
        for ran in chain.from_iterable(map(_statements, paths)):
            if not (found := _select(ran.text, log.passed_over)):
                continue
            if (key := (found[1], ran.database)) not in shapes:
                if len(shapes) == MOST_SHAPES:
                    raise InputError(
                        f"The log has over {MOST_SHAPES:,} different queries, which is the limit. "
                        "Take a shorter time of it."
                    )
                shapes[key] = _parsed(found[0], ran)
            if query := shapes[key]:
                query.sql, query.origin, query.runs = found[0], ran.origin, query.runs + ran.runs
                query.timed_runs += ran.runs if ran.seconds is not None else 0
                query.timed_seconds += ran.seconds or 0
            else:
                log.passed_over["could not be read as HiveQL"] += 1
    log.queries = sorted(filter(None, shapes.values()), key=log.seconds, reverse=True)
    return log


def _statements(path: Path) -> Iterator[Ran]:
    has_any = False
    for file in streams.stored(path):
        with file.text("utf-8") as text:
            first = read_line(text, file.name)
            separator = next(
                (x for x in ",;\t|" if _column(Dialect(x).cells(first), STATEMENTS) is not None),
                None,
            )
            for ran in (
                _of_table(text, first, separator, file.name)
                if separator
                else _of_log(text, first, file.name)
            ):
                has_any = True
                yield ran
    if not has_any:
        raise InputError(
            f"{path} has no statements. --query-log takes HiveServer2's log at the level INFO, "
            "with lines `Executing command(queryId=…)`, or a CSV with the columns statement and "
            "count."
        )


def _of_table(text: TextIO, header: str, separator: str, file: str) -> Iterator[Ran]:
    names = Dialect(separator).cells(header)
    statement, count, seconds = (_column(names, x) for x in (STATEMENTS, COUNTS, ("seconds",)))
    named = _column(names, ("database", "db"))
    if count is None:
        progress.warn(f"{file} has no column `count`, so each line counts as one run.")
    rows, database = long_csv.reader(text, delimiter=separator), None
    try:
        for row in filter(any, rows):
            if len(row) != len(names):
                raise ValueError("it has another number of fields than the header")
            "".join(row).encode()
            runs = 1 if count is None else int(row[count])
            each = None if seconds is None or not row[seconds] else float(row[seconds]) * runs
            if runs < 0 or not 0 <= (each or 0) < float("inf"):
                raise ValueError("its count or its seconds cannot be")
            database = database if named is None else row[named].strip().lower() or None
            if used := USE.fullmatch(sql := row[statement or 0]):
                database = used[1].lower()
            elif runs:
                yield Ran(sql, f"{file}, line {rows.line_num + 1}", database, runs, each)
    except (ValueError, long_csv.Error) as error:
        raise InputError(
            f"{file}, line {rows.line_num + 1}: {error}. Save it as UTF-8, with each statement "
            "in quotes, and its count as a whole number with no marks."
        ) from None


def _column(names: list[str], wanted: Iterable[str]) -> int | None:
    folded = [name.strip().lower().replace(" ", "_") for name in names]
    return next((folded.index(name) for name in wanted if name in folded), None)


def _of_log(text: TextIO, first: str, file: str) -> Iterator[Ran]:
    """Without session ids, USE tells nothing once the log has named two databases."""
    running: dict[str, Ran] = {}
    databases: dict[str | None, str | None] = {}
    for number, entry in _entries(chain([first], iter(lambda: read_line(text, file), "")), file):
        if started := STARTED.search(entry):
            named = SESSION.search(entry, 0, started.start())
            session, sql = named and (named[1] or named[2]), entry[started.end() :]
            if used := USE.fullmatch(sql):
                name = used[1].lower()
                databases[session] = name if session or databases.get(None, name) == name else None
            else:
                yield from filter(None, [running.pop(started[1], None)])
                running[started[1]] = Ran(sql, f"{file}, line {number}", databases.get(session))
        elif (ended := ENDED.search(entry)) and ended[1] in running:
            yield running.pop(ended[1])._replace(seconds=float(ended[2]))
        if len(running) > 10_000:  # this log has no ends
            yield running.pop(next(iter(running)))
    yield from running.values()


def _entries(lines: Iterable[str], file: str) -> Iterator[tuple[int, str]]:
    """Those about a command, each with its further lines."""
    start, held, size = 0, list[str](), 0
    for number, line in enumerate(lines, 1):
        is_command = "xecuting command(queryId=" in line
        if held and (is_command or NEXT_ENTRY.match(line)):
            yield start, "".join(held)
            held, size = [], 0
        if is_command or held:
            start = start if held else number
            held.append(line)
            limits.check_line(size := size + len(line), file)
    if held:
        yield start, "".join(held)


def _select(text: str, passed_over: Counter[str]) -> tuple[str, str] | None:
    """The statement's query, and that query's shape."""
    if not CAN_HOLD_A_QUERY.match(text):
        passed_over[
            "are SET, which is not applied" if re.match(r"(?i)\s*SET\b", text) else "hold no query"
        ] += 1
        return None
    try:
        tokens = _reading(sqlglot.tokenize(text, "hive"))
    except sqlglot.TokenError:
        passed_over["could not be read as HiveQL"] += 1
        return None
    kept = [token for run in tokens for token in run]
    if RUNS_CODE.search(" ".join(x.text for x in kept if x.token_type != TokenType.STRING)):
        passed_over["run a script or a Java method, which may write"] += 1
        return None
    if not kept or any(each.text.upper() == "INPUT__FILE__NAME" for each in kept):
        passed_over["hold no query, or several"] += 1  # the harness's own scans are such too
        return None
    shape = " ".join("?" if x.token_type in LITERALS else x.text.lower() for x in kept)
    shape = re.sub(r"(- )?\?( , (- )?\?)*", "?", shape)
    return " ".join(text[run[0].start : run[-1].end + 1] for run in tokens if run), shape


def _reading(tokens: list[Token]) -> list[list[Token]]:
    """The runs of tokens that are left without INSERT … or CREATE TABLE … AS."""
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
    starts = (TokenType.SELECT, TokenType.WITH)
    if tokens[writes[0]].token_type == TokenType.CREATE:
        is_table = any(each.token_type == TokenType.TABLE for each in tokens[:5])
        after = (at + 1 for at, kind in outermost if kind == TokenType.ALIAS and is_table)
        found = [
            at
            for at in after
            if tokens[at:] and tokens[at].token_type in (*starts, TokenType.L_PAREN)
        ]
    else:
        found = [at for at, kind in outermost if at > writes[0] and kind == TokenType.SELECT]
    return [tokens[: writes[0]], tokens[found[0] :]] if found and len(writes) == 1 else []


def _parsed(sql: str, ran: Ran) -> Logged | None:
    try:
        tree = dialect.parse(one_statement(sql, Path(ran.origin)))
    except (HarnessError, sqlglot.errors.SqlglotError):
        return None
    return Logged(sql, ran.origin, ran.database, frozenset(map(full_name, stored_tables(tree))))
