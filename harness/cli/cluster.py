"""`harness cluster …`"""

import json
import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from harness import paths
from harness.cli import options, tools
from harness.cli.help import Commands
from harness.errors import InputError

app = typer.Typer(help="Start, look at and stop the cluster.", no_args_is_help=True, cls=Commands)


class ProviderName(StrEnum):
    native = "native"
    docker = "docker"


class ProfileName(StrEnum):
    tuned = "tuned"
    stock = "stock"


class MetastoreName(StrEnum):
    derby = "derby"
    postgres = "postgres"


class Extra(StrEnum):
    s3 = "s3"
    trino = "trino"


@app.command()
def up(
    provider: Annotated[ProviderName | None, typer.Option(help="Processes, or containers.")] = None,
    profile: Annotated[
        ProfileName | None, typer.Option(help="Settings for speed, or Apache's defaults.")
    ] = None,
    inventory: Annotated[
        Path | None,
        typer.Option(exists=True, resolve_path=True, metavar="FILE", help="Hosts, over SSH."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=8, metavar="N", help="How many, on this machine.")
    ] = None,
    metastore: Annotated[MetastoreName | None, typer.Option(help="Hive's own database.")] = None,
    extra: Annotated[
        list[Extra] | None, typer.Option("--with", help="Add an S3 server or Trino. Repeatable.")
    ] = None,
    s3: Annotated[
        str | None,
        typer.Option("--s3", metavar="URL", help="Use this store instead: https://HOST/BUCKET."),
    ] = None,
    s3_region: Annotated[
        str | None, typer.Option("--s3-region", metavar="NAME", help="That store's region.")
    ] = None,
    port_offset: Annotated[
        int | None,
        typer.Option(min=0, max=12_000, metavar="N", help="Move every port up by this much."),
    ] = None,
    memory: Annotated[
        int | None, typer.Option(min=1, metavar="GB", help="Use no more memory than this.")
    ] = None,
) -> None:
    """Install, start or repair the cluster. Options that are left out stay as they were."""
    from harness.cluster import lifecycle, lock

    own_store, trino = (each in (extra or []) for each in (Extra.s3, Extra.trino))
    if s3 and (own_store or not re.fullmatch(r"https?://[\w.-]+(:\d+)?/[a-z0-9][a-z0-9.-]+", s3)):
        raise InputError("--s3 takes https://HOST/BUCKET, with no key in it, and no --with s3.")
    if s3_region and not re.fullmatch(r"[\w-]+", s3_region):
        raise InputError(f"{s3_region!r} is not a region, such as eu-west-1.")
    with lock.exclusive("cluster up"):
        lifecycle.up(
            provider=provider and provider.value,
            profile=profile and profile.value,
            inventory=inventory and str(inventory),
            workers=workers,
            metastore=metastore and metastore.value,
            s3="own" if own_store else s3,
            trino=trino or None,
            s3_region=s3_region,
            port_offset=port_offset,
            memory_mb=memory and memory * 1024,
        )
    status()


@app.command()
def down() -> None:
    """End every process of the cluster, and keep its data."""
    from harness.cluster import lifecycle, lock

    with lock.exclusive("cluster down"):
        lifecycle.down()


@app.command()
def destroy(yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Stop the cluster and delete its data. Downloads and reports stay."""
    from harness.cluster import lifecycle, lock

    question = f"Delete every table and HDFS file of the cluster in {paths.home()}?"
    if not yes:
        typer.confirm(question, abort=True, err=True)
    with lock.exclusive("cluster destroy"):
        lifecycle.destroy()


@app.command()
def status(as_json: options.JsonOption = False, cluster: options.ClusterOption = None) -> None:
    """Show each service's health and address. Exit status 2 unless all are healthy."""
    from harness.cluster import manifest, target
    from harness.report import terminal
    from harness.report.document import Paragraph, Table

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


@app.command()
def check(
    cluster: Annotated[Path, typer.Option(metavar="FILE", help="It names the cluster.")],
) -> None:
    """Try all that a run needs of a cluster, and leave nothing. Exit status 2 if it cannot work."""
    from harness.run import check

    failed = []
    for name, outcome, text in check.alone(cluster):
        print(f"{outcome:8}{name:10}" + text.replace("\n", "\n" + " " * 18), flush=True)
        failed += [text] if outcome == "failed" else []
    if failed:
        raise InputError(f"A run cannot work with {cluster} yet.")


@app.command()
def apps(as_json: options.JsonOption = False) -> None:
    """List YARN's applications since the cluster's start: Tez, MapReduce, Pig and Spark."""
    from harness.cluster import manifest, overview
    from harness.report import terminal
    from harness.report.document import Table

    found = overview.applications(manifest.require())
    if as_json:
        print(json.dumps(found, indent=1))
    elif found:
        rows = [list(map(str, each.values())) for each in found]
        terminal.show([Table([key.capitalize() for key in found[0]], rows, ["Seconds"])])
    else:
        print("No application has run since the cluster started.")


@app.command()
def logs(
    service: Annotated[str | None, typer.Argument(help="By default, every service.")] = None,
    lines: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many lines of each log.")
    ] = 50,
    application: Annotated[
        str | None, typer.Option("--app", metavar="ID", help="The whole logs of this application.")
    ] = None,
) -> None:
    """Show the end of the services' logs, or the logs of one of YARN's applications."""
    from harness.cluster import manifest, overview, providers
    from harness.workload.catalog import choose

    cluster = manifest.require()
    if application and service:
        raise InputError("Name a service or an --app, and not both.")
    if application:
        tools.become("logs", ["-applicationId", overview.await_logs(cluster, application)])
    known = dict.fromkeys(each.name for each in cluster.services)
    names = choose("service", [service] if service else known, known)
    wanted = [each for each in cluster.services if each.name in names]
    for each, text in providers.provider_for(cluster.options).logs(wanted, lines).items():
        print(f"==> {each}: {each.container or each.log} <==\n{text.removesuffix(chr(10))}")
