"""Fills the starting layout's table, with one file for each source file."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pyarrow as pa

from harness.connect.filesystem import FileSystem
from harness.formats import encoded_keys
from harness.formats.base import TableFormat
from harness.formats.hive.folders import escaped
from harness.formats.table import TablePlan
from harness.layouts.base import Fill
from harness.progress import Update
from harness.sources.base import LocalFile
from harness.sql.partitions import DEFAULT_PARTITION

THREADS = 6
PIECE_BYTES = 4 * 2**20


def upload(
    local: Sequence[LocalFile], table: TablePlan, files: FileSystem, format: TableFormat
) -> Fill:
    def send(number: int, file: LocalFile) -> None:
        folder = _folder(table, _keys(table, file.partition))
        with pa.input_stream(file.path, compression="lz4") as stream:
            pieces = iter(lambda: stream.read(PIECE_BYTES), b"")
            files.write(f"{folder}/part-{number:06d}{file.suffix}", pieces)

    def run(update: Update) -> None:
        pool = ThreadPoolExecutor(THREADS)
        try:
            for done, _ in enumerate(pool.map(send, range(len(local)), local), 1):
                update(f"{done:,} of {len(local):,} files")
        finally:
            pool.shutdown(cancel_futures=True)
        if table.keys:
            every = (_keys(table, each) for each in {file.partition for file in local})
            filled = (x for x in every if DEFAULT_PARTITION not in x.values())
            format.add_partitions(table, {_folder(table, keys): keys for keys in filled})

    return Fill(run)


def _keys(table: TablePlan, partition: tuple[object, ...]) -> dict[str, str]:
    """Spell the keys as the metastore does. Only files without rows have an unencoded NULL."""
    keys = {}
    for key, name, value in zip(table.storage.partition_by, table.keys, partition, strict=True):
        text, is_encoded = _text(value), key in table.partitions.encoded
        keys[name] = (encoded_keys.encoded(text) if is_encoded else text) or DEFAULT_PARTITION
    return keys


def _folder(table: TablePlan, keys: dict[str, str]) -> str:
    return "/".join([table.place.location, *(f"{name}={escaped(x)}" for name, x in keys.items())])


def _text(value: object) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)
