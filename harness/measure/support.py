"""Finds the queries and layouts that an engine cannot measure correctly, to leave them out."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from harness import progress
from harness.engines.base import Engine
from harness.errors import InputError
from harness.measure.questions import Question
from harness.results.model import Unsupported
from harness.sources.base import SourceTable
from harness.workload.layout import Layout
from harness.workload.schema import Definition


def unsupported(
    engines: Iterable[Engine],
    questions: list[Question],
    layouts: Mapping[str, Layout],
    workload: Definition,
    tables: Mapping[str, SourceTable],
) -> list[Unsupported]:
    types = {table.name: table.types for table in workload.tables}

    def of(engine: Engine) -> Iterator[Unsupported]:
        @cache
        def unread(layout: str, table: str) -> str | None:
            return engine.cannot_read(workload.storage(layouts[layout], table), tables[table])

        for question in questions:
            unrun = engine.cannot_run(question.sql, types)
            for name in layouts:
                reasons = [unrun, *(unread(name, table) for table in question.tables)]
                if reason := next(filter(None, reasons), None):
                    yield Unsupported(
                        layout=name, query=question.name, engine=engine.name, reason=reason
                    )

    return [each for engine in engines for each in of(engine)]


def announce(found: list[Unsupported], measurements: int) -> None:
    lines = Unsupported.in_words(found)
    if found and len(found) == measurements:
        raise InputError("\n".join(["Nothing can be measured.", *lines]))
    for line in lines:
        progress.warn(line)
