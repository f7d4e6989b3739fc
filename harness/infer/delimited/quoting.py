"""Infers whether a source's quotes enclose values, and where its backslashes are escapes."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import get_args

from harness.errors import InputError
from harness.infer.delimited import separators
from harness.infer.delimited.excerpts import Excerpt, FileStart
from harness.sources import buffers
from harness.sources.delimited.dialect import Dialect
from harness.sources.delimited.records import Records, Splitter
from harness.workload.columns import Escapes

HIVE_NAME = re.compile(r"(^|/)\d{6}_\d+(_copy_\d+)?(\.\w+)?$")
SPARK_NAME = re.compile(r"(^|/)part-\d{5}-[0-9a-f-]{36}.*[.-]c\d{3}")
SPREADSHEET_SEPARATORS = (",", ";")
END_MARK = "\\."  # of PostgreSQL's COPY
QUOTED = r'"(?:[^"\\]++|\\.|"")*+"'
ESCAPE_OPTIONS = (
    "Add --escapes none if it is an ordinary character, --escapes all if it escapes the next "
    "character (MySQL, PostgreSQL), or --escapes quoted if it does so only inside quotes (Spark)."
)


class Quoting:
    """Tries each dialect on the excerpts. If two fit but read differently, the user decides."""

    def __init__(
        self, excerpts: list[Excerpt], separator_of: Callable[[FileStart], str], file: FileStart
    ) -> None:
        self._excerpts = [(each, separator_of(each.start)) for each in excerpts]
        self._separator = separator_of(file)
        self.is_from_spark = bool(SPARK_NAME.search(file.file))
        is_ctrl_a = self._separator == separators.CTRL_A and ".csv" not in file.file
        self.is_from_hive = is_ctrl_a or bool(HIVE_NAME.search(file.file))
        self._counted: dict[tuple[bool, Escapes], int] = {}

    @cached_property
    def has_null_marks(self) -> bool:
        return bool(self._find(r"{start}\\N{end}"))

    def escapes(self, quotes: bool | None) -> Escapes:
        if not (first := self._find(r"\\(?!N{end}|\.\r?\n?\Z)|[^{separator}\r\n]\\N")):
            return "none"
        ways = [True, False] if quotes is None else [quotes]
        possible = self._possible_escapes(ways)
        malformed = {x: min(self._count_malformed(way, x) for way in ways) for x in possible}
        fitting = [each for each in malformed if malformed[each] == min(malformed.values())]
        if len(fitting) == 1:
            return fitting[0]
        if self.is_from_spark:
            return "quoted" if "quoted" in fitting else fitting[0]
        has_paths = self._find(r"[A-Za-z]:\\[a-z]|\"\\N\"")
        if "all" in fitting and self.has_null_marks and not (self.is_from_hive or has_paths):
            return "all"
        if "none" in fitting and self._find(r'{start}"[^"\\]*+""[^"{separator}\r\n]'):
            return "none"  # a program that doubles its quotes escapes nothing
        # A spreadsheet's `C:\temp` is far likelier than a dump's tab.
        if self._separator in SPREADSHEET_SEPARATORS and not self._find(r'\\[\\"]'):
            return fitting[0]
        raise InputError(f"{first}: a backslash can be read in two ways.\n{ESCAPE_OPTIONS}")

    def quotes(self, escapes: Escapes) -> bool | None:
        """Return whether quotes enclose values, or None if the files do not contradict that."""
        if escapes == "quoted" or self.is_from_spark:
            return True
        if self.is_from_hive:
            return False
        if self._separator in SPREADSHEET_SEPARATORS:
            return None
        if not (first := self._find(r'{start}"')):
            return False if escapes == "all" else None
        with_them = self._count_malformed(True, escapes)
        without = self._count_malformed(False, escapes)
        if with_them < without:
            return None
        enclosed = self._count(r'{start}"(?:[^"\\\r\n]++|\\.|"")*+"{end}')
        if not enclosed:  # quotes that join whole rows are reported when all rows are read
            return False if without < with_them else None
        is_stray = self._find(r'{start}[^"{separator}\r\n]++(?<!\\)"') or without < with_them
        is_needed = self._find(r'{start}"[^"\r\n]*(""|,|\\")|{start}""{end}')
        if not is_stray and (is_needed or 2 * enclosed >= self._count(r"\n")):
            return None
        raise InputError(
            f"{first}: the quotes can be read in two ways.\n"
            "Add --quotes if they enclose the values, or --no-quotes if they are part of them."
        )

    def tells_null_from_empty(self, dialect: Dialect) -> bool:
        """Return whether the files write NULL as an empty field, and an empty string as `""`."""
        if self.is_from_spark or dialect.escapes == "quoted":
            return True
        if not dialect.quotes or not self._find(r'""{end}(?<![^{separator}\r\n]"")'):
            return False
        for records in self._records(replace(dialect, bare_empty_is_null=True)):
            has_empty = any(not buffers.lengths(x.drop_null()).all() for x in records.fields)
            if has_empty and any(x.null_count for x in records.fields):
                return True
        return False

    def _possible_escapes(self, ways: list[bool]) -> list[Escapes]:
        """Return the styles that fit. A program that escapes never writes a stray backslash."""
        within, outside = list[str](), list[str]()
        for excerpt, separator in self._excerpts:
            start = rf"(?<![^{re.escape(separator[-1])}\r\n])"
            pattern = rf"({start}{QUOTED})|\\(.?)" if True in ways else r"(^(?!))|\\(.?)"
            text = excerpt.text if "\\" in excerpt.text else ""
            for found in re.finditer(pattern, text, re.DOTALL):
                if found[1]:
                    within += re.findall(r"\\(.)", found[1], re.DOTALL)
                elif text[found.start() : found.start() + 9].rstrip() != END_MARK:
                    outside.append(found[2])
        known = set(f"\\\"'\r\ntnrbfv0ZN{self._separator[0]}")
        is_quoted = bool(within) and set(within) <= set('\\"') and '"' not in outside
        is_everywhere = {*within, *outside} <= known and not (is_quoted and not outside)
        possible = {"none": True, "quoted": is_quoted, "all": is_everywhere}
        return [each for each in get_args(Escapes) if possible[each]]

    def _count_malformed(self, quotes: bool, escapes: Escapes) -> int:
        if (quotes, escapes) not in self._counted:
            found = self._records(Dialect(self._separator, quotes, escapes))
            self._counted[quotes, escapes] = sum(len(each.malformed_lines) for each in found)
        return self._counted[quotes, escapes]

    def _records(self, dialect: Dialect) -> Iterator[Records]:
        for excerpt, separator in self._excerpts:
            own = replace(dialect, separator=separator)
            widths = [len(cells) for _, cells in own.rows("".join(excerpt.start.lines)) if cells]
            splitter = Splitter(own, separators.commonest_width(widths)[1], excerpt.start.file)
            yield from splitter.split(excerpt.text, io.StringIO(), excerpt.line)

    def _matches(self, pattern: str) -> Iterator[tuple[Excerpt, re.Match[str]]]:
        for excerpt, separator in self._excerpts:
            ends = re.escape(separator[0] + separator[-1])
            parts = {"start": rf"(?<![^{ends}\r\n])", "end": rf"(?![^{ends}\r\n])"}
            for found in re.finditer(pattern.format(separator=ends, **parts), excerpt.text):
                yield excerpt, found

    def _count(self, pattern: str) -> int:
        return sum(1 for _ in self._matches(pattern))

    def _find(self, pattern: str) -> str | None:
        """Return the file, line and text of the first match, for a message."""
        for excerpt, found in self._matches(pattern):
            above = excerpt.text.count("\n", 0, found.end() - 1)
            line = excerpt.text.split("\n", above + 1)[above].rstrip()
            return f"{excerpt.start.file}, line {excerpt.line + above} ({line[:100]!r})"
        return None
