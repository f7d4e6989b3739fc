"""A connection to HiveServer2, with time limits, cancellation and short errors."""

import contextlib
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pyhive import hive
from TCLIService import ttypes
from thrift.Thrift import TException

from harness.connect import diagnosis, transport
from harness.connect.address import HiveAddress
from harness.connect.yarn import OWN_TAG
from harness.errors import CheckFailedError, HarnessError, InputError, UnavailableError

Row = tuple[Any, ...]
BATCH_ROWS = 1000
LOG = 1  # the fetch type that gives the operation's log
ROW_LIMIT = 1_000_000  # for an answer that is held in memory
TOUCHES_DATA = re.compile(
    r"(?i)(\s|\(|--.*\n)*+(SELECT|WITH|INSERT|FROM|LOAD|ANALYZE|MSCK|TRUNCATE|ALTER TABLE"
    r"|CREATE (\w+ ){,2}TABLE)\b"
)

State = ttypes.TOperationState
BUSY = {State.INITIALIZED_STATE, State.PENDING_STATE, State.RUNNING_STATE}
BROKEN = (OSError, EOFError, TException)


class QueryError(CheckFailedError):
    """Hive refused or failed a statement, or the statement was cancelled."""


class QueryTimeoutError(QueryError):
    """A statement was cancelled at its time limit."""


class UnreachableError(UnavailableError):
    """The connection could not be made, or was lost."""


class LoginError(UnreachableError):
    """The login was refused. Trying it on further servers could lock the account."""


@dataclass(frozen=True)
class ResultColumn:
    name: str
    type: str  # in lower case, with no size or element type: `decimal`, `array`


@dataclass(frozen=True)
class RowStream:
    columns: list[ResultColumn]  # none, if the statement is not one that returns rows
    batches: Iterator[list[Row]]  # decimals and times stay in Hive's own spelling


@dataclass(frozen=True)
class Execution:
    rows: list[Row]
    columns: list[str]
    seconds: float  # from the submit to the last row
    types: list[str] = field(default_factory=list)
    log: str = ""  # the server's, if it was asked for
    counters: dict[str, int] = field(default_factory=dict)
    bytes_by_table: dict[str, int] = field(default_factory=dict)  # by DATABASE.TABLE


class Hive(contextlib.AbstractContextManager["Hive"]):
    def __init__(self, address: HiveAddress, settings: Mapping[str, object] | None = None) -> None:
        self.address = address
        # `sever` aborts the current call from any thread. The server then ends the session.
        self._connection, self.sever = _connect(address)
        try:
            # Otherwise `${…}` in a user's value would be replaced by the server's settings.
            self.prefer({"hive.variable.substitute": "false"})
            self.set({**address.settings, **(settings or {})})
        except HarnessError:
            self.close()
            raise

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with contextlib.suppress(*BROKEN, hive.Error, HarnessError):
            self._connection.close()

    def version(self) -> str:
        asked = ttypes.TGetInfoReq(self._connection.sessionHandle, ttypes.TGetInfoType.CLI_DBMS_VER)
        with self._explained():
            return self._connection.client.GetInfo(asked).infoValue.stringValue

    def refusing(self, settings: Mapping[str, object]) -> list[str]:
        """Apply the settings, and return the names that the server refuses or does not know."""
        left = []
        for name, value in settings.items():
            try:
                self.run(f"SET {name}={value}")
            except QueryError:
                left.append(name)
        return left

    def prefer(self, settings: Mapping[str, object]) -> list[str]:
        """Apply the settings, and return the names that still lack the wanted value."""
        return [x for x in self.refusing(settings) if self.setting(x) != str(settings[x])]

    def set(self, settings: Mapping[str, object]) -> None:
        for name, value in settings.items():
            try:
                self.run(f"SET {name}={value}")
            except QueryError as error:
                if self.setting(name) != str(value):
                    raise InputError(
                        f"Hive refuses the setting {name}={value}: {error}\nThe measurements "
                        "depend on it. Ask the cluster's administrator to allow it."
                    ) from None

    @contextlib.contextmanager
    def changed(self, settings: Mapping[str, object]) -> Iterator[None]:
        """Apply settings during the block. Raise `QueryError` if the server refuses any."""
        with contextlib.ExitStack() as undo:
            for name, value in settings.items():
                ((before,),) = self.rows(f"SET {name}")
                self.run(f"SET {name}={value}")
                undo.callback(self.restore, before)
            yield

    def restore(self, assignment: str) -> None:
        """Set a value back. Ignore a lost connection, whose error would hide a Ctrl-C."""
        with contextlib.suppress(UnreachableError):
            self.run(f"SET {assignment}")

    def setting(self, name: str) -> str | None:
        """Return a setting's value, or None if it is unset or hidden."""
        with contextlib.suppress(QueryError):
            answer = "\n".join(line for (line,) in self.rows(f"SET {name}"))
            if answer.startswith(f"{name}="):
                return answer.removeprefix(f"{name}=")
        return None

    def is_on(self, name: str) -> bool:
        return (self.setting(name) or "").lower() == "true"

    def rows(self, sql: str) -> list[Row]:
        return self.run(sql).rows

    def each_row(self, sql: str) -> tuple[list[ResultColumn], Iterator[Row]]:
        """Return the columns, and an iterator that fetches the rows as they are needed."""
        rows = self._columns_then_rows(sql)
        return next(rows), rows

    def _columns_then_rows(self, sql: str) -> Iterator[Any]:
        with self._executed(self._tagged(sql)) as (cursor, columns):
            yield columns
            while True:
                with self._explained():
                    rows = cursor.fetchmany()
                if not rows:
                    return
                yield from rows

    def run(
        self, sql: str, limit_seconds: float | None = None, with_log: bool = False
    ) -> Execution:
        cursor = self._connection.cursor(arraysize=10_000)
        with self._explained():
            started = time.perf_counter()
            cursor.execute(self._tagged(sql), async_=True)
            try:
                _wait(cursor, started, limit_seconds)
                columns = _columns(cursor)
                rows = cursor.fetchmany(ROW_LIMIT + 1) if columns else []
                seconds = time.perf_counter() - started
                if len(rows) > ROW_LIMIT:
                    raise QueryError(
                        f"The answer has over {ROW_LIMIT:,} rows, which is the limit. "
                        "Aggregate, filter, or add a LIMIT."
                    )
                names, types = [x.name for x in columns], [x.type for x in columns]
                log = self._log(cursor) if with_log else ""
            except (QueryError, hive.OperationalError):
                cursor.close()
                raise
            cursor.close()
            return Execution(rows, names, seconds, types, log)

    @contextlib.contextmanager
    def stream(self, sql: str, cancel: threading.Event) -> Iterator[RowStream]:
        """Yield the rows as they come. Setting `cancel` ends the statement, not the session."""
        with self._executed(sql, cancel) as (cursor, columns):
            yield RowStream(columns, self._batches(cursor, cancel))

    @contextlib.contextmanager
    def _executed(
        self, sql: str, cancel: threading.Event | None = None
    ) -> Iterator[tuple[hive.Cursor, list[ResultColumn]]]:
        cursor = self._connection.cursor(arraysize=BATCH_ROWS)
        try:
            with self._explained():
                cursor.execute(sql, async_=True)
                _wait(cursor, cancel=cancel)
                columns = _columns(cursor)
            yield cursor, columns
        finally:
            with contextlib.suppress(HarnessError), self._explained():
                cursor.close()

    def _tagged(self, sql: str) -> str:
        """Append the harness's tag as a comment. SET and CREATE VIEW would store the comment."""
        is_tagged = self.address.tags_statements and TOUCHES_DATA.match(sql)
        return f"{sql}\n-- {OWN_TAG}" if is_tagged else sql

    def _log(self, cursor: hive.Cursor) -> str:
        """Fetch the operation's log, if any. PyHive would first try a call of Hive 0.13."""
        asked = ttypes.TFetchResultsReq(cursor._operationHandle, maxRows=10_000, fetchType=LOG)
        lines: list[str] = []
        while (answer := self._connection.client.FetchResults(asked)).results:
            if not (more := hive._unwrap_column(answer.results.columns[0])):
                break
            lines += more
        return "\n".join(lines)

    def _batches(self, cursor: hive.Cursor, cancel: threading.Event) -> Iterator[list[Row]]:
        # PyHive's own fetch would cut a timestamp's nanoseconds.
        asked = ttypes.TFetchResultsReq(cursor._operationHandle, maxRows=BATCH_ROWS)
        while not cancel.is_set():
            with self._explained():
                answer = self._connection.client.FetchResults(asked)
                hive._check_status(answer)
            rows = list(zip(*map(hive._unwrap_column, answer.results.columns), strict=True))
            if not rows:
                return
            yield rows
        raise QueryError("Cancelled.")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except hive.OperationalError as error:
            raise QueryError(_cause(error.args[0].status.errorMessage or "")) from None
        except BROKEN as error:
            cause = "it closed the connection" if "read 0 bytes" in str(error) else str(error)[:200]
            message = f"Cannot use HiveServer2 at {self.address}: {cause}\n{self.address.remedy}"
            raise UnreachableError(message) from None
        except BaseException as error:
            if not isinstance(error, Exception):  # Ctrl-C, or Locust stopping a user
                self._abandon()
            raise

    def _abandon(self) -> None:
        """End the session and its query from a new connection: this one is in mid-message."""
        session = self._connection.sessionHandle
        with contextlib.suppress(HarnessError, *BROKEN):
            other, _ = _connect(self.address)
            other.client.CloseSession(ttypes.TCloseSessionReq(session))
            other.close()
        self.sever()


def _columns(cursor: hive.Cursor) -> list[ResultColumn]:
    described = cursor.description or []
    return [ResultColumn(name, kind.removesuffix("_TYPE").lower()) for name, kind, *_ in described]


def _wait(
    cursor: hive.Cursor,
    started: float = 0,
    limit_seconds: float | None = None,
    cancel: threading.Event | None = None,
) -> None:
    # The server holds each poll until the query ends or a moment has passed, so no sleep is needed.
    while (status := cursor.poll(get_progress_update=False)).operationState in BUSY:
        if cancel and cancel.is_set():
            cursor.cancel()
            raise QueryError("Cancelled.")
        if limit_seconds and time.perf_counter() - started > limit_seconds:
            cursor.cancel()
            raise QueryTimeoutError(
                f"Cancelled at the time limit of {limit_seconds:g} s (--timeout)."
            )
    if status.operationState != State.FINISHED_STATE:
        raise QueryError(_cause(status.errorMessage or "The query was cancelled on the cluster."))


def _connect(address: HiveAddress) -> tuple[hive.Connection, Callable[[], None]]:
    try:
        return transport.connect(address)
    except (*BROKEN, hive.Error, ValueError) as error:
        cause = diagnosis.diagnose(address, error)
        kind = LoginError if diagnosis.is_refused_login(error) else UnreachableError
        raise kind(f"Cannot use HiveServer2 at {address}. {cause}") from None


def _cause(message: str) -> str:
    """Return Hive's message and its innermost cause, without the Java stack trace."""
    first = re.sub(r"^Error while \w+ statement: (FAILED: )?", "", message.partition("\n")[0])
    causes = re.findall(r"^Caused by: (.+)", message, re.MULTILINE)
    if not causes:
        return first[:700]
    return f"{first.partition(', vertexId=')[0][:400]} Caused by: {causes[-1][:300]}"
