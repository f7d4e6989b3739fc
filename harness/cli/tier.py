"""`harness tier …`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import options
from harness.cli.help import Commands
from harness.errors import CheckFailedError, InputError

if TYPE_CHECKING:
    from harness.cluster.target import Target
    from harness.maintain.tier.plan import Choice

app = typer.Typer(
    help="Move partitions between HDFS and an object store.", no_args_is_help=True, cls=Commands
)

TableOption = Annotated[str, typer.Option(metavar="DB.TABLE", help="A partitioned table.")]
WhereOption = Annotated[str | None, typer.Option(metavar="SQL", help="A condition on its keys.")]
KeepOption = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="The newest N belong in HDFS.")
]
ToOption = Annotated[
    str | None,
    typer.Option(metavar="s3a://BUCKET/PREFIX", help="By default, the cluster's bucket."),
]
NoWaitOption = Annotated[
    bool, typer.Option("--no-wait", help="End at the switch. A later run deletes the old copy.")
]
GRACE = options.duration("10m", "How long running queries may go on reading the old copy.")


@app.command()
def plan(
    table: TableOption,
    where: WhereOption = None,
    keep_newest: KeepOption = None,
    to: ToOption = None,
    cluster: options.ClusterOption = None,
) -> None:
    """Show what `move` would do, and change nothing."""
    from harness.cli.shown import moves
    from harness.maintain.tier.commands import Tiers
    from harness.report import terminal

    aimed, choice = _outwards(where, keep_newest, to, cluster)
    found = Tiers(aimed.found()).dry_run(table, choice)
    terminal.show(moves.blocks(found.moves, found.skipped, "Would move", _replication(aimed)))


@app.command()
def move(
    table: TableOption,
    where: WhereOption = None,
    keep_newest: KeepOption = None,
    to: ToOption = None,
    grace: float = GRACE,
    no_wait: NoWaitOption = False,
    cluster: options.ClusterOption = None,
) -> None:
    """Move partitions to the store. After a kill, the same command finishes the job."""
    _transfer(*_outwards(where, keep_newest, to, cluster), table, grace, no_wait)


@app.command()
def restore(
    table: TableOption,
    where: WhereOption = None,
    keep_newest: KeepOption = None,
    grace: float = GRACE,
    no_wait: NoWaitOption = False,
    cluster: options.ClusterOption = None,
) -> None:
    """Move partitions back to HDFS: by default, all."""
    from harness.cluster import target
    from harness.maintain.tier.plan import Choice

    _transfer(target.choose(cluster), Choice(where, keep_newest), table, grace, no_wait)


@app.command()
def status(
    table: TableOption, as_json: options.JsonOption = False, cluster: options.ClusterOption = None
) -> None:
    """Show where each partition lives, as the metastore has it."""
    from harness.cluster import target
    from harness.maintain.tier.commands import Tiers
    from harness.report import terminal
    from harness.report.document import Table

    found = Tiers(target.choose(cluster).found()).status(table)
    if as_json:
        print(json.dumps(found, indent=1, ensure_ascii=False))
    else:
        rows = [[str(value or "") for value in each.values()] for each in found]
        terminal.show([Table(["Partition", "Tier", "Location", "Unfinished"], rows)])


def _outwards(
    where: str | None, keep_newest: int | None, to: str | None, cluster: Path | None
) -> tuple["Target", "Choice"]:
    from harness.cluster import target
    from harness.maintain.tier.commands import Tiers
    from harness.maintain.tier.plan import Choice

    if not where and keep_newest is None:
        raise InputError(
            "Choose partitions with --where or --keep-newest. For all: --keep-newest 0."
        )
    aimed = target.choose(cluster)
    return aimed, Choice(where, keep_newest, Tiers(aimed.found()).place(to))


def _replication(aimed: "Target") -> int | None:
    return getattr(aimed.found(), "replication", None)


def _transfer(aimed: "Target", choice: "Choice", table: str, grace: float, no_wait: bool) -> None:
    from harness.cli.shown import moves
    from harness.maintain.tier.commands import Tiers
    from harness.report import terminal

    tiers = Tiers(aimed.found())
    with aimed.exclusive("tier"):
        outcome = tiers.transfer(table, choice, grace, waits=not no_wait)
    terminal.show(moves.blocks(outcome.moved, outcome.skipped, "Moved", _replication(aimed)))
    if outcome.waiting:
        print(
            f"Switched, with the old copy still there: {len(outcome.waiting):,}. Repeat the "
            "command after the grace period to delete it. Until then, MSCK REPAIR fails."
        )
    if outcome.skipped:
        raise CheckFailedError(
            f"Partitions that were chosen and are left: {len(outcome.skipped):,}."
        )
