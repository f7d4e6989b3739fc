"""The limits on a source's size. Each is checked before the work that it guards against."""

from harness.errors import InputError

FILES = 200_000
COLUMNS = 5_000
LINE_CHARACTERS = 8_000_000
UNPACKED_BYTES = 500 * 10**9
# Above this size, a file that unpacks to RATIO times its size is taken for a decompression bomb.
ANY_RATIO_BYTES = 100 * 10**6
RATIO = 500
# Some codecs find repeats far apart, so real snapshots shrink several hundred times.
HIGH_RATIO = 2_000
# A sheet is held as a rectangle. Past this many cells, at least a hundredth must have values.
SPARSE_CELLS, SPARSENESS = 10**7, 100


def _exceeded(excess: str, remedy: str) -> InputError:
    return InputError(f"{excess}, which is the limit. {remedy}")


def check_files(count: int, source: object) -> None:
    if count > FILES:
        raise _exceeded(f"{source} has over {FILES:,} files", "Select fewer files with a glob.")


def check_columns(count: int, origin: object) -> None:
    if count > COLUMNS:
        raise _exceeded(f"{origin} has over {COLUMNS:,} columns", "Export fewer columns.")


def check_line(characters: int, file: str) -> None:
    if characters >= LINE_CHARACTERS:
        excess = f"{file} has a line of over {LINE_CHARACTERS:,} characters"
        raise _exceeded(excess, "Check that the file is a text file.")


def check_sheet(rows: int, columns: int, filled: int, file: str) -> None:
    if rows * columns > max(SPARSE_CELLS, SPARSENESS * filled):
        raise InputError(
            f"{file} has {filled:,} values, spread over {rows:,} rows and {columns:,} columns. "
            "Delete the cells that lie far from the table, or save the table as CSV."
        )


def check_values(size: int, file: str) -> None:
    if size > UNPACKED_BYTES:
        excess = f"{file} holds over {UNPACKED_BYTES // 10**9} GB of values"
        raise _exceeded(excess, "Write some of its rows to a smaller file, and use that file.")


def check_unpacked(unpacked: int, packed: int, name: object, ratio: int = RATIO) -> None:
    if unpacked > min(UNPACKED_BYTES, max(ANY_RATIO_BYTES, ratio * packed)):
        is_huge = unpacked > UNPACKED_BYTES
        size = f"{UNPACKED_BYTES // 10**9} GB" if is_huge else f"{ratio:,} times its size"
        raise _exceeded(f"{name} unpacks to over {size}", "If you trust the file, unpack it first.")
