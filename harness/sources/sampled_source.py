"""Stands a sample in for a source, so that its columns can be found without reading all of it."""

import tarfile
import tempfile
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from harness.sources import kinds, streams
from harness.sources.sampling import excerpts
from harness.sources.sampling.excerpts import Inventory, SampledFile
from harness.sources.sampling.probes import BUDGET, Budget


class SampledSource(NamedTuple):
    path: Path  # to be read in place of the source
    shares: dict[Path, float]  # of each table's bytes, by the table's own path


@contextmanager
def sampled_source(
    source: Path, tables: Collection[Path] = (), most: Budget = BUDGET
) -> Iterator[SampledSource]:
    """Yield a temporary source with the same names, or the source itself if it is small.

    `tables` are the entries of the folder `source` that are tables of their own. Without them,
    the whole source is one table.
    """
    paths = list(tables) or [source]
    with tempfile.TemporaryDirectory(prefix="harness-sample-") as scratch:
        found = [
            Inventory(partial(streams.stored, x), streams.is_stream(x), Path(scratch, str(n)), most)
            for n, x in enumerate(paths)
        ]
        if all(each.budgets() <= 1 for each in found):
            yield SampledSource(source, dict.fromkeys(paths, 1))
            return
        (folder := Path(scratch, "source", source.name if tables else "")).mkdir(parents=True)
        copies, shares = [], {}
        for path, inventory, taken in zip(paths, found, excerpts.shared_out(found), strict=True):
            copies.append(_stand_in(path, taken, folder))
            shares[path] = sum(x.bytes for x in taken) / inventory.bytes if taken else 1
        yield SampledSource(folder if tables else copies[0], shares)


def _stand_in(source: Path, taken: list[SampledFile], folder: Path) -> Path:
    """Put the files into the folder in the source's form: a folder, a file or an archive."""
    path = folder / (source.resolve().name if source.name in ("", "..") else source.name)
    if source.is_file() and source.name.lower().endswith(".zip"):
        with zipfile.ZipFile(path, "w", strict_timestamps=False) as zipped:
            for each in taken:
                zipped.write(each.path, each.name)
    elif source.is_file() and not streams.is_stream(source):
        path = folder / taken[0].name
        path.symlink_to(taken[0].path.resolve())
    elif source.is_dir() or (not source.exists() and _are_plain(taken)):
        path = path if source.is_dir() else folder / "files"
        path.mkdir()
        for each in taken:
            (link := path / each.name).parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(each.path.resolve())
        if not all(kinds.may_be_data(each.name) for each in taken):
            return path / "**" / f"*{source.suffix}"
    else:
        path = path if source.exists() else folder / "files.tar"
        with tarfile.open(path, "w", dereference=True) as archive:
            for each in taken:
                archive.add(each.path, each.name)
    return path


def _are_plain(taken: list[SampledFile]) -> bool:
    """Tell whether the names are safe as paths, which those in an archive need not be."""
    names = {Path(each.name) for each in taken}
    is_inside = not any(name.is_absolute() or ".." in name.parts for name in names)
    return is_inside and len(names) == len(taken)
