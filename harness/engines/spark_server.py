"""Starts Spark's Thrift server on YARN, for one run."""

import dataclasses
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from harness.cluster import Managed, client
from harness.connect.hive import Hive, UnreachableError
from harness.connect.yarn import OWN_TAG
from harness.errors import InputError, UnavailableError

SERVER = "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"
START_SECONDS = 420
OVERHEAD_MB = 384  # what Spark adds to each heap when it asks YARN for a container


def home() -> Path:
    if not (package := find_spec("pyspark")) or not package.origin:
        raise InputError(
            "Spark is an optional extra. Install it: pip install '/path/to/harness[spark]'"
        )
    return Path(package.origin).parent


@contextmanager
def started(cluster: Managed) -> Iterator[tuple[Hive, Path]]:
    """Start the server, and yield a connection and the folder of Spark's event log."""
    with tempfile.TemporaryDirectory() as name:
        scratch, port = Path(name), _free_port()
        (events := scratch / "events").mkdir()
        settings = _settings(cluster, scratch, port).items()
        options = [f"--conf={key}={value}" for key, value in settings]
        arguments = [*options, "--class", SERVER, "spark-internal"]
        variables = {"SPARK_HOME": home()}
        with (
            (log := scratch / "log").open("w") as output,
            client.started(cluster, "spark", arguments, output, variables, [port]) as server,
            _reach(cluster, port, server, log) as connection,
        ):
            yield connection, events


def _settings(cluster: Managed, scratch: Path, port: int) -> dict[str, object]:
    return {
        "spark.driver.host": _own_address(cluster),
        "spark.master": "yarn",
        "spark.app.name": "harness",
        "spark.yarn.tags": OWN_TAG,
        "spark.authenticate": "true",
        "spark.ui.enabled": "false",
        # Workers in Docker have one address, but cannot read each other's files.
        "spark.shuffle.readHostLocalDisk": str(cluster.options.provider != "docker").lower(),
        # The same memory and cores as Tez has.
        "spark.executor.instances": cluster.environment.cores,
        "spark.executor.cores": 1,
        "spark.executor.memory": f"{cluster.task_mb - OVERHEAD_MB}m",
        "spark.yarn.am.memory": f"{cluster.application_master_mb - OVERHEAD_MB}m",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.variable.substitute": "false",
        # Iceberg's tables are read by their paths. Its vectorised reader gives wrong sums.
        "spark.sql.catalog.default_iceberg": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.default_iceberg.type": "hadoop",
        "spark.sql.catalog.default_iceberg.warehouse": (scratch / "iceberg").as_uri(),
        "spark.sql.catalog.default_iceberg.cache-enabled": "false",
        "spark.sql.iceberg.vectorization.enabled": "false",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": (scratch / "events").as_uri(),
        # Spark's client cannot talk to the metastore of Hive 4, so it has one for this run.
        "spark.sql.warehouse.dir": (scratch / "warehouse").as_uri(),
        "spark.hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:tables;create=true",
        "spark.hadoop.hive.exec.scratchdir": (scratch / "hive").as_uri(),
        "spark.hadoop.hive.exec.local.scratchdir": scratch / "local",
        "spark.hadoop.hive.downloaded.resources.dir": scratch / "resources",
        "spark.hadoop.hive.server2.logging.operation.enabled": "false",
        "spark.hadoop.hive.server2.enable.doAs": "false",
        "spark.hadoop.hive.server2.long.polling.timeout": "1000ms",
        "spark.hadoop.hive.server2.thrift.port": port,
        "spark.hadoop.hive.server2.thrift.bind.host": "127.0.0.1",
    }


def _reach(cluster: Managed, port: int, server: "subprocess.Popen[str]", log: Path) -> Hive:
    address = dataclasses.replace(cluster.hive, host="127.0.0.1", port=port, tags_statements=False)
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(UnreachableError):
            return Hive(address)
        time.sleep(0.5)
    output = log.read_text(errors="replace")
    cause = (re.findall(r".*(?:ERROR|Exception).*", output) or [output[-500:]])[-1]
    raise UnavailableError(
        f"Spark did not start: {cause[:500]}\nRun `harness cluster apps` to see what else uses "
        "YARN."
    )


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _own_address(cluster: Managed) -> str:
    """Return this machine's address on the route to the master, for executors to connect to."""
    master = cluster.service("resourcemanager")
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect((master.host, master.port))
        return probe.getsockname()[0]
