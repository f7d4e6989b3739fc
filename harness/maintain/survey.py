"""Finds the tables that need maintenance, from metadata and file listings alone."""

from collections.abc import Iterable
from functools import partial

from harness.history import writers
from harness.history.usage import LogUsage
from harness.maintain import inventory, owners, refusals
from harness.maintain.inventory import TARGET_BYTES
from harness.maintain.session import MaintenanceSession
from harness.predict.costs import COLUMNAR, CostModel
from harness.results import small_files
from harness.results.survey import TableFacts

MODEL = CostModel(cores=1)  # it ranks by the work that is saved, whatever the cluster's size
LEAST_SAVING_SECONDS = 0.03  # what opening a few files takes


def survey_tables(session: MaintenanceSession, databases: list[str]) -> list[TableFacts]:
    """Return the tables' facts. Shared folders are found only among these tables."""
    found = [
        (facts, contents.crowded_folders if contents else {})
        for facts, contents in inventory.walk(session, databases)
    ]
    for facts, folders in found:
        check = partial(owners.require_no_other_table, facts.name, folders, session.owners.noted())
        facts.compaction_refusal = facts.compaction_refusal or refusals.reason(check)
    return [facts for facts, _ in found]


def ranked(tables: Iterable[TableFacts], usage: LogUsage | None, options: str) -> list[TableFacts]:
    """Sort the tables by their estimated gain, which only `bench` measures.

    `options`, such as `--cluster FILE`, end each next command.
    """
    found = list(tables)
    for table in found:
        if usage:
            table.uses = sum(use.logged.runs for use in usage.reads([table.name]))
            table.writers = writers.of(usage, table.name)
            if (surplus := table.files - table.files_after_compaction) >= table.files / 2:
                table.small_files_cause = small_files.cause(table.writers, surplus)
        if table.error:
            table.reason = f"The table cannot be read: {table.error}"
        elif table.refusal:
            table.reason = table.refusal
        else:
            _estimate_gain(table, options)

    def order(table: TableFacts) -> tuple[float, float]:
        saving = table.saving_seconds
        return saving * (1 if table.uses is None else table.uses), saving

    return sorted(found, key=lambda table: (not table.error, *order(table)), reverse=True)


def _estimate_gain(table: TableFacts, options: str) -> None:
    remaining = table.files_after_compaction
    extra = table.files - remaining
    fewest = max(1, -(-table.bytes // TARGET_BYTES))
    format = str(table.format)
    columnar = format if format in COLUMNAR else "orc"
    now, compacted = (MODEL.scan_seconds(format, table.bytes, x) for x in (table.files, remaining))
    converted = min(compacted, MODEL.scan_seconds(columnar, table.bytes, remaining))
    # Coarser partitions weaken partition pruning, so their saving counts half.
    tiny = max(0, remaining - fewest) // 2 if table.partitions else 0
    coarser = compacted - MODEL.scan_seconds(format, table.bytes, remaining - tiny)
    compact = f"harness compact --table {table.name}"
    measure = f"harness advise --table {table.name} --out {table.name.partition('.')[2]}"
    small_files = (
        f"Queries must merge {table.deltas:,} delta directories, which compaction would combine."
        if table.deltas
        else f"Compaction would merge the table's {table.files:,} files into {remaining:,}."
    )
    if table.compaction_refusal:  # only a new table can then have fewer files
        small_files, compact = table.compaction_refusal, measure
    row_format = f"The table is stored as {table.format}, so every query reads all its columns."
    small_partitions = f"The {table.partitions:,} partitions are small, so queries open many files."
    causes = [
        (now - compacted, small_files, compact),
        (compacted - converted, row_format, measure),
        (coarser, small_partitions, measure),
    ]
    table.saving_seconds = sum(saving for saving, _, _ in causes)
    per_byte = MODEL.scan_seconds("text", 1, 0) - MODEL.scan_seconds("text", 0, 0)
    table.saving_bytes = round(table.saving_seconds / per_byte)
    largest = max(reversed(causes), key=lambda cause: cause[0])
    _, reason, command = causes[0] if extra >= table.files / 2 > 0 else largest
    if table.saving_seconds >= LEAST_SAVING_SECONDS:
        table.reason, table.next = reason, command + options
    else:
        table.reason = "Compaction or another layout would gain little."
    if table.unknown_folders:
        folders = "1 folder" if table.unknown_folders == 1 else f"{table.unknown_folders:,} folders"
        table.reason += f" No query reads the files in {folders} outside the table's partitions."
