"""`harness inspect`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from harness.cli import options, outputs


def inspect(
    dataset: options.DatasetOption = None,
    source: options.SourceOption = None,
    scale: options.ScaleOption = None,
    as_json: options.JsonOption = False,
    head: Annotated[
        int, typer.Option(min=0, max=100_000, metavar="N", help="Show the first rows.")
    ] = 0,
    rejects: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every reject into this new file.")
    ] = None,
) -> None:
    """Read a data set's files and account for every line. Needs no cluster."""
    from harness.cli.shown import inspection
    from harness.errors import HarnessError
    from harness.report import terminal
    from harness.sources import locations
    from harness.sources.reading import Reading

    workload = options.workload(dataset, source, scale)
    if not (tables := locations.of(workload, source, scale)):
        raise HarnessError(f"{dataset} reads a table, so it has no files to inspect.")
    if rejects:
        options.require_apart(rejects, tables)
        outputs.require_file(rejects, "--rejects")
        if rejects.exists():
            raise HarnessError(f"{rejects} exists. Name a new file for --rejects.")
    readings = [Reading(files, rejects, head=head) for files in tables]
    if as_json:
        facts = inspection.facts(workload.definition.name, readings, head)
        print(json.dumps(facts, indent=1, ensure_ascii=False, default=str))
    else:
        terminal.show(block for reading in readings for block in inspection.blocks(reading))
    for reading in readings:
        reading.require_usable(max_rejects=1)
