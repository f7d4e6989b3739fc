"""The layouts that a new workload starts with. Each changes one thing."""

from collections.abc import Mapping

from harness.formats.hive import inheritance, kept_files
from harness.sql.spec import Spec
from harness.workload.layout import Layout, Storage
from harness.workload.table import TableDefinition

TEXT_MB_PER_FILE = 128


def of_files(tables: list[TableDefinition]) -> dict[str, Layout]:
    changing = [table for table in tables if not table.unchanged]
    if any(table.is_kept for table in tables):
        specs = {table.name: kept_files.spec(table) for table in changing}
        return of_specs(specs, has_several_tables=len(tables) > 1)
    layouts = {"text": Storage(format="text").choices}
    keyed = {x.name: {"partition_by": x.start.partition_by} for x in changing if x.start_keys}
    keys = {"tables": keyed} if len(tables) > 1 else keyed.get(tables[0].name, {})
    layouts["text"] |= {} if len(tables) > 1 else keys
    for name, format in (("compacted", "text"), ("parquet", "parquet"), ("orc", "orc")):
        size = TEXT_MB_PER_FILE if format == "text" else inheritance.MB_OF_ROWS_PER_FILE
        layouts[name] = {"format": format, "source_mb_per_file": size, **keys}
    return {name: Layout.model_validate(each) for name, each in layouts.items()}


def of_specs(specs: Mapping[str, Spec], has_several_tables: bool) -> dict[str, Layout]:
    """Return layouts that change the size of the files, or both their size and their format."""
    layouts = {"current": Layout(format="table")}
    for name, format in (("compacted", "table"), ("parquet", "parquet"), ("orc", "orc")):
        changed = {
            table: inheritance.arranged_like(spec, format)
            for table, spec in specs.items()
            if (inheritance.can_compact(spec) if format == "table" else format != spec.format)
        }
        if changed and has_several_tables:
            layouts[name] = Layout(format="table", tables=changed)
        elif changed:
            layouts[name] = Layout.model_validate(changed.popitem()[1].choices)
    return layouts
