"""Describes the services and YARN's applications for `harness cluster`."""

import re
import time
from datetime import UTC, datetime
from typing import Any

from harness.cluster import Managed, health, providers
from harness.errors import InputError, UnavailableError

AGGREGATION_SECONDS = 30
# A MapReduce job counts as ended some 5 s before YARN even starts to aggregate its logs.
NOT_AGGREGATED = ("NOT_START", "RUNNING", "RUNNING_WITH_FAILURE")


def services(cluster: Managed) -> list[dict[str, object]]:
    provider = providers.provider_for(cluster.options)
    return [
        entry(each.service.name, each.service.node, each.state, each.service.web, each.detail)
        | provider.facts(each.service)
        for each in health.check(cluster)
    ]


def applications(cluster: Managed) -> list[dict[str, object]]:
    return [
        {
            "id": each["id"],
            "type": each["applicationType"],
            "name": each["name"],
            "state": each["finalStatus"] if each["finishedTime"] else each["state"],
            "started": f"{datetime.fromtimestamp(each['startedTime'] / 1000, UTC):%FT%TZ}",
            "seconds": each["elapsedTime"] // 1000,
        }
        for each in _in_yarn(cluster)
    ]


def await_logs(cluster: Managed, name: str) -> str:
    """Wait until the logs of an ended application have reached HDFS, and return its id."""
    if not (number := re.fullmatch(r"(?:application|job)(_\d+_\d+)", name)):
        raise InputError(f"{name!r} is not an application id. See `harness cluster apps`.")
    wanted, deadline = f"application{number[1]}", time.monotonic() + AGGREGATION_SECONDS
    while time.monotonic() < deadline and any(
        each["finishedTime"] and each["logAggregationStatus"] in NOT_AGGREGATED
        for each in _in_yarn(cluster)
        if each["id"] == wanted
    ):
        time.sleep(0.5)
    return wanted


def _in_yarn(cluster: Managed) -> list[dict[str, Any]]:
    try:
        return cluster.yarn().applications()
    except OSError:
        raise UnavailableError("YARN does not answer. Run `harness cluster up`.") from None


def entry(name: str, node: str, state: str, web: str, detail: str) -> dict[str, object]:
    return {"name": name, "node": node, "health": state, "web": web, "detail": detail}
