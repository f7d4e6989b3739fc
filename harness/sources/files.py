"""Reads a table from files on this machine."""

import os
import time
import weakref
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PosixPath
from uuid import uuid4

import psutil

from harness import paths
from harness.formats.hive import file_formats, kept_files
from harness.needs import Need
from harness.sources.base import LocalRows, ReadOptions, SourceTable
from harness.sources.locations import TableFiles
from harness.sources.reading import Reading
from harness.sources.spool import Spool
from harness.verify.duckdb_reference import DuckDbReference, LocalTable


class FileSource:
    def __init__(self, files: TableFiles) -> None:
        self._files, table = files, files.table
        wanted = {
            Need.UPLOAD: True,
            Need.OTHER_START: table.files.are_kept or bool(table.start_keys),
            Need.JSON_SERDE: table.files.format == "jsonl",
        }
        self.needs = {need for need, is_wanted in wanted.items() if is_wanted}

    def read(self, options: ReadOptions) -> SourceTable:
        table, started = self._files.table, time.perf_counter()
        (folder := options.scratch / table.name).mkdir()
        with closing(Spool(folder, table)) as spool:
            reading = Reading(self._files, options.rejects_file, spool)
        seconds = time.perf_counter() - started
        reading.require_usable(options.max_rejects)
        files = spool.files()
        parquet = _kept(spool.parquet)
        with closing(DuckDbReference([LocalTable(table, parquet)])) as reference:
            if table.derived:
                purpose = f"the derived columns of {table.name}"
                reference.rows(f"SELECT * FROM `{table.name}` LIMIT 0", purpose)
        original = kept_files.spec(table, spool.codec) if table.files.are_kept else None
        settings = file_formats.needed_settings(original)
        if reading.tally.has_unstated_gregorian:
            settings |= kept_files.GREGORIAN
        names, lengths = [each.name for each in spool.counts], list(spool.counts.values())
        totals = sum(lengths), spool.bytes, len(files)
        rows = LocalRows(table, original, parquet, lengths, *totals, names)
        read = SourceTable(table, reading.dataset, reference, seconds, original, settings=settings)
        return replace(read, files=files, rows=rows)


class _KeptPath(PosixPath):
    """A path that, unlike `Path`, can be weakly referenced."""


def _kept(parquet: Path) -> Path:
    """Move the rows out of the scratch folder, and delete them once no reference holds the path."""
    for stale in paths.home().glob(paths.KEPT_ROWS.format("*")):
        if not psutil.pid_exists(int(stale.suffixes[0][1:].partition("-")[0])):
            stale.unlink()
    parquet.chmod(0o600)
    kept = parquet.rename(paths.home() / paths.KEPT_ROWS.format(f"{os.getpid()}-{uuid4().hex}"))
    weakref.finalize(held := _KeptPath(kept), kept.unlink, missing_ok=True)
    return held
