"""How the reports format numbers, dates and lists."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from urllib.parse import quote

if TYPE_CHECKING:  # every command imports this module, and the models are slow to import
    from harness.results.model import Dataset, Result

ABSENT = "–"
CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def size(count: float | None) -> str:
    if count is None:
        return ABSENT
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale * 0.9995:
            return f"{count / scale:.3g} {unit}"
    return f"{count:.0f} B"


def seconds(time: float) -> str:
    return f"{time:.2f} s" if abs(time) < 10 else f"{time:.1f} s"


def hours(time: float | None) -> str:
    if time is None:
        return ABSENT
    for unit, scale in (("h", 1), ("min", 60)):
        if abs(amount := time * scale) >= 1:
            return f"{amount:,.{0 if abs(amount) >= 10 else 1}f} {unit}"
    return f"{time * 3600:.0f} s"


def times(ratio: float) -> str:
    return f"{ratio:.2f}×" if ratio < 2 else f"{ratio:.1f}×"


def change(ratio: float, is_significant: bool = True) -> str:
    """Describe the ratio of a new time to an old time."""
    text = f"{times(ratio)} as slow" if ratio > 1 else f"{times(1 / ratio)} as fast"
    return text if is_significant else f"{text}, possibly noise"


def day(moment: datetime) -> str:
    moment = moment.astimezone(UTC)
    return f"{moment.day} {moment:%B %Y}"


def minute(moment: datetime) -> str:
    return f"{day(moment)}, {moment.astimezone(UTC):%H:%M} UTC"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rows(dataset: "Dataset") -> str:
    return count(dataset.rows, "generated row" if dataset.origin == "generated" else "row")


def timed_runs(result: "Result") -> str:
    """Return the number of timed runs per query and layout, or its range."""
    counts = [len(cell.seconds) for cell in result.measurements if cell.is_right] or [0]
    return str(max(counts)) if len(set(counts)) == 1 else f"{min(counts)} to {max(counts)}"


def origin(dataset: "Dataset") -> str:
    names = {"generated": "generated data", "files": "its source files"}
    return names.get(dataset.origin, f"the table{'s' if dataset.tables else ''} {dataset.table}")


def value(cell: object) -> str:
    return "NULL" if cell is None else str(cell)


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def some(names: Sequence[str], most: int = 2) -> str:
    """List the first names, and count the rest if they are several."""
    return listed(names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} more"])


def anchor(heading: str) -> str:
    """Return the link target that GitHub gives a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def link(target: str) -> str:
    """Quote a relative path or an anchor. Its colons are quoted too, so it can name no scheme."""
    return quote(target.lstrip("/"), safe="/#")


def visible(text: str) -> str:
    """Escape the control characters, which a terminal would obey and XML forbids."""
    return CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text)
