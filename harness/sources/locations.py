"""Where each table's files are."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from harness.errors import HarnessError
from harness.sources import streams
from harness.sources.file import SourceFile
from harness.sources.listing import LeftOut, is_hidden
from harness.workload.catalog import Workload
from harness.workload.names import words
from harness.workload.table import TableDefinition

GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class TableFiles:
    workload: Workload
    table: TableDefinition
    path: Path | None  # None for generated files
    scale: str = "small"
    share: float = 1

    def __str__(self) -> str:
        of_table = f" of {self.table.name}" if self._is_one_of_several else ""
        return str(self.path or f"generated files{of_table} ({self.scale})")

    def each(self, left_out: LeftOut) -> Iterator[SourceFile]:
        numbers = count()
        for file in self._all(left_out):
            if not file.is_data or is_taken(next(numbers), self.share):
                yield file

    def _all(self, left_out: LeftOut) -> Iterator[SourceFile]:
        if not self.path:
            which = [] if self.table.has_whole_source else [self.table.name]
            return streams.generated(self.workload, self.scale, *which)
        # Each table's folder may have a `part-0`.
        folder = f"{self.path.name}/" if self._is_one_of_several and self.path.is_dir() else ""
        return streams.stored(self.path, left_out, folder)

    @property
    def _is_one_of_several(self) -> bool:
        return self.workload.definition.has_several_tables


def is_taken(number: int, share: float) -> bool:
    """Spread evenly, in step with no period such as the hour. A larger share takes them too."""
    return number * GOLDEN_RATIO % 1 < share


def source_files(
    workload: Workload, source: Path | None, scale: str | None = None
) -> list[TableFiles]:
    """`source` and `scale` are the command's options. Tables on the cluster have no files."""
    definition = workload.definition
    tables = [table for table in definition.tables if not table.table]
    has_own_path = any(table.source and not table.has_whole_source for table in tables)
    is_named = source or definition.source or has_own_path
    if scale or not is_named:
        return [TableFiles(workload, table, None, scale or "small") for table in tables]
    root = source or workload.folder / (definition.source or "")
    return [TableFiles(workload, table, _within(root, table)) for table in tables]


def entries(folder: Path) -> dict[str, list[Path]]:
    """Its folders, data files and archives, by the name that a query would give them."""
    found: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        stem = path.name if path.is_dir() else streams.stem(path.name)
        if stem and not is_hidden(path.name):
            found.setdefault(words(stem), []).append(path)
    return found


def entry(folder: Path, name: str, found: dict[str, list[Path]]) -> Path:
    paths = found.get(words(name), [])
    if not paths:
        raise HarnessError(
            f"{folder} has no file or folder for the table {name}. Add one, such as {name}.csv, "
            "or give the table a `source` in workload.yaml."
        )
    if len(paths) > 1:
        raise HarnessError(
            f"The table {name} may be {paths[0].name} or {paths[1].name} in {folder}. "
            "Put its files into one folder, or move the other away."
        )
    return paths[0]


def _within(root: Path, table: TableDefinition) -> Path:
    if table.has_whole_source:
        return root
    if not root.is_dir():
        raise HarnessError(
            f"{root} is not a folder. A workload of format 2 needs one, with a file or a "
            "folder for each table."
        )
    return root / table.source if table.source else entry(root, table.name, entries(root))
