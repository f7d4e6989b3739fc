"""The statements that write a table."""

from harness.history.usage import Usage
from harness.results.history import Writer


def of(usage: Usage, table: str) -> list[Writer]:
    return [
        Writer(engine=each.engine, statement=each.text, origin=each.origin, runs=each.runs)
        for each in usage.writes(table)
    ]
