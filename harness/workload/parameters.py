"""The values of a run's parameters."""

import re
from collections.abc import Iterable

from harness.errors import InputError
from harness.sql.statements import parameter_names
from harness.workload.catalog import QueryFile, choose
from harness.workload.schema import Definition


def needed(definition: Definition, queries: Iterable[QueryFile]) -> list[str]:
    names: set[str] = set()
    for query in queries:
        used = parameter_names(query.sql + (query.duckdb_sql or ""))
        if unknown := used - set(definition.parameters):
            raise InputError(
                f"The query {query.name} uses ${{{min(unknown)}}}. "
                "Add it to `parameters` in workload.yaml."
            )
        names |= used
    return [name for name in definition.parameters if name in names]


def given(definition: Definition, assignments: Iterable[str]) -> dict[str, str]:
    """Parse and check each `name=value`."""
    values = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--param takes NAME=VALUE, not {assignment!r}.")
        choose("parameter", [name], definition.parameters)
        parameter = definition.parameters[name]
        if parameter.pattern and not re.fullmatch(parameter.pattern, value, re.ASCII):
            raise InputError(f"--param {name} takes a value {parameter.expectation}: {value!r}.")
        values[name] = value
    return values
