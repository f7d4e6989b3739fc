"""`harness --help`: the commands by task, and an example of each."""

from typing import Any

from typer.core import TyperGroup

TASKS = {
    "Find and measure": ["survey", "init", "inspect", "bench", "stress", "load", "clean"],
    "Change a table": ["compact", "apply", "undo", "tier"],
    "Read results": ["report", "compare"],
    "Use the cluster": ["cluster", "sql", "fs", "pig", "job"],
}
EXAMPLES = {
    "survey": "--database app --query-log hiveserver2.log",
    "init": "exports/ --queries mine.sql --out sales",
    "inspect": "--dataset sales",
    "bench": "--dataset twmask",
    "stress": "--dataset twmask --users 1,2",
    "load": "--dataset twmask --layouts text,parquet",
    "clean": "--dataset twmask",
    "compact": "--table app.events",
    "apply": "reports/events",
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
WHOLE_SENTENCE = 500  # characters; past its limit, a command's help would end in dots


class Commands(TyperGroup):
    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        above = f"{self.name} " if self.name in ("cluster", "tier") else ""
        for name, command in self.commands.items():
            if (example := EXAMPLES.get(above + name)) is not None:
                command.epilog = f"\b\nExample: harness {above}{name} {example}".rstrip()

    def format_commands(self, context: Any, formatter: Any) -> None:
        tasks = TASKS if context.parent is None else {"Commands": list(self.commands)}
        for task, names in tasks.items():
            with formatter.section(task):
                helps = (self.commands[x].get_short_help_str(WHOLE_SENTENCE) for x in names)
                formatter.write_dl(list(zip(names, helps, strict=True)))
