"""Generates the HiveQL that builds a permanent table in a layout, beside the original."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from harness.connect import fair
from harness.engines.hive import HiveOnTez
from harness.formats.base import Origin
from harness.formats.hive import ddl, file_formats, inheritance
from harness.formats.table import TablePlan
from harness.layouts import changes, hive
from harness.results.model import DefinitionChange, Environment
from harness.sql.spec import Spec, comment, pairs, quoted, text

SETTINGS = {"hive.strict.checks.cartesian.product": "false"}  # the guard joins one row
# This only makes a benchmark's builds repeatable.
FOR_BENCHMARKS = "mapreduce.input.fileinputformat.list-status.num-threads"
COMPRESSES = "hive.exec.compress.output"
# The harness's own cluster has these values already. Another server may not.
HIVE_4_DEFAULTS = {
    **SETTINGS,
    fair.ENGINE: HiveOnTez.name,
    "hive.merge.tezfiles": "false",
    COMPRESSES: "false",
    "hive.exec.dynamic.partition.mode": "nonstrict",
}
PARTITION_LIMITS = [f"hive.exec.max.dynamic.partitions{x}" for x in ("", ".pernode")]
FEW_PARTITIONS = 50  # half of what Hive allows a task by default


def allowed(settings: Mapping[str, object], server: Environment | None) -> dict[str, object]:
    """Leave out the settings that the server refuses, because they would stop a script."""
    left = [*server.refused_settings, *server.unknown_settings] if server else []
    return {name: value for name, value in settings.items() if name not in left}


def joined(scripts: list[str], server: Environment) -> str:
    between = allowed(hive.BETWEEN_BUILDS, server)
    return ("".join(f"SET {name}={x};\n" for name, x in between.items()) + "\n").join(scripts)


def _ended(statements: list[str]) -> str:
    return "".join(f"{statement};\n" for statement in statements)


@dataclass(frozen=True)
class Script:
    table: TablePlan
    origin: Origin  # of the same table in the starting layout
    hive_version: str
    settings: Mapping[str, object] = field(default_factory=dict)  # for reading the original
    server: Environment | None = None
    sample_remarks: Sequence[str] = ()  # with any, the whole table may have many more partitions

    def text(self, source_bytes: int) -> str:
        """Write a script that never overwrites or duplicates rows, even if errors are ignored."""
        table, spec = self.table, self._spec
        # One statement fills all partitions, so that the guard meets an empty table.
        dynamic = table.storage.model_copy(update={"partitioning": "dynamic"})
        filled, rows = replace(table, storage=dynamic), f"{self.origin.rows}\n{self._guard}"
        # Hive refuses to insert into an immutable table whose folder holds any file. That covers
        # the files of a dropped table, which are in no partition of the new one.
        is_immutable = spec.properties.get("immutable", "").lower() == "true"
        guard = {"immutable": "true"} if spec.keys and not is_immutable else {}
        alter = f"ALTER TABLE {self._target}"
        create = ddl.create_table(
            self._target, replace(spec, properties={**spec.properties, **guard})
        )
        chosen = self._settings(source_bytes)
        settings = [f"SET {name}={value}" for name, value in chosen.items()]
        # Hive creates a transactional table only under its transaction manager.
        first, later = (settings, []) if spec.is_transactional else ([], settings)
        statements = [
            *later,
            *([f"{alter} SET TBLPROPERTIES ({pairs(guard)})"] if guard else []),  # for a second run
            *hive.inserts(filled, self._target, rows, self.hive_version),
            *([f"{alter} UNSET TBLPROPERTIES IF EXISTS ('immutable')"] if guard else []),
            *([self._create_view] if self._needs_view else []),
            # ANALYZE writes a SequenceFile in the output's codec, and gzip there needs native code.
            *([f"SET {COMPRESSES}=false"] if chosen.get(COMPRESSES) == "true" else []),
            ddl.analyze(self._target, spec),
        ]
        heading = "".join(f"-- {line}\n".replace("`", "") for line in self._heading())
        return f"{_ended([*first, create])}{heading}{_ended(statements)}"

    def _settings(self, source_bytes: int) -> dict[str, object]:
        """Return only the settings without which Hive would write other files, or fail."""
        table, server, version = self.table, self.server, self.hive_version
        engine = (server and server.engine) or HiveOnTez.name
        wanted = (
            hive.settings(table, source_bytes, engine, version) | SETTINGS | dict(self.settings)
        )
        needless = {FOR_BENCHMARKS}
        if server and server.provider != "external" and version.startswith("4."):
            needless |= {name for name, x in HIVE_4_DEFAULTS.items() if wanted.get(name) == x}
        if len(table.partitions.values) <= FEW_PARTITIONS and not self.sample_remarks:
            needless.update(PARTITION_LIMITS)
        kept = {name: value for name, value in wanted.items() if name not in needless}
        return allowed(kept, server) | file_formats.needed_settings(table.original)

    def changes(self, files_before: int, files_after: int) -> list[DefinitionChange]:
        """List how the definition changes. Delimited files have no definition to compare with."""
        own, original = self.origin, self.table.original
        if not original:
            return []
        name = f"{self._name}, a view of {self._target}" if self._needs_view else self._name
        old, new = f"{files_before:,}", f"{files_after:,}"
        found = [
            DefinitionChange(what="number of files", before=old, after=new, shapes_files=True),
            *changes.between(original, self._spec),
            DefinitionChange(
                what="rows", before="all", after=f"where {own.filter}" if own.filter else "all"
            ),
            DefinitionChange(
                what="name", before=f"{own.database}.{own.name}", after=name.replace("`", "")
            ),
        ]
        return [each for each in found if each.before != each.after]

    def _heading(self) -> Iterator[str]:
        yield f"The rest fills {self._name} with the original's rows and columns. Query that name."
        yield from self.sample_remarks
        for key in self.table.storage.keys:
            if key.period:
                yield f"To filter on {key.name}, query {self._target}."
        yield "The INSERT fails, and writes nothing, if its table or that table's folder has rows."
        if self._spec.keys:
            yield "To that end, the table is immutable until the INSERT is done."
        if self.origin.reader:
            yield "It also fails for any account but the one that measured, which saw no mask."
            yield "Give the new table the original's policies, which go by its name."
        if (newest := self.table.storage.keep_newest) is not None:
            yield f"Then run: harness tier move --table {self._target} --keep-newest {newest}"

    @property
    def _spec(self) -> Spec:
        spec = ddl.spec_of(self.table)
        if self.server and self.server.creates_transactional:
            return inheritance.not_made_transactional(spec)
        return inheritance.as_created(spec, self.hive_version) if self.table.original else spec

    @property
    def _name(self) -> str:
        """The new table's name. A candidate's name starts with its table's, so that is removed."""
        layout = self.table.place.layout
        if self.table.place.prefix.endswith(f"__{self.table.definition.name}"):
            layout = layout.removeprefix(f"{self.table.definition.name}_")
        return f"`{self.origin.database}`.`{self.origin.name}_{layout}`"

    @property
    def _target(self) -> str:
        return f"{self._name.removesuffix('`')}_rows`" if self._needs_view else self._name

    @property
    def _guard(self) -> str:
        """A clause that fails the INSERT unless the target is empty and has the right columns."""
        first_row = f"SELECT {quoted(self._spec.types)} FROM {self._target} LIMIT 1"
        reader = f" AND current_user() = {text(self.origin.reader)}" if self.origin.reader else ""
        return (
            f"CROSS JOIN (SELECT count(*) AS `_rows` FROM ({first_row}) `_first`) `_target`\n"
            f"WHERE assert_true(`_rows` = 0{reader}) IS NULL"
        )

    @property
    def _needs_view(self) -> bool:
        return list(self._spec.types) != list(self.table.definition.types)

    @property
    def _create_view(self) -> str:
        described = ""
        if original := self.table.original:
            comments, names = original.column_comments, self.table.definition.types
            columns = (f"`{name}`{comment(comments.get(name))}" for name in names)
            described = f" ({', '.join(columns)}){comment(original.comment)}"
        return f"CREATE VIEW {self._name}{described} AS\n{self.table.select_from(self._target)}"
