"""`harness tier …`"""

import json
from pathlib import Path

from harness.cli import options
from harness.cli.options import duration, flag, option
from harness.report import terminal
from harness.report.document import Table

TABLE = option("DB.TABLE", "Use this partitioned table.", default=...)
WHERE = option("SQL", "Choose the partitions whose keys match this condition.")
KEEP_NEWEST = option("N", "Keep the newest N partitions in HDFS, and the others in S3.", min=0)
TO = option("s3a://BUCKET/PREFIX", "Move the files here (default: the cluster's bucket).")
NO_WAIT = flag("--no-wait", "Return at once. To delete the old copy, repeat it after --grace.")
GRACE = duration("Keep the old copy for this long, for queries that still read it.", "10m")


def plan(
    table: str = TABLE,
    where: str | None = WHERE,
    keep_newest: int | None = KEEP_NEWEST,
    to: str | None = TO,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Show what `harness tier move` would do, as a dry run."""
    from harness.cli import moves

    moves.show_plan(*moves.to_store(where, keep_newest, to, cluster), table)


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
    from harness.cli import moves

    moves.transfer(*moves.to_store(where, keep_newest, to, cluster), table, grace, no_wait)


def restore(
    table: str = TABLE,
    where: str | None = WHERE,
    keep_newest: int | None = KEEP_NEWEST,
    grace: float = GRACE,
    no_wait: bool = NO_WAIT,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Move partitions from S3 storage back to HDFS. By default, all of them are moved."""
    from harness.cli import moves
    from harness.cluster import target
    from harness.maintain.tier.plan import Choice

    moves.transfer(target.choose(cluster), Choice(where, keep_newest), table, grace, no_wait)


def status(
    table: str = TABLE, as_json: bool = options.JSON, cluster: Path | None = options.CLUSTER
) -> None:
    """Show the location of each partition, according to the metastore."""
    from harness.cluster import target
    from harness.maintain.tier.commands import Tiers

    found = Tiers(target.choose(cluster).found()).status(table)
    if as_json:
        print(json.dumps(found, indent=1, ensure_ascii=False))
    else:
        rows = [[str(value or "") for value in each.values()] for each in found]
        terminal.show([Table(["Partition", "Tier", "Location", "Unfinished"], rows)])


COMMANDS = (plan, move, restore, status)
