"""Lists the files of a source. A file that several links lead to is listed once."""

import glob
import os
import re
import stat
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from harness.errors import InputError
from harness.sources import limits

HIDDEN = re.compile(r"(?:^|/)(?:_|\.(?!\.?(?:/|$))|~\$|(?:Thumbs\.db|desktop\.ini)$)")
# Such a folder also holds files whose rows were deleted or replaced.
TABLE_LOGS = {
    "a Delta Lake table": r"_delta_log",
    "a Hudi table": r"\.hoodie",
    "an Iceberg table": r"metadata/[^/]*\.metadata\.json",
    "a transactional Hive table": r"(?:delete_)?delta_\d{7,}_\d{7,}[^/]*|base_\d{7,}[^/]*(?=/)",
}
_TABLE_LOG = re.compile(f"(?:^|/)(?:({')|('.join(TABLE_LOGS.values())}))(?:/|$)")


class Listed(NamedTuple):
    path: str
    name: str  # relative to the source's folder
    is_named: bool  # whether the source names the file itself, and not just its folder
    is_link: bool
    status: os.stat_result


class Repeat(NamedTuple):
    name: str
    same_as: str

    def __str__(self) -> str:
        return shown(f"{self.name} (the same as {self.same_as})")


@dataclass
class LeftOut:
    repeats: list[Repeat] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)

    def hides(self, name: str) -> bool:
        """Record and skip names that start with `_` or `.`, as Hadoop does, and system files."""
        if log := _TABLE_LOG.search(name):
            raise InputError(
                f"{shown(name)} is part of {list(TABLE_LOGS)[(log.lastindex or 1) - 1]}, whose "
                "data files may still hold deleted rows. Export the table's rows, or use --table."
            )
        if HIDDEN.search(name):
            self.hidden.append(shown(name))
            return True
        return False


class Listing:
    def __init__(self, source: Path, is_read: Callable[[Listed], bool], left_out: LeftOut) -> None:
        """List the files. Only those that `is_read` accepts count as duplicates of each other."""
        self._left_out, self._repeats = left_out, set[Repeat]()
        if source.exists():
            self._root, matches = source if source.is_dir() else source.parent, [source]
        else:
            self._root = next(parent for parent in source.parents if parent.exists())
            found = set(self._glob(self._root, source.relative_to(self._root).parts))
            matches = [x for x in sorted(found, key=str) if not left_out.hides(self._name(x))]
        if not matches:
            raise InputError(f"{source} does not exist. Give a file, folder, glob or archive.")
        listed = list(islice(self._files(matches), limits.FILES + 1))
        limits.check_files(len(listed), source)
        repeated = self._repeated([each for each in listed if is_read(each)])
        self.files = [each for each in listed if each.path not in repeated]
        left_out.repeats += sorted(self._repeats)

    def _glob(self, folder: Path, parts: tuple[str, ...]) -> Iterator[Path]:
        """Match as `glob` does, but without letting `**` follow a loop of links."""
        if not parts:
            yield folder
        elif parts[0] == "**" and parts[1:]:
            for below, _ in self._walk(folder, {}) if folder.is_dir() else []:
                yield from self._glob(below, parts[1:])
        else:
            for name in glob.glob(parts[0], root_dir=folder):  # noqa: PTH207
                yield from self._glob(folder / name, parts[1:])

    def _files(self, matches: list[Path]) -> Iterator[Listed]:
        visited: dict[object, Path] = {}
        seen = set()  # a glob may match a folder, and then each file in it
        for match in sorted(matches, key=Path.is_symlink):
            if stat.S_ISDIR((status := match.stat()).st_mode):
                files = (file for _, files in self._walk(match, visited) for file in files)
            else:
                named = Listed(str(match), self._name(match), True, match.is_symlink(), status)
                files = (file for file in [named])
            for file in files:
                if file.name not in seen:
                    seen.add(file.name)
                    yield file

    def _walk(self, top: Path, visited: dict[object, Path]) -> Iterator[tuple[Path, list[Listed]]]:
        """Yield each folder once, with its files. Links come last, so real names are preferred."""
        pending = deque([top])
        while pending:
            folder = pending.popleft()
            if first := visited.get(identity := _identity(str(folder), folder.stat())):
                if first != folder:
                    self._repeats.add(Repeat(f"{self._name(folder)}/", f"{self._name(first)}/"))
                continue
            visited[identity] = folder
            above = "" if folder == self._root else f"{self._name(folder)}/"
            every = sorted(os.scandir(folder), key=lambda each: each.name)
            entries = [each for each in every if not self._left_out.hides(above + each.name)]
            files = (each for each in entries if not each.is_dir())
            own = [Listed(x.path, above + x.name, False, x.is_symlink(), x.stat()) for x in files]
            yield folder, own
            folders = [each for each in entries if each.is_dir()]
            pending.extendleft(Path(x.path) for x in reversed(folders) if not x.is_symlink())
            pending.extend(Path(x.path) for x in folders if x.is_symlink())

    def _repeated(self, files: list[Listed]) -> set[str]:
        """Return the duplicates. A real name is kept over a link, as its suffix is reliable."""
        kept: dict[object, Listed] = {}
        repeated = set()
        for each in sorted(files, key=lambda each: each.is_link):
            if (first := kept.setdefault(_identity(each.path, each.status), each)) is not each:
                self._repeats.add(Repeat(each.name, first.name))
                repeated.add(each.path)
        return repeated

    def _name(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()


def shown(name: str) -> str:
    """Replace the bytes of a file name that are not valid text."""
    return name.encode(errors="replace").decode()


def _identity(path: str, status: os.stat_result) -> object:
    # Some network and FUSE file systems have no inode numbers.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
