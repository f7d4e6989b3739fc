"""Reads the columns whose values are in a file's path: in `key=value` folders, or in its name."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError
from harness.sources.delimited import values
from harness.sources.parts import FileId, Part
from harness.sql.partitions import DEFAULT_PARTITION
from harness.workload.columns import Column
from harness.workload.table import TableDefinition


def folders(path: str) -> dict[str, str | None]:
    """Return the values of the path's `key=value` folders, by their keys in lower case."""
    found: dict[str, str | None] = {}
    for folder in path.split("/")[:-1] if "=" in path else []:
        key, equals, value = folder.partition("=")
        if key and equals:
            found[unquote(key).lower()] = None if value == DEFAULT_PARTITION else unquote(value)
    return found


def text(column: Column, path: str) -> str | None:
    if column.from_folder:
        if (key := column.from_folder.lower()) not in (found := folders(path)):
            raise InputError(
                f"{path} is not in a folder {column.from_folder}=VALUE, which the column "
                f"{column.name} needs. Move or exclude the file, or run `harness init` with "
                "--ignore-folders."
            )
        return found[key]
    if not (match := re.search(str(column.from_name), path.rpartition("/")[2])):
        raise InputError(
            f"The name of {path} does not match {column.from_name}, the pattern of the column "
            f"{column.name}. Rename the file, or exclude it with a glob."
        )
    return match[min(1, match.re.groups)]


def of_files(column: Column, files: Sequence[FileId]) -> pa.Array:
    texts = pa.array([text(column, file.name) for file in files], pa.string())
    converted = values.convert(column, texts)
    if not converted.fits.all():
        at = int(converted.fits.argmin())
        raise InputError(
            f"{files[at].name}: the path gives {column.name} the value {texts[at].as_py()!r}, "
            f"which is not {values.expectation(column)}. Rename the file, or correct workload.yaml."
        )
    return converted.values


def completed(part: Part, table: TableDefinition) -> pa.RecordBatch:
    """Fill in the columns that come from paths. Refuse a file whose own column disagrees."""
    rows = part.rows
    for at, column in enumerate(table.columns):
        if column.is_from_path:
            owners = np.repeat(np.arange(len(part.files)), part.counts)
            found = of_files(column, part.files).take(owners)
            if (row := pc.index(pc.not_equal(rows[at], found), True).as_py()) >= 0:
                raise InputError(
                    f"{part.files[owners[row]].name}: the column {column.name} has "
                    f"{rows[at][row]}, but the path says {found[row]}. To use the values in the "
                    "file, run `harness init` with --ignore-folders."
                )
            rows = rows.set_column(at, rows.schema.field(at), found)
    return rows
