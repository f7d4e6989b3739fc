"""`harness inspect`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from harness import outputs
from harness.cli import options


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
    from harness.errors import InputError
    from harness.report import terminal
    from harness.run import folders
    from harness.sources import locations
    from harness.sources.reading import Reading
    from harness.workload import catalog

    workload = catalog.with_source(dataset, source, scale)
    if not (tables := locations.source_files(workload, source, scale)):
        raise InputError(f"{dataset} reads a table, so it has no files to inspect.")
    if rejects:
        folders.require_outside_sources(rejects, workload, source, scale)
        outputs.require_file(rejects, "--rejects")
        if rejects.exists():
            raise InputError(f"{rejects} exists. Name a new file for --rejects.")
    readings = [Reading(files, rejects, head=head) for files in tables]
    if as_json:
        facts = inspection.facts(workload.definition.name, readings, head)
        print(json.dumps(facts, indent=1, ensure_ascii=False, default=str))
    else:
        terminal.show(block for reading in readings for block in inspection.blocks(reading))
    for reading in readings:
        reading.require_usable(max_rejects=1)
