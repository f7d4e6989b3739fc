"""What `harness inspect` and `harness init` found in a source."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import api
from harness.report import coverage, writers
from harness.report.document import Block, Heading, Note, Paragraph, Table
from harness.report.wording import count, size, value
from harness.sources.base import combined
from harness.sources.locations import TableFiles
from harness.sources.reading import Reading
from harness.sources.tally import Tally
from harness.workload.catalog import shipped
from harness.workload.columns import Column
from harness.workload.table import TableDefinition


def facts(name: str, readings: list[Reading], head: int) -> dict[str, Any]:
    """Return the JSON output. For several tables, it has totals, and details under `tables`."""
    tables = [_facts(reading, head) for reading in readings]
    if len(tables) == 1:
        return tables[0]
    return combined(name, [each.dataset for each in readings]).model_dump() | {"tables": tables}


def _facts(reading: Reading, head: int) -> dict[str, Any]:
    tally = reading.tally
    return reading.dataset.model_dump(exclude={"tables"}) | {
        "repeated_files": list(map(str, tally.left_out.repeats)),
        "hidden_files": sorted(set(tally.left_out.hidden)),
        "lines": tally.lines,
        "header_lines": tally.header_lines,
        "blank_lines": tally.blank_lines,
        "note_lines": tally.footnote_lines,
        "continuation_lines": tally.continuation_lines,
        "reject_causes": dict(tally.causes.most_common()),
        "first_rejects": [reject._asdict() for reject in tally.first_rejects],
        "first_notes": [note._asdict() for note in tally.first_footnotes],
        "columns": [
            {"name": column.name, "type": column.type, "nulls": reading.nulls[column.name]}
            for column in reading.source.table.columns
        ],
        **({"head": reading.head} if head else {}),
    }


def blocks(reading: Reading) -> Iterator[Block]:
    tally, columns = reading.tally, reading.source.table.columns
    yield Paragraph(f"{reading.source}: {count(tally.files, 'file')}, {size(tally.bytes)}")
    lines = {
        "Headers and titles": tally.header_lines,
        "Blank": tally.blank_lines,
        "Footnotes": tally.footnote_lines,
        "Rows": tally.rows,
        "Rejected rows": tally.rejected_rows,
        "Further lines of quoted values": tally.continuation_lines,
        "All": tally.lines,
    }
    yield Heading("Lines")
    yield Table(["Kind", "Lines"], [[kind, f"{n:,}"] for kind, n in lines.items()], ["Lines"])
    yield Heading("Columns")
    rows = [[each.name, each.type, f"{reading.nulls[each.name]:,}"] for each in columns]
    yield Table(["Name", "Type", "NULLs"], rows, ["NULLs"])
    if tally.files_without_header:
        yield Heading("Files with no header")
        yield from map(Paragraph, tally.files_without_header)
    if tally.left_out.repeats:
        yield Heading("Files that several links lead to, which were read once")
        yield from (Paragraph(str(each)) for each in tally.left_out.repeats)
    if tally.first_footnotes:
        yield Heading("The first footnotes")
        for note in tally.first_footnotes:
            yield Paragraph(f"{note.file}:{note.line}: {note.text[:100]}")
    if tally.causes:
        yield Heading(f"Rejected rows: {tally.rejected_share:.2%} of all rows")
        rows = [[f"{n:,}", cause] for cause, n in tally.causes.most_common()]
        yield Table(["Rows", "Cause"], rows, ["Rows"])
        yield Heading("The first rejected rows (--rejects FILE writes all of them)")
        for reject in tally.first_rejects:
            yield Paragraph(f"{reject.file}:{reject.line}: {reject.cause}: {reject.text[:100]}")
    if reading.head:
        yield Heading("The first rows")
        yield Table([each.name for each in columns], [list(map(value, r)) for r in reading.head])


def written(
    workload: "api.NewWorkload", max_rejects: float, cluster: Path | None
) -> Iterator[Block]:
    """Describe the workload that `harness init` wrote, and give the next command."""
    for each in workload.checked:
        yield from _inferred(*each)
    for table in [] if workload.checked else workload.definition.tables:
        yield from _described(table)
    yield from map(Note, workload.notes)
    yield from coverage.blocks(workload.history)
    yield from writers.blocks(workload.history)
    folder = workload.folder
    # A bare name would mean the shipped data set.
    dataset = f"./{folder}" if str(folder) in shipped() else str(folder)
    bench = ["harness", "bench", "--dataset", dataset]
    if any(each.tally.rejected_share > 0.01 for each in workload.checked):
        bench += ["--max-rejects", f"{max_rejects:g}"]
    bench += ["--cluster", str(cluster)] if cluster else []
    files = ", ".join(f"{name}.sql" for name in workload.queries)
    wrote = f"\nWrote {folder / 'workload.yaml'}, and {files} in {folder / 'queries'}."
    layouts = f"The layouts are {', '.join(workload.definition.layouts)}."
    yield Paragraph(f"{wrote}\n{layouts} Next:\n  {shlex.join([*bench, '--out', 'run'])}")


def _inferred(source: TableFiles, tally: Tally, nulls: Counter[str]) -> Iterator[Block]:
    """Describe the columns that `harness init` inferred from the files."""
    counts = f"{count(tally.files, 'file')}, {size(tally.bytes)}, {count(tally.rows, 'row')}"
    yield Paragraph(f"{source}: {counts}")
    rows = [
        [each.name, each.type, f"{nulls[each.name]:,}", "; ".join(_read_as(each))]
        for each in source.table.columns
    ]
    yield Table(["Column", "Type", "NULLs", "In the files"], rows, ["NULLs"])
    for reject in tally.first_rejects:
        yield Paragraph(f"Rejected: {reject.file}:{reject.line}: {reject.cause}")


def _described(table: TableDefinition) -> Iterator[Block]:
    yield Paragraph(table.table.name if table.table else table.name)
    yield Table(["Column", "Type"], [[each.name, each.type] for each in table.columns])


def _read_as(column: Column) -> Iterator[str]:
    yield from column.headers
    if column.is_from_path:
        yield f"folders {column.from_folder}=" if column.from_folder else "the file's name"
    yield from column.time_formats
    if column.number_format or column.currency:
        yield f"like {column.currency or ''}{column.number_format or '1234.5'}"
    if column.missing and (column.missing != [""] or column.type == "string"):
        yield f"NULL for {', '.join(map(repr, column.missing))}"
    if column.optional:
        yield "NULL where a file lacks it"
