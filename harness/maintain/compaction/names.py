"""The names of new files. A query that has listed an old file must never open a new one instead."""

import re
from collections.abc import Collection, Iterable
from itertools import count, takewhile

MARK = re.compile(r"_copy_(\d{6})(?!\d)")
HIVE_BUCKET = re.compile(r"(\d+)_\d+")
SPARK_BUCKET = re.compile(r".*_(\d+)(?:\..*)?$")
ENDING = re.compile(r"(\.[A-Za-z][A-Za-z0-9]*)*$")


def mark(change: int) -> str:
    """Hive reads at most six digits after `_copy_`."""
    return f"_copy_{100_000 + change % 900_000}"


def are_of_one_change(names: Iterable[str]) -> bool:
    marks = {found and found[0] for found in map(MARK.search, names)}
    return len(marks) == 1 and None not in marks


def merged(change: int, index: int, bucket: int | None, by_spark: bool, old: Iterable[str]) -> str:
    """The name tells the bucket as the old names did, and ends as they all do."""
    endings = [found[0].split(".")[:0:-1] for name in old if (found := ENDING.search(name))]
    shared = takewhile(lambda parts: len(set(parts)) == 1, zip(*endings, strict=False))
    ending = "".join(f".{parts[0]}" for parts in reversed(list(shared)))
    if by_spark:
        return f"part-{index:05}{mark(change)}_{bucket:05}{ending}"
    number, attempt = (index, 0) if bucket is None else (bucket, index)
    return f"{number:06}_{attempt}{mark(change)}{ending}"


def free(name: str, taken: Collection[str]) -> str:
    """Return the name, or one that tells the same bucket and codec if a later file has taken it."""
    folder, slash, own = name.rpartition("/")
    stem, dot, ending = own.partition(".")
    if name not in taken:
        return name
    if HIVE_BUCKET.match(stem):
        others = (f"{stem.partition('_copy_')[0]}_copy_{x}{dot}{ending}" for x in count(900_000))
    elif own.startswith(("_", ".")):
        others = (f"{own[0]}restored-{x}-{own}" for x in count(1))
    else:
        others = (f"restored-{x}-{own}" for x in count(1))
    return next(other for each in others if (other := f"{folder}{slash}{each}") not in taken)
