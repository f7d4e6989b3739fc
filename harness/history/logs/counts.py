"""A CSV of statements, with how often each ran."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from harness import progress
from harness.errors import InputError
from harness.history.logs.entry import LogEntry
from harness.history.logs.hiveserver import USE
from harness.sources import long_csv
from harness.sources.delimited.dialect import Dialect

# The accepted names of a CSV's columns, in order of preference.
STATEMENTS = ("statement", "query_text", "sql", "query")
COUNTS = ("count", "cnt", "runs", "executions", "calls", "n")


def separator(first: str) -> str | None:
    found = (x for x in ",;\t|" if _column(Dialect(x).cells(first), STATEMENTS) is not None)
    return next(found, None)


def entries(text: TextIO, header: str, separator: str, file: str) -> Iterator[LogEntry]:
    names = Dialect(separator).cells(header)
    statement, count, seconds = (_column(names, x) for x in (STATEMENTS, COUNTS, ("seconds",)))
    named = _column(names, ("database", "db"))
    if count is None:
        progress.warn(f"{file} has no column `count`, so each line counts as one run.")
    rows, database = long_csv.reader(text, delimiter=separator), None
    try:
        for row in filter(any, rows):
            if len(row) != len(names):
                raise ValueError("the line and the header have different numbers of fields")
            "".join(row).encode()
            runs = 1 if count is None else int(row[count])
            each = None if seconds is None or not row[seconds] else float(row[seconds]) * runs
            if runs < 0 or not 0 <= (each or 0) < float("inf"):
                raise ValueError("the count and the seconds must be finite and not negative")
            database = database if named is None else row[named].strip().lower() or None
            if used := USE.fullmatch(sql := row[statement or 0]):
                database = used[1].lower()
            elif runs:
                yield LogEntry(sql, f"{file}, line {rows.line_num + 1}", database, runs, each)
    except (ValueError, long_csv.Error) as error:
        raise InputError(
            f"{file}, line {rows.line_num + 1}: {error}. Save the file as UTF-8, with each "
            "statement in quotes and each count in plain digits."
        ) from None


def _column(names: list[str], wanted: Iterable[str]) -> int | None:
    folded = [name.strip().lower().replace(" ", "_") for name in names]
    return next((folded.index(name) for name in wanted if name in folded), None)
