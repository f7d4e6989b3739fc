"""The cluster that a command is aimed at, which may not be running yet."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Protocol

from harness.cluster import Cluster, External, client, lifecycle, lock, manifest, overview
from harness.cluster.sql_only import SqlOnlyWorkspace
from harness.cluster.workspace import HadoopWorkspace
from harness.needs import Lacks, Need

FileShell = Callable[[Sequence[str]], int]  # runs `hdfs dfs`, and returns its exit status


class Target(Protocol):
    needs: set[Need]
    lacks: Lacks
    engine: str  # unless the user names others
    foreign: External | None  # set if the harness did not start the cluster, and must check it
    workspace_type: type[HadoopWorkspace]

    def exclusive(self, command: str) -> AbstractContextManager[None]:
        """Keep other commands off the cluster, since they would disturb the timings."""

    def started(self, needs: set[Need]) -> Cluster: ...

    def found(self) -> Cluster:
        """Return the cluster without starting it. Raise an error if it does not exist."""

    def services(self) -> list[dict[str, object]]:
        """Describe each service for `harness cluster status`."""

    def file_shell(self) -> FileShell | None:
        """Return None if Hadoop's programs cannot be run from this machine."""


class OwnCluster:
    """The cluster in HARNESS_HOME."""

    engine, workspace_type = "tez", HadoopWorkspace
    foreign: External | None = None
    needs: set[Need] = set()
    lacks: Lacks = {}

    def exclusive(self, command: str) -> AbstractContextManager[None]:
        return lock.exclusive(command)

    def started(self, needs: set[Need]) -> Cluster:
        return lifecycle.ensure_up(Need.OBJECT_STORE in needs, Need.TRINO in needs)

    def found(self) -> Cluster:
        return manifest.require()

    def services(self) -> list[dict[str, object]]:
        return overview.services(manifest.require())

    def file_shell(self) -> FileShell:
        return partial(client.run, manifest.require(), "fs")


class ExternalCluster:
    def __init__(self, file: Path) -> None:
        self._cluster = External.reach(file)
        self.foreign: External | None = self._cluster
        self.needs = {Need.EXTERNAL_CLUSTER}
        self.engine, self.workspace_type = self._cluster.hive.engine, workspace_type(self._cluster)
        reason = "A layout with `keep_newest` needs a cluster of `harness cluster up`."
        lacks = {Need.OBJECT_STORE: reason}
        if self.workspace_type is SqlOnlyWorkspace:
            reason = f"To upload files, {file} needs `webhdfs`. Add it, or start from a --table."
            lacks[Need.UPLOAD] = reason
            lacks[Need.ICEBERG] = f"For an Iceberg layout, {file} needs `webhdfs`. Add it."
        if not (trino := self._cluster.trino):
            lacks[Need.TRINO] = f"{file} names no Trino. Add `trino: {{url: https://HOST:PORT}}`."
        elif not trino.iceberg_catalog:
            reason = f"For an Iceberg layout, `trino` in {file} needs `iceberg_catalog`. Add it."
            lacks[Need.ICEBERG] = reason
        self.lacks: Lacks = lacks

    @contextmanager
    def exclusive(self, command: str) -> Iterator[None]:
        with lock.exclusive(command), self.workspace_type(self.found).leased(command):
            yield

    def started(self, needs: set[Need]) -> Cluster:
        return self._cluster

    def found(self) -> Cluster:
        return self._cluster

    def services(self) -> list[dict[str, object]]:
        """Report both services as healthy, since `reach` would have failed otherwise."""
        urls = ", ".join(self._cluster.file.webhdfs)
        reached = {"hiveserver2": ""} | ({"webhdfs": urls} if urls else {})
        return [overview.entry(name, "", "healthy", web, "") for name, web in reached.items()]

    def file_shell(self) -> None:
        return None


def workspace_type(cluster: External) -> type[HadoopWorkspace]:
    return HadoopWorkspace if cluster.file.webhdfs else SqlOnlyWorkspace


def choose(cluster_file: Path | None) -> Target:
    return ExternalCluster(cluster_file) if cluster_file else OwnCluster()
