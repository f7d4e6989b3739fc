"""Matches the files to the tables in the user's queries, and names the workload's tables."""

from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from sqlglot import exp
from sqlglot.dialects.hive import Hive

from harness.errors import InputError
from harness.infer.queries import UserQuery
from harness.infer.renaming import column_names
from harness.sources import locations
from harness.sql.names import full_name, visible_ctes
from harness.workload import names
from harness.workload.columns import Column


def several_tables(source: Path, queries: list[UserQuery]) -> dict[str, Path]:
    """Return the folder's entries that the queries read as tables, if there are at least two."""
    entries = locations.entries(source) if source.is_dir() else {}
    spellings = defaultdict(set)
    for table in (table for query in queries for table in query.tables):
        if (key := names.words(table.name)) in entries:
            spellings[key].add(full_name(table))
    if len(spellings) < 2:
        return {}
    found = {}
    for key, used in spellings.items():
        path = locations.entry(source, key, entries)
        # Beside `sales`, `archive.sales` is taken for another table, on the cluster.
        first, *others = sorted({each for each in used if "." not in each} or used)
        if others:
            raise InputError(
                f"{path} could be {first} or {others[0]}. Call it {key} in the queries."
            )
        found[first] = path
    return found


def only_table(queries: list[UserQuery], columns: list[Column], hints: list[str]) -> str:
    """Return the table of the queries that stands for all of the files."""
    everywhere = Counter(x for query in queries for x in set(map(full_name, query.tables)))
    known = column_names(columns)
    is_learnt = any(query.is_learnt for query in queries)  # those read many other tables too

    def likelihood(name: str) -> tuple[bool, bool, int, bool, bool]:
        is_hinted = name.rpartition(".")[2] in hints
        fits = all(column in known for query in queries for column in _qualified(query, name))
        return is_learnt and is_hinted, "." not in name, everywhere[name], fits, is_hinted

    if not (ranked := sorted(everywhere, key=likelihood, reverse=True)):
        raise InputError(f"{queries[0].origin} reads no table. Add a FROM clause.")
    if len(ranked) > 1 and likelihood(ranked[0]) == likelihood(ranked[1]):
        raise InputError(
            f"The files could be the table {ranked[0]} or {ranked[1]}. Choose with --name."
        )
    return ranked[0]


def table_name(
    wanted: str, spellings: Collection[str], queries: list[UserQuery], taken: Collection[str]
) -> str:
    """Return a name that needs no quotes, and that no CTE hides where the table is read."""
    mentions = (x for query in queries for x in query.tables if full_name(x) in spellings)
    hidden = {name for table in mentions for name in visible_ctes(table)}
    name = names.hive_name(wanted, "data", "t").rstrip("_")
    is_keyword = name != wanted or not queries  # the user's own query shows that the name parses
    is_keyword &= name.upper() in Hive.Tokenizer.KEYWORDS
    if name in hidden or name in names.RESERVED or is_keyword:
        name += "_data"
    return names.unique(name, lambda each: each in hidden or each in taken)


def _qualified(query: UserQuery, table: str) -> list[str]:
    aliases = {each.alias_or_name.lower() for each in query.tables if full_name(each) == table}
    columns = query.tree.find_all(exp.Column)
    return [each.name.lower() for each in columns if each.table.lower() in aliases]
