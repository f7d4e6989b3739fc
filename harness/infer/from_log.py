"""Chooses a workload's queries from a query log: those that take most of the time."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness.cluster import workspace
from harness.connect.hive import Hive
from harness.errors import InputError
from harness.history.query_log import Log, Logged
from harness.infer.queries import UserQuery
from harness.sources import locations
from harness.sources.table import readable_spec
from harness.sql import dialect
from harness.sql.names import replace_tables
from harness.workload.names import words
from harness.workload.table import ClusterTable

SHARE_WANTED, MOST_QUERIES = 0.95, 20


class WeightedQueries(NamedTuple):
    queries: list[UserQuery]
    weights: dict[str, float]
    notes: list[str]


def of_tables(log: Log, tables: list[ClusterTable], hive: Hive) -> WeightedQueries:
    names = [table.name for table in tables]
    for table in tables:
        readable_spec(hive, table)

    def fitted(query: Logged) -> str:
        """Qualify each table with the database of the last USE, or else the workload's."""
        database = query.database or next(filter(query.reads, names)).partition(".")[0]
        qualified = {x: f"`{database}`.`{x}`" for x in query.tables if "." not in x}
        return replace_tables(query.sql, qualified)

    reading = [(x, fitted(x)) for x in log.queries if any(map(x.reads, names))]
    return _choose(log, reading, names, lambda sql: workspace.refusals(hive, {"": sql}).get(""))


def of_files(log: Log, source: Path, name: str | None) -> WeightedQueries:
    """Choose the queries that read a table named after the source or one of its entries."""
    names = {words(name or source.name.partition(".")[0])}
    names |= locations.entries(source).keys() if source.is_dir() and not name else set()
    reading = [x for x in log.queries if names & {words(y.rpartition(".")[2]) for y in x.tables}]
    return _choose(log, [(x, x.sql) for x in reading], sorted(names)[:5], lambda _: None)


def _choose(
    log: Log,
    reading: list[tuple[Logged, str]],
    tables: list[str],
    refusal: Callable[[str], str | None],
) -> WeightedQueries:
    """Choose from `reading`, which pairs queries with their SQL. `refusal` gives Hive's error."""
    if not reading:
        raise InputError(
            f"No query in the log reads {' or '.join(tables)}. Use a log from another period or "
            "server, or give your queries with --queries."
        )
    total, covered = sum(log.seconds(each) for each, _ in reading) or 1, 0.0
    chosen = WeightedQueries([], {}, [])
    for each, sql in reading[: 5 * MOST_QUERIES]:
        if covered >= SHARE_WANTED * total or len(chosen.queries) == MOST_QUERIES:
            break
        if error := refusal(sql):
            chosen.notes.append(f"Skipped {each.origin}, which Hive cannot compile: {error[:200]}")
            continue
        name = f"q{len(chosen.queries) + 1:02d}"
        chosen.queries.append(UserQuery(name, each.origin, sql, dialect.parse(sql), None))
        chosen.weights[name] = each.runs
        covered += log.seconds(each)
    if not chosen.queries:
        raise InputError(f"No query of the log can be used. {chosen.notes[0]}")
    measure = "the time spent" if any(each.timed_runs for each, _ in reading) else "the runs"
    chosen.notes.append(
        f"Kept {len(chosen.queries):,} of the log's {len(reading):,} different queries, which "
        f"cover {covered / total:.0%} of {measure}. Each is weighted by how often it ran."
    )
    chosen.notes.extend(f"Statements that {x}: {n:,}." for x, n in log.passed_over.most_common())
    return chosen
