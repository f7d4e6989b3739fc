"""An existing cluster that a cluster file describes."""

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from harness import progress
from harness.cluster.base import Service
from harness.cluster.file import TRINO_PASSWORD_VARIABLE, ClusterFile
from harness.connect import kerberos
from harness.connect.address import HiveAddress, TrinoAddress
from harness.connect.diagnosis import PASSWORD_VARIABLE
from harness.connect.hdfs import Hdfs
from harness.connect.hive import Hive, LoginError, UnreachableError
from harness.connect.s3 import S3, keys_from_environment
from harness.connect.server import Server
from harness.connect.webhdfs import WebHdfsAddress
from harness.connect.yarn import HIVE_TAGGING, TAGS, Yarn
from harness.errors import InputError
from harness.results.model import Environment
from harness.sql import dialect

QUEUE_SETTINGS = ("tez.queue.name", "mapreduce.job.queuename")
NO_WEBHDFS = (
    "The cluster file has no `webhdfs`, so the files were not seen: their numbers and sizes are "
    "Hive's, and their codecs and order are unchecked."
)


class External:
    """Logs in to HiveServer2 when it is created, and reads the server's settings."""

    def __init__(self, file: ClusterFile, path: Path) -> None:
        self.file, self._path = file, path
        with self._first_that_answers() as hive:
            left = hive.prefer(TAGS)
            self.server = Server.behind(hive)
        self.server = replace(self.server, engine=file.engine or self.server.engine)
        tags = {name: tag for name, tag in TAGS.items() if name not in left}
        self._tags_applications = HIVE_TAGGING.keys() <= tags.keys()
        self.hive = replace(
            hive.address,
            settings={**hive.address.settings, **tags},
            engine=self.server.engine,
            sorts_nulls_last=self.server.sorts_nulls_last,
        )
        self.folder = file.hdfs_folder or f"/user/{self.hive.user}/harness"
        self.journals = f"{self.folder}/.journals"
        self.services: list[Service] = []  # their health cannot be seen from outside
        dialect.sort_nulls(last=self.server.sorts_nulls_last)

    @classmethod
    def reach(cls, path: Path) -> Self:
        """Connect to HiveServer2 and WebHDFS, so that a mistake shows before any long work."""
        cluster = cls(ClusterFile.read(path), path)
        progress.say(f"Using Hive {cluster.server.version} at {cluster.hive}")
        for files in cluster.file_systems().values():
            files.exists(cluster.folder)
        return cluster

    def file_systems(self) -> dict[str, Hdfs]:
        return {"hdfs": self.hdfs()} if self.file.webhdfs else {}

    @property
    def trino(self) -> TrinoAddress | None:
        if not (server := self.file.trino):
            return None
        return TrinoAddress(
            url=server.url.rstrip("/"),
            user=server.user or self.hive.user,
            remedy=f"Check `trino` and `ca_file` in {self._path}, and {TRINO_PASSWORD_VARIABLE}.",
            hive_catalog=server.hive_catalog,
            iceberg_catalog=server.iceberg_catalog,
            password=os.environ.get(TRINO_PASSWORD_VARIABLE),
            ca_file=self.file.ca_file,
        )

    def hdfs(self) -> Hdfs:
        urls = tuple(x.rstrip("/").removesuffix("/webhdfs/v1") for x in self.file.webhdfs)
        remedy = "Check the cluster file's webhdfs, ca_file and hdfs_folder, and the user's rights."
        user, acts_as = self.hive.user, self.server.acts_as
        address = WebHdfsAddress(urls, user, remedy, self.file.ca_file, self.hive.password)
        return Hdfs(address, shared_with=acts_as if acts_as != user else None)

    def store(self) -> S3 | None:
        store = self.file.s3
        return S3(store.endpoint, store.region, keys_from_environment()) if store else None

    def yarn(self) -> Yarn | None:
        """Return the YARN that HiveServer2 names, if the harness can tag its own applications."""
        if not (self.server.yarn and self._tags_applications):
            return None
        host, port = self.server.yarn
        is_beside_hive = host in ("0.0.0.0", "127.0.0.1", "localhost")
        return Yarn(f"http://{self.hive.host if is_beside_hive else host}:{port}")

    def capacity(self) -> None:
        return None

    def running_applications(self, tag: str | None = None) -> list[str]:
        """Report none, since the ResourceManager may be unreachable and is seldom idle."""
        return []

    @cached_property
    def environment(self) -> Environment:
        """Records the cluster file's address, since discovery may pick another server each time."""
        server, hosts = self.server, self.file.url.hosts
        return Environment(
            provider="external",
            profile="as found",
            address=",".join(f"{host}:{port}" if port else host for host, port in hosts),
            versions={"hive": server.version},
            settings={x: y for x, y in self.hive.settings.items() if x in QUEUE_SETTINGS},
            engine=server.engine,
            refused_settings=server.refused,
            unknown_settings=server.unknown,
            has_ranger=server.has_ranger,
            creates_transactional=server.creates_transactional,
            unseen=[] if self.file.webhdfs else [NO_WEBHDFS],
        )

    def _first_that_answers(self) -> Hive:
        file, failures = self.file, list[str]()
        if unused := ", ".join(file.url.unused):
            progress.warn(f"{self._path}: `jdbc` has options that are not used: {unused}")
        shared = HiveAddress(
            host="",
            port=0,
            user=file.user or file.url.options.get("user", ""),
            database=file.database,
            remedy=f"Check the server's log, and its host and port in {self._path}.",
            password=os.environ.get(PASSWORD_VARIABLE),
            ca_file=file.ca_file,
            settings=dict.fromkeys(QUEUE_SETTINGS, file.queue) if file.queue else {},
            holds_containers=file.hold_containers,
        )
        for address in file.url.addresses(shared):
            if not (user := address.user or (address.principal and kerberos.user())):
                raise InputError(f"{self._path} names no user. Add `user: NAME`.")
            if file.url.exposes_password(address):
                raise InputError(
                    f"The password would travel to {address} unencrypted, so it was not sent. Add "
                    f"`;ssl=true` to `jdbc` in {self._path}. If the server has no TLS, use an SSH "
                    "tunnel, or add `;ssl=false` to send the password all the same."
                )
            try:
                return Hive(replace(address, user=user))
            except LoginError:
                raise
            except UnreachableError as error:
                failures.append(str(error))
        raise UnreachableError("\n".join(failures[:3]))
