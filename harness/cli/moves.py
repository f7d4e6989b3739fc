"""Carries out `harness tier`, and shows what it moved or would move."""

from collections.abc import Iterator
from pathlib import Path

from harness.cluster import target
from harness.cluster.target import Target
from harness.connect.hdfs import BLOCK_BYTES
from harness.errors import CheckFailedError, InputError
from harness.maintain.files.listing import files_of
from harness.maintain.tier.commands import Tiers
from harness.maintain.tier.journal import Move
from harness.maintain.tier.plan import Choice
from harness.report import terminal
from harness.report.document import Block, Note, Paragraph, Table
from harness.report.wording import count, size


def to_store(
    where: str | None, keep_newest: int | None, to: str | None, cluster: Path | None
) -> tuple[Target, Choice]:
    if not where and keep_newest is None:
        raise InputError(
            "Choose partitions with --where or --keep-newest. To move all, give --keep-newest 0."
        )
    aimed = target.choose(cluster)
    return aimed, Choice(where, keep_newest, Tiers(aimed.found()).place(to))


def show_plan(aimed: Target, choice: Choice, table: str) -> None:
    found = Tiers(aimed.found()).dry_run(table, choice)
    terminal.show(_blocks(found.moves, found.skipped, "Would move", aimed))


def transfer(aimed: Target, choice: Choice, table: str, grace: float, no_wait: bool) -> None:
    tiers = Tiers(aimed.found())
    with aimed.exclusive("tier"):
        outcome = tiers.transfer(table, choice, grace, waits=not no_wait)
    terminal.show(_blocks(outcome.moved, outcome.skipped, "Moved", aimed))
    if outcome.waiting:
        print(
            f"The old copy of {count(len(outcome.waiting), 'partition')} still exists. Repeat the "
            "command after the grace period to delete it. Until then, MSCK REPAIR fails."
        )
    if outcome.skipped:
        raise CheckFailedError(
            f"Could not move {count(len(outcome.skipped), 'partition')}, for the reasons above."
        )


def _blocks(chosen: list[Move], left: dict[str, str], verb: str, aimed: Target) -> Iterator[Block]:
    sizes = [[entry.size for entry in files_of(move.listing).values()] for move in chosen]
    header = ["Partition", "Files", "Size", "To"]
    rows = [
        [move.name, f"{len(each):,}", size(sum(each)), move.destination]
        for move, each in zip(chosen, sizes, strict=True)
    ]
    if rows:
        yield Table(header, rows, header[1:3])
    files = [each for partition in sizes for each in partition]
    text = f"{verb} {count(len(chosen), 'partition')}: "
    text += f"{count(len(files), 'file')}, {size(sum(files))}."
    if chosen and all(move.source.startswith("hdfs://") for move in chosen):
        entries = sum(len(move.listing) + 1 for move in chosen)
        objects = entries + sum(-(-each // BLOCK_BYTES) for each in files)
        replication = getattr(aimed.found(), "replication", None)
        replicas = "including" if replication else "not counting"
        text += (
            f" This frees {size(sum(files) * (replication or 1))} in HDFS, {replicas} replicas, "
            f"and about {count(objects, 'NameNode object')}."
        )
    yield Paragraph(text)
    yield from (Note(f"{name} was skipped: {reason}") for name, reason in left.items())
