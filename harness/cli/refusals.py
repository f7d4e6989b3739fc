"""Refuses options that a command would otherwise ignore."""

from collections.abc import Mapping
from typing import Any

from harness.errors import InputError

CONFLICTS = [
    ("init", "--no-header", "--header-line", "a file without a header has no header line"),
    ("init", "--max-rejects", "--table", "only rows of source files can be rejected"),
    ("init", "--encoding", "--table", "Hive reads a table as its definition says"),
    ("clean", "--dataset", "--table", "they delete different things"),
    ("sql", "-e", "-f", "only one of them would run (-i runs a file first)"),
    ("logs", "SERVICE", "--app", "they name different logs"),
    ("logs", "--lines", "--app", "the logs of an application are shown in full"),
]
# Other options may be overridden by a later value, as `make bench ARGS=...` does.
ONLY_ONCE = {"--table", "--where", "--day-first", "--decimal-comma", "--quotes", "-e", "-f"}


def check(command: str, given: list[Any], values: Mapping[str, Any]) -> None:
    """Check a command line. `given` has a parameter once for each time that it was typed."""
    names = [each.opts[0] if each.opts[0][0] == "-" else each.metavar for each in given]
    for each, name in zip(given, names, strict=True):
        if name in ONLY_ONCE and names.count(name) > 1 and not each.multiple:
            spellings = " or ".join(each.opts + each.secondary_opts)
            raise InputError(f"Give {spellings} only once. All but the last would be ignored.")
    for owner, first, second, reason in CONFLICTS:
        if owner == command and first in names and second in names:
            raise InputError(f"{first} cannot go with {second}, because {reason}. Leave one out.")
    if command == "clean" and "--yes" in names and "--table" not in names:
        raise InputError("`clean` asks for confirmation only with --table. Leave out --yes.")
    if "--max-rejects" in names and (dataset := values.get("dataset")):
        from harness.workload import catalog

        if all(each.table for each in catalog.find(dataset).definition.tables):
            raise InputError(f"{dataset} reads no source files, so leave out --max-rejects.")
