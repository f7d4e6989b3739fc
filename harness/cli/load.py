"""`harness load` and `harness clean`"""

from pathlib import Path

from harness.cli import change, options
from harness.cli.options import flag, option
from harness.report import terminal
from harness.report.document import Paragraph


def load(
    dataset: str | None = options.DATASET,
    source: Path | None = options.SOURCE,
    scale: options.Scale | None = options.SCALE,
    layouts: str | None = options.LAYOUTS,
    builder: options.BuilderName = options.BUILDER,
    max_rejects: float = options.MAX_REJECTS,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Build a workload's layouts on the cluster, without timing any query."""
    from harness.cluster import target
    from harness.report import benchmark
    from harness.run import folders, wiring
    from harness.workload import catalog

    workload = catalog.with_source(dataset, source, scale)
    name = workload.definition.name
    folder = folders.default(f"load-{name}")  # made only if rows are rejected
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
    terminal.show([table, Paragraph(f"Loaded {name}. Query its layouts through: {listing}")])


def clean(
    dataset: str | None = option("NAME|DIR", "Delete only the layouts of this workload."),
    cluster: Path | None = options.CLUSTER,
    table: str | None = option("DB.TABLE", "Delete this table's old files, and no layouts."),
    yes: bool = flag("--yes", "With --table, do not ask for confirmation."),
) -> None:
    """Delete the layouts that the harness built, or the old files of a changed table.

    Without --table, it deletes the copies that `bench`, `stress` and `load` made. With --table, it
    deletes the files that `compact` or `apply` replaced, so those changes can no longer be undone.
    """
    if table:
        change.clean(table, yes, cluster)
        return
    from harness.cluster import target
    from harness.run import wiring

    removed = wiring.delete_layouts(target.choose(cluster), dataset)
    print(f"Removed the layouts of {', '.join(removed)}." if removed else "There was no layout.")
