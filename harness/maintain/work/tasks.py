"""The tasks that `java/harness/Tasks.java` carries out, and the interface of what runs them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from harness.maintain.files.listing import Listing
from harness.maintain.table import serde_of, settings_of, skipped_lines
from harness.sql.spec import Spec

Answer = dict[str, Any]  # has the key `problem` if the task failed
Item = TypeVar("Item")
FILE_BYTES = 2**18  # opening a file costs about as much as reading this
# Spark's record of the schema and the statistics can be large, and no SerDe reads them.
UNREAD_PROPERTIES = ("spark.", "impala")


@dataclass(frozen=True)
class Task:
    verb: str
    files: Listing  # by their URLs
    spec: Spec
    folder: str | None = None  # where the task writes the files that its answer lists as `made`
    details: dict[str, object] = field(default_factory=dict)

    @property
    def cost(self) -> int:
        return _cost(self.files)

    def request(self, number: int) -> dict[str, object]:
        spec, (header, footer) = self.spec, skipped_lines(self.spec)
        given = settings_of(spec).items()
        table = {
            "format": spec.format,
            "serde": serde_of(spec),
            "properties": {name: x for name, x in given if not name.startswith(UNREAD_PROPERTIES)},
            "columns": spec.columns,
            "header_lines": header,
            "footer_lines": footer,
        }
        about = {"number": number, "verb": self.verb, "files": list(self.files), "table": table}
        return about | {"folder": self.folder} | self.details


class Runner(Protocol):
    # Why the files pass through this machine. None if they stay on the cluster.
    fallback_reason: str | None

    def run(self, tasks: Sequence[Task]) -> list[Answer]: ...


def batches(listing: Listing, most_bytes: int) -> list[Listing]:
    """Cut the files, in their order, into the fewest batches of about equal size."""
    total = max(1, sum(entry.size for entry in listing.values()))
    wanted, before = -(-total // most_bytes), 0
    found: list[Listing] = [{} for _ in range(wanted)]
    for name, entry in listing.items():
        found[min(wanted - 1, (before + entry.size // 2) * wanted // total)][name] = entry
        before += entry.size
    return list(filter(None, found))


def parts(items: Iterable[Item], files: Callable[[Item], Listing], most: int) -> list[list[Item]]:
    """Cut the items, in their order, into parts whose files cost at most that many bytes."""
    found, room = list[list[Item]](), 0
    for item in items:
        if (cost := _cost(files(item))) > room or not found:
            found.append([])
            room = most
        found[-1].append(item)
        room -= cost
    return found


def _cost(files: Listing) -> int:
    return sum(entry.size + FILE_BYTES for entry in files.values())
