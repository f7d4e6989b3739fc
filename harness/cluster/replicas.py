"""Keeps every HDFS block when the number of workers changes."""

import time

from harness import progress
from harness.cluster.manifest import Managed
from harness.errors import UnavailableError

STALL_SECONDS = 600  # HDFS tries a failed copy again after five minutes


def replicate(cluster: Managed, copies: int) -> None:
    hdfs = cluster.hdfs()
    with progress.step(f"Setting HDFS's replication to {copies}") as update:
        hdfs.set_replication("/", copies)
        fewest, since = None, time.monotonic()
        while (blocks := hdfs.blocks()).short_of_copies or blocks.missing:
            if fewest is None or blocks.short_of_copies < fewest:
                fewest, since = blocks.short_of_copies, time.monotonic()
            if blocks.missing or time.monotonic() > since + STALL_SECONDS:
                raise UnavailableError(
                    f"HDFS lacks {blocks.missing:,} blocks, and cannot copy "
                    f"{blocks.short_of_copies:,}. No worker's data was deleted. Check the free "
                    "disk, and start the cluster with the workers that it had."
                )
            update(f"{blocks.short_of_copies:,} blocks to copy")
            time.sleep(1)
