"""A running cluster: `Managed` if the harness started it, and otherwise `External`."""

from typing import NamedTuple, Protocol

from pydantic import BaseModel

from harness.connect.address import HiveAddress, TrinoAddress
from harness.connect.hdfs import Hdfs
from harness.connect.s3 import S3
from harness.connect.yarn import Yarn
from harness.results.model import Environment


class Service(BaseModel, frozen=True):
    name: str
    node: str
    host: str
    port: int
    web_port: int | None
    log: str
    container: str | None

    @property
    def web(self) -> str:
        return f"http://{self.host}:{self.web_port}" if self.web_port else ""

    def __str__(self) -> str:
        return self.name if self.node == "local" else f"{self.name} on {self.node}"


class Capacity(NamedTuple):
    free_mb: int
    used_mb: int
    application_master_mb: int
    task_mb: int


class Cluster(Protocol):
    @property
    def folder(self) -> str:
        """The only HDFS folder that the harness works in."""

    @property
    def services(self) -> list[Service]:
        """The services whose health can be watched."""

    @property
    def hive(self) -> HiveAddress: ...

    @property
    def trino(self) -> TrinoAddress | None: ...

    @property
    def environment(self) -> Environment: ...

    @property
    def journals(self) -> str:
        """The HDFS folder for the journals of tables that are being changed."""

    def file_systems(self) -> dict[str, Hdfs]:
        """Return the cluster's file systems that can be listed from here, by URL scheme."""

    def hdfs(self) -> Hdfs: ...

    def store(self) -> S3 | None:
        """Return the object store, if the user has named one."""

    def yarn(self) -> Yarn | None:
        """Return YARN's ResourceManager, if it can be reached from here."""

    def capacity(self) -> Capacity | None:
        """Return YARN's free memory and container sizes, if they are known."""

    def running_applications(self, tag: str | None = None) -> list[str]:
        """Return the ids of the visible YARN applications, or only of those with the tag."""
