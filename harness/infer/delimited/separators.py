"""Infers the separator from a file's first lines."""

import re
from collections import Counter
from collections.abc import Iterator

from harness.sources.delimited.dialect import Dialect
from harness.sources.delimited.header import EXCEL_HINT
from harness.workload.columns import FileSettings

CTRL_A = "\x01"
USUAL = [*FileSettings().separators, CTRL_A]
RARE = "\x1f\x1c\x1e\x07\x02\x14~^¦þ§"
RUN = re.compile(r"[|~^@#!+*:;=<>&%$\t¦§\x01-\x08\x1c-\x1f]{2,}")
STARTS_VALUES = tuple("+$#@<>*=&%!")
LONGEST = 5


def find_separator(lines: list[str], skipped: int) -> str:
    """Return the separator that splits most lines evenly, ignoring the first `skipped` lines."""
    if hint := EXCEL_HINT.fullmatch(lines[0]):
        return hint[1]
    text = "".join(lines[skipped:])
    scores = {each: _evenness(text, each) for each in USUAL}
    # Of two that fit equally, the comma is the likelier to be a part of the values.
    best = max(
        scores, key=lambda x: (scores[x][0], x == CTRL_A and scores[x][0] > 0, scores[x], x != ",")
    )
    rows, width = scores[best]
    for longer in _of_several_characters(text):
        # Such as `|+|`, which leaves no `|` in the header and splits the same lines.
        if (best in longer or width == 1) and (found := _evenness(text, longer)[0]) >= max(rows, 1):
            first = next(line for line in lines[skipped:] if longer in line)
            if best not in first.replace(longer, "") and (found > 1 or width > 1):
                return longer
    if width == 1:
        filled = sum(bool(line.strip()) for line in lines[skipped:])
        return next((x for x in RARE if x in text and _evenness(text, x)[0] == filled), ",")
    return best


def commonest_width(widths: list[int]) -> tuple[int, int]:
    """Return how many rows have the most common width, and that width."""
    counts = Counter(width for width in widths if width > 1)
    count, width = max(((count, width) for width, count in counts.items()), default=(0, 1))
    return (count, width) if 4 * count >= len(widths) else (0, 1)


def _evenness(text: str, separator: str) -> tuple[int, int]:
    """Return the best `commonest_width` of any dialect, since the dialect is not known yet."""
    if separator not in text:
        return 0, 1
    ways = [Dialect(separator)]
    if '"' in text and separator != ",":
        ways.append(Dialect(separator, quotes=False))
    if "\\" in text:
        ways += [Dialect(separator, escapes="quoted"), Dialect(separator, False, "all")]
    found = [[len(x) for _, x in way.rows(text) if any(map(str.strip, x))] for way in ways]
    return max(map(commonest_width, found), key=lambda each: each[0])


def _of_several_characters(text: str) -> Iterator[str]:
    """Yield candidates, shortest first, since an empty value joins two separators into one run."""
    runs = Counter(RUN.findall(text))
    for run in sorted((run for run, _ in runs.most_common(3)), key=len):
        if len(run) <= LONGEST and (run == run[::-1] or not run.endswith(STARTS_VALUES)):
            yield run
