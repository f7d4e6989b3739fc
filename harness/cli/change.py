"""`harness compact`, `harness apply` and `harness undo`"""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import options
from harness.errors import FindingError, HarnessError

if TYPE_CHECKING:
    from harness.cluster.target import Target
    from harness.maintain.changes import Changes, Plan
    from harness.report.document import Block

TableOption = Annotated[str, typer.Option(metavar="DB.TABLE", help="The table to change.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask.")]
AcceptLossOption = Annotated[
    bool,
    typer.Option(
        "--accept-loss", help="Convert even if the files hold more than the table declares."
    ),
]
GRACE = options.optional_duration("Wait at most this long for running queries. The default is 1m.")
KEEP = options.duration("7d", "How long the old files stay, for `undo`.")


def compact(
    table: TableOption,
    where: Annotated[
        str | None, typer.Option(metavar="SQL", help="A condition on its keys.")
    ] = None,
    target_size: int = options.size("256MB", "The size to aim at for each new file."),
    grace: float | None = GRACE,
    keep: float = KEEP,
    yes: YesOption = False,
    cluster: options.ClusterOption = None,
) -> None:
    """Merge a table's small files in place. After a kill, the same command finishes the job."""
    from harness.cluster import target

    with _changing(target.of(cluster), table, "compact", yes, grace, keep) as changes:
        _carry_out(changes, changes.plan_compaction(where, target_size), yes)


def apply(
    result: Annotated[Path, typer.Argument(help="A run's folder, or its result.json.")],
    layout: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Apply this layout instead of the advised one."),
    ] = None,
    accept_loss: AcceptLossOption = False,
    grace: float | None = GRACE,
    keep: float = KEEP,
    yes: YesOption = False,
    cluster: options.ClusterOption = None,
) -> None:
    """Give a table the advised layout, under its own name, and time its queries again."""
    from harness.advise import promise
    from harness.cli.shown import changes as shown
    from harness.cluster import target
    from harness.report import terminal
    from harness.results import storage

    measured = storage.read(result / storage.FILE_NAME if result.is_dir() else result)
    chosen = promise.layout_of(measured, layout)
    tables, aimed = list(promise.changed_tables(measured, chosen)), target.of(cluster)
    if (ours := aimed.found().environment.address) != measured.environment.address:
        raise HarnessError(
            f"This result is of {measured.environment.address or 'our own cluster'}, and "
            f"not of {ours or 'our own'}. Give the --cluster that it was measured on."
        )
    is_done = True
    for dataset, wanted in tables:
        with _changing(aimed, str(dataset.table), "apply", yes, grace, keep) as changes:
            plan = changes.plan_layout(dataset.definition, wanted, accept_loss)
            is_done &= _carry_out(changes, plan, yes)
    if is_done:
        with aimed.exclusive("apply"):
            terminal.show(shown.timings(list(promise.timings(measured, chosen, aimed.found()))))


def undo(
    table: TableOption,
    accept_loss: AcceptLossOption = False,
    grace: float | None = GRACE,
    yes: YesOption = False,
    cluster: options.ClusterOption = None,
) -> None:
    """Take back a table's last `compact` or `apply`, and keep what was written since."""
    from harness.cluster import target

    with _changing(target.of(cluster), table, "undo", yes, grace) as changes:
        _carry_out(changes, changes.plan_undo(accept_loss), yes)


def clean(table: str, yes: bool, cluster: Path | None) -> None:
    from harness.cli.shown import changes as shown
    from harness.cluster import target
    from harness.report import terminal
    from harness.report.document import Paragraph

    _confirm([Paragraph(f"This deletes the old files of {table}, which `undo` needs.")], yes)
    with _changing(target.of(cluster), table, "clean", yes=True) as changes:
        cleaning = changes.clean()
    terminal.show(shown.cleaned(table, cleaning))
    if cleaning.kept:
        raise FindingError(f"Some old files of {table} were not deleted, for the reasons above.")


@contextmanager
def _changing(
    aimed: "Target",
    table: str,
    command: str,
    yes: bool,
    grace: float | None = None,
    keep: float = 0,
) -> Iterator["Changes"]:
    from harness.maintain import changes
    from harness.report.document import Paragraph

    with (
        aimed.exclusive(command),
        changes.of(aimed.found(), table, command, grace, keep or changes.KEEP_SECONDS) as found,
    ):
        if is_unfinished := found.is_unfinished:
            text = (
                f"An earlier command left {table} unfinished. It is finished or rolled back first."
            )
            _confirm([Paragraph(text)], yes)
        outcome = found.settle()
        if is_unfinished:
            print(f"The earlier change of {table} is {'finished' if outcome.done else 'settled'}.")
            for reason in outcome.left.values():
                print(reason)
        yield found


def _carry_out(changes: "Changes", plan: "Plan", yes: bool) -> bool:
    """Return whether the table is in its new state already."""
    from harness.cli.shown import changes as shown
    from harness.maintain.compaction.transactional import TransactionalPlan
    from harness.report import terminal

    if blocks := list(shown.planned(plan, changes.table)):
        _confirm(blocks, yes)
    outcome = changes.run(plan)
    if blocks or yes:
        outcome.notes += changes.clean(time.time()).kept
    terminal.show(shown.done(plan, changes.table.name, outcome))
    if outcome.left:
        raise FindingError(f"{changes.table.name} was not changed in full, for the reasons above.")
    return not isinstance(plan, TransactionalPlan)


def _confirm(plan: Iterable["Block"], yes: bool) -> None:
    from harness.report import terminal

    terminal.show(plan)
    if not yes and not sys.stdin.isatty():
        raise HarnessError("Nothing was changed, as there is no terminal to ask. Add --yes.")
    if not yes:
        typer.confirm("Go on?", abort=True, err=True)
