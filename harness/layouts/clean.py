"""Removes the tables and views that were built, including half-built tables."""

import re
from collections.abc import Collection
from dataclasses import replace

from harness.cluster import Cluster
from harness.cluster.build_index import BuildIndex
from harness.cluster.workspace import HadoopWorkspace
from harness.formats.base import TableFormat
from harness.formats.table import Place

NAME = re.compile(r"[a-z][a-z0-9_]*")
FINGERPRINT = re.compile(r"[0-9a-f]{12}")


def builds(place: Place, index: BuildIndex) -> list[Place]:
    """Return every build, old or current, that belongs to this place's view."""
    entries = {entry.removesuffix(".json") for entry in index.names(place.folder)}
    return [replace(place, fingerprint=x) for x in sorted(entries) if FINGERPRINT.fullmatch(x)]


def drop(place: Place, format: TableFormat, index: BuildIndex) -> None:
    index.forget(place.receipt)  # first, so that a crash leaves nothing that could be reused
    format.drop(place)


def drop_all(place: Place, format: TableFormat, index: BuildIndex) -> bool:
    """Drop the view and all of its builds. Return whether any build existed."""
    if found := builds(place, index):
        format.drop_view(place)
        for each in found:
            drop(each, format, index)
        if not index.names(place.folder):
            index.forget(place.folder)
    return bool(found)


def clear(
    space: HadoopWorkspace, format: TableFormat, cluster: Cluster, prefixes: Collection[str] | None
) -> list[str]:
    """Remove the layouts under these prefixes, or under all. Return the prefixes that had any."""
    root = cluster.folder
    if not space.may_have_builds():
        return []
    with space.in_use():
        chosen = _chosen(space.index, root, prefixes)
        cleared = [name for name in chosen if _clear(root, name, format, space.index)]
        if prefixes is None:
            space.give_up()
    return cleared


def with_builds(
    space: HadoopWorkspace, cluster: Cluster, prefixes: Collection[str] | None
) -> list[str]:
    """Return what `clear` would return, and remove nothing."""
    if not space.may_have_builds():
        return []
    with space.in_use():
        root, index = cluster.folder, space.index
        chosen = _chosen(index, root, prefixes)
        return [x for x in chosen if any(builds(place, index) for place in _places(root, x, index))]


def _chosen(index: BuildIndex, root: str, prefixes: Collection[str] | None) -> list[str]:
    names = filter(NAME.fullmatch, index.names(root))
    return [name for name in names if prefixes is None or name in prefixes]


def _places(root: str, prefix: str, index: BuildIndex) -> list[Place]:
    return [Place(root, prefix, x) for x in filter(NAME.fullmatch, index.names(f"{root}/{prefix}"))]


def _clear(root: str, prefix: str, format: TableFormat, index: BuildIndex) -> bool:
    dropped = [drop_all(place, format, index) for place in _places(root, prefix, index)]
    if any(dropped) and not index.names(f"{root}/{prefix}"):
        index.forget(f"{root}/{prefix}")
    return any(dropped)
