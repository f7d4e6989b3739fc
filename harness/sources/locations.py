"""Finds each table's source files."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from harness.errors import InputError
from harness.sources import streams
from harness.sources.file import SourceFile
from harness.sources.listing import HIDDEN, LeftOut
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
        of_table = f" of {self.table.name}" if self.workload.definition.has_several_tables else ""
        return str(self.path or f"generated files{of_table} ({self.scale})")

    def each(self, left_out: LeftOut) -> Iterator[SourceFile]:
        if self.path:
            # Each table's folder may have a `part-0`.
            is_shared = self.workload.definition.has_several_tables and self.path.is_dir()
            files = streams.stored(self.path, left_out, f"{self.path.name}/" if is_shared else "")
        else:
            which = [] if self.table.has_whole_source else [self.table.name]
            files = streams.generated(self.workload, self.scale, *which)
        numbers = count()
        for file in files:
            if not file.is_data or is_taken(next(numbers), self.share):
                yield file


def is_taken(number: int, share: float) -> bool:
    """Return whether a file is in the sample. Samples are nested, and follow no period."""
    return number * GOLDEN_RATIO % 1 < share


def source_files(
    workload: Workload, source: Path | None, scale: str | None = None
) -> list[TableFiles]:
    """Return each table's files, given --source and --scale. Tables on the cluster have none."""
    definition = workload.definition
    tables = [table for table in definition.tables if not table.table]
    has_own_path = any(table.source and not table.has_whole_source for table in tables)
    is_named = source or definition.source or has_own_path
    if scale or not is_named:
        return [TableFiles(workload, table, None, scale or "small") for table in tables]
    root = source or workload.folder / (definition.source or "")
    return [TableFiles(workload, table, _within(root, table)) for table in tables]


def entries(folder: Path) -> dict[str, list[Path]]:
    """Return the subfolders, data files and archives, by the table name that each would have."""
    found: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        stem = path.name if path.is_dir() else streams.stem(path.name)
        if stem and not HIDDEN.search(path.name):
            found.setdefault(words(stem), []).append(path)
    return found


def entry(folder: Path, name: str, found: dict[str, list[Path]]) -> Path:
    paths = found.get(words(name), [])
    if not paths:
        raise InputError(
            f"{folder} has no file or folder for the table {name}. Add one, such as {name}.csv, "
            "or give the table a `source` in workload.yaml."
        )
    if len(paths) > 1:
        raise InputError(
            f"The table {name} could be {paths[0].name} or {paths[1].name} in {folder}. Put all of "
            "the table's files into one folder, or move the other entry away."
        )
    return paths[0]


def _within(root: Path, table: TableDefinition) -> Path:
    if table.has_whole_source:
        return root
    if not root.is_dir():
        raise InputError(
            f"{root} is not a folder. This workload needs a folder with a file or subfolder for "
            "each table. For a single table, set the table's `source` to `.` in workload.yaml."
        )
    return root / table.source if table.source else entry(root, table.name, entries(root))
