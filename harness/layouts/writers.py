"""Filling a layout's table: `text` by upload, the others by Hive."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.clients.hdfs import Hdfs
from harness.clients.hive import Hive
from harness.ingest import spool
from harness.layouts import formats, partitions
from harness.layouts.spec import quoted
from harness.layouts.table import Table
from harness.workload.sql import literal

UPLOAD_THREADS = 6
# A writer keeps a file open for each partition that it meets, and its heap holds only so many.
OPEN_FILES_PER_WRITER = 100

SETTINGS: dict[str, object] = {
    "hive.execution.engine": "tez",
    "hive.merge.tezfiles": "false",
    # A writer takes whole files, so that rows keep the source's order.
    "mapreduce.input.fileinputformat.list-status.num-threads": 1,
}
BETWEEN_BUILDS = {
    "tez.grouping.split-count": 0,
    "mapreduce.job.reduces": -1,
    "hive.exec.compress.output": "false",
}


def start_tez(hive: Hive) -> None:
    """A session's first query waits for YARN to start Tez, which is no part of a build."""
    hive.run("SELECT count(*) FROM (SELECT explode(array(1, 2))) two_rows")


def upload(table: Table, texts: list[Path], hdfs: Hdfs, update: Callable[[str], None]) -> None:
    def send(number: int, text: Path) -> None:
        hdfs.write(f"{table.location}/part-{number:06d}", spool.pieces(text))

    pool = ThreadPoolExecutor(UPLOAD_THREADS)
    try:
        for done, _ in enumerate(pool.map(send, range(len(texts)), texts), 1):
            update(f"{done:,} of {len(texts):,} files")
    finally:
        pool.shutdown(cancel_futures=True)


def settings(table: Table, source_bytes: int) -> dict[str, object]:
    """The number of writers follows the data alone, so any cluster writes the same files."""
    layout = table.layout
    writers = max(1, -(-source_bytes // ((layout.source_mb_per_file or 1) * 2**20)))
    chosen = formats.settings(table.spec) | {"tez.grouping.split-count": writers}
    if _is_shuffled(table):
        chosen["mapreduce.job.reduces"] = writers
    if layout.partition_by:
        sort_first = len(table.partitions.keys) * (layout.buckets or 1) > OPEN_FILES_PER_WRITER
        chosen |= {
            "hive.exec.dynamic.partition.mode": "nonstrict",
            "hive.exec.max.dynamic.partitions": partitions.LIMITS["dynamic"],
            "hive.exec.max.dynamic.partitions.pernode": partitions.LIMITS["dynamic"],
            "hive.optimize.sort.dynamic.partition.threshold": 1 if sort_first else -1,
        }
    return chosen


def inserts(table: Table, target: str, source: str) -> list[str]:
    """They add to the target, which must be empty."""
    layout, columns = table.layout, quoted(table.stored)
    is_static = layout.partitioning == "static"
    keys = [] if is_static else list(table.keys)
    order = ""
    if _is_shuffled(table):
        spread = quoted(keys or layout.sort_by[:1])
        sort = ", ".join(filter(None, [quoted(keys), table.spec.order]))
        order = f"\nDISTRIBUTE BY {spread} SORT BY {sort}"
    if is_static:
        return [
            f"INSERT INTO TABLE {target} PARTITION ({', '.join(named)})\n"
            f"SELECT {columns} FROM {source} WHERE {' AND '.join(named)}{order}"
            for values in table.partitions.keys
            for named in [
                [f"`{k}` = {literal(str(v))}" for k, v in zip(table.keys, values, strict=True)]
            ]
        ]
    for key, name in zip(layout.keys, keys, strict=True):
        encoded = f"{partitions.encoding(key.name)} AS `{name}`"
        columns += f", {key.selected if name == key.name else encoded}"
    return [f"INSERT INTO TABLE {target}\nSELECT {columns} FROM {source}{order}"]


def _is_shuffled(table: Table) -> bool:
    """Hive sorts buckets of its own accord."""
    return bool(table.layout.sort_by) and not table.layout.buckets
