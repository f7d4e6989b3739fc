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
    head: Annotated[int, typer.Option(min=0, max=100_000, help="Show the first rows.")] = 0,
    rejects: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every reject into this new file.")
    ] = None,
) -> None:
    """Read a data set's files and account for every line. Needs no cluster."""
    from harness.errors import HarnessError
    from harness.ingest.dataset import Reading
    from harness.report import inspection, terminal

    data = options.source_of(dataset, source, scale)
    if data.workload.definition.table:
        raise HarnessError(f"{dataset} reads a table, so it has no files to inspect.")
    if rejects:
        options.require_apart(rejects, data.path)
        outputs.require_file(rejects, "--rejects")
        if rejects.exists():
            raise HarnessError(f"{rejects} exists. Name a new file for --rejects.")
    reading = Reading(data, rejects, head=head)
    if as_json:
        print(
            json.dumps(inspection.facts(reading, head), indent=1, ensure_ascii=False, default=str)
        )
    else:
        terminal.show(inspection.blocks(reading))
    reading.require_usable(max_rejects=1)
