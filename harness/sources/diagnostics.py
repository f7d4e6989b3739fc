"""Decides from a tally whether the source can be used, and writes the warnings about it."""

from collections.abc import Iterator, Sequence

from harness.errors import InputError
from harness.sources.file import ENCODING_REMEDY
from harness.sources.tally import RejectKind, Tally

JOINED_ROWS = (
    "{}: a quote joins several complete rows into one. Run `harness init` with --no-quotes if "
    "quotes are ordinary characters in these files, or with --quotes if they enclose values."
)
REMEDIES: dict[RejectKind, str] = {
    "encoding": ENCODING_REMEDY,
    "nul": ENCODING_REMEDY,
    "quote": "Correct the files, or run `harness init` with --no-quotes if quotes are ordinary "
    "characters, or with --escapes quoted if a backslash escapes them.",
    "field count": "Correct the files, or check init's --separator, --escapes and --footer-lines.",
    "value": "Correct the files, or the column's definition in workload.yaml.",
}


def require_usable(tally: Tally, source: object, max_rejects: float) -> None:
    if tally.rejected_share > max_rejects or (tally.rejected_rows and not tally.rows):
        first = tally.first_rejects[0]
        commonest, count = tally.causes.most_common(1)[0]
        remedy = REMEDIES[tally.kinds[commonest]]
        raise InputError(
            f"{source}: too many rows were rejected ({tally.rejected_rows:,}, "
            f"or {tally.rejected_share:.2%}), so nothing was loaded.\n"
            f"  The first is {first.file}, line {first.line}: {first.cause}: {first.text[:120]}\n"
            f"  Most common cause ({count:,} of them): {commonest}\n"
            f"{remedy} To accept more rejected rows, raise --max-rejects."
        )
    if not tally.rows:
        raise InputError(no_rows(tally, source))


def no_rows(tally: Tally, source: object) -> str:
    """Return the message for a source without rows, naming any files that were skipped."""
    if tally.skipped_files:
        return (
            f"{source} has no rows. These files were not read because of their suffix or format: "
            f"{listed(tally.skipped_files)}. To read them, run `harness init` on a glob that "
            "includes their suffix, such as 'DIR/*.log'."
        )
    if tally.left_out.hidden and not tally.files:
        return (
            f"{source} has only hidden files, whose names start with _ or a dot: "
            f"{listed(tally.left_out.hidden)}. Rename them, or give one of them as the source."
        )
    if tally.header_lines:
        return f"{source} has no rows below its header. If that line is a row, use --no-header."
    return f"{source} has no rows. Choose files that contain data."


def warnings(tally: Tally) -> Iterator[str]:
    if rejected := tally.rejected_rows:
        listing = f", listed in {tally.rejects_file}" if tally.rejects_file else ""
        yield f"Rejected rows: {rejected:,}{listing}"
    if tally.footnote_lines:
        first = tally.first_footnotes[0]
        yield (
            f"Skipped lines that look like footnotes ({tally.footnote_lines:,}). The first is "
            f"{first.file}, line {first.line}: {first.text[:80]}"
        )
    if tally.joined_rows:
        yield JOINED_ROWS.format(tally.joined_rows)
    hidden = sorted(set(tally.left_out.hidden))
    repeats, rewritten = list(map(str, tally.left_out.repeats)), tally.rewritten_files
    notes = {
        "Skipped files that are not data in the table's format": tally.skipped_files,
        f"Skipped files that are hidden or temporary ({len(hidden):,})": hidden,
        "Several links lead to these files, so each was read once": repeats,
        "Files without a header, read in the workload's column order": tally.files_without_header,
        "The files have columns that the workload does not use": sorted(tally.unused_columns),
        "Reference answers use times truncated to microseconds in": sorted(tally.cut_columns),
        "Hive cannot read these files, so it gets a plain copy of the rows": rewritten,
    }
    yield from (f"{note}: {listed(names)}" for note, names in notes.items() if names)


def listed(names: Sequence[str], most: int = 10) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
