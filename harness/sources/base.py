"""The interface of a source, and what reading a source gives."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from harness.cluster.workspace import HadoopWorkspace
from harness.formats.base import BuiltTable
from harness.needs import Need
from harness.results.model import Dataset
from harness.sql.spec import Spec
from harness.verify.reference import Reference
from harness.workload.table import TableDefinition


@dataclass(frozen=True)
class ReadOptions:
    scratch: Path  # a folder that lasts until the starting layout is stored
    rejects_file: Path  # shared by all tables
    max_rejects: float


class LocalFile(NamedTuple):
    path: Path  # compressed with LZ4
    partition: tuple[object, ...] = ()
    suffix: str = ""


@dataclass(frozen=True)
class LocalRows:
    """A table's rows, or a sample of them, in one Parquet file."""

    definition: TableDefinition
    original: Spec | None
    parquet: Path
    lengths: Sequence[int]  # of each file's rows, or of each piece of a large file
    total_rows: int
    total_bytes: int  # of the starting layout
    total_files: int
    names: Sequence[str] = ()  # of the files, unless they are in the order of their names
    file_sizes: Sequence[float] = ()  # if there are pieces, for each the size of its whole file


@dataclass(frozen=True)
class SourceTable:
    """A table whose source has been read and accepted."""

    definition: TableDefinition
    dataset: Dataset
    reference: Reference
    read_seconds: float
    original: Spec | None = None  # the definition of the user's table, or of files kept as they are
    plain_keys: frozenset[str] = frozenset()  # the partition keys of the user's table
    settings: Mapping[str, object] = field(default_factory=dict)  # Hive needs these to read it
    compactions: Sequence[str] = ()  # the statements that merge a transactional table's deltas
    # The starting layout is either made of these files, or is a table that exists already.
    files: Sequence[LocalFile] = ()
    describe_existing: Callable[[], BuiltTable] | None = None
    # A sample is taken either from these rows, or on this workspace's cluster.
    rows: LocalRows | None = None
    workspace: HadoopWorkspace | None = None

    @cached_property
    def has_line_ends(self) -> bool:
        texts = (x for x in self.definition.columns if x.type.startswith(("string", "varchar")))
        tests = [rf"`{column.name}` RLIKE '[\\n\\r]'" for column in texts]
        query = f"SELECT 1 FROM `{self.definition.name}` WHERE {' OR '.join(tests)} LIMIT 1"
        return bool(tests and self.reference.row(query, "the line ends"))


class Source(Protocol):
    needs: set[Need]

    def read(self, options: ReadOptions) -> SourceTable:
        """Read one table's rows, and raise an error if they cannot be used."""


def combined(name: str, tables: list[Dataset]) -> Dataset:
    """Add up the figures of a workload's tables."""
    if len(tables) == 1:
        return tables[0].model_copy(update={"name": name})
    fingerprints = sorted((table.name, table.fingerprint) for table in tables)
    filters = [f"{table.filter} ({table.name})" for table in tables if table.filter]
    return Dataset(
        name=name,
        origin=tables[0].origin,
        kept_format=next(filter(None, (table.kept_format for table in tables)), None),
        fingerprint=hashlib.sha256(str(fingerprints).encode()).hexdigest(),
        files=sum(table.files for table in tables),
        bytes=sum(table.bytes for table in tables),
        rows=sum(table.rows for table in tables),
        rejected_rows=sum(table.rejected_rows for table in tables),
        files_without_header=[file for table in tables for file in table.files_without_header],
        skipped_files=[file for table in tables for file in table.skipped_files],
        table=", ".join(table.table for table in tables if table.table) or None,
        filter="; ".join(filters) or None,
        is_outside_hdfs=any(table.is_outside_hdfs for table in tables),
        deltas=sum(table.deltas for table in tables),
        unseen=[text for table in tables for text in table.unseen],
        tables=tables,
    )
