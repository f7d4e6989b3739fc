"""Which table to mend first, and how. The saving is an estimate; only `bench` measures."""

from collections.abc import Iterable

from harness.history.query_log import Log
from harness.maintain.survey.tables import TARGET_BYTES
from harness.results.survey import TableFacts

FILE_BYTES = 4 * 10**6  # opening a file costs about as much as reading this, as Spark reckons too
SAVED_BY_COLUMNS = 0.75
LEAST_SAVING_BYTES = 2 * FILE_BYTES
COLUMNAR = ("orc", "parquet")


def ranked(tables: Iterable[TableFacts], log: Log | None, options: str) -> list[TableFacts]:
    """`options` end each command, as `--cluster FILE` must."""
    found = list(tables)
    for table in found:
        if log:
            table.uses = sum(query.runs for query in log.queries if query.reads(table.name))
        if table.error:
            table.reason = f"It cannot be read: {table.error}"
        else:
            _judge(table, options)

    def order(table: TableFacts) -> tuple[float, int]:
        return table.saving_bytes * (1 if table.uses is None else table.uses), table.saving_bytes

    return sorted(found, key=lambda table: (not table.error, *order(table)), reverse=True)


def _judge(table: TableFacts, options: str) -> None:
    extra = table.files - table.files_after_compaction
    fewest = max(1, -(-table.bytes // TARGET_BYTES))
    # Coarser partitions cost some pruning, so they count half.
    tiny = max(0, table.files_after_compaction - fewest) // 2 if table.partitions else 0
    rows = 0 if table.format in COLUMNAR else round(table.bytes * SAVED_BY_COLUMNS)
    compact = f"harness compact --table {table.name}"
    measure = f"harness init --table {table.name} --out {table.name.partition('.')[2]}"
    merged = f"{table.files:,} files could be {table.files_after_compaction:,}."
    causes = [
        (
            extra * FILE_BYTES,
            f"It has {table.deltas:,} deltas." if table.deltas else merged,
            compact,
        ),
        (rows, f"It is stored as {table.format}, so a query reads every column.", measure),
        (tiny * FILE_BYTES, f"Its {table.partitions:,} partitions are small.", measure),
    ]
    table.saving_bytes = sum(saving for saving, _, _ in causes)
    _, reason, command = causes[0] if extra >= table.files / 2 > 0 else max(causes)
    if table.saving_bytes >= LEAST_SAVING_BYTES:
        table.reason, table.next = reason, command + options
    else:
        table.reason = "There is little to gain."
    if table.unknown_folders:
        table.reason += f" Folders with files that no query sees: {table.unknown_folders:,}."
