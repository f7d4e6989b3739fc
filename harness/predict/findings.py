"""What each filter of a workload lets an engine skip, and the rewrite that would skip more."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Literal, Protocol

from sqlglot import exp

from harness.engines.pushdown import Pushdown
from harness.errors import InputError
from harness.predict import reasons, scans
from harness.predict.reasons import ScannedTable
from harness.predict.rewrites import choice, writing
from harness.predict.scans import TableScan
from harness.results.forecast import FilterFinding
from harness.sql import dialect, names
from harness.sql.spec import Spec
from harness.verify.reference import Reference
from harness.workload.layout import Layout, Storage
from harness.workload.schema import Definition
from harness.workload.table import TableDefinition


class NamedSql(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def sql(self) -> str: ...


def of(
    queries: Sequence[NamedSql],
    workload: Definition,
    layouts: Mapping[str, Layout],
    originals: Mapping[str, Spec | None],
    rules: Pushdown,
) -> list[FilterFinding]:
    """Explain each condition in each layout. Show a rewrite only after `checked` has seen it."""
    found = []
    for query in queries:
        own = dict.fromkeys(scans.of(query.sql, workload).scans)
        stranded = dict.fromkeys(scans.stranded(query.sql, workload))
        for name, layout in layouts.items():
            findings = []
            for scan in own:
                storage, original = workload.storage(layout, scan.table), originals.get(scan.table)
                table = _scanned(workload.table(scan.table), storage, original, rules)
                findings += [x for x in _findings(query, name, scan, table) if x not in findings]
            found += _with_queries(findings, query.sql)
            found += [_without_scan(query, name, each) for each in stranded]
    return found


def checked(
    findings: Sequence[FilterFinding],
    queries: Sequence[NamedSql],
    reference: Reference,
    on: Literal["sample", "all rows"],
) -> list[FilterFinding]:
    """Drop each rewrite that passes other rows than its condition, or that cannot be computed."""

    @cache
    def agrees(table: str, condition: str, rewrite: str) -> bool:
        old, new = (f"CASE WHEN {each} THEN 1 ELSE 0 END" for each in (condition, rewrite))
        sql = f"SELECT count(*) FROM `{table}` WHERE {old} <> {new}"
        try:
            return reference.row(sql, "a rewritten condition") == (0,)
        except InputError:
            return False

    texts = {query.name: query.sql for query in queries}
    groups: dict[tuple[str, str], list[FilterFinding]] = {}
    for each in findings:
        is_right = each.rewrite and agrees(each.table, each.condition, each.rewrite)
        update = {"checked_on": on} if is_right else {"rewrite": None}
        groups.setdefault((each.query, each.layout), []).append(each.model_copy(update=update))
    return [x for (query, _), own in groups.items() for x in _with_queries(own, texts[query])]


def _scanned(
    table: TableDefinition, storage: Storage, original: Spec | None, rules: Pushdown
) -> ScannedTable:
    if storage == table.start and original and table.table:
        own = {"partition_by": list(original.keys), "sort_by": original.sort_by}
        blooms = original.properties.get("orc.bloom.filter.columns", "").replace(",", " ").split()
        own |= {"bucket_by": original.bucket_by, "bloom_filters": blooms}
        storage = storage.model_copy(update=own)
    kept = original.format if original else table.files.format
    return ScannedTable(
        table, storage, kept if storage.format == "table" else storage.format, rules
    )


def _findings(
    query: NamedSql, layout: str, scan: TableScan, table: ScannedTable
) -> Iterator[FilterFinding]:
    skips, rewrites = table.skipping(*scan.conditions), choice.rewrites(scan.conditions, table)
    for condition in scan.conditions:
        effect, reason = reasons.explained(condition, skips, table)
        if rewrite := rewrites.get(condition):
            reason = " ".join([reason, *reasons.caveats(condition, table)])
        yield FilterFinding(
            query=query.name,
            table=scan.table,
            layout=layout,
            condition=writing.readable(dialect.parse(condition.sql)),
            effect=effect,
            reason=reason,
            rewrite=writing.readable(rewrite) if rewrite else None,
            rewritten_query=None,
            checked_on=None,
        )


def _without_scan(query: NamedSql, layout: str, condition: exp.Expr) -> FilterFinding:
    return FilterFinding(
        query=query.name,
        table="",
        layout=layout,
        condition=writing.readable(condition),
        effect="nothing",
        reason=reasons.stranded(condition),
        rewrite=None,
        rewritten_query=None,
        checked_on=None,
    )


def _with_queries(findings: list[FilterFinding], sql: str) -> list[FilterFinding]:
    """Give each rewrite of one query and layout the query's text with all of them in it."""
    conditions = [each.condition for each in findings]
    edits = [
        writing.edit(sql, each.table, each.condition, each.rewrite)
        if each.rewrite and conditions.count(each.condition) == 1  # or it serves two scans
        else {}
        for each in findings
    ]
    text = names.edited(sql, {span: new for each in edits for span, new in each.items()})
    return [
        each.model_copy(update={"rewritten_query": text if own else None})
        for each, own in zip(findings, edits, strict=True)
    ]
