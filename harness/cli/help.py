"""The commands' `--help`, grouped by task, and the refusal of options that would be ignored."""

import re
from collections.abc import Mapping
from typing import Any

from typer.core import TyperCommand, TyperGroup

from harness.errors import InputError

TASKS = {
    "Find and measure": ["survey", "advise", "init", "inspect", "bench", "stress", "load"],
    "Change tables": ["plan", "apply", "compact", "undo", "status", "clean", "tier"],
    "Read results": ["report", "compare"],
    "Use the cluster": ["cluster", "sql", "fs", "pig", "job"],
}
EXAMPLES = {
    "survey": "--database app --query-log hiveserver2.log",
    "advise": "--table app.events --query-log hiveserver2.log --out run",
    "init": "--table app.events --query-log hiveserver2.log --out events",
    "inspect": "--dataset sales",
    "bench": "--dataset events --out run",
    "stress": "--dataset twmask --users 1,2",
    "load": "--dataset twmask --layouts text,parquet",
    "clean": "--dataset twmask",
    "plan": "--database app --query-log logs/ --time-limit 2h --out tonight",
    "status": "--json",
    "compact": "--table app.events",
    "apply": "run",
    "undo": "--table app.events",
    "report": "reports/sales --out sales.html",
    "compare": "reports/before reports/after",
    "sql": "-e 'SHOW DATABASES'",
    "fs": "-du -h /harness",
    "pig": "-param day=2020-02-17 daily.pig",
    "job": "nasdaq UpDownCount /in /out",
    "cluster up": "--with trino",
    "cluster down": "",
    "cluster destroy": "--yes",
    "cluster status": "--json",
    "cluster check": "--cluster theirs.yaml",
    "cluster apps": "",
    "cluster logs": "hiveserver2 --lines 200",
    "tier plan": "--table app.events --keep-newest 30",
    "tier move": "--table app.events --keep-newest 30 --no-wait",
    "tier restore": "--table app.events",
    "tier status": "--table app.events",
}
OVERVIEW = """Find the best way to store your data in Hive, and change your tables safely.

A layout is one way to store a table: its file format, compression, partitions, sort order and file
size. A workload is a folder that names the data, its queries and the layouts to compare.

To speed up a table, run `survey` to find it, `advise` to predict and measure its best layout, and
`apply` to convert it. `undo` rolls that change back. To measure layouts of your own choice, write a
workload with `init`, and run `bench`. For a whole warehouse, run `plan` and then `apply`.

Commands use the local cluster, which `harness cluster up` starts. To use yours instead, add
`--cluster FILE` to each command that lists it. `harness cluster check --help` describes that file.

A TIME is written as 90s, 15m, 2h or 7d. The exit status is 0 for success, 1 if a check failed or a
change was incomplete, and 2 for bad input or an unusable cluster.
"""
SUMMARY_LIMIT = 500  # characters; typer would cut a longer summary short
DRAFT_CONFLICTS = [
    ("--no-header", "--header-line", "a file without a header has no header line"),
    ("--max-rejects", "--table", "only rows of source files can be rejected"),
    ("--encoding", "--table", "Hive reads a table as its definition says"),
]
# A command, two of its options of which one would be ignored, and the reason.
CONFLICTS = [
    *((command, *conflict) for command in ("init", "advise") for conflict in DRAFT_CONFLICTS),
    ("advise", "--encoding", "--dataset", "workload.yaml says how the files are read"),
    ("clean", "--dataset", "--table", "they delete different things"),
    ("clean", "--dataset", "--expired", "they delete different things"),
    ("clean", "--table", "--expired", "--expired is for all tables"),
    ("sql", "-e", "-f", "only one of them would run (-i runs a file first)"),
    ("logs", "SERVICE", "--app", "they name different logs"),
    ("logs", "--lines", "--app", "the logs of an application are shown in full"),
]
# Other options may be overridden by a later value, as `make bench ARGS=...` does.
ONLY_ONCE = {"--table", "--where", "--day-first", "--decimal-comma", "--quotes", "-e", "-f"}


class Command(TyperCommand):
    """A command that refuses ignored options, and whose help shows no Python notation."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        values, _, order = self.make_parser(context).parse_args(list(arguments))
        rest = super().parse_args(context, arguments)
        given = [each for each in order if values.get(each.name) is not None]
        context.meta["given"] = {each.opts[0] for each in given}
        if not context.resilient_parsing:  # as it is during shell completion
            _refuse_ignored(str(self.name), given, values)
        return rest

    def collect_usage_pieces(self, context: Any) -> list[str]:
        return [piece.strip("{}") for piece in super().collect_usage_pieces(context)]

    def format_options(self, context: Any, formatter: Any) -> None:
        for kind in ("argument", "option"):
            if shown := [x for x in self.get_params(context) if x.param_type_name == kind]:
                with formatter.section(f"{kind.capitalize()}s"):
                    formatter.write_dl([_help_row(each, context) for each in shown])

    def format_epilog(self, context: Any, formatter: Any) -> None:
        name = context.command_path.partition(" ")[2]
        formatter.write(f"\nExample: harness {name} {EXAMPLES[name]}".rstrip() + "\n")


def _help_row(parameter: Any, context: Any) -> tuple[str, str]:
    name, text = parameter.get_help_record(context)
    text = re.sub(r"(\d+)<=x<=(\d+)", r"\1 to \2", text).replace("x>=", "at least ")
    return re.sub(" <.*>", "", name), text + ("  [repeatable]" if parameter.multiple else "")


class CommandGroup(TyperGroup):
    def format_commands(self, context: Any, formatter: Any) -> None:
        tasks = TASKS if context.parent is None else {"Commands": list(self.commands)}
        for task, names in tasks.items():
            with formatter.section(task):
                helps = (self.commands[x].get_short_help_str(SUMMARY_LIMIT) for x in names)
                formatter.write_dl(list(zip(names, helps, strict=True)))


def _refuse_ignored(command: str, given: list[Any], values: Mapping[str, Any]) -> None:
    """Check a command line. `given` has a parameter once for each time that it was typed."""
    names = [each.opts[0] if each.opts[0][0] == "-" else each.metavar for each in given]
    for each, name in zip(given, names, strict=True):
        if name in ONLY_ONCE and names.count(name) > 1 and not each.multiple:
            spellings = " or ".join(each.opts + each.secondary_opts)
            raise InputError(f"Give {spellings} only once. All but the last would be ignored.")
    for owner, first, second, reason in CONFLICTS:
        if owner == command and first in names and second in names:
            raise InputError(f"{first} cannot go with {second}, because {reason}. Leave one out.")
    if command == "clean" and "--yes" in names and not {"--table", "--expired"} & set(names):
        raise InputError(
            "`clean` asks for confirmation only with --table or --expired. Leave out --yes."
        )
    if "--max-rejects" in names and (dataset := values.get("dataset")):
        from harness.workload import catalog

        if all(each.table for each in catalog.find(dataset).definition.tables):
            raise InputError(f"{dataset} reads no source files, so leave out --max-rejects.")
