"""`harness inspect`"""

import json
from pathlib import Path

from harness import outputs
from harness.cli import options
from harness.cli.options import option


def inspect(
    dataset: str | None = options.DATASET,
    source: Path | None = options.SOURCE,
    scale: options.Scale | None = options.SCALE,
    as_json: bool = options.JSON,
    head: int = option("N", "Also show the first N rows.", default=0, min=0, max=100_000),
    rejects: Path | None = option("FILE", "Write all rejected rows into this new CSV file."),
) -> None:
    """Count the rows, headers and rejected rows in a workload's files. No cluster is needed."""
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
