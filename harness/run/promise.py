"""What a result advises for a table, and whether that comes true."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from harness import progress
from harness.cluster import Cluster
from harness.connect import fair
from harness.errors import HarnessError
from harness.formats.base import abilities
from harness.results.choice import recommend
from harness.results.model import DEFAULT_BUILDER, Dataset, MeasuredLayout, Result
from harness.run.wiring import ENGINES
from harness.sql.names import replace_tables
from harness.workload.layout import Layout as Definition
from harness.workload.layout import Storage
from harness.workload.table import ClusterTable

SAMPLES = 3
OF_A_SAMPLE = (
    "This result is of a sample, and `apply` needs one of the whole table. Run `harness bench` "
    "without --sample. To keep that short, name the base and the predicted layout with --layouts."
)


class QueryTiming(NamedTuple):
    query: str
    before: float | None
    promised: float
    got: float


def layout_of(result: Result, name: str | None) -> MeasuredLayout:
    if not result.dataset.table:
        raise HarnessError(
            "This result measured files, and no table. Run its advice.sql, which makes a new one."
        )
    advice = recommend(result)
    right = {each.layout.name: each.layout for each in advice.options} if advice else {}
    right.pop(result.base, None)
    if name:
        if name not in right:
            choices = ", ".join(right) or "none"
            raise HarnessError(f"--layout takes one that gave every answer right: {choices}.")
        return right[name]
    if result.prediction:
        raise HarnessError(OF_A_SAMPLE)
    if not advice or not advice.script:
        raise HarnessError(
            "This result advises no change, or has too few samples to. To apply a layout all the "
            "same, name it with --layout."
        )
    return advice.chosen.layout


def changed_tables(result: Result, layout: MeasuredLayout) -> Iterator[tuple[Dataset, Storage]]:
    for table in result.dataset.tables or [result.dataset]:
        storage = Definition.model_validate(layout.definition.model_dump()).storage(table.name)
        if any(each.name == table.name and not each.is_changed for each in layout.tables):
            continue
        if not abilities(storage).hive_can_read:
            raise HarnessError(
                f"Hive could no longer read {table.table} as {layout.name}, so it is not changed "
                "in place. Run the report's script in Trino: it makes a new table."
            )
        if table.filter and result.prediction:
            raise HarnessError(OF_A_SAMPLE)
        if table.filter:
            raise HarnessError(
                f"Only a part of {table.table} was measured, where {table.filter}. Measure all of "
                "it, or mend that part with `harness compact --where`."
            )
        yield table, storage


def timings(result: Result, layout: MeasuredLayout, cluster: Cluster) -> Iterator[QueryTiming]:
    """The median of a few warm samples, on the user's own tables."""
    engine, tables = result.run.engines[0], result.dataset.tables or [result.dataset]
    if not ENGINES[engine].runs_in_hive:
        progress.say(f"The promise was made on {engine}. To check it, run `harness bench` again.")
        return
    names = {each.name: ClusterTable(name=str(each.table)).quoted for each in tables}
    cells = {
        (x.query, x.layout): x.median
        for x in result.measurements
        if x.is_timed and (x.engine, x.builder) == (engine, DEFAULT_BUILDER)
    }
    with fair.connect(cluster.hive, {}, engine) as hive:
        for query in result.queries:
            if promised := cells.get((query.name, layout.name)):
                sql, limit = replace_tables(query.sql, names), result.run.timeout_seconds
                _, *times = (hive.run(sql, limit).seconds for _ in range(SAMPLES + 1))
                yield QueryTiming(
                    query.name, cells.get((query.name, result.base)), promised, median(times)
                )
