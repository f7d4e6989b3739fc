"""Merges the headers of all files into one list of columns."""

import re
import shlex
from collections import Counter
from difflib import SequenceMatcher
from itertools import combinations, islice, product

from harness.errors import InputError
from harness.infer.delimited.first_lines import FirstLines, table_prefix
from harness.infer.options import ReadingOptions
from harness.sources import limits
from harness.sources.delimited.header import folded
from harness.workload import names
from harness.workload.columns import Column

LIKENESS = 0.8
# A number, a time, and any other text.
VALUE_KINDS = (r"[-+$€£]?[\d,]*\.?\d+", r"\d+[-/.:]\w+[-/.:].*", r"(?s).*")
Key = tuple[str, int]  # a normalized header, and how often it occurred earlier in its line


def numbered(starts: list[FirstLines]) -> list[Column]:
    widths = Counter(len(row.cells) for start in starts for row in (start.first, *start.below))
    return [Column(name=f"column_{at + 1}") for at in range(widths.most_common(1)[0][0])]


def columns(
    starts: list[FirstLines],
    options: ReadingOptions,
    renames: dict[str, str],
    non_latin_names: dict[str, str],
) -> list[Column]:
    """Return the columns, all as text. `starts` holds one file for each different header.

    `non_latin_names` holds the names given to headers in other scripts. All tables share it, so
    that such a name means the same header in every table.
    """
    known = {folded(cell) for start in starts for cell in start.first.cells}
    renames = {old: new for old, new in renames.items() if new in known}  # others are other tables'
    alike = {text for start in starts for text in _alike(start)}
    keyed = {start.file: _keys(start, renames, alike) for start in starts}
    spellings: dict[Key, list[str]] = {}
    for start in starts:
        for row in filter(None, (start.first.cells, start.second)):
            for key, cell in zip(keyed[start.file], row, strict=False):
                spellings.setdefault(key, []).append(cell.strip())
    limits.check_columns(len(spellings), f"With {starts[-1].file}, the source")
    _require_one_table({x.file: x for x in starts}, keyed, options.keep_apart)

    found: dict[str, Column] = {}
    prefix = table_prefix([cell.strip() for cell in starts[0].first.cells])
    repeated = alike | {text for text, count in spellings if count}
    headers = {folded(cell) for cells in spellings.values() for cell in cells}
    for at, (key, cells) in enumerate(spellings.items(), 1):
        others = headers - set(map(folded, cells))
        new_names = [cell for cell in cells if folded(cell) == key[0]]
        header = next(filter(names.slug, new_names + cells), cells[0]).removeprefix(prefix)
        shared = {} if names.words(header).isascii() else non_latin_names
        taken = {name for text, name in shared.items() if text != key[0]} | found.keys()
        name = names.unique(
            (None if key[1] else shared.get(key[0]))
            or names.hive_name(header, f"column_{at}", "c"),
            lambda name: name in taken or folded(name) in others,  # noqa: B023
        )
        shared.setdefault(key[0], name)
        found[name] = Column(
            name=name,
            headers=[c for c in dict.fromkeys(cells) if c != name or folded(c) in repeated],
            optional=any(key not in keys for keys in keyed.values()),
        )
    return list(found.values())


def _alike(start: FirstLines) -> list[str]:
    """Return the normalized forms that several headers share, as `up $` and `up %` do."""
    counts = Counter(map(folded, {cell.strip() for cell in start.first.cells}))
    return [text for text, count in counts.items() if count > 1]


def _keys(start: FirstLines, renames: dict[str, str], alike: set[str]) -> list[Key]:
    seen: Counter[str] = Counter()
    keys = []
    for cell in start.first.cells:
        text = cell.strip() if folded(cell) in alike else folded(cell)
        text = renames.get(folded(cell), text)
        keys.append((text, seen[text]))
        seen[text] += 1
    return keys


def _require_one_table(
    starts: dict[str, FirstLines], keyed: dict[str, list[Key]], keep_apart: bool
) -> None:
    files = {frozenset(keys): file for file, keys in reversed(keyed.items())}
    for other, one in combinations(files, 2):
        gone, new = (
            {
                starts[files[a]].first.cells[at].strip(): _value_kinds(starts[files[a]], at)
                for at, key in enumerate(keyed[files[a]])
                if key not in b and key[0]
            }
            for a, b in ((one, other), (other, one))
        )
        if not (gone and new) or (keep_apart and one & other):
            continue
        pairs = (f"--rename {shlex.quote(f'{a}={b}')}" for a, b in _alike_pairs(gone, new))
        flags = " ".join(pairs) or "--rename OLD=NEW for each"
        otherwise = (
            "If they are different columns, add --keep-apart."
            if one & other
            else "If they are different tables, select one table's files with a glob. "
            "If they have no header, add --no-header."
        )
        raise InputError(
            f"The headers differ: {files[one]} has {str([*gone])[1:-1][:300]}, while "
            f"{files[other]} has {str([*new])[1:-1][:300]}.\n"
            f"If the columns were renamed, add {flags[:1000]}\n{otherwise}"
        )
    if not frozenset.intersection(*files):
        raise InputError("The files share no column. Select one table's files with a glob.")


def _value_kinds(start: FirstLines, at: int) -> frozenset[str]:
    cells = (row.cells[at].strip() for row in start.below if at < len(row.cells))
    return frozenset(
        next(x for x in VALUE_KINDS if re.fullmatch(x, cell)) for cell in cells if cell
    )


def _alike_pairs(
    gone: dict[str, frozenset[str]], new: dict[str, frozenset[str]]
) -> list[tuple[str, str]]:
    """Pair the columns whose names and values are both similar, the closest first."""
    scored = [
        (_likeness(folded(old), folded(name)), old, name)
        for old, name in islice(product(gone, new), 10_000)
        if gone[old] & new[name] or not (gone[old] and new[name])
    ]
    pairs: dict[str, str] = {}
    for likeness, old, name in sorted(scored, reverse=True):
        if likeness >= LIKENESS and name not in pairs.values():
            pairs.setdefault(old, name)
    return list(pairs.items())


def _likeness(one: str, other: str) -> float:
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return 0  # as in `sales 2023` and `sales 2024`
    is_part = min(len(one), len(other)) > 2 and (one in other or other in one)
    return max(SequenceMatcher(None, one, other).ratio(), LIKENESS if is_part else 0)
