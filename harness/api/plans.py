"""Plans and applies the changes of a whole warehouse, and looks after the old files."""

import math
import shutil
import time
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from harness import documents, outputs
from harness.api import calls
from harness.api.benchmarks import REPORT_FILES
from harness.api.calls import AnyPath
from harness.cluster import client, lock, target
from harness.errors import InputError, explain
from harness.maintain import status as statuses
from harness.maintain.plans import records
from harness.maintain.plans.applying import Applier, Rounds, Task
from harness.maintain.session import MaintenanceSession
from harness.progress import Progress
from harness.report import formats
from harness.report import plan as plan_report
from harness.results import outcomes as saved
from harness.results import plan as plans
from harness.results import storage
from harness.results.outcomes import Outcomes
from harness.results.plan import PlannedTable, WarehousePlan
from harness.results.policy import Policy
from harness.results.status import MaintenanceStatus
from harness.workload.layout import Storage

PLANNING_SECONDS = 3600


@dataclass(frozen=True)
class SavedPlan:
    folder: Path
    plan: WarehousePlan

    @property
    def tables(self) -> list[PlannedTable]:
        return self.plan.tables


def plan(
    database: str | Iterable[str] | None = None,
    *,
    query_log: AnyPath | Iterable[AnyPath] | None = None,
    policy: AnyPath | None = None,
    time_limit: float | None = None,
    predict_only: bool = False,
    allow_predicted: bool = False,
    out: AnyPath | None = None,
    wait: float | None = None,
    cluster: AnyPath | None = None,
    progress: Progress | None = None,
) -> SavedPlan:
    """Choose an action for each table, and write the plan into `out`. No table is changed.

    `policy` is the path of a policy file. A plan that `out` already holds is replaced.
    """
    from harness.api import benchmarks  # these are slow to import, and `status` needs none of them
    from harness.run import folders, planning

    calls.require_positive(time_limit=time_limit, wait=wait)
    if predict_only and time_limit:
        raise InputError("--predict-only measures nothing, so leave out --time-limit.")
    with calls.job(progress):
        folder = calls.path(out) or folders.default("plan")
        _require_plans_folder(folder, evidence := folder / planning.EVIDENCE_FOLDER)
        request = planning.PlanRequest(
            databases=[name.lower() for name in calls.listed(database)],
            logs=[Path(each) for each in calls.listed(query_log)],
            policy=_policy(policy),
            allows_predicted=allow_predicted,
            deadline=time.monotonic() + (time_limit or PLANNING_SECONDS),
            options=calls.cluster_option(cluster),
        )
        aimed = target.choose(calls.path(cluster))
        runs_jobs = not predict_only and (request.logs or allow_predicted)
        with (
            lock.waited_for(partial(aimed.exclusive, "plan"), wait) if runs_jobs else nullcontext(),
            MaintenanceSession(calls.with_files(aimed, cluster)) as session,
        ):
            planner = planning.Planner(request, aimed, session)
            shutil.rmtree(evidence, ignore_errors=True)
            (folder / saved.FILE_NAME).unlink(missing_ok=True)
            if runs_jobs:
                _write(planner.plan(), folder)  # a plan that is killed from now on can be applied
                for measured, result in planner.measure(folder):
                    benchmarks.write_report(result, measured)
                    _write(planner.plan(), folder)
        return _write(planner.plan(), folder)


def apply_plan(
    plan: AnyPath | SavedPlan,
    *,
    table: str | Iterable[str] | None = None,
    dry_run: bool = False,
    time_limit: float | None = None,
    grace: float | None = None,
    keep: float | None = None,
    wait: float | None = None,
    cluster: AnyPath | None = None,
    progress: Progress | None = None,
) -> Outcomes:
    """Make a plan's changes, or those of some of its tables. What is done is not done again.

    A table that is skipped or fails raises no error: read the result's `incomplete`.
    """
    calls.require_positive(time_limit=time_limit, grace=grace, keep=keep, wait=wait)
    deadline = time.monotonic() + (time_limit or math.inf)
    with calls.job(progress):
        path = plan.folder if isinstance(plan, SavedPlan) else Path(plan)
        wanted, entries = chosen_changes(path, calls.listed(table))
        folder, aimed = path if path.is_dir() else path.parent, target.choose(calls.path(cluster))
        calls.require_same_cluster("This plan was made", wanted.address, aimed)
        if not dry_run:
            outputs.require_file(folder / saved.FILE_NAME, "folder for the plan")
        with (
            lock.waited_for(partial(aimed.exclusive, "apply"), wait),
            MaintenanceSession(calls.with_files(aimed, cluster)) as session,
        ):
            kept = _earlier_outcomes(folder, wanted)
            done = {x.name: x for x in kept.tables if x.is_complete and x.action != "recover"}
            rounds = Rounds(session, "apply", dry_run, grace, keep or wanted.policy.keep, wait)
            applier = Applier(rounds, wanted)
            tasks = [] if table else applier.recoveries()
            tasks += [applier.task(each) for each in entries if each.name not in done]
            earlier = (done[x.name] for x in entries if x.name in done)
            found = Outcomes(plan=wanted.id, is_dry_run=dry_run)
            found.tables = [x.model_copy(update={"is_from_earlier_run": True}) for x in earlier]
            for outcome in rounds.outcomes(tasks, deadline):
                found.tables.append(outcome)
                if not dry_run:
                    kept.tables = [*(x for x in kept.tables if x.name != outcome.name), outcome]
                    storage.write(kept, folder, saved.FILE_NAME)
        return found


def chosen_changes(path: Path, tables: list[str]) -> tuple[WarehousePlan, list[PlannedTable]]:
    """Read a plan, and return it with its changes of these tables, or else of all."""
    found, names = plans.read(path), {name.lower() for name in tables}
    if unknown := names - {each.name for each in found.tables}:
        raise InputError(f"The plan in {path} has no table {min(unknown)}. Check its name.")
    for each in found.changes:
        try:
            if each.layout:
                Storage.model_validate(each.layout.model_dump())
        except ValidationError as error:
            raise InputError(
                f"In {path}, the layout of {each.name} needs correcting:\n{explain(error)}"
            ) from None
    return found, [each for each in found.changes if not names or each.name in names]


def status(
    *, cluster: AnyPath | None = None, progress: Progress | None = None
) -> MaintenanceStatus:
    """List the changes in progress, and the old files that are kept. It takes no lock."""
    with calls.job(progress):
        found = calls.with_files(target.choose(calls.path(cluster)), cluster)
        client.require_running(found)
        return statuses.of(found)


def clean_expired(
    *,
    dry_run: bool = False,
    wait: float | None = None,
    cluster: AnyPath | None = None,
    progress: Progress | None = None,
) -> Outcomes:
    """Delete the old files of all tables whose time for `undo` has ended."""
    calls.require_positive(wait=wait)
    with calls.job(progress):
        aimed = target.choose(calls.path(cluster))
        with (
            lock.waited_for(partial(aimed.exclusive, "clean"), wait),
            MaintenanceSession(calls.with_files(aimed, cluster)) as session,
        ):
            found = statuses.of(session.cluster)
            tables = sorted({*(x.table for x in found.kept if x.is_expired), *found.problems})
            rounds = Rounds(session, "clean", dry_run, wait=wait)
            tasks: list[Task] = [(name, "clean", partial(rounds.expired, name)) for name in tables]
            outcomes = list(rounds.outcomes(tasks, math.inf))
            if not dry_run:
                records.delete_expired(session.cluster)
        return Outcomes(is_dry_run=dry_run, tables=outcomes)


def _policy(file: AnyPath | None) -> Policy:
    if file is None:
        return Policy()
    return documents.validated(documents.load_yaml(Path(file)) or {}, Policy, Path(file))


def _require_plans_folder(folder: Path, evidence: Path) -> None:
    """Refuse to replace files that no plan has written."""
    outputs.require_folder(folder, [plans.FILE_NAME, *REPORT_FILES])
    if plans.file_at(folder):
        try:
            plans.read(folder)
        except InputError:
            raise InputError(
                f"{folder / plans.FILE_NAME} is not a plan of this release, so it is not replaced. "
                "Delete it, or choose another --out."
            ) from None
        return
    for path in (evidence, folder / saved.FILE_NAME, *(folder / name for name in REPORT_FILES)):
        if path.exists():
            raise InputError(f"{path} exists, and belongs to no plan. Choose another --out.")


def _write(plan: WarehousePlan, folder: Path) -> SavedPlan:
    storage.write(plan, folder, plans.FILE_NAME)
    report = plan_report.report(plan)
    for name in REPORT_FILES:
        formats.write(report, folder / name)
    return SavedPlan(folder, plan)


def _earlier_outcomes(folder: Path, plan: WarehousePlan) -> Outcomes:
    """Without this file, each table's journal still shows what has been done."""
    try:
        found = Outcomes.model_validate_json((folder / saved.FILE_NAME).read_bytes())
    except (FileNotFoundError, ValidationError):
        found = Outcomes()
    return found if found.plan == plan.id else Outcomes(plan=plan.id)
