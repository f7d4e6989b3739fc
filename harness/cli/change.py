"""`harness compact`, `harness apply` and `harness undo`"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import options
from harness.errors import FindingError, HarnessError

if TYPE_CHECKING:
    from harness.change.changes import Changes
    from harness.cluster.target import Target
    from harness.maintain.transfer import Outcome
    from harness.report.document import Block
    from harness.results.model import Dataset
    from harness.workload.layout import Storage

TableOption = Annotated[str, typer.Option(metavar="DB.TABLE", help="The table to change.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask.")]
GRACE = options.optional_duration("Wait so long for running queries before the old files move.")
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
        _compact(changes, where, target_size, yes)


def apply(
    result: Annotated[Path, typer.Argument(help="A run's folder, or its result.json.")],
    layout: Annotated[str | None, typer.Option(metavar="NAME", help="Not the advised one.")] = None,
    grace: float | None = GRACE,
    keep: float = KEEP,
    yes: YesOption = False,
    cluster: options.ClusterOption = None,
) -> None:
    """Give a table the advised layout, under its own name, and time its queries again."""
    from harness.change import promise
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
            is_done &= _apply(changes, dataset, wanted, yes)
    if is_done:
        with aimed.exclusive("apply"):
            terminal.show(shown.timings(list(promise.timings(measured, chosen, aimed.found()))))


def undo(
    table: TableOption,
    grace: float | None = GRACE,
    yes: YesOption = False,
    cluster: options.ClusterOption = None,
) -> None:
    """Take back a table's last `compact` or `apply`. It refuses where rows were written since."""
    from harness.cli.shown import changes as shown
    from harness.cluster import target

    with _changing(target.of(cluster), table, "undo", yes, grace) as changes:
        plan = changes.undoing()
        if not plan.moves and not plan.left:
            raise HarnessError(f"There is no change of {table} whose old files are still kept.")
        if plan.moves:
            _confirm(shown.undoing(changes.table, plan), yes)
        _report(changes, changes.run(plan.moves), plan.left, "Brought back")


def clean(table: str, yes: bool, cluster: Path | None) -> None:
    from harness.cluster import target
    from harness.report.document import Paragraph

    _confirm([Paragraph(f"This deletes the old files of {table}, which `undo` needs.")], yes)
    with _changing(target.of(cluster), table, "clean", yes=True) as changes:
        gone, kept = changes.expire(), changes.table.journal.kept
    print(
        f"Deleted the old files of {table}." if gone else f"No old files of {table} were deleted."
    )
    if kept:
        raise FindingError(f"Some old files of {table} are kept, as the warnings say.")


def _compact(changes: "Changes", where: str | None, target: int, yes: bool) -> bool:
    """Tells whether the table is in its new state."""
    from harness.change import compact
    from harness.cli.shown import changes as shown

    table = changes.table
    if table.spec.is_transactional:
        if statements := changes.compactions(where):
            _confirm(shown.hives_own(table, statements), yes)
            for statement in statements:
                table.hive.run(statement)
        print(f"Compactions that Hive was asked for: {len(statements):,}. See SHOW COMPACTIONS.")
        return False
    table.require_rewritable(in_its_own_format=True)
    plan = compact.planned(table, where, target)
    if plan.moves:
        _confirm(shown.compacting(table, plan, target), yes)
    _report(changes, changes.run(plan.moves, target), plan.left, "Compacted")
    return True


def _apply(changes: "Changes", dataset: "Dataset", storage: "Storage", yes: bool) -> bool:
    from harness.change import apply
    from harness.cli.shown import changes as shown
    from harness.formats.hive import inheritance

    table = changes.table
    if table.spec.digest != dataset.definition:
        raise HarnessError(
            f"The definition of {table.name} has changed since it was measured, or the result is "
            "too old to tell. Run `harness init` and `harness bench` again."
        )
    size = {"source_mb_per_file": storage.source_mb_per_file}
    if storage == inheritance.arranged_like(table.spec, "table").model_copy(update=size):
        return _compact(changes, None, (storage.source_mb_per_file or 1) * 2**20, yes)
    if table.spec.is_transactional:
        raise HarnessError(
            f"{table.name} is transactional. Run advice.sql, which makes a new table."
        )
    table.require_rewritable(in_its_own_format=storage.format == "table")
    move = apply.planned(table)
    plan = apply.table_plan(table, storage, move)
    _confirm(shown.applying(table, move, plan), yes)
    _report(changes, changes.run([move], plan=plan), {}, "Rewrote")
    return True


@contextmanager
def _changing(
    aimed: "Target",
    table: str,
    command: str,
    yes: bool,
    grace: float | None = None,
    keep: float = 0,
) -> Iterator["Changes"]:
    from harness.change import changes
    from harness.report.document import Paragraph

    with (
        aimed.exclusive(command),
        changes.of(aimed.found(), table, grace or 0, keep or changes.KEEP_SECONDS) as found,
    ):
        if is_unfinished := found.is_unfinished:
            _confirm(
                [Paragraph(f"An earlier command left {table} unfinished. That comes first.")], yes
            )
        if is_unfinished or yes:
            outcome = found.settle()
            if outcome.moved:
                print(f"Finished what an earlier command had begun on {table}.")
        yield found


def _confirm(plan: Iterable["Block"], yes: bool) -> None:
    from harness.report import terminal

    terminal.show(plan)
    if not yes and not sys.stdin.isatty():
        raise HarnessError("Nothing was changed, as there is no terminal to ask. Add --yes.")
    if not yes:
        typer.confirm("Go on?", abort=True, err=True)


def _report(changes: "Changes", outcome: "Outcome", left: dict[str, str], verb: str) -> None:
    from harness.cli.shown import changes as shown
    from harness.report import terminal

    terminal.show(shown.done(changes.table, outcome.moved, left := left | outcome.left, verb))
    if left:
        raise FindingError(
            f"Of {changes.table.name}, this many are left as they were: {len(left):,}."
        )
