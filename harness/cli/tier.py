"""`harness tier …`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from harness.cli import options
from harness.cli.options import duration, flag, option
from harness.errors import CheckFailedError, InputError

if TYPE_CHECKING:
    from harness.cluster.target import Target
    from harness.maintain.tier.plan import Choice

TABLE = option("DB.TABLE", "Use this partitioned table.", default=...)
WHERE = option("SQL", "Choose the partitions whose keys match this condition.")
KEEP_NEWEST = option("N", "Have the newest N partitions in HDFS, and the others in S3.", min=0)
TO = option("s3a://BUCKET/PREFIX", "Move the files here (default: the cluster's bucket).")
NO_WAIT = flag("--no-wait", "Do not wait for --grace. Repeat the command to delete the old copy.")
GRACE = duration("Keep the old copy for this long, for queries that still read it.", "10m")


def plan(
    table: str = TABLE,
    where: str | None = WHERE,
    keep_newest: int | None = KEEP_NEWEST,
    to: str | None = TO,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Show what `harness tier move` would do, as a dry run."""
    from harness.cli.shown import moves
    from harness.maintain.tier.commands import Tiers
    from harness.report import terminal

    aimed, choice = _choose_for_store(where, keep_newest, to, cluster)
    found = Tiers(aimed.found()).dry_run(table, choice)
    terminal.show(moves.blocks(found.moves, found.skipped, "Would move", _replication(aimed)))


def move(
    table: str = TABLE,
    where: str | None = WHERE,
    keep_newest: int | None = KEEP_NEWEST,
    to: str | None = TO,
    grace: float = GRACE,
    no_wait: bool = NO_WAIT,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Move partitions from HDFS to S3 storage. If the command is interrupted, run it again."""
    _transfer(*_choose_for_store(where, keep_newest, to, cluster), table, grace, no_wait)


def restore(
    table: str = TABLE,
    where: str | None = WHERE,
    keep_newest: int | None = KEEP_NEWEST,
    grace: float = GRACE,
    no_wait: bool = NO_WAIT,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Move partitions from S3 storage back to HDFS. By default, all of them are moved."""
    from harness.cluster import target
    from harness.maintain.tier.plan import Choice

    _transfer(target.choose(cluster), Choice(where, keep_newest), table, grace, no_wait)


def status(
    table: str = TABLE, as_json: bool = options.JSON, cluster: Path | None = options.CLUSTER
) -> None:
    """Show the location of each partition, according to the metastore."""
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


def _choose_for_store(
    where: str | None, keep_newest: int | None, to: str | None, cluster: Path | None
) -> tuple["Target", "Choice"]:
    from harness.cluster import target
    from harness.maintain.tier.commands import Tiers
    from harness.maintain.tier.plan import Choice

    if not where and keep_newest is None:
        raise InputError(
            "Choose partitions with --where or --keep-newest. To move all, give --keep-newest 0."
        )
    aimed = target.choose(cluster)
    return aimed, Choice(where, keep_newest, Tiers(aimed.found()).place(to))


def _replication(aimed: "Target") -> int | None:
    return getattr(aimed.found(), "replication", None)


def _transfer(aimed: "Target", choice: "Choice", table: str, grace: float, no_wait: bool) -> None:
    from harness.cli.shown import moves
    from harness.maintain.tier.commands import Tiers
    from harness.report import terminal
    from harness.report.wording import count

    tiers = Tiers(aimed.found())
    with aimed.exclusive("tier"):
        outcome = tiers.transfer(table, choice, grace, waits=not no_wait)
    terminal.show(moves.blocks(outcome.moved, outcome.skipped, "Moved", _replication(aimed)))
    if outcome.waiting:
        print(
            f"The old copy of {count(len(outcome.waiting), 'partition')} still exists. Repeat the "
            "command after the grace period to delete it. Until then, MSCK REPAIR fails."
        )
    if outcome.skipped:
        raise CheckFailedError(
            f"Could not move {count(len(outcome.skipped), 'partition')}, for the reasons above."
        )


COMMANDS = (plan, move, restore, status)
