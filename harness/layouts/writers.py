"""How a build divides and orders a table's rows. The prediction follows the same rules."""

from collections.abc import Container, Mapping

from harness.workload.layout import Storage

# A writer keeps a file open for each partition that it meets, and its heap holds only so many.
OPEN_FILES_PER_WRITER = 100


def writers_for(storage: Storage, source_bytes: int) -> int:
    return max(1, -(-source_bytes // ((storage.source_mb_per_file or 1) * 2**20)))


def tie_breakers(order: Container[str], columns: Mapping[str, str]) -> list[str]:
    """Return the columns that order equal sort keys. Left to chance, sizes would vary twofold."""
    return [name for name, type in columns.items() if name not in order and "<" not in type]
