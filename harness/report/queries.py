"""The section on each query: its SQL, its work and plan on each layout, and its answer."""

from collections.abc import Iterator

from harness.report import tables, wording
from harness.report.document import Block, Code, Heading, Paragraph, Table
from harness.report.wording import ABSENT, count, seconds, size
from harness.results.model import MeasuredLayout, Measurement, Query, Result

ROWS_SHOWN = 10
HEADER = ["Layout", "Time", "CPU time", "Bytes read", "Files read", "Partitions read", "Tasks"]


def blocks(result: Result) -> Iterator[Block]:
    yield Heading("Queries")
    for query in result.queries:
        yield Heading(query.name, 3, is_target=True)
        yield Code(query.sql)
        yield from _work(result, query)
        yield from _answer(result, query)


def links(result: Result) -> dict[str, str]:
    """Return the link to each query's section, by each name that a table's row gives the query."""
    endings = ["", *(f" on {engine}" for engine in result.run.engines)]
    return {x.name + end: f"#{wording.anchor(x.name)}" for x in result.queries for end in endings}


def _work(result: Result, query: Query) -> Iterator[Block]:
    layouts = {layout.label: layout for layout in result.layouts}
    by_engine = len(result.run.engines) > 1
    cells = {
        f"{cell.label} ({cell.engine})" if by_engine else cell.label: cell
        for cell in result.measurements
        if cell.query == query.name and cell.label in layouts
    }
    if rows := [[name, *_figures(x, layouts[x.label], query)] for name, x in cells.items()]:
        yield Table(HEADER, rows, HEADER[1:])
    yield from tables.reads(cells)
    yield from (Code(cell.plan, f"Plan on {name}") for name, cell in cells.items() if cell.plan)


def _figures(cell: Measurement, layout: MeasuredLayout, query: Query) -> list[str]:
    if not cell.is_timed:
        return [ABSENT if cell.is_right else cell.answer, *[ABSENT] * 5]
    cpu, files, tasks = (cell.typical(name) for name in ("cpu_ms", "files_read", "tasks"))
    total, of_all_files = layout.partitions, f" of {layout.files:,}"
    if layout.tables:  # a join may scan a table several times, so its files have no total
        own = (table.partitions or 0 for table in layout.tables if table.name in query.tables)
        total, of_all_files = total and sum(own), ""
    partitions = "no partitions" if total == 0 else ABSENT
    if total and cell.partitions_read is not None:
        partitions = f"{cell.partitions_read:,} of {total:,}"
    return [
        seconds(cell.median),
        ABSENT if cpu is None else seconds(cpu / 1000),
        size(cell.bytes_read),
        ABSENT if files is None else f"{files:,}{of_all_files}",
        partitions,
        ABSENT if tasks is None else f"{tasks:,}",
    ]


def _answer(result: Result, query: Query) -> Iterator[Block]:
    if rows := result.answers.get(query.name, [])[:ROWS_SHOWN]:
        total = query.rows or len(rows)
        more = f", of which these are the first {len(rows)}" if total > len(rows) else ""
        yield Paragraph(f"The answer has {count(total, 'row')}{more}.")
        first = zip(query.columns, rows[0], strict=False)
        numeric = [name for name, value in first if not isinstance(value, str)]
        yield Table(query.columns, [list(map(wording.value, row)) for row in rows], numeric)
