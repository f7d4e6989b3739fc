"""Parses the text of `DESCRIBE FORMATTED` into the document that Hive's JSON output would give."""

import re
from collections import defaultdict
from typing import Any

from harness.connect.hive import Row

ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|(.))")
LETTERS = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}
# By their keys in Hive's JSON: the title in the text, and the keyword in DDL.
CONSTRAINTS = {
    "primaryKeyInfo": ("# Primary Key", "PRIMARY KEY"),
    "foreignKeyInfo": ("# Foreign Keys", "FOREIGN KEY"),
    "uniqueConstraintInfo": ("# Unique Constraints", "UNIQUE"),
    "notNullConstraintInfo": ("# Not Null Constraints", "NOT NULL"),
    "defaultConstraintInfo": ("# Default Constraints", "DEFAULT"),
    "checkConstraintInfo": ("# Check Constraints", "CHECK"),
}


def parse(rows: list[Row]) -> dict[str, Any]:
    sections: defaultdict[str, list[list[str]]] = defaultdict(list)
    facts, section = {}, "columns"
    for row in rows:
        name, value, more = [*((each or "").rstrip(" ") for each in row), "", ""][:3]
        if name.startswith("# col_name") or not (name or value or more):
            continue
        if name.startswith("#") or name in ("Table Parameters:", "Storage Desc Params:"):
            section = name
            sections[section] = []
        elif name.endswith(":"):
            facts[name[:-1]] = value
        else:
            sections[section].append([name, value, more])
    columns, keys = _columns(sections["columns"]), _columns(sections["# Partition Information"])
    order = re.findall(r"col:(.*?), order:(\d)", facts.get("Sort Columns", ""))
    files = {
        "cols": [each for each in columns if each["comment"] != "from deserializer"],
        "inputFormat": facts.get("InputFormat"),
        "outputFormat": facts.get("OutputFormat"),
        "serdeInfo": {
            "serializationLib": facts.get("SerDe Library"),
            # The padding hides a separator that is a space.
            "parameters": {
                x: y or " " * x.endswith("delim")
                for x, y in _pairs(sections["Storage Desc Params:"]).items()
            },
        },
        "bucketCols": _names(facts.get("Bucket Columns", "")),
        "numBuckets": int(facts.get("Num Buckets", -1)),
        "sortCols": [{"col": name, "order": int(direction)} for name, direction in order],
        "skewedInfo": {"skewedColNames": _names(facts.get("Skewed Columns", ""))},
    }
    table = {
        "sd": files,
        "tableType": facts.get("Table Type"),
        "partitionKeys": keys,
        "parameters": _pairs(sections["Table Parameters:"]),
    }
    constraints = {key: True for key, (title, _) in CONSTRAINTS.items() if title in sections}
    return {"columns": columns, "tableInfo": table, **constraints}


def _columns(lines: list[list[str]]) -> list[dict[str, Any]]:
    """Parse the columns. A line without a name continues the comment above it."""
    columns: list[dict[str, Any]] = []
    for name, type, comment in lines:
        if name:
            columns.append({"name": name, "type": type, "comment": _unescaped(comment) or None})
        elif columns:
            columns[-1]["comment"] = f"{columns[-1]['comment']}\n{comment}"
    return columns


def _pairs(lines: list[list[str]]) -> dict[str, str]:
    return {name: _unescaped(value) for _, name, value in lines}


def _names(listed: str) -> list[str]:
    return re.findall(r"[^\[\], ]+", listed)


def _unescaped(text: str) -> str:
    """Decode Java's escapes, including surrogate pairs."""
    halves = ESCAPE.sub(lambda x: chr(int(x[1], 16)) if x[1] else LETTERS.get(x[2], x[2]), text)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
