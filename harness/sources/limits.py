"""How much a source may hold. Each limit is checked before the work that it would cost."""

from harness.errors import HarnessError

FILES = 200_000
COLUMNS = 5_000
LINE_CHARACTERS = 8_000_000
UNPACKED_BYTES = 500 * 10**9
# Past this size, what unpacks to so many times its own size is a bomb and not data.
ANY_RATIO_BYTES = 100 * 10**6
RATIO = 500
# Some codecs find repeats far apart, so real snapshots shrink several hundred times.
HIGH_RATIO = 2_000
# A sheet is held as a rectangle. Past this many cells, at least a hundredth must have values.
SPARSE_CELLS, SPARSENESS = 10**7, 100


def check_files(count: int, source: object) -> None:
    if count > FILES:
        raise HarnessError(
            f"{source} has over {FILES:,} files, which is the limit. Take a part of them."
        )


def check_columns(count: int, origin: object) -> None:
    if count > COLUMNS:
        raise HarnessError(
            f"{origin} has over {COLUMNS:,} columns, which is the limit. Export fewer of them."
        )


def check_line(characters: int, file: str) -> None:
    if characters >= LINE_CHARACTERS:
        raise HarnessError(
            f"{file} has a line of over {LINE_CHARACTERS:,} characters, which is the limit. "
            "Is it a text file?"
        )


def check_sheet(rows: int, columns: int, filled: int, file: str) -> None:
    if rows * columns > max(SPARSE_CELLS, SPARSENESS * filled):
        raise HarnessError(
            f"{file} has {filled:,} values, spread over {rows:,} rows and {columns:,} columns. "
            "Delete the cells that lie far from the table, or save the table as CSV."
        )


def check_values(size: int, file: str) -> None:
    if size > UNPACKED_BYTES:
        raise HarnessError(
            f"{file} holds over {UNPACKED_BYTES // 10**9} GB of values, which is the limit. "
            "Write a part of its rows into another file, and use that."
        )


def check_unpacked(unpacked: int, packed: int, name: object, ratio: int = RATIO) -> None:
    if unpacked > UNPACKED_BYTES:
        size = f"{UNPACKED_BYTES // 10**9} GB"
    elif unpacked > max(ANY_RATIO_BYTES, ratio * packed):
        size = f"{ratio:,} times its size"
    else:
        return
    raise HarnessError(
        f"{name} unpacks to over {size}, which is the limit. If you trust it, unpack it first."
    )
