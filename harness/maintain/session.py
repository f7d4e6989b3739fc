"""What the changes of several tables share, because it is slow to set up."""

from contextlib import AbstractContextManager, ExitStack
from functools import cached_property

from harness.cluster import Cluster, client
from harness.connect import catalog
from harness.connect.hive import Hive
from harness.maintain.table import UserTable, table_owners
from harness.maintain.work import choice
from harness.maintain.work.tasks import Runner


class MaintenanceSession(AbstractContextManager["MaintenanceSession"]):
    """A connection with its Tez session, the code that merges files, and all tables' locations."""

    def __init__(self, cluster: Cluster) -> None:
        client.require_running(cluster)
        self.cluster, self.owners = cluster, table_owners(cluster)
        self._stack, self._runners = ExitStack(), dict[str, Runner]()

    def __exit__(self, *_: object) -> None:
        self.disconnect()

    @cached_property
    def hive(self) -> Hive:
        hive = self._stack.enter_context(catalog.connect(self.cluster.hive))
        self._stack.callback(delattr, self, "hive")
        return hive

    def disconnect(self) -> None:
        """Release the containers and forget the settings. The next use connects again."""
        self._runners.clear()
        self._stack.close()

    def table(self, name: str) -> UserTable:
        return UserTable(self.cluster, self.hive, name, self.owners)

    def runner(self, table: UserTable) -> Runner:
        if (obstacle := choice.obstacle(table)) not in self._runners:
            self._runners[obstacle] = self._stack.enter_context(choice.runner_for(table))
        return self._runners[obstacle]
