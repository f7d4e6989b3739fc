"""Chooses evenly spread files of a source, or pieces of its large files, within a budget."""

import heapq
import math
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from harness import progress
from harness.sources import containers
from harness.sources.file import BUFFER_BYTES, SourceFile, read_errors
from harness.sources.locations import GOLDEN_RATIO, is_taken
from harness.sources.sampling import cutting, probes
from harness.sources.sampling.probes import Budget, Probe

STRETCHES = 48  # a file is cut if it is larger than the sample divided by this
LEAST_PIECES = 4  # of a file that is cut, so that more than its start is seen
LEAST_HELD = 16  # files of a source that is read only once
LEAST_BUDGET = 1 / 8  # for a small table beside a large one


class SampledFile(NamedTuple):
    """A file of the sample, on local disk."""

    name: str
    path: Path
    bytes: float  # of the source that it stands for
    lengths: Sequence[int] = ()  # of its pieces, if the file was cut
    whole_bytes: int = 0  # likewise

    @contextmanager
    def opened(self) -> Iterator[SourceFile]:
        with read_errors(self.name), self.path.open("rb", BUFFER_BYTES) as content:
            yield SourceFile(self.name, self.path.stat().st_size, content, True, is_on_disk=True)


def opened(excerpts: Iterable[SampledFile]) -> Iterator[SourceFile]:
    for excerpt in excerpts:
        with excerpt.opened() as file:
            yield file


class Inventory:
    """The names and sizes of a source's data files, and a closer look at a few of them."""

    def __init__(
        self, files: Callable[[], Iterable[SourceFile]], is_stream: bool, folder: Path, most: Budget
    ) -> None:
        """List the files. A stream, such as a tar archive, is too slow to be read twice."""
        self._folder, self._most, self.files, self.bytes = folder, most, 0, 0
        self._files: Callable[[], Iterator[SourceFile]]
        self._files = lambda: (file for file in files() if file.is_data)
        folder.mkdir()
        held = self._held() if is_stream else []
        if is_stream:
            self._files = lambda: opened(held)
        self._listed: list[tuple[str, int]] = []
        self._probes: list[Probe] = []
        for number, file in enumerate(self._files()):
            self._listed.append((file.name, file.size))
            if number.bit_count() <= 1 or file.size > 2 * self.largest.size:
                self._probes.append(probes.probe(file))
        if not is_stream:
            self.files, self.bytes = len(self._listed), sum(size for _, size in self._listed)

    @property
    def largest(self) -> Probe:
        return max(self._probes, key=lambda each: each.size)

    def budgets(self) -> float:
        """Return how many times the whole source would fill the budget."""
        if not self.bytes:
            return 0
        scale = self.bytes / max(1, sum(each.size for each in self._probes))
        use = Budget(*(scale * sum(x) for x in zip(*(x.use for x in self._probes), strict=True)))
        use = use._replace(files=self.files)
        return max(x / y for x, y in zip(use, self._most, strict=True))

    def excerpts(self, budget: float = 1) -> list[SampledFile]:
        """Take the sample with this share of the budget. The files are sorted by name."""
        wanted = self.bytes * budget / max(budget, self.budgets())
        chosen, found, reach = self._chosen(wanted), [], 1.0
        for number, file in enumerate(self._files()):
            if not (pieces := chosen.get(number)):
                continue
            (taken, every), path = pieces, self._folder / str(number)
            if taken < every and (cutter := _cutter(file)):
                cut = cutter(file, taken / every, max(taken, LEAST_PIECES), path)
                # Only its suffix shows that codec, and the pieces are unpacked.
                is_renamed = file.codec and file.codec.name == "zlib"
                name = file.name.removesuffix(".deflate").removesuffix(".zz")
                size = cut.share * file.size
                name = name if is_renamed else file.name
                found.append(SampledFile(name, path, size, cut.lengths, file.size))
                reach = min(reach, cut.reach) if every > len(chosen) * STRETCHES else reach
            else:
                found.append(SampledFile(file.name, _on_disk(file, path), file.size))
        if reach < 1:
            progress.warn(
                f"The sample of {found[0].name} comes from its first {reach:.0%}, since that file "
                "can only be read from its start. If its later rows differ, split it into several."
            )
        return sorted(found, key=lambda each: each.name)

    def _chosen(self, wanted: float) -> dict[int, tuple[int, int]]:
        """Return for each chosen file's number how many pieces to take, and out of how many."""
        share = wanted / max(1, sum(size for _, size in self._listed)) if wanted else 1
        chosen, passed = {}, 0
        for number, (_, size) in sorted(enumerate(self._listed), key=lambda each: each[1][0]):
            every = math.ceil(size * STRETCHES / wanted) if size else 0
            if taken := sum(is_taken(at, share) for at in range(passed, passed + every)):
                chosen[number] = taken, every
            passed += every
        return chosen

    def _held(self) -> list[SampledFile]:
        """Read the stream, and hold evenly spread files of it that fill the budget."""
        held: list[tuple[float, SampledFile]] = []
        size, limit = 0.0, 1.0
        for number, file in enumerate(self._files()):
            self.files, self.bytes = number + 1, self.bytes + file.size
            if is_taken(number, limit):
                path = _on_disk(file, self._folder / f"held-{number}")
                rank = number * GOLDEN_RATIO % 1
                heapq.heappush(held, (-rank, SampledFile(file.name, path, file.size)))
                size += file.size
            while len(held) > LEAST_HELD and size - held[0][1].bytes > self._most.bytes:
                rank, dropped = heapq.heappop(held)
                size, limit = size - dropped.bytes, -rank
                (self._folder / dropped.path.name).unlink(missing_ok=True)
        return sorted(excerpt for _, excerpt in held)


def shared_out(inventories: Sequence[Inventory]) -> list[list[SampledFile]]:
    """Take each table's sample. The largest table gets a whole budget, and the others less."""
    largest = max([1, *(each.budgets() for each in inventories)])
    return [each.excerpts(max(LEAST_BUDGET, each.budgets() / largest)) for each in inventories]


def _cutter(file: SourceFile) -> Callable[[SourceFile, float, int, Path], cutting.Cut] | None:
    if file.kind in containers.FORMATS:
        return cutting.of_container
    return cutting.of_text if file.kind in probes.LINE_FORMATS else None


def _on_disk(file: SourceFile, path: Path) -> Path:
    """Return the file's own path, or else copy the file to `path`."""
    if file.is_on_disk:
        return Path(file.content.name)
    with read_errors(file.name), path.open("wb") as copy:
        if file.codec:  # its first bytes were read
            file.content.seek(0)
        shutil.copyfileobj(file.content, copy)
    return path
