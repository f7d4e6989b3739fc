"""A run of several tables, table by table."""

from collections.abc import Iterator

from harness.report.document import Block, Heading, Paragraph, Table
from harness.report.wording import ABSENT, size
from harness.results.choice import LayoutTimes, Recommendation
from harness.results.model import LayoutDefinition, MeasuredLayout, Measurement, Query, Result


def advised(result: Result, advice: Recommendation | None) -> Iterator[Block]:
    if not (advice and advice.script and advice.base and advice.chosen.layout.tables):
        return
    sides = advice.base, advice.chosen
    old, new = ({table.name: table for table in side.layout.tables} for side in sides)
    before, after = (_mean_reads(side, advice.queries) for side in sides)
    header = ["Table", "Store it as", "Files", "Size", "A query reads"]
    rows = [
        [
            name,
            described(new[name].definition) if new[name].is_changed else "leave it as it is",
            f"{old[name].files:,} → {new[name].files:,}",
            f"{size(old[name].bytes)} → {size(new[name].bytes)}",
            f"{size(before.get(name))} → {size(after.get(name))}",
        ]
        for name in sorted(new, key=lambda name: (-before.get(name, 0), -old[name].bytes))
    ]
    yield Heading("Table by table")
    yield Table(header, rows, numeric=header[2:], sentences=["Store it as"])
    yield Paragraph(
        f"From {result.base} to {advice.chosen.layout.name}. The table whose scans cost most comes "
        "first. What a query reads is the weighted mean of all queries."
    )


def stored(layouts: list[MeasuredLayout]) -> Iterator[Block]:
    header = ["Table", "Layout", "Stored as", "Files", "Size"]
    rows = [
        [
            table.name,
            layout.label,
            described(table.definition),
            f"{table.files:,}",
            size(table.bytes),
        ]
        for layout in layouts
        for table in layout.tables
    ]
    if rows:
        yield Heading("Each table", 3)
        yield Table(header, sorted(rows, key=lambda row: row[0]), numeric=header[3:])


def reads(cells: dict[str, Measurement]) -> Iterator[Block]:
    """Of one query, on each layout."""
    told = {name: cell.bytes_by_table for name, cell in cells.items() if cell.is_timed}
    if tables := list(dict.fromkeys(table for each in told.values() for table in each)):
        tables.sort(key=lambda table: -max(each.get(table, 0) for each in told.values()))
        rows = [
            [table, *(size(each.get(table, 0)) if each else ABSENT for each in told.values())]
            for table in tables
        ]
        yield Table(["Read from", *told], rows, numeric=list(told))


def described(storage: LayoutDefinition) -> str:
    """Describe how a table is stored, from its keys in workload.yaml."""
    format = "the table itself" if storage.format == "table" else storage.format
    if storage.source_mb_per_file and storage.format in ("text", "table"):
        format = "compacted text" if storage.format == "text" else "its own format, compacted"
    parts = [
        format,
        storage.codec,
        storage.partition_by and f"partitioned by {', '.join(storage.partition_by)}",
        storage.file_mb and f"files of up to {storage.file_mb} MB",
        storage.bucket_by and f"{storage.buckets} buckets by {', '.join(storage.bucket_by)}",
        storage.sort_by and f"sorted by {', '.join(storage.sort_by)}",
        storage.bloom_filters and f"bloom filters on {', '.join(storage.bloom_filters)}",
        storage.keep_newest is not None and f"the newest {storage.keep_newest} partitions in HDFS",
    ]
    return "; ".join(str(part) for part in parts if part)


def _mean_reads(option: LayoutTimes, queries: list[Query]) -> dict[str, float]:
    """A table is left out if the engine did not tell for a query that reads it."""
    total = sum(query.weight for query in queries)
    told = [(query, option.cells[query.name].bytes_by_table) for query in queries]
    return {
        table.name: sum(query.weight * read.get(table.name, 0) for query, read in told) / total
        for table in option.layout.tables
        if all(read for query, read in told if table.name in query.tables)
    }
