"""Outlines a workload from tables of the cluster."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from harness.cluster import workspace
from harness.connect.hive import Hive
from harness.errors import InputError, TableRefusedError
from harness.formats.hive import inheritance
from harness.history.warehouse import Warehouse
from harness.infer import layouts, matching
from harness.infer.choosing import QueryChooser
from harness.infer.draft import Draft, Outline
from harness.infer.queries import UserQuery
from harness.infer.renaming import DraftTable
from harness.sources.table import readable_spec
from harness.sql.spec import Spec
from harness.workload import names
from harness.workload.columns import Column
from harness.workload.table import ClusterTable


def named(tables: list[str], filters: list[str], database: str | None = None) -> list[ClusterTable]:
    """Parse --table and --where. `database` is the default for a table that names none."""
    wheres: dict[str, str | None] = {}
    for given in tables:
        plain = given.replace("`", "").strip().lower()
        plain = f"{database}.{plain}" if database and "." not in plain else plain
        if not re.fullmatch(r"[a-z0-9_]+\.[a-z0-9_]+", plain):
            raise InputError(f"--table takes DB.TABLE, such as default.sales, not {given!r}.")
        wheres[plain] = None
    for given in filters:
        prefix, colon, rest = given.partition(":")
        meant = [x for x in wheres if colon and prefix.strip().lower() in (x, x.partition(".")[2])]
        name, *others = meant or wheres
        if others:
            raise InputError(
                f"--where {given!r} does not name its table. With several tables, start the filter "
                f"with the table's name, as in --where \"{name}: day >= '2024-01-01'\"."
            )
        if wheres[name]:
            raise InputError(f"{name} has two filters. Join them with AND, in one --where.")
        wheres[name] = (rest.strip() if meant else given) or None
    return [ClusterTable(name=name, where=where) for name, where in wheres.items()]


def drafted(
    chooser: Callable[[Warehouse], QueryChooser],
    hive: Hive,
    given: list[ClusterTable],
    folder: Path,
) -> Draft:
    tables = without_views(given, warehouse := Warehouse.on(hive))
    specs = {table: readable_spec(hive, table)[0] for table in tables}
    names, database, queries = [x.name for x in tables], given[0].database, chooser(warehouse)
    candidates = queries.for_tables(names, database)
    outline = of_specs(specs, candidates, folder.resolve().name, database)
    if views := [x.name for x in given if x.name in warehouse.views]:
        outline.notes.append(f"The layouts change the tables under {', '.join(views)}.")
    return outline.drafted(queries.choose(partial(objection, hive, outline), names))


def without_views(tables: list[ClusterTable], warehouse: Warehouse) -> list[ClusterTable]:
    """Replace each view by the tables under it."""
    found = {table.name: table for table in tables}
    for view in (table for table in tables if table.name in warehouse.views):
        if not (under := sorted(x for x in warehouse.tables_under(view.name) if x in warehouse)):
            raise TableRefusedError(f"The view {view.name} reads no table. Name a table instead.")
        if view.where and under[1:]:
            raise InputError(
                f"The view {view.name} reads several tables, so --where cannot apply to it. Name "
                f"the tables instead: {', '.join(under)}."
            )
        del found[view.name]
        found |= {x: ClusterTable(name=x, where=view.where) for x in under if x not in found}
    return list(found.values())


def objection(hive: Hive, outlined: Outline, query: UserQuery) -> str | None:
    """Let Hive compile the query too, which finds missing tables and columns."""
    if reason := outlined.objection(query):
        return reason
    originals = {table.name: table.keys["table"].quoted for table in outlined.tables}
    error = workspace.refusals(hive, {"": query.for_explain(outlined.fitted(query), originals)})
    return f"{query.origin}: Hive cannot compile the query: {error[''][:300]}" if error else None


def of_specs(
    specs: Mapping[ClusterTable, Spec], queries: list[UserQuery], folder: str, database: str
) -> Outline:
    """Outline a workload. `database` is the default one of the queries."""
    tables, notes = list[DraftTable](), list[str]()
    for own, spec in specs.items():
        is_alone = [each.short_name for each in specs].count(own.short_name) == 1
        has_short_name = is_alone or own.database == database
        spellings = frozenset([own.name, own.short_name] if has_short_name else [own.name])
        wanted = own.short_name if has_short_name else own.name.replace(".", "_")
        name = matching.table_name(wanted, spellings, queries, [each.name for each in tables])
        tables.append(DraftTable(name, spellings, _columns(own, spec), {"table": own}))
        if not inheritance.can_compact(spec):
            notes.append(
                f"There is no compacted layout for {own.name}: Hive cannot write its format."
            )
        if spec.is_transactional:
            notes.append(
                f"{own.name} is a transactional table, but the layouts are measured without "
                "transactions. If its delta files are the problem, use ALTER TABLE ... COMPACT."
            )
    by_name = {x.name: spec for x, spec in zip(tables, specs.values(), strict=True)}
    name = names.hive_name(folder, "data", "t").rstrip("_") if tables[1:] else tables[0].name
    proposed = layouts.of_specs(by_name, len(tables) > 1)
    return Outline(tables, database, notes, {"name": name, "layouts": proposed})


def _columns(own: ClusterTable, spec: Spec) -> list[Column]:
    try:
        return [Column(name=name, type=type) for name, type in spec.types.items()]
    except ValidationError as error:
        raise TableRefusedError(
            f"{own.name} has a column name or type that is not supported: "
            f"{error.errors()[0]['input']}. A name must start with a letter and have only a-z, 0-9 "
            "and _."
        ) from None
