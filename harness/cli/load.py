"""`harness load`"""

from pathlib import Path

from harness.cli import options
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
