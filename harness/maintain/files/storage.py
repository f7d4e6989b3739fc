"""Refuses a change whose new files cannot be written beside the old files, or be swapped."""

from collections.abc import Iterable
from itertools import accumulate

from harness.connect.hdfs import BLOCK_BYTES, Hdfs
from harness.errors import NoRoomError, TableRefusedError
from harness.maintain.files.base import in_parallel
from harness.maintain.files.listing import parent
from harness.maintain.files.web import path_of

MOST_OF_FREE_SPACE = 0.8  # the rest is for the cluster's other jobs


def require_usable(
    hdfs: Hdfs,
    table: str,
    state_folder: str,
    folders: Iterable[str],
    files: int,
    size: int,
    copies: int,
) -> None:
    """Check the encryption zones and the quotas. `size` is of the new files, before replication."""
    _require_one_zone(hdfs, table, state_folder, folders)
    _require_quota(
        hdfs, table, state_folder, 2 * files + 8, (size + 2 * BLOCK_BYTES) * max(1, copies)
    )


def require_free_space(hdfs: Hdfs, table: str, size: int) -> None:
    if (free := hdfs.free_bytes()) is not None and size > free * MOST_OF_FREE_SPACE:
        raise NoRoomError(
            f"{table} was not changed, because HDFS has too little free space. The new files need "
            f"about {size:,} bytes with their replicas, and a change may take "
            f"{MOST_OF_FREE_SPACE:.0%} of the {free:,} free bytes. Delete old files with `harness "
            "clean --expired`, or change fewer partitions at a time."
        )


def _require_one_zone(hdfs: Hdfs, table: str, state_folder: str, folders: Iterable[str]) -> None:
    """Refuse folders in another encryption zone, since HDFS cannot move files between zones."""
    every = [parent(state_folder), *folders]
    own, *others = in_parallel(lambda folder: hdfs.encryption_zone(path_of(folder)), every)
    for folder, zone in zip(every[1:], others, strict=True):
        if zone not in (own, ""):
            raise TableRefusedError(
                f"{table} was not changed, because {folder} is not in the same encryption zone as "
                f"{every[0]}, where its old files would be kept. Make the zone hold both folders."
            )


def _require_quota(hdfs: Hdfs, table: str, folder: str, names: int, size: int) -> None:
    """Refuse a change whose copy would not fit the quota of `folder` or of a folder above it."""
    for above in accumulate(path_of(folder).split("/")[1:], "{}/{}".format, initial=""):
        quota = hdfs.quota(above) if above else None
        if quota and (names > quota.free_names or size > quota.free_bytes):
            raise NoRoomError(
                f"{table} was not changed, because the quota of {above} leaves too little room. "
                f"The change needs about {size:,} bytes, replicas and whole blocks included, and "
                f"{names:,} names there. Raise the quota, or change fewer partitions at a time."
            )
