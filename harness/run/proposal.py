"""Works out how to adopt a layout: its script, its changes, and the queries to rewrite."""

import textwrap

from harness.cluster.workspace import Workspace
from harness.formats.base import abilities
from harness.formats.hive import inheritance
from harness.formats.table import TablePlan
from harness.layouts.layouts import BuiltLayout
from harness.layouts.script import Script, joined
from harness.results.model import USUAL_BUILDERS, MeasuredLayout
from harness.run.job import LoadedJob
from harness.run.sampled import Sampled
from harness.sources.base import SourceTable
from harness.sql import filters
from harness.workload.layout import Storage

ALSO_IN_TRINO = "-- Run the rest in Trino, without the two dashes at the start of each line."
COMPACT = "-- Hive compacts in the background, and readers go on. SHOW COMPACTIONS tells how far.\n"


def record(
    layout: BuiltLayout, ready: LoadedJob, workspace: Workspace, sample: Sampled | None = None
) -> MeasuredLayout:
    """Describe the layout for the result. Only layouts of the usual builders get a script."""
    stored = layout.record()
    changed = [name for name in ready.costliest_tables if name in layout.changed]
    if layout.builder in USUAL_BUILDERS:
        texts, for_trino = [], []
        for name in changed:
            new, old, source = layout.tables[name], ready.layouts.start[name], ready.tables[name]
            plan, old = sample.widened(new.plan, old, source) if sample else (new.plan, old)
            if builder := ready.layouts.by_format.get(plan.storage.format):
                for_trino.append(builder.script(plan, old))
                continue
            if _is_compaction(plan.storage, source) and not (sample and sample.table == name):
                texts.append(COMPACT + "".join(f"{each};\n" for each in source.compactions))
                stored.is_compaction = len(changed) == 1
                continue
            version, remarks = workspace.hive_version, sample.remarks if sample else []
            script = Script(plan, old.origin, version, ready.settings, ready.environment, remarks)
            texts.append(script.text(old.usage.bytes))
            changes = script.changes(old.usage.files, new.usage.files)
            table = name if ready.workload.has_several_tables else None
            stored.changes += [each.model_copy(update={"table": table}) for each in changes]
        for_hive = joined(texts, ready.environment)
        if for_hive and for_trino:  # no single client can run both
            for_trino = [ALSO_IN_TRINO, textwrap.indent("\n".join(for_trino), "-- ")]
        stored.script = "\n".join(filter(None, [for_hive, *for_trino])) or None
        if sample and sample.is_of_files and stored.has_iceberg:
            stored.script = None  # Trino's script could read only the sampled files
    schema = ready.workload.column_names
    for question in ready.questions:
        needed = (rewrite(question.sql, schema, layout.tables[x].plan) for x in changed)
        if hints := list(filter(None, needed)):
            stored.rewrites[question.name] = " ".join(hints)
    return stored


def _is_compaction(storage: Storage, source: SourceTable) -> bool:
    own = source.original
    return bool(source.compactions and own and storage == inheritance.arranged_like(own, "table"))


def rewrite(sql: str, schema: filters.Schema, table: TablePlan) -> str | None:
    """Return a hint on how to change the query so that it gains from the table's storage."""
    used, storage = filters.filtered_columns(sql, schema, table.definition.name), table.storage
    sources = {x.name: filters.columns_in(x.expression) for x in table.definition.derived}
    hides_partitions = abilities(storage).hides_partitions
    for each in storage.keys:
        made_of = sources.get(each.column, {each.column})
        related = [name for name in used if sources.get(name, {name}) & made_of]
        if related and (wanted := each.column if hides_partitions else each.name) not in used:
            return f"Its filter on {related[0]} prunes no partitions. Add a condition on {wanted}."
    hidden = storage.keyed_columns if hides_partitions else []
    for key in [*hidden, *storage.sort_by[:1], *storage.bucket_by, *storage.bloom_filters]:
        if used.get(key) == "hidden":
            return f"It filters on {key} through an expression. Compare the column itself."
    return None
