"""`harness load` and `harness clean`"""

from harness.cli import options


def load(
    dataset: options.DatasetOption = None,
    source: options.SourceOption = None,
    scale: options.ScaleOption = None,
    layouts: options.LayoutsOption = None,
    builder: options.BuilderOption = options.Builder.hive,
    max_rejects: float = options.max_rejects(),
    cluster: options.ClusterOption = None,
) -> None:
    """Build a data set's layouts, and time no query."""
    from harness.layouts import pig, store, table, workspace
    from harness.report import benchmark, terminal
    from harness.report.document import Paragraph

    data = options.source_of(dataset, source, scale)
    name = data.workload.definition.name
    wanted = data.workload.layouts(options.names(layouts))
    folder = options.new_run_folder(f"load-{name}")  # made only if there are rejects
    options.require_apart(folder, data.path)
    external = options.external(cluster)
    by_pig = (
        pig.buildable(wanted, external, not data.workload.definition.table)
        if builder == "pig"
        else []
    )
    with (
        workspace.exclusive("load", external),
        store.prepare(data, folder, max_rejects, external) as prepared,
    ):
        target = store.cluster_for(wanted.values(), external)
        with store.opened(target, prepared) as layouts_store:
            built = layouts_store.load(wanted, by_pig)
    database = target.hive.database
    views = ", ".join(f"{database}.{table.view_name(name, x.name, x.builder)}" for x in built)
    terminal.show(
        [
            benchmark.layouts_table(built),
            Paragraph(f"Loaded {prepared.dataset.table or data}. Views: {views}"),
        ]
    )


def clean(dataset: options.DatasetOption = None, cluster: options.ClusterOption = None) -> None:
    """Remove the layouts of one data set, or of all. Other tables and files stay."""
    from harness.cluster import lifecycle, manifest
    from harness.layouts import workspace
    from harness.workload import catalog

    name = catalog.find(dataset).definition.name if dataset else None
    if not (external := options.external(cluster)):
        manifest.require()
    with workspace.exclusive("clean", external):
        removed = workspace.clear(external or lifecycle.ensure_up(), name)
    print(f"Removed the layouts of {', '.join(removed)}." if removed else "There was no layout.")
