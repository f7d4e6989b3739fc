"""Layouts whose older partitions lie in the object store."""

from harness.clients.hive import Hive
from harness.cluster import Cluster, Managed
from harness.errors import FindingError
from harness.layouts.table import Table
from harness.results.model import Layout
from harness.tiering import command, files, journal, metastore
from harness.tiering.plan import Choice


def settle(table: Table, loaded: Layout, cluster: Cluster) -> None:
    """Move what the layout wants cold, and count what is cold, also by the user's own hand."""
    if not isinstance(cluster, Managed):
        return
    if table.layout.keep_newest is not None:
        choice = Choice(keep_newest=table.layout.keep_newest, to=command.place(cluster, None))
        # The caller's lock keeps other runs off the table, so no query needs a grace period.
        for partition, reason in command.transfer(
            cluster, _name(table, cluster), choice, 0
        ).left.items():
            raise FindingError(f"{partition} of the layout {table.label} is not cold. {reason}")
    cold, hot = sizes(table, cluster), cluster.hdfs().usage(table.location)
    loaded.cold_bytes, loaded.namenode_objects = sum(cold), hot.objects
    loaded.files, loaded.bytes = hot.files + len(cold), hot.bytes + sum(cold)


def sizes(table: Table, cluster: Cluster) -> list[int]:
    """The size of each of the table's files in the object store."""
    name = _name(table, cluster)
    if not isinstance(cluster, Managed) or not cluster.hdfs().exists(journal.path(name)):
        return []
    with Hive(cluster.hive, metastore.SETTINGS) as hive, files.connect(cluster) as access:
        cold = [x.location for x in metastore.Table(hive, name).partitions() if not x.is_hot]
        listings = map(files.files_of, access.listings(cold))
    return [entry.size for listing in listings for entry in listing.values()]


def _name(table: Table, cluster: Cluster) -> str:
    return f"{cluster.hive.database}.{table.name}"
