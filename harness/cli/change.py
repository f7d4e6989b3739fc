"""`harness compact`, `harness apply` and `harness undo`"""

import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from harness import api, progress
from harness.cli import options
from harness.errors import CheckFailedError, InputError, UnfinishedChangeError

if TYPE_CHECKING:
    from harness.report.document import Block

Returned = TypeVar("Returned")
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
    planned = partial(api.compact, where=where, target_size=target_size)
    _change(planned, table, yes, grace=grace, keep=keep, cluster=cluster)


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
    from harness.api import descriptions
    from harness.cluster import target
    from harness.report import terminal
    from harness.results import storage
    from harness.run import promise

    measured = storage.read(result)
    chosen = promise.layout_of(measured, layout)
    planned = partial(api.apply, measured, layout=layout, accept_loss=accept_loss)
    are_done = [
        _change(planned, str(dataset.table), yes, grace=grace, keep=keep, cluster=cluster)
        for dataset, _ in list(promise.changed_tables(measured, chosen))
    ]
    if all(are_done):
        with (aimed := target.choose(cluster)).exclusive("apply"):
            timings = list(promise.timings(measured, chosen, aimed.found()))
        terminal.show(descriptions.timings(timings))


def undo(
    table: TableOption,
    accept_loss: AcceptLossOption = False,
    grace: float | None = GRACE,
    yes: YesOption = False,
    cluster: options.ClusterOption = None,
) -> None:
    """Take back a table's last `compact` or `apply`, and keep what was written since."""
    _change(partial(api.undo, accept_loss=accept_loss), table, yes, grace=grace, cluster=cluster)


def clean(table: str, yes: bool, cluster: Path | None) -> None:
    from harness.api import descriptions
    from harness.report import terminal
    from harness.report.document import Paragraph

    _confirm([Paragraph(f"This deletes the old files of {table}, which `undo` needs.")], yes)
    cleaning = _recovering(api.clean, table, True, cluster=cluster)
    terminal.show(descriptions.cleaned(table, cleaning))
    if cleaning.kept:
        raise CheckFailedError(
            f"Some old files of {table} were not deleted, for the reasons above."
        )


def _change(
    planned: Callable[..., AbstractContextManager["api.ChangePlan"]],
    table: str,
    yes: bool,
    **shared: Any,
) -> bool:
    """Show the plan, ask, and run it. Return whether the table is in its new state already."""
    from harness.api import descriptions
    from harness.maintain.compaction.transactional import TransactionalPlan
    from harness.report import terminal

    def carry_out(**arguments: Any) -> bool:
        with planned(**arguments) as plan:
            if not plan.is_empty:
                _confirm(plan.blocks, yes)
            outcome = plan.run(delete_expired=yes or not plan.is_empty)
        terminal.show(descriptions.done(plan.steps, plan.table, outcome))
        if outcome.left:
            raise CheckFailedError(f"{plan.table} was not changed in full, for the reasons above.")
        return not isinstance(plan.steps, TransactionalPlan)

    return _recovering(carry_out, table, yes, **shared)


def _recovering(call: Callable[..., Returned], table: str, yes: bool, **shared: Any) -> Returned:
    from harness.report.document import Paragraph

    arguments = {"table": table, "progress": progress.current(), **shared}
    try:
        return call(**arguments)
    except UnfinishedChangeError as error:
        _confirm([Paragraph(str(error))], yes)
    outcome = api.recover(**arguments)
    ending = "finished" if outcome.done else "settled"
    print(f"The earlier change of {table} is {ending}.", *outcome.left.values(), sep="\n")
    return call(**arguments)


def _confirm(plan: Iterable["Block"], yes: bool) -> None:
    from harness.report import terminal

    terminal.show(plan)
    if not yes and not sys.stdin.isatty():
        raise InputError("Nothing was changed, as there is no terminal to ask. Add --yes.")
    if not yes:
        typer.confirm("Go on?", abort=True, err=True)
