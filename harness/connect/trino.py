"""A connection to Trino, with time limits, cancellation and short errors."""

import json
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from decimal import Decimal
from importlib.util import find_spec
from itertools import islice
from typing import Any

import requests

from harness.connect import web
from harness.connect.address import TrinoAddress
from harness.connect.hive import (
    BATCH_ROWS,
    ROW_LIMIT,
    Execution,
    QueryError,
    QueryTimeoutError,
    ResultColumn,
    Row,
    UnreachableError,
)
from harness.errors import InputError

COUNTERS = {"bytes_read": "physicalInputBytes", "cpu_ms": "cpuTimeMillis", "tasks": "totalSplits"}
NESTED = {"array": "array", "map": "map", "row": "struct"}  # under Hive's names
SOURCE = "harness"  # the name of the client in Trino's history
REQUEST_SECONDS = 60  # each of a query's polls is answered within a second or so


def require_client() -> None:
    if not find_spec("trino"):
        raise InputError(
            "Trino's client is an optional extra. Install it: pip install '/path/to/harness[trino]'"
        )


class Trino(AbstractContextManager["Trino"]):
    """Returns rows as Hive would send them, so that the same checks apply."""

    def __init__(self, address: TrinoAddress, properties: Mapping[str, str] | None = None) -> None:
        require_client()
        import trino

        self.address, self._cursor, self._is_severed = address, None, False
        if address.password and not address.url.startswith("https:"):
            raise InputError(f"Trino takes a password only over https, and not at {address.url}.")
        self._http = web.session(address.ca_file)
        # No statement runs twice: Trino starts one only when the link in its answer is followed.
        for scheme in ("http://", "https://"):
            self._http.mount(scheme, web.ThroughGateway())
        if address.password:
            self._http.headers["Authorization"] = web.basic(address.user, address.password)
        self._connection = trino.dbapi.connect(
            address.url,
            user=address.user,
            source=SOURCE,
            session_properties=dict(properties or {}),
            timezone="UTC",
            http_session=self._http,
            request_timeout=REQUEST_SECONDS,
            max_attempts=1,  # its own retries would also wait for a server that is dead or hangs
            encoding=None,  # spooled rows would be fetched from an object store
        )

    def __exit__(self, *_: object) -> None:
        self.sever()
        self._http.close()

    def run(self, sql: str, limit_seconds: float | None = None) -> Execution:
        started = time.perf_counter()
        with self._statement(sql, limit_seconds) as cursor:
            rows = list(islice(iter(cursor.fetchone, None), ROW_LIMIT + 1))
            seconds = time.perf_counter() - started
            if len(rows) > ROW_LIMIT:
                raise QueryError(f"The answer has over {ROW_LIMIT:,} rows. Add a LIMIT.")
        columns = _columns(cursor)
        counters = {ours: cursor.stats[x] for ours, x in COUNTERS.items() if x in cursor.stats}
        return Execution(
            rows=list(map(_as_hive_sends, rows)),
            columns=[column.name for column in columns],
            seconds=seconds,
            types=[column.type for column in columns],
            counters=counters,
        )

    def rows(self, sql: str) -> list[Row]:
        return self.run(sql).rows

    def each_row(self, sql: str) -> tuple[list[ResultColumn], Iterator[Row]]:
        def columns_then_rows() -> Iterator[Any]:
            with self._statement(sql, None) as cursor:
                yield _columns(cursor)
                while batch := cursor.fetchmany(BATCH_ROWS):
                    yield from map(_as_hive_sends, batch)

        found = columns_then_rows()
        return next(found), found

    def sever(self) -> None:
        """Cancel the latest query, from any thread."""
        self._is_severed = True
        _cancel(self._cursor)

    @contextmanager
    def _statement(self, sql: str, limit_seconds: float | None) -> Iterator[Any]:
        from trino import exceptions

        self._cursor = cursor = self._connection.cursor()
        self._is_severed = False
        deadline = time.monotonic() + (limit_seconds or float("inf"))
        timer = threading.Timer(limit_seconds or 0, self.sever)
        if limit_seconds:
            timer.start()
        try:
            yield cursor.execute(sql)
            if self._is_severed:  # then the rows simply end
                raise QueryError("The query was cancelled.")
        except (exceptions.TrinoQueryError, exceptions.TrinoDataError, QueryError) as error:
            if time.monotonic() > deadline:
                raise QueryTimeoutError(
                    f"Cancelled after its limit of {limit_seconds:g} s."
                ) from None
            raise QueryError(getattr(error, "message", str(error))[:500]) from None
        except (exceptions.Error, exceptions.HttpError, requests.RequestException) as error:
            raise UnreachableError(
                f"Trino at {self.address.url} does not answer, or refuses the login: "
                f"{str(error)[:300]}\n{self.address.remedy}"
            ) from None
        finally:
            timer.cancel()
            _cancel(cursor)  # after Ctrl-C, or with rows left


def _cancel(cursor: Any) -> None:
    from trino import exceptions

    with suppress(exceptions.Error, exceptions.HttpError, requests.RequestException):
        if cursor:
            cursor.cancel()


def _columns(cursor: Any) -> list[ResultColumn]:
    kinds = ((each.name, each.type_code.partition("(")[0]) for each in cursor.description or [])
    return [ResultColumn(name, NESTED.get(kind, kind)) for name, kind in kinds]


def _as_hive_sends(row: list[Any]) -> Row:
    return tuple(json.dumps(_plain(x)) if isinstance(x, list | dict | tuple) else x for x in row)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):  # a struct
        value = dict(zip(value.__annotations__["names"], value, strict=True))
    if isinstance(value, dict):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, datetime) and value.microsecond:
        return str(value).rstrip("0")
    return value if isinstance(value, str | int | float | None) else str(value)
