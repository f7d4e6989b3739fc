"""Finds what a physical plan of Spark reads and writes, and states each as SQL."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.history.dialects.terms import quote_name, quote_text
from harness.history.logs import spark_filters as filters

Node = dict[str, Any]  # as in an event's sparkPlanInfo
SCAN = re.compile(r"(?:Scan \w+|BatchScan) ((?:\w+\.){1,2}\w+) *")
NAME = r"((?:`\w+`\.){1,2}`\w+`)"
PARTITION = r"(?:(?:\[|Map\()(.*?)[\])], )?"  # such as [dt=Some(1), hour=None]
HIVE_INSERT = re.compile(
    rf"Execute InsertIntoHiveTable {NAME}, (?:[\w.$]+, )?{PARTITION}(true|false), "
)
FILE_INSERT = re.compile(
    rf"Execute InsertIntoHadoopFsRelationCommand .*?, {PARTITION}(?:true|false), "
    r"(?:\[(.*?)\], )?"
)
MODE = re.compile(rf", (Overwrite|Append|ErrorIfExists|Ignore), {NAME}?")
CREATED = re.compile(rf"AsSelectCommand(?:\nArguments:)? {NAME}")


class PlannedScan(NamedTuple):
    table: str | None  # None, for files that are read by their path
    query: str
    obstacle: str | None = None


class PlannedWrite(NamedTuple):
    table: str
    statement: str  # it has the target and its partitions, and no real query


def walk(plan: Node) -> Iterator[tuple[Node, Node | None, bool]]:
    """Yield each node with its parent, and whether it is in the plan of a cached table."""
    waiting: list[tuple[Node, Node | None, bool]] = [(plan, None, False)]
    while waiting:
        node, _, is_cached = found = waiting.pop()
        yield found
        is_cached |= node["nodeName"].startswith(("InMemoryTableScan", "Scan In-memory"))
        is_passive = node["nodeName"] == "InputAdapter"
        parent = found[1] if is_passive else node
        waiting += [(child, parent, is_cached) for child in reversed(node["children"])]


def scan_of(node: Node, parent: Node | None, description: str) -> PlannedScan | None:
    """State a scan as a query that reads its columns and returns one row."""
    metadata = node.get("metadata") or {}
    if not (named := SCAN.fullmatch(node["nodeName"])):
        return PlannedScan(None, node["simpleString"]) if "Location" in metadata else None
    table, source = _table(named[1])
    try:
        if "ReadSchema" in metadata:
            types = dict(_leaves(metadata["ReadSchema"]))
            conditions = filters.partition_filters(metadata.get("PartitionFilters", "[]"))
            conditions += filters.pushed_filters(metadata.get("PushedFilters", "[]"), types)
        elif node["nodeName"].startswith("Scan hive"):
            types, conditions = _hive_scan(node["simpleString"], description)
            if parent and parent["nodeName"] == "Filter":
                conditions += filters.row_filters(parent["simpleString"].removeprefix("Filter "))
        else:
            raise filters.UnreadableFilterError(
                "is a scan whose filters Spark's plan does not list"
            )
    except filters.UnreadableFilterError as error:
        return PlannedScan(table, f"SELECT count(*) FROM {source}", str(error))
    totals = ", ".join(["count(*)", *(_total(*each) for each in sorted(types.items()))])
    where = " AND ".join(_without_implied(conditions))
    return PlannedScan(table, f"SELECT {totals} FROM {source}{where and f' WHERE {where}'}")


def write_of(node: Node, created: str | None) -> PlannedWrite | None:
    """State a command that writes a table. That of a new table leaves its name to `created`."""
    printed, keys = node["simpleString"], dict[str, str | None]()
    if found := HIVE_INSERT.match(printed):
        name, overwrites = found[1], found[3] == "true"
        for key, value in _pairs(found[2]):
            keys[key] = None if value == "None" else value.removeprefix("Some(").removesuffix(")")
    elif (found := FILE_INSERT.match(printed)) and (mode := MODE.search(printed)):
        name, overwrites = mode[2] or created, mode[1] != "Append"
        keys = {key.strip(): None for key, _ in filters.ATTRIBUTE.findall(found[2] or "")}
        keys |= _pairs(found[1])
    else:
        return None
    if not name:
        return None
    table, target = _table(name)
    spec = ", ".join(
        quote_name(key) + ("" if value is None else f" = {quote_text(value)}")
        for key, value in keys.items()
    )
    start = f"INSERT {'OVERWRITE' if overwrites else 'INTO'} TABLE {target}"
    return PlannedWrite(table, f"{start}{spec and f' PARTITION ({spec})'} SELECT NULL")


def _table(printed: str) -> tuple[str, str]:
    """Return a table's name as `database.table`, and as SQL with any catalog but Spark's own."""
    parts = printed.replace("`", "").lower().removeprefix("spark_catalog.").split(".")
    return ".".join(parts[-2:]), ".".join(map(quote_name, parts))


def _pairs(printed: str | None) -> list[tuple[str, str]]:
    return re.findall(r"(\w+)(?:=| -> )(.*?)(?:, (?=\w+(?:=| -> ))|$)", printed or "")


def _leaves(struct: str, path: str = "") -> Iterator[tuple[str, str]]:
    """Yield the path and the type of each column in `struct<…>`, and of the fields within."""
    for field in filter(None, filters.split(struct[len("struct<") : -1], ",", "()<>")):
        name, _, kind = field.lower().partition(":")
        if not kind or "." in name:
            raise filters.UnreadableFilterError(
                "has columns that Spark's plan does not show exactly"
            )
        if kind.startswith("struct<"):
            yield from _leaves(kind, f"{path}{name}.")
        else:
            yield path + name, kind


def _hive_scan(printed: str, description: str) -> tuple[dict[str, str], list[str]]:
    """Read the columns and the partition filters of a table that Spark reads through its SerDe."""
    columns, _, relation = printed.partition("[")[2].partition("], HiveTableRelation")
    if cut := filters.CUT_SHORT.search(columns):
        whole = re.search(
            rf"\) Scan hive \S+\nOutput \[\d+\]: \[({re.escape(columns[: cut.start()])}.*)\]",
            description,
        )
        if not whole or filters.CUT_SHORT.search(columns := whole[1]):
            raise filters.UnreadableFilterError("has columns that Spark's event log cuts short")
    if "Partition Cols:" not in relation:
        raise filters.UnreadableFilterError("is a scan whose filters Spark's plan does not list")
    _, _, pruning = relation.partition("Partition Cols:")[2].partition("], [")
    names = (name.strip().lower() for name, _ in filters.ATTRIBUTE.findall(columns))
    return dict.fromkeys(names, ""), filters.partition_filters(f"[{pruning or ']'}")


def _total(path: str, kind: str) -> str:
    column = ".".join(map(quote_name, path.split(".")))
    if kind.startswith(("array", "map")):
        return f"max(size({column}))"
    return f"count({column})" if kind in ("", "binary") else f"max({column})"


def _without_implied(conditions: list[str]) -> list[str]:
    """Drop the `IS NOT NULL` that Spark adds for each column that it compares."""
    compared = (re.match(r"(.*?) (?:[<>]?=|[<>]|IN|LIKE) ", each) for each in conditions)
    implied = {f"{found[1]} IS NOT NULL" for found in compared if found}
    return [each for each in dict.fromkeys(conditions) if each not in implied]
