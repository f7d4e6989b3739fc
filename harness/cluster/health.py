"""Checks the health of each service, and that the cluster can run a query."""

import socket
import time
import uuid
from dataclasses import dataclass
from typing import Any

import requests

from harness import paths
from harness.cluster.base import Service
from harness.cluster.manifest import Managed
from harness.connect.hive import Hive, QueryError
from harness.connect.web import bean, get_json, session
from harness.errors import HarnessError, UnavailableError

PATIENCE_SECONDS = 120
# Without these, HiveServer2 keeps a new connection waiting for minutes.
NEEDED_BY_HIVE = ("namenode", "postgres", "metastore")
# Requests that need no login. Docker accepts a connection even if nothing listens behind it.
GREETINGS = {
    "postgres": bytes.fromhex("0000000804d2162f"),  # asks for TLS
    "metastore": b"\x80\x01\0\x01\0\0\0\x09getStatus\0\0\0\0\0",  # a call in Thrift
}


@dataclass(frozen=True)
class Health:
    service: Service
    state: str  # healthy, unhealthy or down
    detail: str = ""


def check(cluster: Managed) -> list[Health]:
    return [_check(cluster, service) for service in cluster.services]


def unhealthy(cluster: Managed) -> list[Health]:
    return [health for health in check(cluster) if health.state != "healthy"]


def start_time(service: Service) -> int | None:
    """Return the service's start time, 0 if it reports none, or None if it does not answer."""
    try:
        if service.web:
            return _of_runtime(service, "StartTime")
        if service.name == "s3":
            with session() as direct:
                answer = direct.get(f"http://{service.host}:{service.port}/healthz", timeout=10)
            return 0 if answer.ok else None
        with socket.create_connection((service.host, service.port), 10) as connection:
            connection.sendall(GREETINGS[service.name])
            return 0 if connection.recv(1) else None
    except (OSError, LookupError):
        return None


def wait_until_healthy(cluster: Managed) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while problems := unhealthy(cluster):
        if time.monotonic() > deadline:
            first = problems[0]
            raise UnavailableError(
                f"{first.service} is {first.state}: {first.detail}. "
                f"See `harness cluster logs {first.service.name}`."
            )
        time.sleep(0.5)


def prove(cluster: Managed) -> None:
    """Write a temporary file to HDFS, and sum its numbers on Tez."""
    hdfs, folder = cluster.hdfs(), f"/tmp/harness-proof-{uuid.uuid4().hex}"
    hdfs.write(f"{folder}/numbers", b"20\n22\n")
    try:
        with Hive(cluster.hive, {"hive.execution.engine": "tez"}) as hive:
            hive.run(f"CREATE TEMPORARY EXTERNAL TABLE proof (n INT) LOCATION '{folder}'")
            answer = hive.run("SELECT sum(n) FROM proof", PATIENCE_SECONDS).rows
    except QueryError as error:
        raise UnavailableError(
            f"The services run, but a query on Tez fails: {error}\n"
            "See `harness cluster logs hiveserver2`."
        ) from None
    finally:
        hdfs.delete(folder)
    if answer != [(42,)]:
        raise UnavailableError(f"A test query gave {answer}, not 42. See `harness cluster logs`.")


def _check(cluster: Managed, service: Service) -> Health:
    if start_time(service) is None:
        return Health(service, "down", "it does not answer")
    own = f"-Dharness.home={paths.home()}"
    try:
        if service.web and own not in _of_runtime(service, "InputArguments"):
            return Health(service, "down", "another cluster answers on its port")
        problem = _problem(cluster, service)
    except requests.RequestException:
        problem = "it answers with an error"
    except HarnessError as error:
        problem = str(error)
    return Health(service, "unhealthy", problem) if problem else Health(service, "healthy")


def _of_runtime(service: Service, key: str) -> Any:
    name, web = "java.lang:type=Runtime", service.web
    if service.name == "trino":
        return get_json(f"{web}/v1/jmx/mbean/{name}/{key}", {"X-Trino-User": "health"})
    return get_json(f"{web}/jmx", get=f"{name}::{key}")["beans"][0][key]


def _problem(cluster: Managed, service: Service) -> str | None:
    workers = len(cluster.workers)
    match service.name:
        case "namenode":
            state = bean(service.web, "Hadoop:service=NameNode,name=FSNamesystemState")
            if (live := state.get("NumLiveDataNodes", 0)) < workers:
                return f"{live} of {workers} DataNodes have joined"
            if state["FSState"] != "Operational":
                return "it is in safe mode"
        case "resourcemanager":
            if (live := cluster.yarn().metrics()["activeNodes"]) < workers:
                return f"{live} of {workers} NodeManagers are usable; is the disk full?"
        case "trino" if get_json(f"{service.web}/v1/info")["starting"]:
            return "it is still starting"
        case "hiveserver2":
            if any(start_time(x) is None for x in cluster.services if x.name in NEEDED_BY_HIVE):
                return "a service that it needs is down"
            with Hive(cluster.hive) as hive:
                hive.run("SHOW DATABASES")
    return None
