"""Finds what a copy's files and the table's files tell of sizes, where they can be opened."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet

from harness.connect import describe
from harness.connect.hive import Hive
from harness.errors import HarnessError
from harness.formats.hive import codecs
from harness.sources import containers
from harness.sources.sampling.cluster.copies import TemporaryCopy
from harness.sources.table_files import ListedFile
from harness.sql.spec import Spec
from harness.workload.table import ClusterTable

MOST_OPENED = 8
UNREADABLE = (HarnessError, pa.ArrowException, OSError)


def few(addresses: list[str]) -> list[str]:
    return addresses[:: -(-len(addresses) // MOST_OPENED)]


def column_bytes(files: Mapping[str, ListedFile]) -> Counter[str]:
    """Add up each column's compressed size in Parquet files. Give none if a file is closed."""
    found = Counter[str]()
    with suppress(*UNREADABLE):
        for file in files.values():
            footer = pyarrow.parquet.read_metadata(file.open())
            for group in map(footer.row_group, range(footer.num_row_groups)):
                for chunk in map(group.column, range(group.num_columns)):
                    found[chunk.path_in_schema.partition(".")[0]] += chunk.total_compressed_size
        return found
    return Counter()


def codec(spec: Spec, copy: TemporaryCopy, files: Mapping[str, ListedFile]) -> str:
    with suppress(*UNREADABLE):
        if largest := max(files.values(), key=lambda each: each.size, default=None):
            return codecs.of_largest({largest.path: largest.size}, spec.format, largest.system)
    return codecs.assumed(copy.stretches[0].file, spec.format)


def bytes_per_row(
    hive: Hive, own: ClusterTable, spec: Spec, copy: TemporaryCopy, files: Mapping[str, ListedFile]
) -> float | None:
    """Return the stored size of a row, from the best evidence that there is."""
    if not copy.stopped:
        size = sum(each.bytes for each in copy.strata)
        return size / sum(each.rows for each in copy.stretches)
    if files and spec.format in containers.FORMATS:
        with suppress(*UNREADABLE):
            rows = sum(
                containers.opened(spec.format, x.open(), x.path).rows for x in files.values()
            )
            return sum(each.size for each in files.values()) / rows
    steps = sum(each.rows - 1 for each in copy.stretches)
    is_plain_text = (spec.format, spec.codec) == ("text", "none")
    if steps and (is_plain_text or spec.format in ("sequencefile", "avro", "rcfile")):
        return sum(each.last_offset - each.offset for each in copy.stretches) / steps or None
    stated = describe.document(hive, own.name)["tableInfo"]["parameters"]
    rows, size = (int(stated.get(name, 0)) for name in ("numRows", "totalSize"))
    return size / rows if min(rows, size) > 0 else None
