"""`harness load` and `harness clean`"""

from typing import Annotated

import typer

from harness.cli import change, options
from harness.errors import InputError


def load(
    dataset: options.DatasetOption = None,
    source: options.SourceOption = None,
    scale: options.ScaleOption = None,
    layouts: options.LayoutsOption = None,
    builder: options.BuilderOption = options.BuilderName.hive,
    max_rejects: float = options.max_rejects(),
    cluster: options.ClusterOption = None,
) -> None:
    """Build a data set's layouts, and time no query."""
    from harness.cluster import target
    from harness.report import benchmark, terminal
    from harness.report.document import Paragraph
    from harness.run import folders, wiring
    from harness.workload import catalog

    workload = catalog.with_source(dataset, source, scale)
    name = workload.definition.name
    folder = folders.default(f"load-{name}")  # made only if there are rejects
    folders.require_outside_sources(folder, workload, source, scale)
    request = wiring.JobRequest(
        workload, source, scale, options.names(layouts), max_rejects=max_rejects, builder=builder
    )
    job = wiring.wire(request, where := target.choose(cluster))
    with where.exclusive("load"), job.workspace.in_use():
        built = job.set_up(folder).built
    views = dict.fromkeys(view for layout in built for view in layout.views.values())
    listing = ", ".join(f"{job.workspace.database}.{view}" for view in views)
    table = benchmark.layouts_table([layout.record() for layout in built])
    terminal.show([table, Paragraph(f"Loaded {name}. Views: {listing}")])


def clean(
    dataset: options.DatasetOption = None,
    cluster: options.ClusterOption = None,
    table: Annotated[
        str | None,
        typer.Option(metavar="DB.TABLE", help="Delete its old files, which `undo` needs."),
    ] = None,
    yes: change.YesOption = False,
) -> None:
    """Remove the layouts of one data set, or of all. Other tables and files stay."""
    if table and dataset:
        raise InputError("Name a --dataset or a --table, and not both.")
    if table:
        change.clean(table, yes, cluster)
        return
    from harness.cluster import target
    from harness.layouts import clean
    from harness.run import wiring
    from harness.workload import catalog

    prefixes = None
    if dataset:
        definition = catalog.find(dataset).definition
        prefixes = {definition.name, *(definition.prefix(x.name) for x in definition.tables)}
        prefixes |= {
            x.replace(definition.name, definition.name + catalog.SAMPLE_SUFFIX, 1) for x in prefixes
        }
    (where := target.choose(cluster)).found()
    with where.exclusive("clean"):
        started = where.started(set())
        workspace, formats = wiring.workspace_of(where, lambda: started)
        removed = clean.clear(workspace, formats["text"], started, prefixes)
    print(f"Removed the layouts of {', '.join(removed)}." if removed else "There was no layout.")
