"""Finds the layout that a result recommends, and checks its times after it has been applied."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from harness import progress
from harness.cluster import Cluster
from harness.connect import fair
from harness.errors import InputError, TableRefusedError
from harness.formats.base import abilities
from harness.results.model import DEFAULT_BUILDER, Dataset, MeasuredLayout, Result
from harness.results.prediction import recommend
from harness.run.wiring import ENGINES
from harness.sql.names import replace_tables
from harness.workload.layout import Layout as Definition
from harness.workload.layout import Storage
from harness.workload.table import ClusterTable

TIMED_RUNS = 3


class QueryTiming(NamedTuple):
    query: str
    before: float | None
    promised: float
    got: float


def layout_of(result: Result, name: str | None) -> MeasuredLayout:
    if not result.dataset.table:
        raise InputError(
            "This result measured files, not a table. Run its advice.sql to create a table."
        )
    advice = recommend(result)
    right = {each.layout.name: each.layout for each in advice.options} if advice else {}
    right.pop(result.base, None)
    if name:
        if name not in right:
            choices = ", ".join(right) or "none"
            raise InputError(f"--layout must name a layout with no wrong answer: {choices}.")
        return right[name]
    if not advice or not advice.script:
        is_sure = advice and advice.can_tell and advice.favourite is advice.base
        cause = "found no layout that is worth a rewrite" if is_sure else "has too few timed runs"
        raise InputError(
            f"This run {cause}, so it recommends no change. To apply a layout anyway, name one "
            f"with --layout: {', '.join(right) or 'none gave every answer right'}."
        )
    return advice.chosen.layout


def changed_tables(result: Result, layout: MeasuredLayout) -> Iterator[tuple[Dataset, Storage]]:
    for table in result.dataset.tables or [result.dataset]:
        storage = Definition.model_validate(layout.definition.model_dump()).storage(table.name)
        if any(each.name == table.name and not each.is_changed for each in layout.tables):
            continue
        if not abilities(storage).hive_can_read:
            raise TableRefusedError(
                f"Hive could not read {table.table} in the layout {layout.name}, so the table is "
                "not changed in place. Run the report's script in Trino to create a new table."
            )
        is_sampled = result.prediction and result.prediction.whole_table == table.table
        if table.filter and not is_sampled:
            raise InputError(
                f"Only a part of {table.table} was measured, where {table.filter}. Measure the "
                "whole table, or compact that part with `harness compact --where`."
            )
        yield table, storage


def timings(result: Result, layout: MeasuredLayout, cluster: Cluster) -> Iterator[QueryTiming]:
    """Time each query on the user's own tables, as the median of a few runs after a warm-up."""
    engine, tables = result.run.engines[0], result.dataset.tables or [result.dataset]
    if not ENGINES[engine].runs_in_hive:
        progress.say(f"The layout was measured on {engine}. Run `harness bench` to check the gain.")
        return
    names = {each.name: ClusterTable(name=str(each.table)).quoted for each in tables}
    if not result.dataset.tables:  # the workload or its sample may not be named like its table
        names |= {x: names[result.dataset.name] for query in result.queries for x in query.tables}
    medians = {
        (x.query, x.layout): x.median
        for x in result.measurements
        if x.is_timed and (x.engine, x.builder) == (engine, DEFAULT_BUILDER)
    }
    for each in result.prediction.layouts if result.prediction else []:
        medians |= {(query, each.name): seconds for query, seconds in each.queries.items()}
    with fair.connect(cluster.hive, {}, engine) as hive:
        for query in result.queries:
            if promised := medians.get((query.name, layout.name)):
                sql, limit = replace_tables(query.sql, names), result.run.timeout_seconds
                _, *times = (hive.run(sql, limit).seconds for _ in range(TIMED_RUNS + 1))
                before = medians.get((query.name, result.base))
                yield QueryTiming(query.name, before, promised, median(times))
