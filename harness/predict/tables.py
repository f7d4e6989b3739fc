"""Predicts the size of one table in a storage, and the work of each scan of it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

import pyarrow as pa

from harness.engines.pushdown import Pushdown
from harness.formats.hive.file_formats import row_group_mb
from harness.predict import skipping
from harness.predict.arrangement import ROW_INDEX_STRIDE, Arrangement, Placement
from harness.predict.costs import TASK_BYTES, Work
from harness.predict.ranks import RankedSample
from harness.predict.reading import ColumnFiles, OrcFiles, ParquetFiles, RowFiles
from harness.predict.sample import TableSample
from harness.predict.scans import TableScan
from harness.predict.selection import Matches, Selector
from harness.predict.sizes import Trials
from harness.sql.filters import columns_in
from harness.workload.layout import Storage

CALL = re.compile(r"\w\(|\|\|")
TEXT_CODECS = {"zlib": "gzip", "bzip2": "gzip"}  # as Arrow compresses alike
TEXT_TRIAL_ROWS = 2000
MOST_TRIED_COLUMNS = 40  # that no query reads. They stand for the rest of a wider table


@dataclass(frozen=True)
class TableForecast:
    storage: Storage
    format: str
    codec: str
    bytes: float
    files: float
    partitions: float
    has_several_groups: bool
    work: Mapping[TableScan, Work]


class TableModel:
    def __init__(self, sample: TableSample, scans: Iterable[TableScan], rules: Pushdown) -> None:
        self.sample, self.ranked, self.scans = sample, RankedSample(sample), list(set(scans))
        self.matches, self.rules = Matches(self.ranked), rules
        self._derived = {each.name: each.expression for each in sample.definition.derived}
        self._sources = {name: columns_in(sql) for name, sql in self._derived.items()}

    @property
    def text_bytes(self) -> float:
        """The size of the rows as text, which is what writing them costs."""
        stored = (self.ranked.text_widths[each.name] for each in self.sample.definition.columns)
        return self.sample.total_rows * sum(stored)

    @property
    def present(self) -> Storage:
        """The starting layout, with the keys, buckets and order that the user's table has."""
        start, original = self.sample.definition.start, self.sample.original
        if not (original and self.sample.definition.table):
            return start
        known = self.sample.definition.types.__contains__
        arranged = {"partition_by": list(filter(known, original.keys))}
        return start.model_copy(update=arranged)

    def placement(self, storage: Storage) -> Placement:
        if storage == self.sample.definition.start:
            return Placement(tuple(self.present.partition_by), writers=0)
        return Placement.of(storage, self.ranked)

    def encoding(self, storage: Storage) -> tuple[str, str]:
        """Return the real file format and codec."""
        if storage.format == "table" and (original := self.sample.original):
            return original.format, original.codec
        return storage.format, storage.compression

    def forecasts(self, storages: Iterable[Storage], exact: bool) -> Iterator[TableForecast]:
        """Predict in no particular order. Only one arrangement is in memory at a time."""
        for placement, alike in groupby(sorted(storages, key=self.placement), self.placement):
            arrangement = Arrangement(self.ranked, placement)
            selector, trials = Selector(arrangement, self.matches), dict[tuple[str, ...], Trials]()
            for storage in alike:
                columns = tuple(self._stored(storage))
                if columns not in trials:
                    read = {x for scan in self.scans for x in self._columns(scan, storage)}
                    unread = [name for name in columns if name not in read]
                    unread = unread[:: 1 + len(unread) // MOST_TRIED_COLUMNS]
                    tried = [name for name in columns if name in read or name in unread]
                    trials[columns] = Trials(arrangement, tried, read)
                yield self._forecast(storage, arrangement, selector, trials[columns], exact)

    def _forecast(
        self,
        storage: Storage,
        arrangement: Arrangement,
        selector: Selector,
        trials: Trials,
        exact: bool,
    ) -> TableForecast:
        (format, codec), sample = self.encoding(storage), self.sample
        is_start, stored = storage == sample.definition.start, self._stored(storage)
        original = sample.original
        inherited = row_group_mb(original) if original and original.format == format else None
        group_mb = storage.row_group_mb or inherited
        files: RowFiles | ColumnFiles
        if format == "orc":
            sizes = trials.groups(format, codec, group_mb, exact)
            blooms = {x: trials.distinct(x, ROW_INDEX_STRIDE) for x in storage.bloom_filters}
            files = OrcFiles(arrangement, selector, sizes, blooms)
        elif format in ("parquet", "iceberg"):
            sizes = trials.groups("parquet", codec, group_mb, exact)
            files = ParquetFiles(arrangement, selector, sizes)
        else:
            files = RowFiles(arrangement, selector, self._row_bytes(storage, arrangement))
        size = float(files.file_bytes.sum() * arrangement.copies)
        if isinstance(files, ColumnFiles):
            widths = self.ranked.text_widths
            size *= sum(widths[name] for name in stored) / sum(widths[name] for name in sizes.data)
        # The size of the present files is known, and corrects what is read of them.
        scale = sample.total_bytes / size if is_start else 1
        work = {}
        for scan in self.scans:
            shown = self.present if is_start else storage
            skipped = skipping.of(scan, sample.definition, shown, format, self.rules)
            read = files.read(skipped, columns := self._columns(scan, storage))
            computed = (x for x in scan.columns if x not in shown.keyed_columns)
            calls = scan.calls + sum(len(CALL.findall(self._derived.get(x, ""))) for x in computed)
            is_text = isinstance(files, RowFiles)
            work[scan] = Work(
                format,
                codec,
                read.files,
                read.bytes * scale,
                values=read.rows * len(columns),
                calls=read.rows * calls,
                passed=sample.total_rows * self.matches.share(scan.conditions),
                tasks=read.file_bytes * scale / TASK_BYTES,
                text_bytes=self.text_bytes * read.rows / sample.total_rows if is_text else 0,
            )
        return TableForecast(
            storage,
            format,
            codec,
            size * scale,
            len(arrangement.starts) * arrangement.copies,
            arrangement.partitions if arrangement.placement.keys else 0,
            isinstance(files, ColumnFiles) and files.has_several_groups,
            work,
        )

    def _stored(self, storage: Storage) -> list[str]:
        is_start = storage == self.sample.definition.start
        in_folders = (self.present if is_start else storage).folder_columns
        names = [each.name for each in self.sample.definition.columns]
        names += [name for name in storage.keyed_columns if name in self._derived]
        return [name for name in names if name not in in_folders]

    def _columns(self, scan: TableScan, storage: Storage) -> set[str]:
        """Return the stored columns that the scan reads, also to compute derived ones."""
        read = set(scan.columns)
        for name in read & self._derived.keys() - set(storage.keyed_columns):
            read |= self._sources[name]
        return read.intersection(self._stored(storage))

    def _row_bytes(self, storage: Storage, arrangement: Arrangement) -> float:
        sample, widths, stored = self.sample, self.ranked.text_widths, self._stored(storage)
        start = sample.definition.start
        if self.encoding(storage) == self.encoding(start):
            kept = sum(widths[x] for x in stored) / sum(widths[x] for x in self._stored(start))
            return sample.total_bytes / sample.total_rows * kept
        plain, (_, codec) = sum(widths[name] for name in stored), self.encoding(storage)
        if codec == "none":
            return plain
        rows = sample.rows.select(stored).take(arrangement.order[:TEXT_TRIAL_ROWS]).to_pylist()
        text = "\n".join("\x01".join(map(str, row.values())) for row in rows).encode()
        return plain * len(pa.compress(text, TEXT_CODECS.get(codec, codec))) / len(text)
