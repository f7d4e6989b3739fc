"""Joins the logged statements that are one query, and picks the runs that stand for them all."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

from sqlglot import exp

from harness.history import shapes
from harness.history.meaning import query_of
from harness.history.query_log import Example
from harness.history.usage import TableUse
from harness.history.warehouse import Warehouse
from harness.infer import today
from harness.infer.queries import UserQuery
from harness.sql import dialect
from harness.sql.names import full_name, stored_tables

MOST_EXAMPLES = 3


@dataclass(frozen=True)
class LearntQuery:
    uses: list[TableUse]  # the costliest first

    @property
    def runs(self) -> float:
        return sum(use.logged.runs for use in self.uses)

    @property
    def seconds(self) -> float:
        return sum(use.logged.seconds for use in self.uses)

    def examples(self, warehouse: Warehouse) -> list[tuple[UserQuery, float]]:
        """Return real runs of the query with their shares of its weight, the largest first.

        The runs are ordered by their time, which follows the share of the rows that their literals
        select. They are cut into equal parts, and the run in the middle of each part is taken.
        """
        kept = [(use, *each) for use in self.uses for each in use.logged.represented()]
        kept.sort(key=lambda each: (each[1].seconds / each[1].runs, each[1].text))
        picked = [(use, example, runs / self.runs) for use, example, runs in kept]
        if len(kept) > MOST_EXAMPLES:
            ends = list(accumulate(share for _, _, share in picked))
            middles = ((part + 0.5) / MOST_EXAMPLES for part in range(MOST_EXAMPLES))
            places = [next(at for at, end in enumerate(ends) if end >= x) for x in middles]
            picked = [(*kept[at][:2], 1 / MOST_EXAMPLES) for at in places]
        queries, shares = dict[object, UserQuery](), Counter[object]()
        for use, example, share in picked:
            query = _query(use, example, warehouse)
            key = shapes.shaped(query.text, "hive").literals
            queries.setdefault(key, query)
            shares[key] += share  # type: ignore[assignment]
        return [(queries[key], share) for key, share in shares.most_common()]


def joined(uses: list[TableUse], warehouse: Warehouse) -> list[LearntQuery]:
    """Join what differs only in its engine, its target or its spelling, the costliest first."""
    groups: dict[str, list[TableUse]] = {}
    for use in uses:
        groups.setdefault(_identity(use, warehouse), []).append(use)
    return sorted(map(LearntQuery, groups.values()), key=lambda each: -each.seconds)


def _identity(use: TableUse, warehouse: Warehouse) -> str:
    tree = dialect.parse(query_of(use.logged.text, use.logged.engine))
    tables = stored_tables(tree)
    names = warehouse.resolved(list(map(full_name, tables)), use.databases[0])
    for table in tables:
        table.set("db", exp.to_identifier(names[full_name(table)].rpartition(".")[0] or None))
    for column in tree.find_all(exp.Column):
        column.set("db", None)
    return shapes.shaped(dialect.write(tree), "hive").shape


def _query(use: TableUse, example: Example, warehouse: Warehouse) -> UserQuery:
    logged = use.logged
    sql = today.with_rolling_dates(query_of(example.text, logged.engine), example, logged)
    ran_on = example.started and example.started.date()
    sql = warehouse.expanded(sql, use.databases[0])
    return UserQuery("", logged.origin, sql, is_learnt=True, ran_on=ran_on)
