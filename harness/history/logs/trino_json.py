"""The JSON of Trino's event listeners and of its /v1/query, and of Athena's query executions."""

import json
from collections.abc import Iterator
from typing import Any

from harness.connect.trino import SOURCE
from harness.errors import InputError
from harness.history.dialects.parsing import is_other_catalog
from harness.history.logs import prepared, quantities
from harness.history.logs.entry import LogEntry
from harness.history.logs.files import LogFile
from harness.history.logs.json_objects import objects
from harness.history.logs.seen import SeenIds
from harness.history.secrecy import can_be_shown

Record = dict[str, Any]
# Whether a query in each final state has failed. A query in any other state has not ended.
HAS_FAILED = dict.fromkeys(["FINISHED", "SUCCEEDED", "COMPLETED"], False) | dict.fromkeys(
    ["FAILED", "CANCELLED", "CANCELED"], True
)
# The keys under which Kafka, its clients and Athena put a record, as an object or as its text.
WRAPPERS = ("eventPayload", "queryCompletedEvent", "QueryExecution", "payload", "value")


def entries(file: LogFile, seen: SeenIds) -> Iterator[LogEntry]:
    with file.text() as text:
        for origin, outer in objects(text, file.name):
            try:
                for query_id, state, entry in _queries(outer, origin):
                    if state in HAS_FAILED and seen.add(query_id):
                        entry.text.encode()
                        yield entry._replace(engine="trino", has_failed=HAS_FAILED[state])
            except (ValueError, TypeError, AttributeError, KeyError, RecursionError) as error:
                cause = f"it lacks the key {error}" if isinstance(error, KeyError) else error
                raise InputError(
                    f"{origin}: this query's record cannot be read: {cause}. Give the JSON as "
                    "Trino or Athena wrote it, in UTF-8."
                ) from None


def _queries(record: Record, origin: str) -> Iterator[tuple[str, str, LogEntry]]:
    """Yield the id, the state and the facts of each query in the record."""
    if isinstance(metadata := record.get("metadata"), dict) and "queryId" in metadata:
        yield metadata["queryId"], metadata["queryState"], _event(record, origin)
    elif "queryId" in record and "session" in record:
        yield record["queryId"], record["state"], _query_info(record, origin)
    elif "QueryExecutionId" in record and "Query" in record:
        yield record["QueryExecutionId"], record["Status"]["State"], _athena(record, origin)
    else:
        for inner in [*map(record.get, WRAPPERS), *record.get("QueryExecutions", [])]:
            if isinstance(inner, str) and inner.startswith("{"):
                yield from _queries(json.loads(inner), origin)
            elif isinstance(inner, dict):
                yield from _queries(inner, origin)


def _event(event: Record, origin: str) -> LogEntry:
    context, statistics = event.get("context") or {}, event.get("statistics") or {}
    entry = _in_session(event["metadata"], context, context.get("sessionProperties") or {}, origin)
    return entry._replace(
        seconds=_without_queue(statistics.get("wallTime"), statistics.get("queuedTime")),
        started=quantities.time(event.get("createTime")),
        cpu_seconds=quantities.seconds(statistics.get("cpuTime")),
        bytes_read=quantities.size(
            statistics.get("physicalInputBytes", statistics.get("totalBytes"))
        ),
    )


def _query_info(query: Record, origin: str) -> LogEntry:
    session, statistics = query["session"], query.get("queryStats") or {}
    settings = session.get("systemProperties", {}) | {
        f"{catalog}.{name}": value
        for catalog, properties in session.get("catalogProperties", {}).items()
        for name, value in properties.items()
    }
    read = statistics.get("physicalInputDataSize", statistics.get("rawInputDataSize"))
    return _in_session(query, session, settings, origin)._replace(
        seconds=_without_queue(statistics.get("elapsedTime"), statistics.get("queuedTime")),
        started=quantities.time(statistics.get("createTime")),
        cpu_seconds=quantities.seconds(statistics.get("totalCpuTime")),
        bytes_read=quantities.size(read),
    )


def _athena(query: Record, origin: str) -> LogEntry:
    statistics = query.get("Statistics") or {}
    return LogEntry(
        prepared.with_values(query["Query"], query.get("ExecutionParameters") or []),
        origin,
        (query.get("QueryExecutionContext", {}).get("Database") or "").lower() or None,
        seconds=quantities.milliseconds(statistics.get("EngineExecutionTimeInMillis")),
        started=quantities.time(query["Status"].get("SubmissionDateTime")),
        bytes_read=quantities.size(statistics.get("DataScannedInBytes")),
    )


def _in_session(query: Record, session: Record, settings: Record, origin: str) -> LogEntry:
    catalog, schema = ((session.get(key) or "").lower() for key in ("catalog", "schema"))
    return LogEntry(
        prepared.executed(query["query"], query.get("preparedQuery")),
        origin,
        # A schema of PostgreSQL must not pass for the database of that name in Hive.
        f"{catalog}:{schema}" if is_other_catalog(catalog) else schema or None,
        is_own=session.get("source") == SOURCE,
        user=session.get("user"),
        settings={name: value for name, value in settings.items() if can_be_shown(name, value)},
    )


def _without_queue(elapsed: object, queued: object) -> float | None:
    seconds = quantities.seconds(elapsed)
    return seconds and max(seconds - (quantities.seconds(queued) or 0), 0)
