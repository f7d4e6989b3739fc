"""`harness compact`, `harness apply` and `harness undo`"""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import typer

from harness import api, progress
from harness.cli import options
from harness.cli.options import argument, duration, flag, option
from harness.errors import CheckFailedError, InputError, UnfinishedChangeError
from harness.report import terminal
from harness.report.document import Block, Paragraph

Returned = TypeVar("Returned")
TABLE = option("DB.TABLE", "Change this table.", default=...)
GRACE = duration("Wait this long for running queries (default: 1m). Longer ones may fail.")
KEEP = duration("Keep the old files for this long, so that `undo` can restore them.", "7d")


def compact(
    context: typer.Context,
    table: str = TABLE,
    where: str | None = option("SQL", "Compact only the partitions that match this condition."),
    target_size: int = option(
        "SIZE", "Aim for files of this size.", default="256MB", parser=options.parse_size
    ),
    grace: float | None = GRACE,
    keep: float = KEEP,
    yes: bool = options.YES,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Merge the small files of a table, without changing its format.

    The command shows its plan and asks before it changes anything. If it is interrupted, run it
    again. For a transactional table, it starts Hive's own compaction, which has no `undo`.
    """
    planned = partial(api.compact, where=where, target_size=target_size)
    not_for_hive = sorted(context.meta["given"] & {"--target-size", "--keep"})
    _change(planned, table, yes, not_for_hive, grace=grace, keep=keep, cluster=cluster)


def apply(
    result: Path = argument("RUN", "The folder of `advise` or `bench`, or its result.json."),
    layout: str | None = option("NAME", "Apply this layout instead of the recommended one."),
    accept_loss: bool = flag("--accept-loss", "Accept losing values, such as undeclared fields."),
    grace: float | None = GRACE,
    keep: float = KEEP,
    yes: bool = options.YES,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Convert a table to the layout that `advise` or `bench` recommends.

    RUN must be of a table that was named with --table, with no --where. Stop the table's writers
    first. The command shows its plan and asks first. The table keeps its name and location, and
    its queries are then timed again. `harness undo` rolls the change back.
    """
    from harness.api import descriptions
    from harness.cluster import target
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
    table: str = TABLE,
    accept_loss: bool = flag(
        "--accept-loss", "Accept that newer rows lose values in the old format."
    ),
    grace: float | None = GRACE,
    yes: bool = options.YES,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Roll back the last `compact` or `apply` of a table.

    Rows that were written since the change are kept. The command shows its plan and asks first. You
    can undo for 7 days, or the change's --keep, unless `harness clean --table` was run.
    """
    _change(partial(api.undo, accept_loss=accept_loss), table, yes, grace=grace, cluster=cluster)


def clean(table: str, yes: bool, cluster: Path | None) -> None:
    from harness.api import descriptions

    warning = f"This deletes the old files of {table}. `undo` cannot work without them."
    _confirm([Paragraph(warning)], yes)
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
    not_for_hive: Sequence[str] = (),
    **shared: Any,
) -> bool:
    """Show the plan, ask, and run it. Return False if Hive does the work in the background.

    `not_for_hive` names the given options that Hive's own compaction would ignore.
    """
    from harness.api import descriptions
    from harness.maintain.compaction.plan import TransactionalPlan

    def carry_out(**arguments: Any) -> bool:
        with planned(**arguments) as plan:
            is_by_hive = isinstance(plan.steps, TransactionalPlan)
            if is_by_hive and not_for_hive:
                raise InputError(f"Hive itself compacts {table}, so leave out {not_for_hive[0]}.")
            if not plan.is_empty:
                _confirm(plan.blocks, yes)
            outcome = plan.run(delete_expired=yes or not plan.is_empty)
        terminal.show(descriptions.done(plan.steps, plan.table, outcome))
        if outcome.left:
            raise CheckFailedError(f"{plan.table} was not fully changed, for the reasons above.")
        return not is_by_hive

    return _recovering(carry_out, table, yes, **shared)


def _recovering(call: Callable[..., Returned], table: str, yes: bool, **shared: Any) -> Returned:
    arguments = {"table": table, "progress": progress.current(), **shared}
    try:
        return call(**arguments)
    except UnfinishedChangeError as error:
        _confirm([Paragraph(str(error))], yes)
    outcome = api.recover(**arguments)
    ending = "finished" if outcome.done else "no longer pending"
    print(f"The earlier change of {table} is {ending}.", *outcome.left.values(), sep="\n")
    return call(**arguments)


def _confirm(plan: Iterable[Block], yes: bool) -> None:
    terminal.show(plan)
    if not yes and not sys.stdin.isatty():
        raise InputError("Nothing was changed, because there is no terminal to ask on. Add --yes.")
    if not yes:
        typer.confirm("Continue?", abort=True, err=True)
