"""Outlines a workload from files."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from harness.errors import InputError
from harness.infer import layouts, matching, scanning
from harness.infer.draft import Outline
from harness.infer.options import ReadingOptions
from harness.infer.queries import UserQuery
from harness.infer.renaming import DraftTable, Renaming
from harness.infer.scan import Scan
from harness.sources import locations
from harness.sources.diagnostics import listed
from harness.sql.names import full_name
from harness.workload import names
from harness.workload.table import WHOLE_SOURCE, TableDefinition

# One file below both limits has nothing to gain from another layout.
SMALL_BYTES, SMALL_SHARE = 16 * 10**6, 0.01


def outline(
    source: Path,
    folder: Path,
    name: str | None,
    options: ReadingOptions,
    queries: list[UserQuery],
    scanner: scanning.Scanner = scanning.tables,
) -> Outline:
    """Find the source's tables. With a `name`, all its files belong to that one table."""
    if not name and (paths := matching.several_tables(source, queries)):
        return _several(source, paths, folder, scanner(paths, options), queries)
    (scanned,) = scanner({(name or "").lower(): source}, options).values()
    if is_guessed := bool(queries) and not name:
        hints = [names.slug(folder.name), names.slug(source.name.partition(".")[0])]
        name = matching.only_table(queries, scanned.columns, hints)
    table = _table((name or folder.name).lower(), scanned, queries, [], {"source": WHOLE_SOURCE})
    _require_unambiguous(source, table, [table], scanned, queries)
    remarks = list(_notes(scanned))
    entries = locations.entries(source) if is_guessed and source.is_dir() else {}
    if (own := entries.pop(names.words(table.name), None)) and entries:
        remarks.append(
            f"All {scanned.tally.files:,} files are read as the table {table.name}, not only "
            f"{own[0].name}. If the other files are other tables, give {own[0]} as the SOURCE."
        )
    return _outlined(table.name, source, [table], [scanned], queries, remarks)


def _several(
    source: Path,
    paths: dict[str, Path],
    folder: Path,
    scans: dict[str, Scan],
    queries: list[UserQuery],
) -> Outline:
    tables, remarks = list[DraftTable](), list[str]()
    small = min(SMALL_BYTES, SMALL_SHARE * max(each.tally.bytes for each in scans.values()))
    for spelling, scanned in scans.items():
        is_small = scanned.tally.files == 1 and scanned.tally.bytes < small
        keys = {"source": paths[spelling].name, "unchanged": is_small}
        tables.append(_table(spelling, scanned, queries, tables, keys))
        remarks += [f"{tables[-1].name}: {note}" for note in _notes(scanned)]
    for table, (spelling, scanned) in zip(tables, scans.items(), strict=True):
        _require_unambiguous(paths[spelling], table, tables, scanned, queries)
    if unchanged := [table.name for table in tables if table.keys["unchanged"]]:
        remarks.append(
            f"These tables are small, so no layout changes them: {', '.join(unchanged)}."
        )
    every = (path for found in locations.entries(source).values() for path in found)
    if unread := [path.name for path in every if path not in paths.values() and path != folder]:
        remarks.append(f"Skipped these files, as no query names them: {listed(unread)}.")
    name = names.hive_name(folder.name, "data", "t").rstrip("_")
    return _outlined(name, source, tables, list(scans.values()), queries, remarks)


def _outlined(
    name: str,
    source: Path,
    tables: list[DraftTable],
    scans: list[Scan],
    queries: list[UserQuery],
    remarks: list[str],
) -> Outline:
    defined = [
        TableDefinition.model_construct(name=x.name, columns=x.columns, **x.keys) for x in tables
    ]
    keys = {"name": name, "source": str(source), "layouts": layouts.of_files(defined)}
    return Outline(tables, "default", remarks, keys, scans)


def _notes(scanned: Scan) -> Iterator[str]:
    yield from scanned.notes
    if scanned.tokens:
        yield from chain.from_iterable(scanned.tokens.values())
        yield "These columns are text for now. To change that, run init again with a new --out."


def _table(
    spelling: str,
    scanned: Scan,
    queries: list[UserQuery],
    earlier: list[DraftTable],
    keys: dict[str, object],
) -> DraftTable:
    wanted = spelling.rpartition(".")[2] if queries else spelling
    name = matching.table_name(wanted, [spelling], queries, [each.name for each in earlier])
    keys = keys | {"files": scanned.files}
    return DraftTable(name, frozenset([spelling]), scanned.columns, keys, scanned.distinct)


def _require_unambiguous(
    path: Path, table: DraftTable, tables: list[DraftTable], scanned: Scan, queries: list[UserQuery]
) -> None:
    # With an `NA` among its numbers a column is text, which a query would compare wrongly.
    own = (x for x in queries if not table.spellings.isdisjoint(map(full_name, x.tables)))
    used = {each for query in own for each in Renaming(query, tables).used_columns()}
    is_misread = any((table.name, column) in used for column in scanned.tokens)
    if scanned.questions or is_misread:
        doubts = dict.fromkeys(chain(scanned.questions, *scanned.tokens.values()))
        listing = "".join(f"\n  {each}" for each in doubts)
        raise InputError(
            f"{path} can be read in more than one way, so no workload was written.{listing}\nTo "
            "keep a column exactly as it is written, add --text COLUMN."
        )
