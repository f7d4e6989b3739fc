"""One statement of a log, in the same form whichever program wrote the log."""

from collections.abc import Mapping
from datetime import datetime
from types import MappingProxyType
from typing import Literal, NamedTuple

LoggedEngine = Literal["hive", "trino", "spark"]  # Athena counts as Trino


class LogEntry(NamedTuple):
    text: str  # in the engine's own dialect, with its comments
    origin: str  # the file and the line
    database: str | None  # the session's current database, if the log shows it
    runs: float = 1
    seconds: float | None = None  # the total of all runs
    engine: LoggedEngine = "hive"
    started: datetime | None = None  # without a time zone, as most logs have none
    has_failed: bool = False  # or it was cancelled
    is_own: bool = False  # the log names the harness as the client
    user: str | None = None
    cpu_seconds: float | None = None
    bytes_read: int | None = None
    files_written: int | None = None
    settings: Mapping[str, str] = MappingProxyType({})  # those that the session changed
    session: object = None  # equal for the statements of one session
    obstacle: str | None = None  # why `text` only names the tables, and cannot be measured
