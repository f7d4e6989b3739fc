"""What `harness tier` moved, or would move."""

from collections.abc import Iterator

from harness.connect.hdfs import BLOCK_BYTES
from harness.maintain.files.listing import files_of
from harness.maintain.tier.journal import Move
from harness.report.document import Block, Note, Paragraph, Table
from harness.report.wording import count, size


def blocks(
    chosen: list[Move], left: dict[str, str], verb: str, replication: int | None
) -> Iterator[Block]:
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
        replicas = "including" if replication else "not counting"
        text += (
            f" This frees {size(sum(files) * (replication or 1))} in HDFS, {replicas} replicas, "
            f"and about {count(objects, 'NameNode object')}."
        )
    yield Paragraph(text)
    yield from (Note(f"{name} was skipped: {reason}") for name, reason in left.items())
