"""Whether a source's quotes enclose values, and where its backslashes escape."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import get_args

from harness.errors import HarnessError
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
    "Add --escapes none if a backslash is only a character, --escapes all if it escapes the next "
    "one (MySQL, PostgreSQL), or --escapes quoted if it does so only within quotes (Spark)."
)


class Quoting:
    """Each way is tried on the samples. Where two fit and give other values, the user is asked."""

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
        malformed = {
            x: min(self._count_malformed(way, x) for way in ways)
            for x in self._possible_escapes(ways)
        }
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
        raise _ambiguity(first, "a backslash can be read in two ways", ESCAPE_OPTIONS)

    def quotes(self, escapes: Escapes) -> bool | None:
        """None where nothing speaks against them."""
        if escapes == "quoted" or self.is_from_spark:
            return True
        if self.is_from_hive:
            return False
        if self._separator in SPREADSHEET_SEPARATORS:
            return None
        if not (first := self._find(r'{start}"')):
            return False if escapes == "all" else None
        with_them, without = (
            self._count_malformed(True, escapes),
            self._count_malformed(False, escapes),
        )
        if with_them < without:
            return None
        enclosed = self._count(r'{start}"(?:[^"\\\r\n]++|\\.|"")*+"{end}')
        if not enclosed:  # where quotes join whole rows, the pass over all rows asks
            return False if without < with_them else None
        is_stray = self._find(r'{start}[^"{separator}\r\n]++(?<!\\)"') or without < with_them
        is_needed = self._find(r'{start}"[^"\r\n]*(""|,|\\")|{start}""{end}')
        if not is_stray and (is_needed or 2 * enclosed >= self._count(r"\n")):
            return None
        flags = "Add --quotes if they enclose values, or --no-quotes if they are a part of them."
        raise _ambiguity(first, "its quotes can be read in two ways", flags)

    def tells_null_from_empty(self, dialect: Dialect) -> bool:
        """By writing one as nothing and the other as `""`."""
        if self.is_from_spark or dialect.escapes == "quoted":
            return True
        if not dialect.quotes or not self._find(r'""{end}(?<![^{separator}\r\n]"")'):
            return False
        for records in self._records(replace(dialect, bare_empty_is_null=True)):
            texts = (each.drop_null() for each in records.fields)
            if any(x.null_count for x in records.fields) and not all(
                buffers.lengths(x).all() for x in texts
            ):
                return True
        return False

    def _possible_escapes(self, ways: list[bool]) -> list[Escapes]:
        """A program that escapes writes no backslash that escapes nothing."""
        within, outside = list[str](), list[str]()
        for excerpt, separator in self._excerpts:
            start = rf"(?<![^{re.escape(separator[-1])}\r\n])"
            pattern = rf"({start}{QUOTED})|\\(.?)" if True in ways else r"(^(?!))|\\(.?)"
            for found in re.finditer(
                pattern, excerpt.text if "\\" in excerpt.text else "", re.DOTALL
            ):
                if found[1]:
                    within += re.findall(r"\\(.)", found[1], re.DOTALL)
                elif excerpt.text[found.start() : found.start() + 9].rstrip() != END_MARK:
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
        """Where it first matches, for a message."""
        for excerpt, found in self._matches(pattern):
            above = excerpt.text.count("\n", 0, found.end() - 1)
            line = excerpt.text.split("\n", above + 1)[above].rstrip()
            return f"{excerpt.start.file}, line {excerpt.line + above} ({line[:100]!r})"
        return None


def _ambiguity(place: str, cause: str, flags: str) -> HarnessError:
    return HarnessError(f"{place}: {cause}, so nothing is written.\n{flags}")
