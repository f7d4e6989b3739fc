"""Names new files, so that a query that has listed an old file never opens a new one instead."""

import re
from collections.abc import Collection, Iterable
from itertools import count, takewhile

MARK = re.compile(r"_copy_(\d{6})(?!\d)")
HIVE_BUCKET = re.compile(r"(\d+)_\d+")
SPARK_BUCKET = re.compile(r".*_(\d+)(?:\..*)?$")
START = re.compile(r"([A-Za-z]+[-_])*")
ENDING = re.compile(r"(\.[A-Za-z][A-Za-z0-9]*)*$")


def mark(change: int) -> str:
    """Return the suffix for a change's files. Hive reads at most six digits after `_copy_`."""
    return f"_copy_{100_000 + change % 900_000}"


def are_of_one_change(names: Iterable[str]) -> bool:
    marks = {found and found[0] for found in map(MARK.search, names)}
    return len(marks) == 1 and None not in marks


def merged(change: int, index: int, bucket: int | None, by_spark: bool, old: Iterable[str]) -> str:
    """Name a merged file, keeping the old names' bucket number and their common start and end."""
    start, ending = shared_parts(old)
    if by_spark:
        return f"part-{index:05}{mark(change)}_{bucket:05}{ending}"
    if bucket is None:
        return f"{start}{index:06}_0{mark(change)}{ending}"
    return f"{bucket:06}_{index}{mark(change)}{ending}"


def shared_parts(names: Iterable[str]) -> tuple[str, str]:
    """Return the words that all the names start and end with, as `part-*.csv` would match them."""
    parts = [(START.match(name), ENDING.search(name)) for name in names]
    starts = (re.findall(r"[^-_]+[-_]", start[0]) for start, _ in parts if start)
    endings = (re.findall(r"\.[^.]+", ending[0])[::-1] for _, ending in parts if ending)
    return "".join(_shared(starts)), "".join(reversed(_shared(endings)))


def _shared(lists: Iterable[list[str]]) -> list[str]:
    columns = takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))
    return [words[0] for words in columns]


def free(name: str, taken: Collection[str]) -> str:
    """Return the name or, if it is taken, a free name that shows the same bucket and codec."""
    folder, slash, own = name.rpartition("/")
    stem, dot, ending = own.partition(".")
    if name not in taken:
        return name
    if HIVE_BUCKET.match(stem):
        others = (f"{stem.partition('_copy_')[0]}_copy_{x}{dot}{ending}" for x in count(900_000))
    else:
        others = (f"{stem or dot}-restored-{x}{dot}{ending}" for x in count(1))
    return next(other for each in others if (other := f"{folder}{slash}{each}") not in taken)
