"""Writes the notes that tell the user how the files are read."""

import shlex
from collections import defaultdict
from collections.abc import Iterator

from harness.infer.delimited.style import Style
from harness.infer.profile import ColumnProfile
from harness.sources.diagnostics import listed
from harness.sources.file import ENCODING_REMEDY
from harness.sources.tally import Tally
from harness.workload.columns import Column, FileSettings

ESCAPES = {
    "quoted": "Inside quotes, a backslash escapes a quote or a backslash. --escapes changes this.",
    "all": "A backslash escapes the next character, and \\N is NULL. --escapes changes this.",
}


def on_tokens(profiles: list[ColumnProfile]) -> dict[str, list[str]]:
    """Return, for each column, the notes on texts such as `NA` that may mean NULL."""
    holders, remarks = defaultdict(list), defaultdict(list)
    for profile in profiles:
        for token in profile.tokens:
            holders[token, profile.near_type and profile.near_type.kind].append(profile.column.name)
    for (token, kind), names in holders.items():
        for_one = shlex.quote(f"{names[0]}={token}")
        for_all = shlex.quote(f"={token}" if "=" in token else token)
        for name in names:
            remarks[name].append(
                f"{', '.join(names)}: all values are {kind} except {token!r}. If that means NULL, "
                f"add --null {for_one} for one column, or --null {for_all} for all columns."
            )
    return dict(remarks)


def on_style(style: Style, columns: list[Column], is_guessed: bool) -> Iterator[str]:
    """Yield the notes on the header and dialect. `is_guessed` says that the header was guessed."""
    files, first = style.files, style.starts[0]
    yield from style.notes
    if is_guessed and files.header and not _show_a_header(columns):
        yield (
            f"{first.file}: line {first.first.line} is assumed to be the header, but the columns "
            "below it are all text. If that line is a row, add --no-header."
        )
    if titled := next((start for start in style.starts if start.titles), None):
        yield (
            f"{titled.file}: the header is on line {titled.first.line}, and the lines above it are "
            "skipped. If that is wrong, add --header-line N or --no-header."
        )
    if doubled := next((start for start in style.starts if start.second), None):
        yield f"{doubled.file}: {', '.join(doubled.second)!r} is read as a second header line."
    if files.format == "delimited":
        yield from _on_dialect(files, sum(not each.is_from_path for each in columns))


def on_lines(tally: Tally, files: FileSettings, width: int) -> Iterator[str]:
    if tally.footnote_lines and files.header and files.footer_lines is None:
        yield "If the lines that were skipped as footnotes are rows, add --footer-lines 0."
    if width == 1 and tally.blank_lines > tally.rows_of_separators:
        yield f"Empty lines ({tally.blank_lines:,}) are skipped, and not read as NULL values."
    if tally.totals:
        every = ", or --footer-lines 1" if len(tally.totals) == tally.files else ""
        yield (
            f"{listed(tally.totals, 3)}: the last row may be a total, but is read as an ordinary "
            f"row. To leave it out, add --drop-totals{every}."
        )
    if tally.sparse_ends:
        yield (
            f"{listed(tally.sparse_ends, 3)}: the last line has only one value, but is read as a "
            "row. If it is a footnote, add --footer-lines N to skip the last N lines of each file."
        )
    if tally.rows_of_separators:
        yield f"Rows with no value in any column ({tally.rows_of_separators:,}) are skipped."
    if "encoding" in tally.kinds.values():
        yield f"Some lines are damaged, or in another encoding. {ENCODING_REMEDY}"


def on_values(
    profiles: list[ColumnProfile], columns: list[Column], nulls: list[str], files: FileSettings
) -> Iterator[str]:
    if nulls:
        yield f"{nulls[0]} is read as NULL."
    pairs = zip(profiles, columns, strict=True) if files.escapes != "all" else []
    if marked := [y.name for x, y in pairs if x.has_null_marks and r"\N" not in y.missing]:
        yield rf"{listed(marked)}: \N is kept as text. If it means NULL, add --null '\N'."
    for profile in profiles:
        if (near := profile.near_type) and not profile.tokens:
            odd = ", ".join(repr(each[:40]) for each in near.odd)
            yield f"{profile.column.name} is kept as text, as it has {odd} among its {near.kind}."
    if zoned := [each.name for each in columns if "%z" in "".join(each.time_formats)]:
        yield f"{', '.join(zoned)}: the times have time zone offsets, and are converted to UTC."


def _show_a_header(columns: list[Column]) -> bool:
    """Return whether a word is above numbers or dates, which shows that it is a header."""
    typed = (x for x in columns if (x.type != "string" or x.time_formats) and not x.is_from_path)
    return any(column.headers != [""] for column in typed)


def _on_dialect(files: FileSettings, width: int) -> Iterator[str]:
    if width == 1:
        yield "The files are read as one column. If they have more columns, add --separator."
    elif not set(files.separators) <= set(FileSettings().separators):
        yield f"The separator is {', '.join(map(repr, files.separators))} (see --separator)."
    if files.quotes is False:
        yield "Quotes are read as ordinary characters. If they enclose values, add --quotes."
    if files.escapes in ESCAPES:
        yield ESCAPES[files.escapes]
    if files.bare_empty_is_null:
        yield 'An empty field is NULL, and "" is an empty text.'
    if files.trim:
        yield "Spaces around the values are removed."
