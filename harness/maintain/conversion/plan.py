"""Works out what a table would become and which values it would lose, and changes nothing."""

from dataclasses import dataclass, replace

from harness import progress
from harness.errors import TableRefusedError
from harness.formats.hive import codecs, ddl
from harness.formats.table import Partitions, Place, TablePlan
from harness.layouts.writers import OPEN_FILES_PER_WRITER
from harness.maintain import owners, refusals
from harness.maintain.conversion import audit, versions
from harness.maintain.conversion.audit import Audit
from harness.maintain.files.base import in_parallel
from harness.maintain.files.listing import data_of, joined, size_of
from harness.maintain.files.web import path_of
from harness.maintain.journal import Version
from harness.maintain.table import UserTable
from harness.maintain.work.tasks import Runner
from harness.sql.spec import Spec
from harness.workload.columns import Column
from harness.workload.layout import Storage
from harness.workload.table import TableDefinition


@dataclass(frozen=True)
class Rewrite:
    """Some of a table's files, and the layout in which Hive writes their rows."""

    source: Version
    where: str  # selects just those files' rows
    layout: TablePlan
    spec: Spec  # of the new files
    audit: Audit

    @property
    def bytes(self) -> int:
        return size_of(self.source.files)


@dataclass(frozen=True)
class ConversionPlan:
    before: Version
    rewrite: Rewrite
    fallback_reason: str | None


def inspect(table: UserTable) -> Version:
    """Refuse what cannot be converted, before any file is read."""
    refusals.require_convertible(table)
    require_files(table, before := versions.current(table))
    owners.require_no_other_table(table.name, {"": [table.folder]}, table.folder_owners())
    return before


def require_files(table: UserTable, before: Version) -> None:
    refusals.require_untracked(table, [], [before.files])
    if not size_of(before.files):
        raise TableRefusedError(f"{table.name} has no files. Nothing was changed.")


def make(
    table: UserTable, before: Version, storage: Storage, runner: Runner, accepts_loss: bool
) -> ConversionPlan:
    layout = layout_of(table, storage, with_codec(table, before, table.folder))
    spec = ddl.spec_of(layout)
    require_keepable_protections(table, before, spec)
    with progress.step(f"Reading the files of {table.name}"):
        found = audit.audit_files(runner, before, table.folder, before.spec.types, spec.format)
    audit.require_accepted(table.name, found, accepts_loss)
    rewrite = Rewrite(before, "true", layout, spec, found)
    return ConversionPlan(before, rewrite, runner.fallback_reason)


def with_codec(table: UserTable, version: Version, folder: str) -> Spec:
    """Return the definition with its codec, which only the files show."""
    sizes = {path_of(f"{folder}/{name}"): x.size for name, x in data_of(version.files).items()}
    codec = "none"
    if any(sizes.values()):
        try:
            codec = codecs.of_largest(sizes, version.spec.format, table.hdfs)
        except (OSError, ValueError, IndexError):  # the audit names a file that cannot be read
            codec = codecs.assumed(min(sizes), version.spec.format)
    return replace(version.spec, codec=codec)


def layout_of(table: UserTable, storage: Storage, original: Spec) -> TablePlan:
    """Return the layout with all of the table's columns, including those the workload omits."""
    columns = [Column.model_construct(name=name, type=x) for name, x in original.types.items()]
    definition = TableDefinition.model_construct(
        name=table.own.short_name, table=table.own, columns=columns
    )
    if objection := definition.objection(storage):
        raise TableRefusedError(f"{table.name} has no derived columns, so the layout {objection}.")
    # The number of partitions is unknown, so assume enough to make each writer sort by the keys.
    many = Partitions(((),) * (OPEN_FILES_PER_WRITER + 1)) if storage.keys else Partitions()
    return TablePlan(
        definition,
        storage.model_copy(update={"partitioning": "dynamic"}),
        Place("", "", ""),
        table.name,
        many,
        ends_empty=storage.format in ("text", "sequencefile"),
        original=original,
    )


def require_keepable_protections(table: UserTable, before: Version, spec: Spec) -> None:
    """Refuse if rows would lose their permissions or storage policies in the new folders."""
    folders = [joined(table.folder, place.folder) for place in before.places]
    own, *others = in_parallel(table.hdfs.protection, map(path_of, [table.folder, *folders]))
    for folder, protection in zip(folders, others, strict=True):
        if protection.erasure_coding != own.erasure_coding:
            raise TableRefusedError(
                f"{table.name} was not changed, because {folder} has an erasure coding policy of "
                "its own, and Hive writes every new partition with the table's."
            )
        if list(spec.keys) != list(before.spec.keys) and protection != others[0]:
            raise TableRefusedError(
                f"{table.name} was not changed, because {folders[0]} and {folder} differ in owner, "
                "permissions, ACL or storage policy, and the new partitions would mix their rows. "
                "Give both folders the same settings, or keep the partition keys."
            )
