"""Infers how a table's text files are written, from the excerpts and the user's options."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from harness.errors import InputError
from harness.infer.delimited import first_lines, separators
from harness.infer.delimited.excerpts import FileStart
from harness.infer.delimited.first_lines import FirstLines
from harness.infer.delimited.quoting import Quoting
from harness.infer.options import ReadingOptions
from harness.infer.overview import SourceOverview
from harness.infer.profile import NULL_MARK
from harness.infer.schema import DeclaredSchema
from harness.sources.delimited.dialect import Dialect
from harness.sources.delimited.header import folded
from harness.workload.columns import FileSettings

# What Hadoop's jobs, Sqoop and TPC's generators call their files. Those have no header.
GENERATED_NAME = re.compile(r"(^|/)(part-([mr]-)?\d{5}(-.*)?|[^/]*\.tbl)(\.\w+)*$")
SQOOP_NAME = re.compile(r"(^|/)part-m-\d{5}(\.\w+)?$")


@dataclass(frozen=True)
class Style:
    files: FileSettings
    starts: list[FirstLines]  # one for each different header
    nulls: list[str]  # the texts that mean NULL to the program that wrote the files
    notes: list[str]


def find_style(
    overview: SourceOverview, options: ReadingOptions, declared: DeclaredSchema | None
) -> Style:
    if not (starts := [x for x in overview.excerpts.starts if "".join(x.lines).strip()]):
        raise InputError(f"{overview.source} has no rows. Choose files that contain data.")
    is_sheet = overview.files.format == "excel"
    given = "," if is_sheet else options.separator or (declared and declared.separator)

    @cache
    def separator_in(*lines: str) -> str:
        skipped = max(0, (options.header_line or 0) - 1)
        return given or separators.find_separator(list(lines), skipped)

    def separator_of(start: FileStart) -> str:
        return separator_in(*start.lines)

    quoting = Quoting(overview.excerpts.texts, separator_of, starts[0])
    is_cli_output = _is_hive_cli_output(starts[0], separator_of(starts[0]))
    quoting.is_from_hive |= is_cli_output
    quotes = True if is_sheet else options.quotes
    escapes = options.escapes or (declared and declared.escapes) or quoting.escapes(quotes)
    quotes = quoting.quotes(escapes) if quotes is None else quotes
    dialect = Dialect(separator_of(starts[0]), quotes is not False, escapes)
    dialects = [replace(dialect, separator=separator_of(each)) for each in starts]
    if given is None:
        dialects = _with_outliers_replaced(starts, dialects)

    def read(header_line: int | None) -> list[FirstLines]:
        pairs = zip(starts, dialects, strict=True)
        found = (first_lines.read(x, y, overview.files.encoding, header_line) for x, y in pairs)
        return sorted(filter(None, found), key=lambda start: start.file)

    has_generated_name = bool(GENERATED_NAME.search(starts[0].file))
    is_from_program = quoting.is_from_hive or quoting.has_null_marks or has_generated_name
    header_line, notes = options.header_line, []
    if header_line is None and declared:
        header_line = declared.header_lines
    if not (found := read(header_line or 0)):
        raise InputError(f"{overview.source} has no rows. Choose files that contain data.")
    is_headless = header_line is None and (declared or is_from_program) and not is_cli_output
    if is_headless and not _has_title(read, declared, quoting):
        header_line = None if _show_a_header(found, declared) else 0
        if header_line == 0:
            names = "" if declared else " To name the columns, add --schema FILE."
            notes.append(
                "The files seem to have no header, so the first line is read as a row. If it is a "
                f"header, add --header-line 1.{names}"
            )
        else:
            notes.append("Line 1 is read as the header. If it is a row, add --no-header.")
    found = found if header_line is not None else _with_headers(read(None))
    used = sorted({start.separator for start in found})
    is_usual = set(used) <= set(FileSettings().separators) and header_line != 0 and not given
    files = overview.files.model_copy(
        update={
            "separators": FileSettings().separators if is_usual else used,
            "header": header_line != 0,
            "quotes": quotes,
            "escapes": escapes,
            "bare_empty_is_null": quoting.tells_null_from_empty(dialect),
            "trim": options.trim or any(start.is_spaced for start in found),
            "title_lines": max([0, *(row.line for start in found for row in start.titles)]),
            "loose_notes": True,
        }
    )
    is_from_sqoop = header_line == 0 and SQOOP_NAME.search(starts[0].file)
    nulls = ["null"] if is_from_sqoop and not quoting.has_null_marks else []
    is_dump = quoting.is_from_hive or (header_line == 0 and quoting.has_null_marks)
    if declared and declared.null is not None:
        nulls = [declared.null]
    elif is_cli_output:
        nulls = ["NULL"]
    elif is_dump and escapes != "all":
        nulls = [NULL_MARK]
    different = {(x.separator, *x.header, len(x.first.cells), *x.second): x for x in found[::-1]}
    return Style(files, sorted(different.values(), key=lambda start: start.file), nulls, notes)


def _is_hive_cli_output(start: FileStart, separator: str) -> bool:
    """Recognize the output of Hive's command line by its `table.column` headers."""
    cells = start.lines[0].rstrip("\r\n").split(separator)
    return separator == "\t" and bool(first_lines.table_prefix(cells))


def _with_outliers_replaced(starts: list[FileStart], dialects: list[Dialect]) -> list[Dialect]:
    """Give very short files the most common dialect, if they contain its separator."""
    usual = Counter(dialects).most_common(1)[0][0]
    pairs = zip(starts, dialects, strict=True)
    return [usual if len(x.lines) < 3 and usual.separator in x.lines[0] else y for x, y in pairs]


def _has_title(
    read: Callable[[None], list[FirstLines]], declared: DeclaredSchema | None, quoting: Quoting
) -> bool:
    """Return whether a title is above a header, which shows that the files are not a dump."""
    try:
        titled = [each for each in read(None) if each.titles and each.is_header]
    except InputError:
        return False
    is_narrow = any(len(x.titles[0].cells) == 1 < len(x.header) for x in titled)
    is_report = is_narrow and quoting.has_null_marks and not (declared or quoting.is_from_hive)
    return bool(titled) and (is_report or _show_a_header(titled, declared))


def _show_a_header(found: list[FirstLines], declared: DeclaredSchema | None) -> bool:
    names = {folded(name) for name in declared.types} if declared else set()
    is_named = any(2 * len(names & set(map(folded, x.first.cells))) > len(names) for x in found)
    is_repeated = len(found) > 1 and len({tuple(x.first.cells) for x in found}) == 1
    is_repeated &= not found[0].first.values and all(found[0].first.cells)
    return is_named or is_repeated or all(x.headed_values > bool(declared) for x in found)


def _with_headers(found: list[FirstLines]) -> list[FirstLines]:
    if not (headed := [start for start in found if start.is_header]):
        first = found[0]
        raise InputError(
            f"{first.file}, line {first.first.line}, looks like data and not like a header: "
            f"{first.separator.join(first.first.cells)[:200]!r}\nGive the header's line number "
            "with --header-line N. If there is no header, add --no-header, or name the columns "
            "with --schema FILE."
        )
    return headed
