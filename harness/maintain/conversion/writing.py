"""Has Hive write rows in another layout into a work folder, and proves the new files."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from harness import progress
from harness.connect import catalog
from harness.connect.catalog import HiveCatalog
from harness.errors import CheckFailedError, HarnessError
from harness.formats.hive import ddl, file_formats, inheritance
from harness.layouts import hive as builder
from harness.maintain import checksums
from harness.maintain.compaction import names
from harness.maintain.conversion import audit, versions
from harness.maintain.conversion.plan import Rewrite
from harness.maintain.files import protections
from harness.maintain.files.base import in_parallel
from harness.maintain.files.listing import data_of, files_of, joined, parent, relative, urls
from harness.maintain.journal import Conversion, PartitionFolder, Version
from harness.maintain.table import UserTable, settings_of, skipped_lines, spec_of
from harness.maintain.work.tasks import Runner, Task

SETTINGS = {
    "hive.cbo.enable": "true",
    "hive.stats.estimate": "true",
    # Other readers assume the Gregorian calendar for old dates, unless they know Hive's footers.
    "hive.parquet.date.proleptic.gregorian": "true",
    "orc.proleptic.gregorian": "true",
}
FOR_FAR_TIMES = {
    "hive.parquet.write.int64.timestamp": "true",
    "hive.parquet.timestamp.time.unit": "micros",
}
# With this extension, a job that still reads the folder as text fails instead of reading garbage.
# Readers of ORC and Parquet ignore the extension.
NOT_TEXT = ".deflate"


def staging_table(table: UserTable, change: Conversion) -> str:
    return f"{table.hive.address.database}.converting_{change.number}"


class RowWriter:
    def __init__(self, table: UserTable, runner: Runner, rewrite: Rewrite) -> None:
        self._table, self._hive, self._runner, self._rewrite = table, table.hive, runner, rewrite

    def write(self, change: Conversion, folder: str) -> Version:
        """Return the proved files, which lie in `folder`, with their partitions."""
        table, rewrite, staging = self._table, self._rewrite, staging_table(self._table, change)
        protections.like(table.hdfs, table.folder, folder)
        self._hive.run(ddl.create_table(staging, inheritance.for_measuring(rewrite.spec), folder))
        try:
            with progress.step(f"Rewriting the rows of {table.name}"):
                self._insert(staging)
            places = [
                PartitionFolder(values=each.values, folder=relative(each.location, folder) or "")
                for each in HiveCatalog(self._hive, staging).partitions()
            ]
            written = Version(spec=spec_of(self._hive, staging), places=places)
            with progress.step("Proving that the new files hold the same rows"):
                self._check_through_hive(staging)
                self._finish_files(change, folder, written)
                self._prove(folder, written)
        finally:
            with suppress(HarnessError):
                self._hive.run(f"DROP TABLE IF EXISTS {staging}")
        return written

    def _insert(self, staging: str) -> None:
        hive, rewrite, version = self._hive, self._rewrite, self._hive.version()
        engine = hive.setting("hive.execution.engine") or hive.address.engine
        hive.prefer(builder.settings(rewrite.layout, rewrite.bytes, engine, version) | SETTINGS)
        hive.prefer({"hive.stats.autogather": "false", "hive.stats.column.autogather": "false"})
        hive.set(file_formats.needed_settings(rewrite.source.spec))
        hive.set(FOR_FAR_TIMES if rewrite.audit.wants_int64 else {})
        source = self._table.quoted + ("" if rewrite.where == "true" else f" WHERE {rewrite.where}")
        for statement in builder.inserts(rewrite.layout, staging, source, version):
            hive.run(statement)
        hive.prefer(builder.BETWEEN_BUILDS | catalog.SETTINGS)

    def _check_through_hive(self, staging: str) -> None:
        rewrite, columns = self._rewrite, self._rewrite.audit.columns
        old = checksums.of_table(self._hive, self._table.quoted, columns, rewrite.where)
        new = checksums.of_table(self._hive, staging, columns)
        # Bytes that are not UTF-8 have another hash once they are replaced.
        compared = 1 if "encoding" in rewrite.audit.found else len(old)
        if old[:compared] != new[:compared]:
            raise self._failure("Hive reads different rows from the new files and the old files.")

    def _finish_files(self, change: Conversion, folder: str, written: Version) -> None:
        """Give the files their final names, and the header lines that the table skips."""
        table, spec = self._table, self._rewrite.spec
        (listing,) = table.files.listings([folder], finds_open=False)
        made = {name: name for name in data_of(listing)}
        if any(skipped := skipped_lines(spec)):
            keys = ("skip.header.line.count", "skip.footer.line.count")
            lines = dict(zip(keys, map(str, skipped), strict=True))
            written.spec = replace(written.spec, properties={**written.spec.properties, **lines})
            made = self._add_header(folder, written, made)
        was_text = self._rewrite.source.spec.format == "text"
        is_columnar = spec.format in ("orc", "parquet")
        ending = f".{spec.format}{NOT_TEXT}" if was_text and is_columnar else ""

        def rename(name: str) -> None:
            above, (stem, dot, codec) = parent(name), name.rpartition("/")[2].partition(".")
            final = f"{stem}{names.mark(change.number)}{dot}{codec}{ending}"
            table.files.rename(f"{folder}/{made[name]}", joined(folder, above, final))

        in_parallel(rename, made)
        (written.files,) = table.files.listings([folder], finds_open=False)

    def _add_header(self, folder: str, written: Version, made: Mapping[str, str]) -> dict[str, str]:
        given = settings_of(written.spec)
        is_csv = written.spec.serde and written.spec.serde.library.endswith("OpenCSVSerde")
        separator = given.get("separatorChar", ",") if is_csv else given.get("field.delim", "\x01")
        details: dict[str, object] = {"line": separator.join(written.spec.columns)}
        (listing,) = self._table.files.listings([folder], finds_open=False)
        files = urls(folder, {name: listing[name] for name in made}).items()
        tasks = [Task("frame", {url: x}, written.spec, parent(url), details) for url, x in files]
        framed = {}
        for name, answer in zip(made, self._runner.run(tasks), strict=True):
            if "problem" in answer:
                raise self._failure(f"The header lines could not be written. {answer['problem']}")
            framed[name] = joined(parent(name), answer["made"][0])
            self._table.files.remove(f"{folder}/{name}")
        return framed

    def _prove(self, folder: str, written: Version) -> None:
        old = self._rewrite.audit
        new = audit.audit_files(self._runner, written, folder, old.columns, written.spec.format)
        if difference := old.difference(new):
            raise self._failure(
                f"{difference} One cause is a row filter or a column mask, which hides data from "
                "SELECT: run the command as a user who has none. Others are a value that Hive "
                "misreads, or that the new layout cannot hold, such as an empty partition key."
            )

    def _failure(self, cause: str) -> CheckFailedError:
        return CheckFailedError(
            f"{self._table.name} was not changed, because the proof failed. {cause}"
        )


def protect(table: UserTable, before: Version, folder: str, written: Version) -> None:
    """Give each new partition the permissions of its old partition, or else of the fullest one."""
    hdfs, filled = table.hdfs, versions.by_place(before)
    same_keys = list(before.spec.keys) == list(written.spec.keys)
    old = {versions.identity(before.spec, x): x for x in before.places} if same_keys else {}
    usual = max(before.places, key=lambda place: len(filled[place.folder]), default=None)
    grouped = versions.by_place(written)

    def protect_place(place: PartitionFolder) -> None:
        assert usual  # a table with no partitions has had none written
        model = old.get(versions.identity(written.spec, place), usual)
        new, source = place.folder.split("/"), model.folder.split("/")
        for depth in range(1, len(new) + 1 if place.folder else 0):
            above = source if depth == len(new) else source[:depth]
            protections.like(hdfs, joined(table.folder, *above), joined(folder, *new[:depth]))
        if own := grouped[place.folder]:
            files = filled[model.folder] or filled[usual.folder]
            wanted = protections.strictest(hdfs, urls(table.folder, files))
            for name in files_of(own):
                protections.protect_file(hdfs, f"{folder}/{name}", wanted)

    in_parallel(protect_place, written.places)
