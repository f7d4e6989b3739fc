"""What a tally means to the user: whether the source can be used, and what to know of it."""

from collections.abc import Iterator, Sequence

from harness.errors import HarnessError
from harness.sources.delimited.records import OPEN_QUOTE
from harness.sources.file import ENCODING_REMEDY
from harness.sources.tally import Tally

JOINED_ROWS = (
    "{}: a quote joins several lines into one row, though each is a whole row. If a quote is only "
    "a character in these files, run init with --no-quotes, and otherwise with --quotes."
)
# By how a cause starts.
REMEDIES: dict[str | tuple[str, ...], str] = {
    ("not valid", "NUL"): ENCODING_REMEDY,
    OPEN_QUOTE: "Correct the files. If a quote is only a character in them, run init with "
    "--no-quotes; if a backslash escapes it, with --escapes quoted.",
    "field count": "Correct the files, or run init with --separator, --escapes or --footer-lines.",
    "": "Correct the files or workload.yaml.",
}


def require_usable(tally: Tally, source: object, max_rejects: float) -> None:
    if tally.rejected_share > max_rejects or (tally.rejected_rows and not tally.rows):
        first = tally.first_rejects[0]
        commonest, count = tally.causes.most_common(1)[0]
        remedy = next(text for start, text in REMEDIES.items() if commonest.startswith(start))
        raise HarnessError(
            f"{source}: {tally.rejected_rows:,} rows do not fit "
            f"({tally.rejected_share:.2%}), so nothing is loaded.\n"
            f"  The first: {first.file}, line {first.line}: {first.cause}: {first.text[:120]}\n"
            f"  The commonest cause ({count:,} rows): {commonest}\n"
            f"{remedy} Or allow a larger share with --max-rejects."
        )
    if not tally.rows:
        raise HarnessError(no_rows(tally, source))


def no_rows(tally: Tally, source: object) -> str:
    """Files that were not read may have rows."""
    if tally.skipped_files:
        return (
            f"{source}: these files are not read, for their names or their format: "
            f"{listed(tally.skipped_files)}. Name them with a glob that spells out their ending, "
            "such as 'DIR/*.log', and run `harness init` on that."
        )
    if tally.left_out.hidden and not tally.files:
        return (
            f"{source} has only names that start with _ or a dot, which are skipped: "
            f"{listed(tally.left_out.hidden)}. Rename them, or make one the source."
        )
    if tally.header_lines:
        return (
            f"{source} has no rows below its header. If that is a row, run init with --no-header."
        )
    return f"{source} has no rows. Name files that have some."


def warnings(tally: Tally) -> Iterator[str]:
    if rejected := tally.rejected_rows:
        listing = f", listed in {tally.rejects_file}" if tally.rejects_file else ""
        yield f"Rows that do not fit: {rejected:,}{listing}"
    if tally.footnote_lines:
        first = tally.first_footnotes[0]
        yield (
            f"Lines of footnotes, which are not loaded: {tally.footnote_lines:,}, "
            f"from {first.file}, line {first.line}: {first.text[:80]}"
        )
    if tally.joined_rows:
        yield JOINED_ROWS.format(tally.joined_rows)
    hidden = sorted(set(tally.left_out.hidden))
    notes = {
        "Skipped, as they are not data files of the table's format": tally.skipped_files,
        f"Skipped, as hidden or temporary ({len(hidden):,})": hidden,
        "Reached twice through links, and read once": list(map(str, tally.left_out.repeats)),
        "No header, so read in the workload's column order": tally.files_without_header,
        "Columns that the workload does not use": sorted(tally.unused_columns),
        "Cut to microseconds, for checking the answers": sorted(tally.cut_columns),
        "Hive cannot read these as they are, so it gets their rows' lines, uncompressed": (
            tally.rewritten_files
        ),
    }
    yield from (f"{note}: {listed(names)}" for note, names in notes.items() if names)


def listed(names: Sequence[str], most: int = 10) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
