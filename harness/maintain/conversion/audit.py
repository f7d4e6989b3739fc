"""Reads a table's files without Hive's readers, and finds what a conversion would lose."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from harness.errors import TableRefusedError
from harness.maintain.conversion import versions
from harness.maintain.files.listing import urls
from harness.maintain.journal import Version
from harness.maintain.work import tasks
from harness.maintain.work.tasks import Answer, Runner, Task
from harness.sql.partitions import DEFAULT_PARTITION

BATCH_BYTES = 128 * 2**20
MODULUS = 2**64
HARMLESS = ("footer", "spelling")
KINDS = {
    "undeclared": "Values in fields or columns that the table does not declare",
    "nulled": "Values that become NULL",
    "cut": "Values that are cut short",
    "rounded": "Values that are rounded",
    "changed": "Values that Hive reads as something else",
    "encoding": "Values or lines with bytes that are not valid UTF-8",
    "split": "Lines that end inside a quoted value, and so become broken rows",
    "shifted": "Timestamps that move for readers that apply no time zone, such as Impala",
    "far": "Timestamps before 1678 or after 2261, which Arrow and pandas would misread",
    "header": "Files whose skipped first lines are not the usual header, and may be rows",
    "footer": "Footer lines that the table skips, and that are not converted",
    "spelling": "Values that stay the same but are spelt differently",
}


@dataclass
class Loss:
    kind: str
    count: int
    example: str

    def __str__(self) -> str:
        return f"{KINDS[self.kind]}: {self.count:,}. {self.example}"


@dataclass
class Audit:
    columns: list[str]
    rows: int = 0
    sum: int = 0  # of the rows' hashes
    sums: dict[str, int] = field(default_factory=dict)  # of each column's hashes
    found: dict[str, Loss] = field(default_factory=dict)
    headers: dict[str, list[str]] = field(default_factory=dict)  # the files, by their header
    needs_int96: bool = False  # for nanoseconds, or for a shift by the server's time zone

    @property
    def wants_int64(self) -> bool:
        """Prefer INT64, as Arrow and pandas misread an INT96 time before 1678 or after 2261."""
        return "far" in self.found and not self.needs_int96

    @property
    def listed(self) -> list[Loss]:
        found = {kind: x for kind, x in self.found.items() if kind != "far" or self.needs_int96}
        if odd := sorted(self.headers.items(), key=lambda each: -len(each[1]))[1:]:
            example = f"For example, {odd[-1][1][0]} starts with {odd[-1][0][:60]!r}."
            found["header"] = Loss("header", sum(len(files) for _, files in odd), example)
        return [found[kind] for kind in KINDS if kind in found]

    @property
    def losses(self) -> list[Loss]:
        return [loss for loss in self.listed if loss.kind not in HARMLESS]

    def add(self, answer: Answer, files: Sequence[str]) -> None:
        self.rows += answer["rows"]
        self.sum = (self.sum + answer["sum"]) % MODULUS
        for column, each in zip(self.columns, answer["sums"], strict=True):
            self.sums[column] = (self.sums.get(column, 0) + each) % MODULUS
        for header, numbers in answer["headers"].items():
            self.headers.setdefault(header, []).extend(files[number] for number in numbers)
        self.needs_int96 |= answer["needs_int96"]
        for loss in answer["losses"]:
            first = Loss(loss["kind"], 0, _example(loss, files[loss["file"]]))
            self.found.setdefault(first.kind, first).count += loss["count"]

    def difference(self, new: "Audit") -> str | None:
        """Return how the new files differ from these, or None if they hold the same rows."""
        if self.rows != new.rows:
            return f"Hive wrote {new.rows:,} rows, and the files hold {self.rows:,}."
        if columns := [x for x in self.columns if self.sums.get(x, 0) != new.sums.get(x, 0)]:
            return f"Hive wrote other values than the files hold, in {', '.join(columns)}."
        if self.sum != new.sum:
            return "Hive wrote the files' values into other rows."
        if losses := [loss for loss in new.losses if loss.kind not in ("shifted", "far")]:
            return f"The new files hold more than Hive reads from them. {losses[0]}"
        return None


def audit_files(
    runner: Runner, version: Version, folder: str, columns: Iterable[str], becomes: str
) -> Audit:
    """Read the files of `version`, which lie in `folder`, on their way to the format `becomes`."""
    audit, spec, grouped = Audit(sorted(columns)), version.spec, versions.by_place(version)
    work = []
    for place in version.places:
        keys = [
            {"name": key, "type": spec.keys[key], "value": None if x == DEFAULT_PARTITION else x}
            for key, x in place.values.items()
        ]
        details: dict[str, object] = {"columns": audit.columns, "keys": keys, "becomes": becomes}
        for files in tasks.batches(grouped[place.folder], BATCH_BYTES):
            work.append(Task("audit", urls(folder, files), spec, details=details))
    for task, answer in zip(work, runner.run(work), strict=True):
        names = list(task.files)
        if "problem" in answer:
            raise TableRefusedError(
                f"{names[answer.get('file', 0)]} cannot be read, so nothing was changed. "
                f"{answer['problem']}\nRepair that file, or move it out of the table."
            )
        audit.add(answer, [name.removeprefix(f"{folder}/") for name in names])
    return audit


def require_accepted(table: str, audit: Audit, accepts_loss: bool) -> None:
    if audit.losses and not accepts_loss:
        listed = "".join(f"  {loss}\n" for loss in audit.losses)
        raise TableRefusedError(
            f"{table} was not changed, because the conversion would lose or alter data that its "
            f"files hold:\n{listed}Correct the table's definition or its files, or add "
            "--accept-loss to convert the rows as Hive reads them."
        )


def _example(loss: Answer, file: str) -> str:
    held, becomes = (
        "".join(x if x.isprintable() else "?" for x in loss[y]) for y in ("held", "becomes")
    )
    where = f" in {loss['column']}" if loss["column"] else ""
    outcome = "" if becomes == "NULL" else f", which becomes {becomes}"
    row = f"row {loss['row']:,} of " if loss["row"] else ""
    return f"For example, {row}{file} has {held}{where}{outcome}."
