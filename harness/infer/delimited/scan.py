"""Infers the columns of a table's text files, in one pass over all their values."""

from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import pyarrow as pa

from harness import progress
from harness.errors import InputError
from harness.infer.delimited import merging, notes
from harness.infer.delimited.style import Style
from harness.infer.options import ReadingOptions
from harness.infer.path_columns import PathColumns
from harness.infer.profile import NULL_MARK, ColumnProfile
from harness.infer.scan import Scan
from harness.infer.schema import DeclaredSchema
from harness.sources import diagnostics, readers, streams
from harness.sources.delimited.header import folded
from harness.sources.file import ENCODING_REMEDY
from harness.sources.parts import Part
from harness.sources.tally import Tally
from harness.workload.columns import TEXT_TYPES, Column
from harness.workload.table import TableDefinition

PROFILED_BYTES = 16 * 2**20
PROFILED_BATCHES = 500


def declared_columns(found: list[Column], style: Style, declared: DeclaredSchema) -> list[Column]:
    """Match the declared columns to the header: by name if it has them all, or else by position."""
    wanted, file = declared.columns(), style.starts[0].file
    if not style.files.header:
        width = len(merging.numbered(style.starts))
        ends_in_separator = width == len(wanted) + 1 and not style.starts[0].first.cells[-1]
        if width == len(wanted) or ends_in_separator:
            return wanted
    else:
        if len(found) > len(wanted):
            found = [each for each in found if each.headers != [""]]
        known = {folded(text): x for x in found for text in (x.name, *x.headers)}
        named = [known.get(folded(each.name)) for each in wanted]
        width, matched = len(found), list(filter(None, named))
        in_order = width == len(wanted) and all(x in (None, found[n]) for n, x in enumerate(named))
        if len(matched) == len(wanted) or in_order:
            pairs = zip(wanted, found if in_order else matched, strict=True)
            return [y.model_copy(update=_renamed(y, x)) for x, y in pairs]
    raise InputError(
        f"{declared.file} has {len(wanted)} columns, which do not match the {width} columns of "
        f"{file}: {style.starts[0].separator.join(style.starts[0].first.cells)[:200]!r}. Correct "
        "the CREATE TABLE statement, or give the files' separator with --separator."
    )


def _renamed(column: Column, wanted: Column) -> dict[str, object]:
    headers = column.headers or ([] if column.name == wanted.name else [column.name])
    return {"name": wanted.name, "type": wanted.type, "headers": headers}


def scan_text(
    source: Path,
    style: Style,
    profiles: list[ColumnProfile],
    paths: PathColumns,
    options: ReadingOptions,
    declared: DeclaredSchema | None,
) -> Scan:
    unread = deepcopy(profiles)
    tally, nulls = _profile(source, style, profiles, paths.columns)
    if not (options.header_line or declared) and _has_rows_like_the_header(style, profiles, tally):
        style = replace(style, files=style.files.model_copy(update={"header_repeats": False}))
        profiles = unread
        tally, nulls = _profile(source, style, profiles, paths.columns)
    remarks: list[str] = []
    if not declared:
        profiles = _without_padding(profiles, style, remarks)
    # Beside numbers or dates, `\N` can only be the mark of a dump.
    is_marked = any(x.has_null_marks and x.is_typed for x in profiles)
    implied = style.nulls or ([NULL_MARK] if is_marked and style.files.escapes != "all" else [])
    types = {x.column.name: _as_text_type(x.column, remarks) for x in profiles} if declared else {}
    columns = [x.typed_column(options, implied, types.get(x.column.name)) for x in profiles]
    nulls.update({y.name: x.nulls(y) for x, y in zip(profiles, columns, strict=True)})
    has_semicolons = any(start.separator == ";" for start in style.starts)
    commas = has_semicolons or any(profile.has_decimal_comma for profile in profiles)
    guessed = [] if declared else profiles
    remarks += [
        *notes.on_style(style, columns, is_guessed=not (options.header_line or declared)),
        *notes.on_lines(tally, style.files, len(profiles)),
        *notes.on_values(guessed, columns[: len(guessed)], implied, style.files),
        *paths.notes([each.time_range for each in profiles]),
    ]
    return Scan(
        style.files.model_copy(update={"loose_notes": bool(tally.footnote_lines)}),
        columns + paths.columns,
        tally,
        remarks,
        [*filter(None, (each.question(options, commas) for each in profiles)), *paths.questions],
        None if declared else nulls,
        {each.column.name: each.distinct for each in profiles} | paths.distinct,
        notes.on_tokens(guessed),
    )


def _profile(
    source: Path, style: Style, profiles: list[ColumnProfile], from_paths: list[Column]
) -> tuple[Tally, Counter[str]]:
    """Add every value to its profile. Return the tally, and the NULL counts of path columns."""
    columns = [each.column.model_copy(update={"type": "string"}) for each in profiles] + from_paths
    as_text = TableDefinition.model_construct(name="", files=style.files, columns=columns)
    tally, nulls = Tally(), Counter[str]()
    with progress.step(f"Finding the types in {source}") as update:
        parts = readers.parts(as_text, streams.stored(source, tally.left_out), tally)
        for rows in _grouped(part.rows for part in parts if isinstance(part, Part)):
            for profile, texts in zip(profiles, rows.columns, strict=False):
                profile.add(texts)
            nulls.update({each.name: rows[each.name].null_count for each in from_paths})
            update(f"{tally.files:,} files, {tally.rows:,} rows")
    if tally.joined_rows:
        raise InputError(diagnostics.JOINED_ROWS.format(tally.joined_rows))
    undecodable = [cause for cause, kind in tally.kinds.items() if kind == "encoding"]
    # Where other characters decode well, such lines are damaged, and the encoding is right.
    if undecodable and all(profile.is_ascii for profile in profiles):
        first = tally.first_rejects[0]
        raise InputError(f"{first.file} has lines that are {undecodable[0]}. {ENCODING_REMEDY}")
    return tally, nulls


def _has_rows_like_the_header(style: Style, profiles: list[ColumnProfile], tally: Tally) -> bool:
    """Return whether lines equal to the header are rows, as they may be if all values are text."""
    if not tally.repeated_header or any(x.is_typed or x.near_type for x in profiles):
        return False
    words = [(x, word) for x in profiles for word in x.column.headers or [x.column.name]]
    if len(profiles) == 1 or any(profile.has_value(word) for profile, word in words):
        return True
    if tally.files > 1 and len(style.starts) == 1 and not tally.files_without_header:
        return False  # all files start with it
    raise InputError(
        f"{tally.repeated_header} is the same as the first line.\nAdd --header-line "
        f"{style.starts[0].first.line} if both lines are headers, or --no-header if both are rows."
    )


def _without_padding(
    profiles: list[ColumnProfile], style: Style, remarks: list[str]
) -> list[ColumnProfile]:
    """Drop the columns without a header or values that come from separators at the line ends."""
    if style.files.header:
        unnamed = [each for each in profiles if each.column.headers == [""]]
    else:
        unnamed = [] if style.files.bare_empty_is_null else profiles[1:][-1:]
    padding = list(takewhile(lambda each: each.is_empty, reversed(unnamed)))
    if padding and not style.files.header:
        remarks.append("Each line ends in a separator. If an empty column follows, add --schema.")
    return [each for each in profiles if each not in padding]


def _as_text_type(column: Column, remarks: list[str]) -> str:
    if TEXT_TYPES.fullmatch(column.type):
        return column.type
    remarks.append(
        f"{column.name} is read as a string, since text files cannot have {column.type}."
    )
    return "string"


def _grouped(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Join small batches, since profiling them together is many times faster."""
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.nbytes
        if size > PROFILED_BYTES or len(held) == PROFILED_BATCHES:
            yield pa.concat_batches(held)
            held, size = [], 0
    if held:
        yield pa.concat_batches(held)
