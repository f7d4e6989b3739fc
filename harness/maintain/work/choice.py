"""Chooses where the files are merged and read."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from harness.cluster import workspace
from harness.connect import fair
from harness.connect.hive import QueryError
from harness.maintain.files.web import path_of
from harness.maintain.table import UserTable
from harness.maintain.work import on_cluster, on_this_machine, program
from harness.maintain.work.tasks import Runner


@contextmanager
def runner_for(table: UserTable) -> Iterator[Runner]:
    workspace.claim(table.cluster)
    fair.hold_containers(table.hive)  # Tez would release them while the files are exchanged
    built, fallback_reason = program.built(), obstacle(table)
    with ExitStack() as started:
        runner: Runner | None = None
        try:
            if not fallback_reason:
                runner = started.enter_context(on_cluster.started(table.cluster, table.hive, built))
        except QueryError as error:
            fallback_reason = f"HiveServer2 refuses to register the harness's UDF ({error})."
        if not runner:
            zone = table.hive.setting("system:user.timezone") or "UTC"
            java = started.enter_context(on_this_machine.java(built, zone))
            runner = on_this_machine.OnThisMachine(table.hdfs, java, fallback_reason)
        yield runner


def obstacle(table: UserTable) -> str:
    version, acts_as = table.hive.version(), table.hdfs.shared_with
    if version.startswith(("1.", "2.", "3.")):
        return f"The harness's UDF needs Hive 4, and the server runs Hive {version}."
    if acts_as and table.hdfs.protection(path_of(table.folder)).owner == table.hive.address.user:
        return f"You own the table's folder, but Hive would write the new files as {acts_as}."
    return ""
