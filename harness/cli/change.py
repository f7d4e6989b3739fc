"""`harness compact`, `harness apply` and `harness undo`"""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from harness import api, progress
from harness.cli import options
from harness.cli.dialogue import Dialogue, dialogue_options
from harness.cli.options import argument, duration, flag, option
from harness.errors import InputError, UnfinishedChangeError
from harness.report.document import Paragraph

if TYPE_CHECKING:
    from harness.results.outcomes import TableOutcome

Returned = TypeVar("Returned")
TABLE = option("DB.TABLE", "Change this table.", default=...)
GRACE = duration("Wait this long for running queries (default: 1m). Longer ones may fail.")
KEEP = duration("Keep the old files for this long, so that `undo` can restore them.", "7d")


@options.including(dialogue_options)
def compact(
    dialogue: Dialogue,
    context: typer.Context,
    table: str = TABLE,
    where: str | None = option("SQL", "Compact only the partitions that match this condition."),
    target_size: int = option(
        "SIZE", "Aim for files of this size.", default="256MB", parser=options.parse_size
    ),
    grace: float | None = GRACE,
    keep: float = KEEP,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Merge the small files of a table, without changing its format.

    The command shows its plan and asks before it changes anything. If it is interrupted, run it
    again. For a transactional table, it starts Hive's own compaction, which has no `undo`.
    """
    planned = partial(api.compact, where=where, target_size=target_size)
    not_for_hive = sorted(context.meta["given"] & {"--target-size", "--keep"})
    found = _change(planned, table, dialogue, not_for_hive, grace=grace, keep=keep, cluster=cluster)
    dialogue.end([found])


@options.including(dialogue_options)
def apply(
    dialogue: Dialogue,
    context: typer.Context,
    result: Path = argument("FOLDER", "The folder of `plan`, or of `advise` or `bench`."),
    table: list[str] | None = option("DB.TABLE", "Change only this table."),
    time_limit: float | None = duration("With a plan, stop after this time. Repeat to go on."),
    layout: str | None = option(
        "NAME", "With a run, apply this layout and not the recommended one."
    ),
    accept_loss: bool = flag(
        "--accept-loss", "With a run, accept losing values, such as undeclared fields."
    ),
    grace: float | None = GRACE,
    keep: float = KEEP,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Make the changes of a plan, or convert a table to the layout that a run recommends.

    The command shows what it will do, and asks first. A table keeps its name and location, and
    `harness undo` rolls its change back.

    A plan is applied table by table, and no table's failure stops the others. If the command is
    interrupted, run it again. The plan's policy says how long the old files are kept.

    A run of `advise` or `bench` must be of a table that was named with --table, with no --where.
    Stop the table's writers first. Its queries are timed again after the change.
    """
    from harness.results import plan

    given, shared = context.meta["given"], {"grace": grace, "cluster": cluster}
    if plan.file_at(result):
        _refuse(given & {"--layout", "--accept-loss"}, "is for one table's run, and not for a plan")
        own_keep = keep if "--keep" in given else None
        _apply_plan(result, table or [], dialogue, time_limit=time_limit, keep=own_keep, **shared)
    else:
        _refuse(given & {"--time-limit"}, f"is for a plan, and {result} holds no {plan.FILE_NAME}")
        _apply_run(result, table or [], layout, accept_loss, dialogue, keep=keep, **shared)


@options.including(dialogue_options)
def undo(
    dialogue: Dialogue,
    table: str = TABLE,
    accept_loss: bool = flag(
        "--accept-loss", "Accept that newer rows lose values in the old format."
    ),
    grace: float | None = GRACE,
    cluster: Path | None = options.CLUSTER,
) -> None:
    """Roll back the last `compact` or `apply` of a table.

    Rows that were written since the change are kept. The command shows its plan and asks first. You
    can undo for 7 days, or the change's --keep, unless `harness clean --table` was run.
    """
    planned = partial(api.undo, accept_loss=accept_loss)
    dialogue.end([_change(planned, table, dialogue, grace=grace, cluster=cluster)])


def _refuse(flags: Collection[str], reason: str) -> None:
    if flags:
        raise InputError(f"{min(flags)} {reason}. Leave it out.")


def _apply_plan(folder: Path, tables: list[str], dialogue: Dialogue, **shared: Any) -> None:
    from harness.api import plans
    from harness.report import plan

    if (changes := plans.chosen_changes(folder, tables)[1]) and not dialogue.is_dry_run:
        dialogue.confirm([plan.overview(changes)])
    shared |= {
        "dry_run": dialogue.is_dry_run,
        "wait": dialogue.wait,
        "progress": progress.current(),
    }
    dialogue.end_with_table(api.apply_plan(folder, table=tables, **shared))


def _apply_run(
    folder: Path,
    tables: list[str],
    layout: str | None,
    accept_loss: bool,
    dialogue: Dialogue,
    **shared: Any,
) -> None:
    from harness.api import descriptions
    from harness.cluster import lock, target
    from harness.results import storage
    from harness.run import promise

    measured = storage.read(folder)
    chosen = promise.layout_of(measured, layout)
    changed = [str(dataset.table) for dataset, _ in promise.changed_tables(measured, chosen)]
    planned = partial(api.apply, measured, layout=layout, accept_loss=accept_loss)
    found = []
    for name in tables or changed:
        found.append(_change(planned, name, dialogue, **shared))
        if not found[-1].is_complete:
            break
    is_whole = [x.name for x in found if x.outcome == "done" and not x.left] == changed
    if is_whole and not any(each.is_by_hive for each in found):
        aimed = target.choose(shared["cluster"])
        with lock.waited_for(partial(aimed.exclusive, "apply"), dialogue.wait):
            timings = list(promise.timings(measured, chosen, aimed.found()))
        dialogue.show(descriptions.timings(timings))
    dialogue.end(found)


def _change(
    planned: Callable[..., AbstractContextManager["api.ChangePlan"]],
    table: str,
    dialogue: Dialogue,
    not_for_hive: Sequence[str] = (),
    **shared: Any,
) -> "TableOutcome":
    """Show the plan, ask, and run it.

    `not_for_hive` names the given options that Hive's own compaction would ignore.
    """
    from harness.api import descriptions
    from harness.maintain import summaries
    from harness.maintain.compaction.plan import TransactionalPlan

    def carry_out(**arguments: Any) -> "TableOutcome":
        with planned(**arguments) as plan:
            if isinstance(plan.steps, TransactionalPlan) and not_for_hive:
                raise InputError(f"Hive itself compacts {table}, so leave out {not_for_hive[0]}.")
            if not plan.is_empty:
                dialogue.confirm(plan.blocks)
            if dialogue.is_dry_run:
                found = summaries.of_plan(plan.table, plan.steps)
                dialogue.show([Paragraph(found.reason)] if found.reason else [])
                return found
            outcome = plan.run(delete_expired=dialogue.yes or not plan.is_empty)
        dialogue.show(descriptions.done(plan.steps, plan.table, outcome))
        return summaries.of_change(plan.table, plan.steps, outcome)

    return recovering(carry_out, table, dialogue, **shared)


def recovering(
    call: Callable[..., Returned], table: str, dialogue: Dialogue, **shared: Any
) -> Returned:
    arguments = {"table": table, "wait": dialogue.wait, "progress": progress.current(), **shared}
    try:
        return call(**arguments)
    except UnfinishedChangeError as error:
        if dialogue.is_dry_run:
            raise UnfinishedChangeError(
                f"{error} Without --dry-run, the command does so."
            ) from None
        dialogue.confirm([Paragraph(str(error))])
    outcome = api.recover(**arguments)
    ending = "finished" if outcome.done else "no longer pending"
    dialogue.show(
        map(Paragraph, [f"The earlier change of {table} is {ending}.", *outcome.left.values()])
    )
    return call(**arguments)
