"""The statements that write a table, how each one writes, and their texts without secrets."""

import re
from collections.abc import Mapping

from harness.history import shapes
from harness.history.logs.entry import LoggedEngine
from harness.history.query_log import Logged
from harness.history.secrecy import SECRET
from harness.history.usage import LogUsage
from harness.results.history import Action, TableHistory, Writer

MOST_WRITERS, LONGEST_STATEMENT = 100, 20_000
ACTIONS: dict[str, Action] = {
    "load": "load",
    "alter": "add partitions",
    "msck": "add partitions",
    "merge": "merge",
    "update": "update",
    "delete": "delete",
    "truncate": "delete",
    "create": "create",
    "replace": "create",
}
# Only these settings are kept, because any other may hold a secret.
SHAPES_FILES = re.compile(
    r"hive\.merge\.(tez|mapred)files|spark\.sql\.adaptive\.enabled"
    r"|scale_writers|use_preferred_write_partitioning"
)
HIDDEN = "'***'"
# A literal is hidden if a word of `SECRET` is near it, or if it is in a row of VALUES.
NEAR = 200  # characters
VALUES = re.compile(r"(?i)\bvalues\s*\(")
URL_SECRETS = re.compile(r"(?<=://)[^/\s'\"]*:[^\s'\"]*(?=@)|(?<=\?)\w+=[^\s'\"]*")


def table_history(usage: LogUsage, table: str) -> TableHistory:
    return TableHistory(views=usage.warehouse.dependents(table), writers=of(usage, table))


def of(usage: LogUsage, table: str) -> list[Writer]:
    """Return the table's writers, the most frequent first."""
    found = sorted(usage.writes(table), key=lambda each: -each.runs)
    return [_writer(each, table) for each in found[:MOST_WRITERS]]


def _writer(logged: Logged, table: str) -> Writer:
    settings, shape = logged.settings or {}, logged.shape
    name = rf"(?:\w+\.)*{re.escape(table.rpartition('.')[2])}\b"
    target = re.search(rf"\b(into|overwrite)(?: table)? {name}(?: partition ?\((.*?)\))?", shape)
    replaces = bool(target and target[1] == "overwrite") or _overwrites(settings)
    action = ACTIONS.get(shape.partition(" ")[0], "overwrite" if replaces else "append")
    keys = target[2].split(",") if target and target[2] else []
    statement = without_secrets(logged.text, logged.engine)
    return Writer(
        engine=logged.engine,
        statement=statement[:LONGEST_STATEMENT],
        is_whole=not logged.obstacle and len(statement) <= LONGEST_STATEMENT,
        origin=logged.origin,
        runs=logged.runs,
        users=list(logged.users),
        action=action,
        partitions=("static" if all("=" in key for key in keys) else "dynamic") if keys else None,
        files=logged.files_written,
        settings={x: value.lower() for x, value in settings.items() if SHAPES_FILES.fullmatch(x)},
    )


def _overwrites(settings: Mapping[str, str]) -> bool:
    """Tell whether a session of Trino, which has no INSERT OVERWRITE, makes INSERT overwrite."""
    return any(
        name.endswith("insert_existing_partitions_behavior") and value.lower() == "overwrite"
        for name, value in settings.items()
    )


def without_secrets(statement: str, engine: LoggedEngine) -> str:
    """Remove the comments, and hide the literals that may be secrets or people's data."""
    parts, position, has_values = [], 0, False
    for found in shapes.LEXERS[engine].finditer(statement):
        code, position = statement[position : found.start()], found.end()
        has_values = has_values or bool(VALUES.search(code))
        literal, name = found.groups()
        if not literal:
            shown = name or (found[0] if found[0].startswith("/*+") else " ")
        elif literal[0] not in "'\"":
            shown = literal
        elif has_values or SECRET.search(statement, max(0, found.start() - NEAR), position + NEAR):
            shown = HIDDEN
        else:
            shown = URL_SECRETS.sub("***", literal)
        parts += [code, shown]
    return "".join([*parts, statement[position:]]).strip().rstrip("; \n")
