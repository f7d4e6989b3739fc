"""A run's hot and cold bytes."""

from collections.abc import Iterator

from harness.report.document import Block, Heading, Paragraph, Table
from harness.report.wording import ABSENT, size
from harness.results.model import Result


def tiers(result: Result) -> Iterator[Block]:
    """A layout's saving is against its twin that is all hot, where the run has one."""
    if not any(layout.cold_bytes for layout in result.layouts):
        return
    header = ["Layout", "In HDFS", "In the store", "NameNode objects", "Objects saved"]
    rows, all_hot = [], [layout for layout in result.layouts if not layout.cold_bytes]
    for layout in result.layouts:
        shape = layout.definition.model_dump(exclude={"keep_newest"})
        twin = next((x for x in all_hot if x.definition.model_dump() == shape), None)
        objects = layout.namenode_objects or 0
        saved = (
            f"{(twin.namenode_objects or 0) - objects:,}" if twin and layout.cold_bytes else ABSENT
        )
        rows.append(
            [
                layout.label,
                size(layout.bytes - layout.cold_bytes),
                size(layout.cold_bytes),
                f"{objects:,}",
                saved,
            ]
        )
    yield Heading("Hot and cold")
    yield Table(header, rows, header[1:])
    yield Paragraph(
        "HDFS saves what is in the store, once for each replica. NameNode objects are folders, "
        "files and blocks, and the blocks are estimated."
    )
