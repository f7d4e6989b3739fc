"""Copies evenly spread stretches of a table into a temporary table, without scanning it.

Each task reads one partition, or an even part of a large one, and stops after its first rows.
Hive deletes the copy when the session ends, even if the harness is killed.
"""

import math
from collections import Counter
from typing import NamedTuple

from harness.connect.hive import Hive
from harness.sources.sampling.cluster.strata import Stratum
from harness.sources.table import ask, no_rows
from harness.sql.partitions import DEFAULT_PARTITION
from harness.sql.spec import quoted, text
from harness.workload.table import ClusterTable, TableDefinition

MOST_ROWS, MOST_CELLS = 200_000, 2_000_000
TASKS, LEAST_TASK_BYTES = 12, 2**20  # for a table of fewer partitions than that
SMALL_BYTES = 16 * 10**6  # such partitions may have so few rows that all can be copied
COPY_TASK_BYTES = 2**26  # for reading the copy, whose files are not to be split
TASK_SIZES = (
    *("tez.grouping.min-size", "tez.grouping.max-size"),
    *(f"mapreduce.input.fileinputformat.split.{each}size" for each in ("min", "max")),
)
# Names a stretch, in the same way in every kind of task.
STRETCH = "md5(concat(`_stratum`, regexp_extract(INPUT__FILE__NAME, '/[^/]*$', 0), `_file`))"


class Stretch(NamedTuple):
    """The rows that one task took from one file."""

    file: str  # the address of the table's file
    offset: int
    last_offset: int
    rows: int
    stratum: int
    copy: str  # the address of the task's file in the temporary table
    id: str


class TemporaryCopy(NamedTuple):
    name: str
    strata: list[Stratum]
    stretches: list[Stretch]  # in the order of the table's files
    stopped: set[str]  # the files of the tasks that stopped before their end

    @property
    def is_whole(self) -> bool:
        return not self.stopped and all(x.partitions == 1 for x in self.strata)


def prepare(hive: Hive, strata: list[Stratum]) -> None:
    """Let several tasks read one partition. This must precede the session's first job.

    A container that is reused for the same scan goes on counting rows where its last task stopped.
    """
    if _task_bytes(strata) < max(each.bytes for each in strata):
        hive.prefer({"tez.am.container.reuse.enabled": "false"})


def make(hive: Hive, name: str, table: TableDefinition, strata: list[Stratum]) -> TemporaryCopy:
    own, task_bytes = table.table, _task_bytes(strata)
    assert own
    wanted = min(MOST_ROWS, MOST_CELLS // len(table.all_columns))
    total_bytes = max(1, sum(each.bytes * each.partitions for each in strata))
    stored = "ORC" if "uniontype" in str(table.types.values()) else "PARQUET"
    create = f"CREATE TEMPORARY TABLE {name} STORED AS {stored}"
    create += " TBLPROPERTIES ('parquet.compression'='SNAPPY')"

    def filled(query: str, task_bytes: int) -> list[Stretch]:
        hive.run(f"DROP TABLE IF EXISTS {name}")
        hive.prefer(dict.fromkeys(TASK_SIZES, task_bytes))
        ask(hive, own, f"{create} AS {query}")
        hive.prefer(dict.fromkeys(TASK_SIZES, COPY_TASK_BYTES))
        return _stretches(hive, own, name)

    # One scan is far quicker than one for each partition, each of which starts a task.
    if sum(each.bytes for each in strata) <= SMALL_BYTES:
        stretches = filled(f"{_all_rows(table, own, strata)} LIMIT {wanted + 1}", COPY_TASK_BYTES)
        if 0 < sum(each.rows for each in stretches) <= wanted:
            return TemporaryCopy(name, strata, stretches, stopped=set())

    def copied(rows: float) -> TemporaryCopy:
        shares = (min(x.bytes, task_bytes) * x.partitions / total_bytes for x in strata)
        limits = [max(1, math.ceil(rows * share)) for share in shares]
        parts = (_first_rows(table, own, at, strata[at], x) for at, x in enumerate(limits))
        stretches = filled(" UNION ALL ".join(parts), task_bytes)
        counts = Counter[tuple[str, int]]()
        for each in stretches:
            counts[each.copy, each.stratum] += each.rows
        stopped = {file for (file, at), count in counts.items() if count >= limits[at]}
        return TemporaryCopy(name, strata, stretches, stopped)

    copy = copied(wanted)
    if copy.stopped and (found := sum(each.rows for each in copy.stretches)) < wanted / 4:
        copy = copied(wanted * wanted / found)  # large files could not be split among tasks
    if not copy.stretches:
        raise no_rows(own)
    return copy


def _task_bytes(strata: list[Stratum]) -> int:
    sizes = [each.bytes for each in strata]
    even = max(sizes) if len(strata) >= TASKS else sum(sizes) // TASKS
    return max(LEAST_TASK_BYTES, even + 1)


def _first_rows(
    table: TableDefinition, own: ClusterTable, number: int, stratum: Stratum, rows: int
) -> str:
    sampled = f"{own.quoted} TABLESAMPLE ({rows} ROWS)"
    return f"SELECT {_items(table, str(number))} FROM {sampled} WHERE {_test(stratum)}"


def _all_rows(table: TableDefinition, own: ClusterTable, strata: list[Stratum]) -> str:
    tests = list(map(_test, strata))
    number = f"CASE {' '.join(f'WHEN {test} THEN {at}' for at, test in enumerate(tests))} END"
    return f"SELECT {_items(table, number)} FROM {own.quoted} WHERE {' OR '.join(tests)}"


def _items(table: TableDefinition, stratum: str) -> str:
    items = [
        quoted(each.name for each in table.columns),
        *(f"CAST({x.expression} AS {x.type}) AS `{x.name}`" for x in table.derived),
        f"{stratum} AS `_stratum`, INPUT__FILE__NAME AS `_file`",
        "BLOCK__OFFSET__INSIDE__FILE AS `_offset`",
    ]
    return ", ".join(items)


def _test(stratum: Stratum) -> str:
    tests = [
        f"`{key}` IS NULL" if value == DEFAULT_PARTITION else f"`{key}` = {text(value)}"
        for key, value in stratum.values.items()
    ]
    return " AND ".join(tests) or "true"


def _stretches(hive: Hive, own: ClusterTable, name: str) -> list[Stretch]:
    rows = f"SELECT `_file` f, `_offset` o, `_stratum` s, INPUT__FILE__NAME c, {STRETCH} i"
    groups = f"SELECT f, min(o), max(o), count(*), s, c, i FROM ({rows} FROM {name}) copied"
    return sorted(Stretch(*row) for row in ask(hive, own, f"{groups} GROUP BY f, s, c, i"))
