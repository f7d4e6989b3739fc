"""Lists the changes in progress and the kept old files, from the journals. It takes no lock."""

import time
from contextlib import suppress
from datetime import UTC, datetime

from harness.cluster import Cluster, lease
from harness.connect.webhdfs import MissingPathError
from harness.errors import HarnessError
from harness.maintain import expiry, migration, state_folder
from harness.maintain.files.web import path_of
from harness.maintain.journal import Compaction, Conversion
from harness.results.status import ChangeInProgress, KeptCopy, MaintenanceStatus


def of(cluster: Cluster) -> MaintenanceStatus:
    found = MaintenanceStatus()
    journals = cluster.hdfs().names(cluster.journals)
    readers = [(_add_changes, table) for table in state_folder.changed_tables(cluster)]
    readers += [(_add_moves, x.removesuffix(".json")) for x in journals if x.endswith(".json")]
    for add, table in readers:
        try:
            add(found, cluster, table)
        except MissingPathError:
            continue  # A running command has deleted the journal since it was listed.
        except HarnessError as error:
            found.problems[table] = str(error)
    # A renamed table is found under both of its names.
    found.kept = list({each.folder: each for each in found.kept}.values())
    return found


def interrupted(cluster: Cluster) -> set[str]:
    """Return the tables with an unfinished compaction or conversion that no command is making."""
    return {x.table for x in of(cluster).in_progress if x.action != "tier" and not x.held_by}


def _add_changes(found: MaintenanceStatus, cluster: Cluster, table: str) -> None:
    hdfs, state = cluster.hdfs(), state_folder.for_reading(cluster, table)
    for change in state.journal.changes:
        action = "compact" if isinstance(change, Compaction) else "convert"
        if change.phase != "kept":
            holder = lease.holder_of(lease.Attributes(hdfs, path_of(state.folder)), hdfs.clock())
            running = {"table": change.table, "action": action, "held_by": holder}
            found.in_progress.append(ChangeInProgress(**running, started=moment(change.number)))
            continue
        usages = []
        for folder in expiry.folders_of(change):
            with suppress(MissingPathError):
                usages.append(hdfs.usage(path_of(folder)))
        found.kept.append(
            KeptCopy(
                table=change.table,
                action="undo" if isinstance(change, Conversion) and change.undoes else action,
                started=moment(change.number),
                folder=change.work,
                files=sum(each.files for each in usages),
                bytes=sum(each.bytes for each in usages),
                expires=moment(change.until or change.number),
                is_expired=change.until <= time.time(),
                can_be_undone=change.can_be_undone and state.owns(change),
                plan=change.plan,
            )
        )


def _add_moves(found: MaintenanceStatus, cluster: Cluster, table: str) -> None:
    if migration.tiering_journal(cluster, table).moves:
        found.in_progress.append(ChangeInProgress(table=table, action="tier"))
    if migration.moves_of(cluster, table):
        found.problems[table] = (
            "An earlier release changed this table. `harness clean --expired` takes over its "
            "journal, and the changes are then listed."
        )


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds), UTC)
