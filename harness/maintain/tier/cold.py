"""Moves the cold partitions of the layouts that the harness builds on its own cluster."""

from harness.cluster import manifest
from harness.connect import catalog
from harness.errors import CheckFailedError
from harness.maintain.files import hadoop
from harness.maintain.files.listing import files_of
from harness.maintain.tier import journal
from harness.maintain.tier.commands import Tiers
from harness.maintain.tier.plan import Choice


class TieredLayouts:
    def journal(self, table: str) -> str:
        return journal.path(table)

    def move(self, table: str, keep_newest: int, label: str) -> None:
        tiers = Tiers(manifest.require())
        choice = Choice(keep_newest=keep_newest, to=tiers.place(None))
        # The caller's lock keeps other runs off the table, so no query needs a grace period.
        for partition, reason in tiers.transfer(table, choice, 0).skipped.items():
            raise CheckFailedError(f"{partition} of the layout {label} is not in S3. {reason}")

    def sizes(self, table: str) -> list[int]:
        cluster = manifest.require()
        with catalog.connect(cluster.hive) as hive, hadoop.connect(cluster) as access:
            partitions = catalog.HiveCatalog(hive, table).partitions()
            listings = access.listings(x.location for x in partitions if not x.is_hot)
        return [entry.size for listing in listings for entry in files_of(listing).values()]
