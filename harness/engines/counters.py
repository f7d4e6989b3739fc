"""Reads the counters of Tez and MapReduce from a query's operation log."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

Plan = dict[str, Any]

SCHEMES = "HDFS|S3[AN]?|ABFSS?|WASBS?|GS|OFS|O3FS"
# Tez prints each counter's total for the query, then nothing else under the same name.
TEZ = {
    "bytes_read": rf"\b(?:{SCHEMES})_BYTES_READ: (\d+)",
    "files_read": r"\bINPUT_FILES\w*: (\d+)",
    "tasks": r"\bTOTAL_LAUNCHED_TASKS: (\d+)",
    "cpu_ms": r"\bCPU_MILLISECONDS: (\d+)",
    "failed_tasks": r"\bNUM_FAILED_TASKS: (\d+)",
}
# MapReduce prints a line for each of the query's jobs, and no file count.
MAPREDUCE = {
    "bytes_read": r"\bHDFS Read: (\d+)",
    "tasks": r"\b(?:Map|Reduce): (\d+) ",
    "cpu_ms": r"\bCumulative CPU: ([\d.]+) sec",
}
# A table for each file system, in which a line starts with the vertex and the bytes that it read.
FILE_SYSTEM = re.compile(rf"Scheme: (?:{SCHEMES})\n(?:.*\n){{3}}((?:.* \d+\n)+)")
VERTEX = re.compile(r"\b(Map \d+) +([\d.]+)([KMGTP]?)B ")


def totals(log: str) -> dict[str, int]:
    """Return the counters in the log. A missing counter is left out, and never given as zero."""
    _, mapreduce, jobs = log.partition("MapReduce Jobs Launched:")
    patterns, text = (MAPREDUCE, jobs) if mapreduce else (TEZ, log)
    counters = {}
    for name, pattern in patterns.items():
        if values := re.findall(pattern, text):
            unit = 1000 if mapreduce and name == "cpu_ms" else 1
            counters[name] = round(sum(map(float, values)) * unit)
    return counters


def bytes_by_vertex(log: str) -> dict[str, int]:
    """Return the bytes that each vertex read. Tez rounds them, so they can be 0.5% off."""
    found = Counter[str]()
    for lines in FILE_SYSTEM.findall(log):
        for vertex, number, unit in VERTEX.findall(lines):
            found[vertex] += round(float(number) * 1000 ** " KMGTP".index(unit or " "))
    return dict(found)


def bytes_by_table(by_vertex: Mapping[str, int], plan: Plan) -> dict[str, int]:
    """Sum the bytes by table. Return nothing if a vertex scans two tables, as in a merge join."""
    stages = [stage["Tez"] for stage in plan["STAGE PLANS"].values() if "Tez" in stage]
    vertices = {name: each for stage in stages for name, each in stage["Vertices:"].items()}
    found = Counter[str]()
    for vertex, count in by_vertex.items():
        if len(tables := set(_scanned(vertices.get(vertex)))) != 1:
            return {}
        found[tables.pop()] += count
    return dict(found)


def _scanned(node: object) -> Iterator[str]:
    if isinstance(node, dict) and (scan := node.get("TableScan")):
        yield f"{scan.get('database:')}.{scan.get('table:')}"
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _scanned(child)
