"""Ranks tables by the estimated gain from maintenance. Only `bench` measures the gain."""

from collections.abc import Iterable

from harness.history.query_log import Log
from harness.maintain.survey.tables import TARGET_BYTES
from harness.results.survey import TableFacts

FILE_BYTES = 4 * 10**6  # opening a file costs about as much as reading this, as Spark also assumes
SAVED_BY_COLUMNS = 0.75
LEAST_SAVING_BYTES = 2 * FILE_BYTES
COLUMNAR = ("orc", "parquet")


def ranked(tables: Iterable[TableFacts], log: Log | None, options: str) -> list[TableFacts]:
    """Sort the tables by their gain. `options`, such as `--cluster FILE`, end each next command."""
    found = list(tables)
    for table in found:
        if log:
            table.uses = sum(query.runs for query in log.queries if query.reads(table.name))
        if table.error:
            table.reason = f"The table cannot be read: {table.error}"
        else:
            _judge(table, options)

    def order(table: TableFacts) -> tuple[float, int]:
        return table.saving_bytes * (1 if table.uses is None else table.uses), table.saving_bytes

    return sorted(found, key=lambda table: (not table.error, *order(table)), reverse=True)


def _judge(table: TableFacts, options: str) -> None:
    remaining = table.files_after_compaction
    extra = table.files - remaining
    fewest = max(1, -(-table.bytes // TARGET_BYTES))
    # Coarser partitions weaken partition pruning, so their saving counts half.
    tiny = max(0, remaining - fewest) // 2 if table.partitions else 0
    rows = 0 if table.format in COLUMNAR else round(table.bytes * SAVED_BY_COLUMNS)
    compact = f"harness compact --table {table.name}"
    measure = f"harness init --table {table.name} --out {table.name.partition('.')[2]}"
    small_files = (
        f"Queries must merge {table.deltas:,} delta directories, which compaction would combine."
        if table.deltas
        else f"Compaction would merge the table's {table.files:,} files into {remaining:,}."
    )
    row_format = f"The table is stored as {table.format}, so every query reads all its columns."
    small_partitions = f"The {table.partitions:,} partitions are small, so queries open many files."
    causes = [
        (extra * FILE_BYTES, small_files, compact),
        (rows, row_format, measure),
        (tiny * FILE_BYTES, small_partitions, measure),
    ]
    table.saving_bytes = sum(saving for saving, _, _ in causes)
    largest = max(reversed(causes), key=lambda cause: cause[0])
    _, reason, command = causes[0] if extra >= table.files / 2 > 0 else largest
    if table.saving_bytes >= LEAST_SAVING_BYTES:
        table.reason, table.next = reason, command + options
    else:
        table.reason = "Compaction or another layout would gain little."
    if table.unknown_folders:
        folders = "1 folder" if table.unknown_folders == 1 else f"{table.unknown_folders:,} folders"
        table.reason += f" No query reads the files in {folders} outside the table's partitions."
