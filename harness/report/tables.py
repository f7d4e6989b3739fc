"""The sections on how the data is stored: table by table, and in HDFS or an object store."""

from collections.abc import Iterator

from harness.report import layout_words
from harness.report.document import Block, Heading, Paragraph, Table
from harness.report.wording import ABSENT, size
from harness.results.choice import LayoutTimes, Recommendation
from harness.results.model import MeasuredLayout, Measurement, Query, Result


def recommended(result: Result, choice: Recommendation | None) -> Iterator[Block]:
    if not (choice and choice.script and choice.base and choice.chosen.layout.tables):
        return
    sides = choice.base, choice.chosen
    old, new = ({table.name: table for table in side.layout.tables} for side in sides)
    before, after = (_mean_reads(side, choice.queries) for side in sides)
    header = ["Table", "Store it as", "Files", "Size", "Bytes read per query"]
    rows = [
        [
            name,
            layout_words.of(new[name].definition) if new[name].is_changed else "unchanged",
            f"{old[name].files:,} → {new[name].files:,}",
            f"{size(old[name].bytes)} → {size(new[name].bytes)}",
            f"{size(before.get(name))} → {size(after.get(name))}",
        ]
        for name in sorted(new, key=lambda name: (-before.get(name, 0), -old[name].bytes))
    ]
    yield Heading("Table by table")
    yield Table(header, rows, numeric=header[2:], sentences=["Store it as"])
    yield Paragraph(
        f"The arrows lead from {result.base} to {choice.chosen.layout.name}. The most heavily read "
        "table comes first. Bytes read are the weighted mean over all queries."
    )


def stored(layouts: list[MeasuredLayout]) -> Iterator[Block]:
    header = ["Table", "Layout", "Stored as", "Files", "Size"]
    rows = [
        [x.name, layout.label, layout_words.of(x.definition), f"{x.files:,}", size(x.bytes)]
        for layout in layouts
        for x in layout.tables
    ]
    if rows:
        yield Heading("Each table", 3)
        yield Table(header, sorted(rows, key=lambda row: row[0]), numeric=header[3:])


def tiers(result: Result) -> Iterator[Block]:
    """Compare each tiered layout with the same layout kept wholly in HDFS, if the run has it."""
    in_hdfs = [layout for layout in result.layouts if not layout.cold_bytes]
    if in_hdfs == result.layouts:
        return
    header = ["Layout", "In HDFS", "In the object store", "NameNode objects", "Objects saved"]
    rows = []
    for layout in result.layouts:
        shape = layout.definition.model_dump(exclude={"keep_newest"})
        hot = next((x for x in in_hdfs if x.definition.model_dump() == shape), None)
        objects, cold = layout.namenode_objects or 0, layout.cold_bytes
        saved = f"{(hot.namenode_objects or 0) - objects:,}" if hot and cold else ABSENT
        rows.append([layout.label, size(layout.bytes - cold), size(cold), f"{objects:,}", saved])
    yield Heading("Hot and cold")
    yield Table(header, rows, header[1:])
    yield Paragraph(
        "Each byte in the object store frees one byte per replica in HDFS. NameNode objects are "
        "folders, files and blocks. The number of blocks is an estimate."
    )


def reads(cells: dict[str, Measurement]) -> Iterator[Block]:
    """Yield the bytes that one query read from each table, on each layout."""
    told = {name: cell.bytes_by_table for name, cell in cells.items() if cell.is_timed}
    if tables := list(dict.fromkeys(table for each in told.values() for table in each)):
        tables.sort(key=lambda table: -max(each.get(table, 0) for each in told.values()))
        rows = [
            [table, *(size(each.get(table, 0)) if each else ABSENT for each in told.values())]
            for table in tables
        ]
        yield Table(["Bytes read from", *told], rows, numeric=list(told))


def _mean_reads(option: LayoutTimes, queries: list[Query]) -> dict[str, float]:
    """Return the mean bytes read per table, for the tables whose counters are complete."""
    total = sum(query.weight for query in queries)
    told = [(query, option.cells[query.name].bytes_by_table) for query in queries]
    return {
        table.name: sum(query.weight * read.get(table.name, 0) for query, read in told) / total
        for table in option.layout.tables
        if all(read for query, read in told if table.name in query.tables)
    }
