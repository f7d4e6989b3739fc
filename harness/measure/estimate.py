"""Estimates how long a run will take, from rates measured on 2 cores of an AMD EPYC."""

from collections.abc import Iterable

from harness.workload.layout import Storage

MEGABYTE = 10**6
# In seconds for each megabyte of the source, on one core.
BUILD, ROW_SCAN, COLUMN_SCAN = 0.06, 0.014, 0.002
SESSIONS_SECONDS, QUERY_SECONDS = 30, 0.7


def seconds(source_bytes: int, layouts: Iterable[Storage], runs: int, cores: int) -> float:
    """Assume that each layout is built anew, and answers `runs` queries including warm-ups."""
    megabytes = source_bytes / MEGABYTE / cores
    return SESSIONS_SECONDS + sum(
        megabytes * BUILD
        + runs * (QUERY_SECONDS + megabytes * (COLUMN_SCAN if each.is_columnar else ROW_SCAN))
        for each in layouts
    )
