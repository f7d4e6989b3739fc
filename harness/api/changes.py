"""Changes a table in place. Each change is planned first, so that the caller can look at it."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from harness.api import calls, descriptions
from harness.api.calls import AnyPath
from harness.api.comparisons import result_of
from harness.cluster import lock, target
from harness.cluster.target import Target
from harness.errors import InputError, UnfinishedChangeError
from harness.maintain import changes
from harness.maintain.changes import KEEP_SECONDS, Changes, Plan
from harness.maintain.compaction.plan import PartitionChoice
from harness.maintain.expiry import Cleaning
from harness.maintain.outcome import Outcome
from harness.progress import Progress
from harness.report import markdown
from harness.report.document import Block
from harness.results.model import Result
from harness.run import promise


class ChangePlan:
    """A change that has not been made yet. The table is locked until the `with` block ends."""

    def __init__(self, table: Changes, steps: Plan) -> None:
        self.table = table.table.name
        self.steps, self._changes, self._is_open = steps, table, True
        self.blocks = list(descriptions.planned(steps, table.table))

    @property
    def is_empty(self) -> bool:
        return not self.blocks

    def __str__(self) -> str:
        return markdown.of_blocks(self.blocks) or f"There is nothing to change in {self.table}."

    def run(self, delete_expired: bool = True) -> Outcome:
        """Make the change, and delete the old files of earlier changes whose time is up.

        A partition that could not be changed raises no error: read the outcome's `left`.
        """
        if not self._is_open:
            raise InputError("A plan runs once, inside its `with` block. Plan the change again.")
        self._is_open = False
        with calls.explaining_os_errors():
            outcome = self._changes.run(self.steps)
            outcome.notes += self._changes.clean(time.time()).kept if delete_expired else []
        return outcome


def _offered(table: Changes, steps: Plan, more: Iterable[Block] = ()) -> Iterator[ChangePlan]:
    """Yield a plan that can no longer run once the caller's block has ended."""
    plan = ChangePlan(table, steps)
    if not plan.is_empty:
        plan.blocks += more
    try:
        yield plan
    except OSError as error:
        raise calls.CallersError(error) from None
    finally:
        plan._is_open = False


@contextmanager
def compact(
    table: str,
    *,
    where: str | None = None,
    target_size: int = 256_000_000,
    grace: float | None = None,
    keep: float = KEEP_SECONDS,
    wait: float | None = None,
    cluster: AnyPath | None = None,
    progress: Progress | None = None,
) -> Iterator[ChangePlan]:
    """Plan to merge the small files of a table. Sizes are in bytes, and times in seconds."""
    calls.require_positive(target_size=target_size, grace=grace, keep=keep, wait=wait)
    with (
        calls.job(progress),
        _settled(_target(cluster), table, "compact", wait, grace, keep) as locked,
    ):
        yield from _offered(locked, locked.plan_compaction(PartitionChoice(where), target_size))


@contextmanager
def apply(
    result: AnyPath | Result,
    *,
    layout: str | None = None,
    table: str | None = None,
    accept_loss: bool = False,
    grace: float | None = None,
    keep: float = KEEP_SECONDS,
    wait: float | None = None,
    cluster: AnyPath | None = None,
    progress: Progress | None = None,
) -> Iterator[ChangePlan]:
    """Plan to give a table the layout that a run recommends, or else the named `layout`.

    If the layout changes several tables, call this once for each `table`.
    """
    calls.require_positive(grace=grace, keep=keep, wait=wait)
    with calls.job(progress):
        measured = result_of(result)
        chosen = promise.layout_of(measured, layout)
        changed = list(promise.changed_tables(measured, chosen))
        named = [each for each in changed if not table or each[0].table == table.lower()]
        if len(named) != 1:
            names = ", ".join(str(dataset.table) for dataset, _ in changed)
            raise InputError(f"The layout changes {names}. Name one of them as `table`.")
        ((dataset, storage),), aimed = named, _target(cluster)
        calls.require_same_cluster("This result was measured", measured.environment.address, aimed)
        with _settled(aimed, str(dataset.table), "apply", wait, grace, keep) as locked:
            size = None if measured.prediction or chosen.tables else chosen.bytes
            steps = locked.plan_layout(dataset.definition, storage, accept_loss, size)
            dependants = descriptions.dependants(steps, locked.table, measured.history)
            yield from _offered(locked, steps, dependants)


@contextmanager
def undo(
    table: str,
    *,
    accept_loss: bool = False,
    grace: float | None = None,
    wait: float | None = None,
    cluster: AnyPath | None = None,
    progress: Progress | None = None,
) -> Iterator[ChangePlan]:
    """Plan to roll back a table's last change, keeping whatever was written since."""
    calls.require_positive(grace=grace, wait=wait)
    with calls.job(progress), _settled(_target(cluster), table, "undo", wait, grace) as locked:
        yield from _offered(locked, locked.plan_undo(accept_loss))


def clean(
    table: str,
    *,
    dry_run: bool = False,
    wait: float | None = None,
    cluster: AnyPath | None = None,
    progress: Progress | None = None,
) -> Cleaning:
    """Delete the old files that a table's changes have kept. They can then not be undone."""
    calls.require_positive(wait=wait)
    with calls.job(progress), _settled(_target(cluster), table, "clean", wait) as locked:
        return locked.clean(is_dry_run=dry_run)


def recover(
    table: str,
    *,
    grace: float | None = None,
    keep: float = KEEP_SECONDS,
    wait: float | None = None,
    cluster: AnyPath | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Finish or roll back a change of the table that was interrupted."""
    calls.require_positive(grace=grace, keep=keep, wait=wait)
    with (
        calls.job(progress),
        _locked(_target(cluster), table, "recover", wait, grace, keep) as locked,
    ):
        return locked.recover()


def _target(cluster: AnyPath | None) -> Target:
    return target.choose(calls.path(cluster))


@contextmanager
def _locked(
    aimed: Target, table: str, command: str, wait: float | None, grace: float | None, keep: float
) -> Iterator[Changes]:
    with (
        lock.waited_for(partial(aimed.exclusive, command), wait),
        lock.waited_for(
            partial(changes.open_table, aimed.found(), table, command, grace, keep), wait
        ) as locked,
    ):
        yield locked


@contextmanager
def _settled(
    aimed: Target,
    table: str,
    command: str,
    wait: float | None,
    grace: float | None = None,
    keep: float = KEEP_SECONDS,
) -> Iterator[Changes]:
    with _locked(aimed, table, command, wait, grace, keep) as locked:
        if locked.is_unfinished:
            raise UnfinishedChangeError(
                f"An earlier command left a change of {table} unfinished. It must first be "
                "finished or rolled back."
            )
        locked.recover()  # which then only takes over the journal of an older release
        yield locked
