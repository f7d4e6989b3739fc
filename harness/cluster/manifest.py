"""Reads `cluster.json`, in which the Ansible roles record what they set up."""

from typing import ClassVar, Literal

from pydantic import BaseModel, ValidationError

from harness import paths
from harness.cluster.base import Capacity, Service
from harness.connect import s3
from harness.connect.address import HiveAddress, TrinoAddress
from harness.connect.hdfs import Hdfs
from harness.connect.s3 import S3
from harness.connect.webhdfs import WebHdfsAddress
from harness.connect.yarn import HIVE_TAGGING, Yarn
from harness.errors import InputError, UnavailableError, explain
from harness.results.model import Environment

REMEDY = "See `harness cluster status` and the free disk. `harness cluster up` repairs the cluster."


class Options(BaseModel):
    """The options of `harness cluster up`. A later start keeps those that it does not name."""

    provider: Literal["native", "docker"] = "native"
    profile: Literal["tuned", "stock"] = "tuned"
    inventory: str | None = None
    workers: int = 1
    metastore: Literal["derby", "postgres"] = "derby"
    s3: str | None = None  # `own`, or a bucket's URL
    s3_region: str = "us-east-1"
    trino: bool = False
    port_offset: int = 0
    memory_mb: int | None = None


class Managed(BaseModel):
    """A cluster that `harness cluster up` made."""

    folder: ClassVar[str] = "/harness"
    journals: ClassVar[str] = "/harness-tiering"

    format: Literal[1]
    options: Options
    user: str
    bucket: str | None = None  # as s3a://NAME
    services: list[Service]
    replication: int
    task_mb: int
    application_master_mb: int
    environment: Environment

    def service(self, name: str) -> Service:
        return next(service for service in self.services if service.name == name)

    @property
    def workers(self) -> list[str]:
        return [service.node for service in self.services if service.name == "datanode"]

    @property
    def hive(self) -> HiveAddress:
        server = self.service("hiveserver2")
        return HiveAddress(
            server.host,
            server.port,
            self.user,
            "harness",
            REMEDY,
            settings=HIVE_TAGGING,
            is_stock=self.options.profile == "stock",
        )

    @property
    def trino(self) -> TrinoAddress | None:
        if not self.options.trino:
            return None
        return TrinoAddress(self.service("trino").web, self.user, REMEDY)

    def hdfs(self) -> Hdfs:
        return Hdfs(WebHdfsAddress((self.service("namenode").web,), self.user, REMEDY))

    def file_systems(self) -> dict[str, Hdfs]:
        return {"hdfs": self.hdfs()}

    def store(self) -> S3 | None:
        """Return the object store, unless it is in Docker or its keys are not set."""
        named, region = self.options.s3, self.options.s3_region
        if named == "own" and self.options.provider == "native" and not self.options.inventory:
            server = self.service("s3")
            return S3(f"http://{server.host}:{server.port}", region, self.generated_keys())
        if named and named != "own" and (keys := s3.keys_from_environment()):
            return S3(named.rpartition("/")[0], region, keys)
        return None

    def generated_keys(self) -> list[str]:
        """Read the keys of the cluster's own object store."""
        root = paths.home() / ("docker" if self.options.provider == "docker" else "")
        return [x.partition("=")[2] for x in (root / "nodes/local/s3.env").read_text().split()]

    def yarn(self) -> Yarn:
        return Yarn(self.service("resourcemanager").web)

    def capacity(self) -> Capacity:
        metrics = self.yarn().metrics()
        free, used = metrics["availableMB"], metrics["allocatedMB"]
        return Capacity(free, used, self.application_master_mb, self.task_mb)

    def running_applications(self, tag: str | None = None) -> list[str]:
        return [application["id"] for application in self.yarn().active_applications(tag)]


def find() -> Managed | None:
    file = paths.home() / "cluster.json"
    if not file.exists():
        return None
    try:
        return Managed.model_validate_json(file.read_bytes())
    except ValidationError as error:
        raise InputError(
            f"{file} is damaged or from a newer release:\n{explain(error)}\n"
            "Upgrade, or delete that file and run `harness cluster up` with the options that the "
            "cluster had. That keeps the data."
        ) from None


def require() -> Managed:
    if cluster := find():
        return cluster
    raise UnavailableError(f"There is no cluster in {paths.home()}. Run `harness cluster up`.")
