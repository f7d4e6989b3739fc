"""`harness cluster …`"""

import json
import re
from enum import StrEnum
from pathlib import Path
from typing import Literal

import typer

from harness import paths
from harness.cli import options, tools
from harness.cli.options import argument, option
from harness.errors import InputError
from harness.report import terminal
from harness.report.document import Paragraph, Table

ProviderName = Literal["native", "docker"]
ProfileName = Literal["tuned", "stock"]
MetastoreName = Literal["derby", "postgres"]


class Extra(StrEnum):  # typer cannot parse a list of literals
    s3 = "s3"
    trino = "trino"


def up(
    provider: ProviderName | None = option("native|docker", "Run as processes or as containers."),
    profile: ProfileName | None = option("tuned|stock", "Use fast settings or Apache's defaults."),
    inventory: Path | None = option(
        "FILE", "Install on the hosts of this Ansible inventory.", exists=True, resolve_path=True
    ),
    workers: int | None = option("N", "Run this many worker nodes on this machine.", min=1, max=8),
    metastore: MetastoreName | None = option("derby|postgres", "Choose the metastore's database."),
    extra: list[Extra] | None = option("s3|trino", "Also run an S3 server or Trino.", "--with"),
    s3: str | None = option("URL", "Use the existing S3 bucket at https://HOST/BUCKET.", "--s3"),
    s3_region: str | None = option("NAME", "Set the region of the S3 bucket.", "--s3-region"),
    port_offset: int | None = option("N", "Add this number to every port.", min=0, max=12_000),
    memory: int | None = option("GB", "Use at most this many gigabytes of memory.", min=1),
) -> None:
    """Install, start or repair the local cluster.

    An option that you leave out keeps its value from the last start. At first, the defaults are
    --provider native, --profile tuned, --workers 1 and --metastore derby.
    """
    from harness.cluster import lifecycle, lock

    own_store, trino = (each in (extra or []) for each in ("s3", "trino"))
    if s3 and own_store:
        raise InputError("--s3 cannot go with --with s3, because a cluster has one object store.")
    if s3 and not re.fullmatch(r"https?://[\w.-]+(:\d+)?/[a-z0-9][a-z0-9.-]+", s3):
        raise InputError("--s3 takes https://HOST/BUCKET, with no access key in the URL.")
    if s3_region and not re.fullmatch(r"[\w-]+", s3_region):
        raise InputError(f"{s3_region!r} is not a region. Give one such as eu-west-1.")
    with lock.exclusive("cluster up"):
        lifecycle.up(
            provider=provider,
            profile=profile,
            inventory=inventory and str(inventory),
            workers=workers,
            metastore=metastore,
            s3="own" if own_store else s3,
            trino=trino or None,
            s3_region=s3_region,
            port_offset=port_offset,
            memory_mb=memory and memory * 1024,
        )
    status(as_json=False, cluster=None)


def down() -> None:
    """Stop the local cluster, and keep its data."""
    from harness.cluster import lifecycle, lock

    with lock.exclusive("cluster down"):
        lifecycle.down()


def destroy(yes: bool = options.YES) -> None:
    """Stop the local cluster and delete its data. Downloads and reports are kept."""
    from harness.cluster import lifecycle, lock

    question = f"Delete every table and HDFS file of the cluster in {paths.home()}?"
    if not yes:
        typer.confirm(question, abort=True, err=True)
    with lock.exclusive("cluster destroy"):
        lifecycle.destroy()


def status(as_json: bool = options.JSON, cluster: Path | None = options.CLUSTER) -> None:
    """Show the health and address of each service. The exit status is 2 unless all are healthy."""
    from harness.cluster import manifest, target

    where, is_absent = target.choose(cluster), not (cluster or manifest.find())
    found = None if as_json and is_absent else where.found()
    services = where.services() if found else []
    summary = {
        "healthy": {service["health"] for service in services} == {"healthy"},
        "provider": found and found.environment.provider,
        "jdbc_url": found and found.hive.jdbc_url,
    }
    if as_json:
        print(json.dumps(summary | {"services": services}, indent=1))
    else:
        keys = list(dict.fromkeys(key for each in services for key in each if each[key]))
        rows = [[str(service.get(key) or "") for key in keys] for service in services]
        header = [key.replace("_", " ").capitalize() for key in keys]
        terminal.show([Table(header, rows), Paragraph(f"JDBC: {summary['jdbc_url']}")])
    if not summary["healthy"]:
        raise InputError("The cluster is not ready. Run `harness cluster up`.")


def check(cluster: Path = option("FILE", "Check the cluster in this file.", default=...)) -> None:
    """Check that the harness can work on your own cluster.

    The check creates, reads and drops a small table. The exit status is 2 if a check fails. Set
    HARNESS_PASSWORD or run kinit if the cluster needs a login. The cluster file is YAML:

    \b
      format: 1
      jdbc: jdbc:hive2://hive.example.org:10000/default
      webhdfs: http://namenode.example.org:9870
      user: analyst
    """
    from harness.run import check

    failed = []
    for name, outcome, text in check.alone(cluster):
        print(f"{outcome:8}{name:10}" + text.replace("\n", "\n" + " " * 18), flush=True)
        failed += [text] if outcome == "failed" else []
    if failed:
        raise InputError(
            f"The cluster in {cluster} cannot be used yet. Fix the failed checks above."
        )


def apps(as_json: bool = options.JSON) -> None:
    """List the YARN applications that have run since the local cluster started."""
    from harness.cluster import manifest, overview

    found = overview.applications(manifest.require())
    if as_json:
        print(json.dumps(found, indent=1))
    elif found:
        rows = [list(map(str, each.values())) for each in found]
        terminal.show([Table([key.capitalize() for key in found[0]], rows, ["Seconds"])])
    else:
        print("No application has run since the cluster started.")


def logs(
    service: str | None = argument("SERVICE", "Show only this service's log.", None),
    lines: int = option("N", "Show this many lines from the end of each log.", default=50, min=1),
    application: str | None = option("ID", "Show all logs of this YARN application.", "--app"),
) -> None:
    """Show the logs of the cluster's services, or of a YARN application."""
    from harness.cluster import manifest, overview, providers
    from harness.workload.catalog import choose

    cluster = manifest.require()
    if application:
        tools.become("logs", ["-applicationId", overview.await_logs(cluster, application)])
    known = dict.fromkeys(each.name for each in cluster.services)
    names = choose("service", [service] if service else known, known)
    wanted = [each for each in cluster.services if each.name in names]
    for each, text in providers.provider_for(cluster.options).logs(wanted, lines).items():
        print(f"==> {each}: {each.container or each.log} <==\n{text.removesuffix(chr(10))}")


COMMANDS = (up, down, destroy, status, check, apps, logs)
