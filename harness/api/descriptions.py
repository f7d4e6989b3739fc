"""Describes the plans and the outcomes of `compact`, `apply` and `undo`."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import singledispatch

from harness.history.warehouse import Warehouse
from harness.history.writers import HIDDEN
from harness.layouts import changes
from harness.maintain.changes import Plan
from harness.maintain.compaction.plan import CompactionPlan, TransactionalPlan
from harness.maintain.compaction.undo import UndoPlan
from harness.maintain.conversion.plan import ConversionPlan, Rewrite
from harness.maintain.conversion.undo import ReversalPlan
from harness.maintain.conversion.writers import needed
from harness.maintain.expiry import Cleaning
from harness.maintain.files.listing import data_of, size_of
from harness.maintain.outcome import Outcome
from harness.maintain.table import UserTable
from harness.report import writers
from harness.report.document import Block, Code, Note, Paragraph, Table
from harness.report.wording import count, seconds, size
from harness.results.history import History
from harness.run.promise import TIMED_RUNS, QueryTiming

ROWS_SHOWN = 20


@singledispatch
def planned(plan: Plan, table: UserTable) -> Iterator[Block]:
    """Describe a plan. A plan that changes nothing has no description."""
    raise NotImplementedError


@planned.register
def _compacting(plan: CompactionPlan, table: UserTable) -> Iterator[Block]:
    if not plan.batches:
        return
    saved = Counter[str]()
    for batch in plan.batches:
        saved[batch.partition.name] += len(batch.files) - 1
    files = {name: len(data_of(listing)) for name, listing in plan.listings.items()}
    rows = [
        [name or table.name, f"{files[name]:,}", f"{files[name] - saved[name]:,}", size(size_of(x))]
        for name, x in list(plan.listings.items())[:ROWS_SHOWN]
    ]
    if (more := len(files) - ROWS_SHOWN) > 0:
        rows.append([f"and {more:,} more", "", "", ""])
    yield Table(header := ["Partition", "Files", "Afterwards", "Size"], rows, header[1:])
    before = sum(files.values())
    yield Paragraph(
        f"In {_partitions_of(table.name, list(files))}, {count(before, 'file')} will be merged "
        f"into {before - saved.total():,}. Files that differ in schema, codec or header stay "
        f"apart. The old files ({size(plan.bytes)}) are kept for `harness undo`, by default for 7 "
        f"days. To delete them sooner, run `harness clean --table {table.name}`."
    )
    yield from _local_copy_note(plan.fallback_reason, 4 * plan.bytes)
    if table.readers.are_visible:
        yield Paragraph(
            "Running queries get one minute, or --grace, to finish. Then they may fail."
        )
    else:
        yield Paragraph("HiveServer2 does not list its queries, so a running query may fail.")


@planned.register
def _compacting_by_hive(plan: TransactionalPlan, table: UserTable) -> Iterator[Block]:
    if plan.statements:
        yield Paragraph(f"{table.name} is transactional, so Hive compacts it. There is no undo.")
        yield Code(";\n".join(plan.statements[:ROWS_SHOWN]))


@planned.register
def _converting(plan: ConversionPlan, table: UserTable) -> Iterator[Block]:
    before, after = plan.rewrite.layout.original, plan.rewrite.spec
    assert before
    rows = [[x.what, x.before, x.after] for x in changes.between(before, after)]
    yield Table(["What", "Now", "Afterwards"], [x for x in rows if x[0] != "SerDe property path"])
    yield Paragraph(
        f"All of {table.name} will be rewritten ({_files(plan.rewrite)}). Its location stays "
        f"{table.folder}. Queries fail for a few seconds during the switch."
    )
    yield from _local_copy_note(plan.fallback_reason, 2 * plan.rewrite.bytes)
    yield from (Note(str(loss)) for loss in plan.rewrite.audit.listed)
    yield Note("Stop the table's writers first. Jobs that use its files must use the new format.")
    if list(before.keys) != list(after.keys):
        keys = f"PARTITION ({', '.join(after.keys)})" if after.keys else "no PARTITION clause"
        yield Note(
            f"The partition keys change, so every INSERT, LOAD DATA and ADD PARTITION on "
            f"{table.name} must now have {keys}, and its columns in the order "
            f"{', '.join(after.types)}. `SELECT *` has that order too."
        )


@planned.register
def _undoing_compaction(plan: UndoPlan, table: UserTable) -> Iterator[Block]:
    if partitions := list({exchange.partition for exchange in plan.exchanges}):
        yield Paragraph(
            f"This rolls back the change of {_time(plan.change.number)}, which merged files in "
            f"{_partitions_of(table.name, partitions)}. Files written since then are kept."
        )


@planned.register
def _undoing_conversion(plan: ReversalPlan, table: UserTable) -> Iterator[Block]:
    yield Paragraph(
        f"This gives {table.name} the definition and the files that it had before the conversion "
        f"at {_time(plan.undone.number)}. Queries fail for a few seconds during the switch."
    )
    if plan.rewrite:
        yield Paragraph(f"Data written since then is converted back ({_files(plan.rewrite)}).")
        yield from _local_copy_note(plan.fallback_reason, 2 * plan.rewrite.bytes)
        yield from (Note(str(loss)) for loss in plan.rewrite.audit.listed)


def dependants(plan: Plan, table: UserTable, history: History | None) -> Iterator[Block]:
    """Describe the table's views, its writers in the log, and how those must change."""
    history, views = history or History(), Warehouse.on(table.hive).views_over(table.name)
    found = history.of(table.name).model_copy(update={"views": views})
    yield from writers.of_table(table.name, found, history.days, history.is_of_log)
    if not isinstance(plan, ConversionPlan):
        return
    before, after, keys = plan.before.spec, plan.rewrite.spec, plan.rewrite.layout.storage.keys
    for writer in found.writers:
        if not (change := needed(writer, before, after, keys)):
            continue
        how = "must become the following" if change.statement else "must change"
        yield Paragraph(
            f"The statement at {writer.origin} {how}. {' '.join(change.remarks)}".strip()
        )
        if change.statement:
            yield Code(change.statement)
            if HIDDEN in change.statement:
                yield Paragraph(f"{HIDDEN} stands for a value that may be a secret.")


def done(plan: Plan, table: str, outcome: Outcome) -> Iterator[Block]:
    if isinstance(plan, TransactionalPlan):
        asked = count(len(plan.statements), "compaction")
        yield Paragraph(f"Asked Hive for {asked}. SHOW COMPACTIONS shows the progress.")
    elif isinstance(plan, UndoPlan | ReversalPlan):
        if outcome.done:
            yield Paragraph(f"Restored {_partitions_of(table, outcome.done)}.")
    elif outcome.done:
        verb = "Compacted" if isinstance(plan, CompactionPlan) else "Rewrote"
        has_lost = isinstance(plan, ConversionPlan) and plan.rewrite.audit.losses
        how = "with the losses that you accepted" if has_lost else "with the same rows"
        yield Paragraph(
            f"{verb} {_partitions_of(table, outcome.done)}, {how}. You can roll this back until "
            f"{_time(outcome.until)} with `harness undo --table {table}`."
        )
    elif not outcome.left:
        yield Paragraph(f"Nothing to do: {table} has no small files that can be merged.")
    yield from map(Note, outcome.notes[:ROWS_SHOWN])
    yield from (Note(f"{name or table} was skipped: {x}") for name, x in outcome.left.items())


def cleaned(table: str, cleaning: Cleaning, is_dry_run: bool) -> Iterator[Block]:
    if deleted := cleaning.deleted.values():
        amount = size(sum(entry.size for entry in deleted))
        verb = "This would delete" if is_dry_run else "Deleted"
        yield Paragraph(f"{verb} {count(len(deleted), 'old file')} of {table} ({amount}).")
    else:
        yield Paragraph(f"No old file of {table} {'would be' if is_dry_run else 'was'} removed.")
    yield from map(Note, cleaning.kept)


def timings(found: list[QueryTiming]) -> Iterator[Block]:
    rows = [
        [x.query, seconds(x.before) if x.before else "", seconds(x.promised), seconds(x.got)]
        for x in found
    ]
    yield Table(header := ["Query", "Before", "Expected", "Now"], rows, header[1:])
    yield Paragraph(
        "The times before and the expected times come from the benchmark run. The time now is the "
        f"median of {TIMED_RUNS} timed runs on the changed table, after a warm-up."
    )


def _local_copy_note(reason: str | None, passing_bytes: int) -> Iterator[Block]:
    if reason:
        yield Note(f"{reason} So about {size(passing_bytes)} will pass through this machine.")


def _partitions_of(table: str, partitions: list[str]) -> str:
    return f"{count(len(partitions), 'partition')} of {table}" if partitions[0] else table


def _files(rewrite: Rewrite) -> str:
    return f"{count(len(data_of(rewrite.source.files)), 'file')}, {size(rewrite.bytes)}"


def _time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}"
