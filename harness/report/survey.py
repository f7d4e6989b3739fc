"""The report of `harness survey`."""

from collections.abc import Iterator

from harness.report import document, writers
from harness.report.document import (
    Bar,
    Bars,
    Block,
    Fact,
    Gallery,
    Heading,
    Paragraph,
    Report,
    Table,
)
from harness.report.wording import count, size
from harness.results.history import TableHistory
from harness.results.survey import SIZE_CLASSES, SMALL_BYTES, Survey, TableFacts

MOST_SHOWN, MOST_DRAWN = 20, 6
FIGURES = ["Partitions", "Empty partitions", "Files", "Small files", "Median file", "Size"]
FIGURES += ["ACID deltas", "Logged queries"]


def report(survey: Survey) -> Report:
    tables = survey.tables
    needy, unread = [x for x in tables if x.next], [x for x in tables if x.error]
    files, small = sum(x.files for x in tables), sum(x.small_files for x in tables)
    facts = [
        Fact("Tables", f"{len(tables):,}", f"{len(needy):,} to maintain"),
        Fact("Files", f"{files:,}", f"{small:,} under {size(SMALL_BYTES)}"),
        Fact("Size", size(sum(table.bytes for table in tables)), "before replication"),
    ]
    headline = "No table needs maintenance."
    if first := next(iter(needy), None):
        headline = f"Start with {first.name}: {first.reason}"
        facts.append(Fact("Next command", f"`{first.next}`"))
    notes = [f"{table.name}: {table.reason}" for table in unread[:MOST_SHOWN]]
    if unread[MOST_SHOWN:]:
        notes.append(f"In total, {count(len(unread), 'table')} cannot be read.")
    if first:
        notes.append("Gains are estimated. To measure one, run `harness advise --table`.")
    steps = [[x.name, x.reason, f"`{x.next}`"] for x in needy[:MOST_SHOWN]]
    summary: list[Block] = [Heading("Tables"), _figures(tables[:MOST_SHOWN])]
    if steps:
        header = ["Table", "Reason", "Next command"]
        summary += [Heading("Recommended maintenance"), Table(header, steps, sentences=header[1:])]
    summary += _dependants("Writers and views", tables[:MOST_SHOWN], survey.days)
    charts = [_sizes(table.name, [table]) for table in needy[:MOST_DRAWN]]
    details: list[Block] = [Gallery("File sizes", "The number of files of each size.", charts)]
    details += [Heading("All tables"), _figures(tables)] if tables[MOST_SHOWN:] else []
    details += _dependants("Writers and views of other tables", tables[MOST_SHOWN:], survey.days)
    chart = _sizes("Files by size", tables)
    decision = document.Decision(headline, "unsure" if unread else "good", facts, chart)
    lists = {"size_classes", "views", "writers"}
    records = [table.model_dump(exclude=lists) for table in tables]
    return Report("Survey of the warehouse", decision, notes, summary, details, records)


def _dependants(heading: str, tables: list[TableFacts], days: float | None) -> Iterator[Block]:
    if shown := [table for table in tables if table.views or table.writers]:
        yield Heading(heading)
    for table in shown:
        history = TableHistory(views=table.views, writers=table.writers)
        yield from writers.of_table(table.name, history, days)
        if table.small_files_cause:
            yield Paragraph(table.small_files_cause)


def _figures(tables: list[TableFacts]) -> Table:
    def row(table: TableFacts) -> list[str]:
        counts = table.partitions, table.empty_partitions, table.files, table.small_files
        sizes = map(size, (table.median_file_bytes, table.bytes))
        uses = "" if table.uses is None else f"{table.uses:,.0f}"
        figures = [*(f"{each:,}" for each in counts), *sizes, f"{table.deltas:,}", uses]
        return [table.name, str(table.format), *figures]

    rows = [row(table) for table in tables if not table.error]
    return Table(["Table", "Format", *FIGURES], rows, FIGURES)


def _sizes(title: str, tables: list[TableFacts]) -> Bars:
    labels = [*(f"under {size(high)}" for _, high in SIZE_CLASSES[:-1]), "larger"]
    counts = (sum(x.size_classes[at] for x in tables if not x.error) for at in range(len(labels)))
    return Bars(title, "count", [Bar(*pair, colour=2) for pair in zip(labels, counts, strict=True)])
