"""The header and the rows of a query log that is a CSV file."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from harness.errors import InputError
from harness.history.logs.entry import LogEntry
from harness.history.logs.files import LogFile
from harness.sources import long_csv
from harness.sources.delimited.dialect import Dialect
from harness.sources.file import read_line

# The accepted names of the column of statements, in order of preference.
STATEMENTS = ("statement", "query_text", "sql", "query")
# Trino's client writes system.runtime.queries without a header by default.
TRINO_ROW = re.compile(r'"\d{8}_\d{6}_\d{5}_\w{5}","[A-Z_]+",')
TRINO_COLUMNS = [
    *("query_id", "state", "user", "source", "query", "resource_group_id", "queued_time_ms"),
    *("analysis_time_ms", "planning_time_ms", "created", "started", "last_heartbeat", "end"),
    *("error_type", "error_code"),
]
MOST_TITLE_LINES = 5


class CsvLog(NamedTuple):
    file: LogFile
    names: list[str]  # in lower case, with underscores
    separator: str
    lines_before_rows: int

    def column(self, *wanted: str) -> str | None:
        return next((name for name in wanted if name in self.names), None)

    def entries(self, read: Callable[[dict[str, str], str], LogEntry | None]) -> Iterator[LogEntry]:
        """Yield what `read` makes of each row and its origin. It may raise ValueError."""
        with self.file.text() as text:
            lines = iter(lambda: read_line(text, self.file.name), "")
            after_header = islice(lines, self.lines_before_rows, None)
            rows = long_csv.reader(
                after_header, delimiter=self.separator, skipinitialspace=True, strict=True
            )
            try:
                while True:
                    origin = f"{self.file.name}, line {self.lines_before_rows + rows.line_num + 1}"
                    if (row := next(rows, None)) is None:
                        return
                    if not (content := "".join(row).strip()) or self._is_header(row):
                        continue
                    if len(row) != len(self.names):
                        raise ValueError("the line and the header have different numbers of fields")
                    content.encode()
                    if entry := read(dict(zip(self.names, row, strict=True)), origin):
                        yield entry
            except (ValueError, OverflowError, long_csv.Error) as error:
                raise InputError(
                    f"{origin}: {error}. Save the file as UTF-8, with each statement in quotes "
                    "and each number in plain digits."
                ) from None

    def _is_header(self, row: list[str]) -> bool:
        """Return whether the row repeats the header, as it does in files that were joined."""
        return (
            len(row[0]) < 40 and _name(row[0]) == self.names[0] and [*map(_name, row)] == self.names
        )


def csv_log(file: LogFile, start: str) -> CsvLog | None:
    """Return the file as a CSV, if one of its first lines is a header that names statements."""
    if TRINO_ROW.match(start):
        return CsvLog(file, TRINO_COLUMNS, ",", 0)
    if "ing command" in start:  # a line of a logged statement can look like a header
        start = start.partition("\n")[0]
    for number, line in enumerate(re.split("\r\n?|\n", start)[:MOST_TITLE_LINES], 1):
        for separator in sorted(",;\t|", key=line.count, reverse=True):
            names = [*map(_name, Dialect(separator).cells(line))]
            if set(names) & set(STATEMENTS):
                return CsvLog(file, names, separator, number)
    return None


def _name(cell: str) -> str:
    return "_".join(re.findall(r"\w+", cell.lower()))
