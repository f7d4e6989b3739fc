"""One session of `harness sql`: each statement runs in Hive or on this machine."""

import re
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from harness import progress
from harness.cluster import client
from harness.cluster.target import Target
from harness.cluster.watch import Watch
from harness.connect.hive import Hive, QueryError, Row, RowStream
from harness.errors import CheckFailedError, HarnessError, InputError
from harness.shell import output
from harness.shell.local import LocalFiles, local_path
from harness.sql import script, variables
from harness.sql.script import Statement
from harness.terminal_progress import TerminalProgress

SET_HIVEVAR = re.compile(r"set\s+hivevar:([^=]+?)\s*=\s*(.*)", re.I | re.DOTALL)
ANSWERS_IN_LINES = re.compile(r"(set|explain|show\s+create|dfs|list)\b", re.I)
HIVE_ERROR_POSITION = re.compile(r"\b[Ll]ine (\d+):\d+ ")


class Quit(Exception):
    """The statement `quit` or `exit`."""


class ShellSession:
    def __init__(self, target: Target, hive: Hive, format: str, until_closed: ExitStack) -> None:
        self.hive = hive
        self.silent = True
        self.cancel = threading.Event()
        self._file_shell, self._format = target.file_shell(), format
        self._files = LocalFiles(target.found().hdfs(), self.cancel, until_closed)
        self._hivevars: dict[str, str] = {}
        self._sourcing: list[Path] = []

    def prepare(
        self, hivevars: Mapping[str, str], settings: Mapping[str, str], database: str | None
    ) -> None:
        with suppress(QueryError):  # `id` for `customers.id`, unless the cluster forbids it
            self.hive.run("SET hive.resultset.use.unique.column.names=false")
        for name, value in hivevars.items():
            self._define(name, value)
        asked = {f"--hiveconf {name}": f"SET {name}={value}" for name, value in settings.items()}
        if database:
            asked[f"--database {database}"] = f"USE `{database}`"
        for option, sql in asked.items():
            try:
                self.hive.run(sql)
            except QueryError as error:
                raise InputError(f"Hive refuses {option}: {error}") from None

    def run(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            if self.cancel.is_set():
                raise CheckFailedError("Cancelled.")
            with _located(statement):
                self._execute(self._expanded(statement))

    def _expanded(self, statement: Statement) -> str:
        text = statement.text
        if "${" in text and not self._has_setting("hive.variable.substitute", "false"):
            text = variables.expand(text, self._hivevars, self.hive.setting)
            if unknown := variables.REFERENCE.search(text):
                progress.warn(f"{_place(statement)}{unknown[0]} has no value, and stays as it is.")
        return text.strip()

    def _execute(self, text: str) -> None:
        word, rest = [*text.split(maxsplit=1), "", ""][:2]
        match word.lower():
            case "quit" | "exit" if not rest:
                raise Quit
            case "source":
                self._source(local_path(rest.strip("'\"")))
            case "dfs" if self._file_shell:
                _require_success("dfs", self._file_shell(_arguments(rest)))
            case _ if text.startswith("!"):
                _require_success(text, subprocess.call(text[1:], shell=True))
            case _ if assignment := SET_HIVEVAR.fullmatch(text):
                self._define(*assignment.groups())
            case _:
                with self._files.staged(text) as sql:
                    self._query(sql, timed=word.lower() != "set")

    def _source(self, file: Path) -> None:
        if file.resolve() in self._sourcing:
            raise InputError(f"{file} is running already, so it cannot be sourced again.")
        self._sourcing.append(file.resolve())
        try:
            self.run(script.read(file))
        finally:
            self._sourcing.pop()

    def _define(self, name: str, value: str) -> None:
        self._hivevars[name] = value
        with suppress(QueryError):  # Hive needs it only to answer `SET hivevar:name`
            self.hive.run(f"SET hivevar:{name}={value}")

    def _has_setting(self, name: str, value: str) -> bool:
        return (self.hive.setting(name) or "").lower() == value

    def _query(self, sql: str, timed: bool) -> None:
        started, outcome = time.monotonic(), "OK"
        format = self._format_for(sql)  # first: its SET would discard a LIST or dfs result
        console = TerminalProgress().console
        watched = console.is_terminal and sys.stdout.isatty() and not self.silent
        with ExitStack() as stack:
            with console.status("Running") if watched else nullcontext():
                result = stack.enter_context(self.hive.stream(sql, self.cancel))
            if result.columns:
                count = _print(result, format)
                outcome = f"{count:,} row{'' if count == 1 else 's'}"
        if timed and not self.silent:
            progress.say(f"{outcome} in {time.monotonic() - started:.1f} s")

    def _format_for(self, sql: str) -> str:
        if self._format != "tsv":
            return self._format
        if ANSWERS_IN_LINES.match(sql):
            return "lines"
        return "tsv with header" if self._has_setting("hive.cli.print.header", "true") else "tsv"


@contextmanager
def connect(target: Target, format: str) -> Iterator[ShellSession]:
    client.require_running(cluster := target.found())
    with (
        Hive(cluster.hive, {"hive.variable.substitute": "true"}) as hive,
        Watch(cluster.services, hive),
        ExitStack() as until_closed,
    ):
        yield ShellSession(target, hive, format, until_closed)


def _print(result: RowStream, format: str) -> int:
    count = 0

    def counted() -> Iterator[list[Row]]:
        nonlocal count
        for rows in result.batches:
            count += len(rows)
            yield rows

    for text in output.render(RowStream(result.columns, counted()), format):
        print(text, end="", flush=True)
    return count


@contextmanager
def _located(statement: Statement) -> Iterator[None]:
    try:
        yield
    except HarnessError as error:
        message, below = str(error), 0
        if isinstance(error, QueryError) and (position := HIVE_ERROR_POSITION.search(message)):
            message, below = message.replace(position[0], "", 1), int(position[1]) - 1
        # Not a QueryError, so that an outer script does not adjust the line number again.
        kind = CheckFailedError if isinstance(error, QueryError) else type(error)
        raise kind(_place(statement, below) + message) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise InputError(
            f"{_place(statement)}{where}{error.strerror}. Check the path and the disk."
        ) from None


def _place(statement: Statement, lines_below: int = 0) -> str:
    below = min(max(lines_below, 0), statement.text.count("\n"))
    return f"{statement.origin}, line {statement.line + below}: " if statement.origin else ""


def _arguments(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError(f"{error} in the arguments of dfs. Check the quotes.") from None


def _require_success(command: str, status: int) -> None:
    if status:
        raise CheckFailedError(f"`{command}` failed, with exit status {status}.")
