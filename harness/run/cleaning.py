"""Deletes the layouts that were built for a workload, or for all workloads."""

from harness.cluster.target import Target
from harness.layouts import clean
from harness.run import wiring
from harness.workload import catalog
from harness.workload.schema import Definition


def delete_layouts(target: Target, dataset: str | None) -> list[str]:
    """Delete the layouts, and return the names of the data sets that had any."""
    prefixes = _prefixes(catalog.find(dataset).definition) if dataset else None
    target.found()  # fails if there is no cluster, so that none is started only to be cleaned
    with target.exclusive("clean"):
        started = target.started(set())
        workspace, formats = wiring.workspace_of(target, lambda: started)
        return clean.clear(workspace, formats["text"], started, prefixes)


def _prefixes(definition: Definition) -> set[str]:
    """Return the prefixes of the workload's tables, and of their samples."""
    name = definition.name
    whole = {name, *(definition.prefix(table.name) for table in definition.tables)}
    return whole | {each.replace(name, name + catalog.SAMPLE_SUFFIX, 1) for each in whole}
