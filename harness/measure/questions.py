"""A question is a query with its parameters filled in, and the judge of its answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from harness import progress
from harness.cluster.workspace import Workspace
from harness.errors import InputError
from harness.sql.names import replace_tables, tables_in
from harness.sql.statements import bind
from harness.verify.answers import UNANSWERABLE, cause
from harness.verify.judge import Judge
from harness.verify.reference import Reference
from harness.workload.catalog import QueryFile
from harness.workload.schema import Definition


@dataclass
class Question:
    name: str
    sql: str
    judge: Judge
    tables: list[str] = field(default_factory=list)  # the workload's tables that the query reads
    weight: float = 1

    def on(self, views: Mapping[str, str]) -> str:
        return replace_tables(self.sql, views)


def ask(
    queries: list[QueryFile],
    parameters: Mapping[str, str],
    workload: Definition,
    reference: Reference,
) -> list[Question]:
    if not queries:
        return []
    with progress.step("Computing the reference answers"):
        return [_question(query, parameters, workload, reference) for query in queries]


def _question(
    query: QueryFile, parameters: Mapping[str, str], workload: Definition, reference: Reference
) -> Question:
    judge = Judge(sql := bind(query.sql, parameters))
    try:
        duckdb_sql = query.duckdb_sql and bind(query.duckdb_sql, parameters, "duckdb")
        reference.give_answer(judge, duckdb_sql)
    except UNANSWERABLE as error:
        judge.unverified = cause(error)
        progress.warn(
            f"{query.name} has no reference answer, so its layouts are only compared with each "
            f"other. The cause: {judge.unverified}"
        )
    named = tables_in(sql)
    tables = [table.name for table in workload.tables if named is None or table.name in named]
    return Question(query.name, sql, judge, tables, workload.weight(query.name))


def require_compiled(
    asked: list[Question], workload: Definition, reference: Reference, workspace: Workspace
) -> None:
    """Compile each query that reads a table on the cluster, which may have changed since `init`."""
    local = reference.local_tables
    wanted = {x.name: x.sql for x in asked if (tables_in(x.sql) or set(x.tables)) - local}
    types = {table.name: table.types for table in workload.tables}
    if wanted and (refusals := workspace.refusals(wanted, types)):
        listing = "".join(f"\n  {name}: {error}" for name, error in refusals.items())
        raise InputError(
            f"Hive cannot compile these queries:{listing}\n"
            "Correct them, or leave them out. Nothing was built."
        )
