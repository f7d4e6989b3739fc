"""Converts a large table some partitions at a time, so that a killed command loses one batch.

The table still switches to all batches at once, since Spark reads every partition in the table's
format. A conversion that is rolled back keeps its proved batches, and the next one takes them over.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from harness.maintain.conversion import audit, versions, writing
from harness.maintain.conversion.plan import Rewrite
from harness.maintain.files.listing import Listing, data_of, parent
from harness.maintain.journal import Conversion, ConvertedBatch, PartitionFolder, Version
from harness.maintain.state_folder import StateFolder
from harness.maintain.table import UserTable
from harness.maintain.work import tasks
from harness.maintain.work.tasks import Runner
from harness.sql.partitions import within

# A condition finds a partition by its values as text, which other types may spell differently.
PLAIN_KEYS = ("string", "varchar", "date", *versions.WHOLE_NUMBERS)


@dataclass
class BatchWriter:
    table: UserTable
    state: StateFolder
    runner: Runner
    rewrite: Rewrite
    most_bytes: int

    def __post_init__(self) -> None:
        self._source = self.rewrite.source
        self._files = versions.by_place(self._source)

    def write(self, change: Conversion) -> Version:
        """Fill the change's `incoming` folder with proved files."""
        keys, filled = self._source.spec.keys, [x for x in self._source.places if self._of([x])]
        can_cut = list(keys) == list(self.rewrite.spec.keys) and all(
            type.startswith(PLAIN_KEYS) for type in keys.values()
        )
        if not can_cut or len(list(self._cut(filled))) < 2:
            writer = writing.RowWriter(self.table, self.runner, self.rewrite)
            return writer.write(change, change.incoming)
        change.recipe = self._recipe()
        self._take_over(change)
        done = {place.folder for batch in change.batches for place in batch.places}
        for places in self._cut([x for x in filled if x.folder not in done]):
            change.batches.append(self._converted(change, places))
            self.state.save()
        return self._joined(change)

    def _cut(self, places: list[PartitionFolder]) -> Iterator[list[PartitionFolder]]:
        """Keep together the folders that Hive writes as one, such as `month=01` and `month=1`."""
        groups = [list(x) for _, x in groupby(sorted(places, key=self._identity), self._identity)]
        for part in tasks.parts(groups, self._of, self.most_bytes):
            yield [place for group in part for place in group]

    def _converted(self, change: Conversion, places: list[PartitionFolder]) -> ConvertedBatch:
        table, whole, folder = self.table, self.rewrite, _next_folder(change)
        source = Version(spec=self._source.spec, places=places, files=self._of(places))
        found = audit.audit_files(
            self.runner, source, table.folder, whole.audit.columns, whole.spec.format
        )
        # What the whole table holds decides how times are written, so that all batches agree.
        found = replace(found, found=whole.audit.found, needs_int96=whole.audit.needs_int96)
        keys = source.spec.keys
        where = within(keys, [dict(zip(keys, self._identity(x), strict=True)) for x in places])
        part = replace(whole, source=source, where=where, audit=found)
        written = writing.RowWriter(table, self.runner, part).write(change, folder)
        writing.protect(table, source, folder, written)
        return ConvertedBatch(folder=folder, places=places, source=source.files, written=written)

    def _take_over(self, change: Conversion) -> None:
        """Take the batches of earlier attempts, if their old and their new files are unchanged."""
        present = {place.folder: place for place in self._source.places}
        for earlier in filter(self.state.owns, self.state.journal.changes):
            if earlier is change or not (isinstance(earlier, Conversion) and earlier.batches):
                continue
            for batch in earlier.batches if earlier.recipe == change.recipe else []:
                (now,) = self.table.files.listings([batch.folder], finds_open=False)
                if (
                    all(present.get(place.folder) == place for place in batch.places)
                    and self._of(batch.places) == batch.source
                    and data_of(now) == data_of(batch.written.files)
                ):
                    self.table.files.rename(batch.folder, folder := _next_folder(change))
                    change.batches.append(batch.model_copy(update={"folder": folder}))
            earlier.batches, earlier.until = [], 0  # what is left of it has expired
            self.state.save()

    def _joined(self, change: Conversion) -> Version:
        files, batches = self.table.files, change.batches
        for batch in batches:
            for place in batch.written.places:
                files.make_folder(parent(new := f"{change.incoming}/{place.folder}"))
                files.rename(f"{batch.folder}/{place.folder}", new)
            files.remove(batch.folder)
        (listing,) = files.listings([change.incoming], finds_open=False)
        places = [place for batch in batches for place in batch.written.places]
        return Version(spec=batches[0].written.spec, places=places, files=listing)

    def _recipe(self) -> str:
        rewrite = self.rewrite
        parts = self._source.spec, rewrite.spec, rewrite.layout.storage, rewrite.audit.wants_int64
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    def _of(self, places: list[PartitionFolder]) -> Listing:
        return {name: x for place in places for name, x in self._files[place.folder].items()}

    def _identity(self, place: PartitionFolder) -> versions.Identity:
        return versions.identity(self._source.spec, place)


def _next_folder(change: Conversion) -> str:
    return f"{change.work}/batch-{len(change.batches)}"
