"""Has Hive compile the queries before any layout is built."""

from collections.abc import Mapping

from harness.cluster.workspace import Workspace
from harness.errors import InputError
from harness.measure.questions import Question
from harness.sql.names import tables_in
from harness.verify.reference import Reference
from harness.workload.schema import Definition


def check(
    asked: list[Question], workload: Definition, reference: Reference, workspace: Workspace
) -> None:
    """Compile each query that reads a table on the cluster, which may have changed since `init`."""
    local = reference.local_tables
    if wanted := {x.name: x.sql for x in asked if (tables_in(x.sql) or set(x.tables)) - local}:
        require_none(workspace.refusals(wanted, {x.name: x.types for x in workload.tables}))


def require_none(refusals: Mapping[str, str]) -> None:
    if refusals:
        listing = "".join(f"\n  {name}: {error}" for name, error in refusals.items())
        raise InputError(
            f"Hive cannot compile these queries:{listing}\n"
            "Correct them, or leave them out. Nothing was built."
        )
